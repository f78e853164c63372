"""Where the public corpora are kept."""

import os
from pathlib import Path

from attitude_core.errors import AttitudesError

# The repository on GitHub and the commit that our figures were measured on.
SOURCES = {
    "rusentrel": ("nicolay-r/RuSentRel", "552b16533a7a067bc4492a38aee6ba024edcde50"),
    "ruattitudes": ("nicolay-r/RuAttitudes", "021b8e6e9d2ee26fefcf731df1ce8ac296cccdae"),
    "rusentiframes": ("nicolay-r/RuSentiFrames", "81b50c609adeb63ea36c8d95f92ecf7c6e218f89"),
    "rusentne": ("dialogue-evaluation/RuSentNE-evaluation", "4d08c885564b57117d35600cd8c6cea3626bbe98"),
}


def data_folder() -> Path:
    return Path(os.environ.get("ATTITUDES_DATA", "data")).expanduser()


def corpus_file(corpus: str, name: str) -> Path:
    path = data_folder() / corpus / name
    if not path.is_file():
        repository, commit = SOURCES[corpus]
        raise AttitudesError(
            f"{path} is missing. Take {name} from https://github.com/{repository}/tree/{commit} and put it there, "
            "or set ATTITUDES_DATA to the folder that holds the corpora."
        )
    return path


def read_text(path: Path) -> str:
    """Line ends are left as they are, since offsets count them."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AttitudesError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
