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
    "rusentilex": ("dgsoroka/NLP", "b832209a50b100cd78df4d8a23134f468ce381d9"),
}
# These have no pinned source, so the user supplies them. The repository has the copy that we measured on.
_UNPINNED = {"sentirueval2015": "kovalon/NeuroNetwork"}
HASHES = Path(__file__).parents[2] / "data" / "corpora.sha256"


def data_folder() -> Path:
    return Path(os.environ.get("ATTITUDES_DATA", "data")).expanduser()


def pinned_files(corpus: str) -> dict[Path, str]:
    """Each file's place in the data folder, and its SHA-256."""
    lines = map(str.split, HASHES.read_text("ascii").splitlines())
    return {data_folder() / name: digest for digest, name in lines if name.startswith(f"{corpus}/")}


def corpus_file(corpus: str, name: str) -> Path:
    path = data_folder() / corpus / name
    if path.is_file():
        return path
    fixes = [f"Put {name} there (https://github.com/{_UNPINNED[corpus]} has a copy)."] if corpus in _UNPINNED else []
    raise missing_data(f"{path} is missing.", *fixes, corpus=corpus)


def missing_data(*sentences: str, corpus: str = "") -> AttitudesError:
    """The error names every public corpus that is lacking, so that nobody learns of them one run at a time."""
    if lacking := [own for own in SOURCES if own == corpus or not all(map(Path.is_file, pinned_files(own)))]:
        sentences += (f"The data folder lacks {', '.join(lacking)}: run `attitudes data fetch`.",)
    return AttitudesError(f"{' '.join(sentences)} Or set ATTITUDES_DATA to the folder of the corpora.")


def read_text(path: Path) -> str:
    """Line ends are left as they are, since offsets count them."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AttitudesError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
