"""Corpora that have no pinned source to download from, so that the user supplies them."""

from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.folder import data_folder

# Where the copies that our figures were measured on came from.
_COPIES = {"rusentilex": "dgsoroka/NLP", "sentirueval2015": "kovalon/NeuroNetwork"}


def unpinned_file(corpus: str, name: str) -> Path:
    path = data_folder() / corpus / name
    if not path.is_file():
        raise AttitudesError(
            f"{path} is missing. Put {name} there (https://github.com/{_COPIES[corpus]} has a copy), "
            "or set ATTITUDES_DATA to the folder that holds the corpora."
        )
    return path
