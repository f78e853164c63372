"""Other people's word vectors: word2vec text or binary, gensim's own files, and RusVectōrēs' zips."""

import pickle
import re
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import open as open_packed

from attitude_core.errors import AttitudesError
from attitude_core.morphology.analyzer import fold
from attitude_core.papers.vectors import WordVectors

_PART_OF_SPEECH = re.compile(r"(?<=.)_[A-Z]{1,6}$")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\d+\s+\d+\s*")
_TEXT_ROW = re.compile(rb"[^\0\n]+?( [-+.\deE]+)+\s*")
_FASTTEXT = (793712314).to_bytes(4, "little")
_MEMBER_SUFFIXES = (".bin", ".vec", ".model", ".kv", ".txt")  # the quickest to load first
_FAULTS = (ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, MemoryError, OverflowError)


def load_vectors(path: Path) -> WordVectors:
    """Keys become lemmas as the features spell them. Of `печь_NOUN` and `печь_VERB` the first, and commoner, stays."""
    if not path.is_file():
        raise AttitudesError(f"There is no file of word vectors at {path}.")
    try:
        keys, matrix = _read_zip(path) if path.suffix.lower() == ".zip" else _read(path)
        if matrix.ndim != 2 or len(keys) != len(matrix) or not matrix.size or not np.isfinite(matrix).all():
            raise ValueError("it does not hold a row of finite numbers for each word")
    except (*_FAULTS, pickle.UnpicklingError, zipfile.BadZipFile, zlib.error) as error:
        raise AttitudesError(
            f"{path} can't be read as word vectors: {error}. Give word2vec text in UTF-8 or binary, a file that "
            "gensim saved, or a zip from RusVectōrēs."
        ) from error
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        if isinstance(key, str):
            rows.setdefault(fold(_PART_OF_SPEECH.sub("", key)), row)
    if not any(re.search("[а-я]", word) for word in rows):
        raise AttitudesError(f"{path} has no Russian word. Give vectors of Russian lemmas, in UTF-8.")
    return WordVectors(path.name, matrix.shape[1], rows, matrix.__getitem__)


def _read_zip(path: Path) -> tuple[list[Any], np.ndarray]:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        names = [member.filename for member in sorted(archive.infolist(), key=lambda member: -member.file_size)]
        chosen = next((name for suffix in _MEMBER_SUFFIXES for name in names if name.endswith(suffix)), None)
        if chosen is None:
            raise ValueError(f"no file in it ends in {', '.join(_MEMBER_SUFFIXES)}")
        archive.extractall(
            folder, [name for name in names if re.fullmatch(rf"{re.escape(chosen)}(\.wv)?\.\w+\.npy", name)]
        )
        return _read(Path(archive.extract(chosen, folder)))


def _read(path: Path) -> tuple[list[Any], np.ndarray]:
    with open_packed(str(path.resolve()), "rb") as file:
        first, second = file.readline(2**20), file.readline(2**20)
        if first.startswith(b"\x80"):
            file.seek(0)
            return _read_gensim(file, path)
    if first.startswith(_FASTTEXT):
        raise ValueError("it is a fastText model, whose vectors come in a .vec file")
    has_header = _HEADER.fullmatch(first) is not None
    if not has_header and not _TEXT_ROW.fullmatch(first):
        raise ValueError("its first line is neither two counts nor a word with its numbers, parted by spaces")
    binary = has_header and not _TEXT_ROW.fullmatch(second)
    # word2vec cuts long words in the middle of a letter, so in a binary file a bad byte is no sign of a bad file.
    model = KeyedVectors.load_word2vec_format(
        str(path.resolve()),
        binary=binary,
        no_header=not has_header,
        encoding="utf-8-sig",
        unicode_errors="replace" if binary else "strict",
    )
    return model.index_to_key, model.vectors


class _Inert:
    """Stands for every class and function that a pickle names, and only keeps what it is given."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        """A full model holds dictionaries of its own classes, and none of them is needed."""


class _InertUnpickler(pickle.Unpickler):
    """Imports nothing and calls nothing that the file names."""

    def find_class(self, module: str, name: str) -> Any:
        return type(name, (_Inert,), {})


def _read_gensim(file: IO[bytes], path: Path) -> tuple[list[Any], np.ndarray]:
    """KeyedVectors or a whole model, of gensim 3 or 4. `KeyedVectors.load` would run whatever code the file names."""
    fields = getattr(_InertUnpickler(file).load(), "state", None)
    prefix = ""
    if isinstance(fields, dict) and "wv" in fields:
        fields, prefix = fields["wv"].state, ".wv"
    if not isinstance(fields, dict) or not (keys := fields.get("index_to_key") or fields.get("index2word")):
        raise ValueError("it is a pickle, but not one of gensim's vectors")
    if fields.get("vectors") is not None:
        return keys, _array(fields["vectors"])
    # gensim keeps a large array in a file of its own.
    if path.suffix in (".gz", ".bz2"):
        with np.load(f"{path}{prefix}.vectors.npz", allow_pickle=False) as packed:
            return keys, packed["val"]
    return keys, np.load(f"{path}{prefix}.vectors.npy", allow_pickle=False)


def _array(pickled: _Inert) -> np.ndarray:
    _, shape, kind, by_columns, content = pickled.state
    if isinstance(content, _Inert):  # protocol 2, which gensim 3 writes, spells bytes as Latin-1 text
        content = content.arguments[0].encode("latin-1")
    dtype = {"f2": "<f2", "f4": "<f4", "f8": "<f8"}[kind.arguments[0]]
    return np.frombuffer(content, dtype).reshape(shape, order="F" if by_columns else "C")
