"""Navec's news vocabulary and vectors, read from the files that the natasha package carries."""

import gzip
import mmap
import tarfile
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from attitude_core.errors import AttitudesError

DIMENSIONS = 300
UNKNOWN_ROW = 250_000
_ARCHIVE = "emb/navec_news_v1_1B_250K_300d_100q.tar"
_FIRST_LETTERS = 3


def natasha_file(name: str) -> Path:
    # Importing natasha would load pymorphy2, which does not start on Python 3.11.
    spec = find_spec("natasha")
    if spec is None or spec.origin is None:
        raise AttitudesError("The natasha package, which holds the word vectors, is missing: pip install natasha")
    return Path(spec.origin).parent / "data" / name


def read_member(archive: str, name: str) -> memoryview:
    """It is mapped into memory, so only what is used is read, and all of a machine's workers share it."""
    return _members(archive)[name]


@cache
def _members(archive: str) -> dict[str, memoryview]:
    with natasha_file(archive).open("rb") as file, tarfile.open(fileobj=file, mode="r:") as tar:
        whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return {member.name: whole[member.offset_data : member.offset_data + member.size] for member in tar}


@cache
def _listing() -> tuple[bytes, np.ndarray, np.ndarray]:
    """The words in UTF-8, a line each, in order but for the last two. Then where each starts, and their counts."""
    data = gzip.decompress(read_member(_ARCHIVE, "vocab.bin"))
    size = int.from_bytes(data[:4], "little")
    first = 4 + 4 * size
    starts = np.append(-1, np.flatnonzero(np.frombuffer(data, np.uint8, offset=first) == ord("\n"))) + first + 1
    return data, np.append(starts, len(data) + 1), np.frombuffer(data, "<u4", size, offset=4)


def _rows(first: int, stop: int) -> dict[str, int]:
    data, starts, _ = _listing()
    return dict(zip(data[starts[first] : starts[stop] - 1].decode().split("\n"), range(first, stop), strict=False))


@cache
def vocabulary() -> tuple[dict[str, int], np.ndarray]:
    """Each lower-case word form's row, and each row's count in a billion words of news."""
    counts = _listing()[2]
    return _rows(0, len(counts)), counts


@lru_cache(30_000)  # The vocabulary itself has 12,000 such parts.
def _rows_from(start: str) -> dict[str, int]:
    """A part of the vocabulary, with every word whose first letters are `start`. The whole takes 0.2 s to load."""
    data, starts, _ = _listing()
    wanted = start.encode(errors="replace") + b"\n" * (len(start) < _FIRST_LETTERS)
    places = starts.data  # It gives plain numbers, which are quicker to slice by.
    bounds = (
        find(places, wanted, hi=UNKNOWN_ROW, key=lambda at: data[at : at + len(wanted)])
        for find in (bisect_left, bisect_right)
    )
    return _rows(*bounds)


def row(word: str) -> int:
    plain = word.replace("ё", "е")
    found = _rows_from(plain[:_FIRST_LETTERS]).get(plain)
    return _rows_from(word[:_FIRST_LETTERS]).get(word, UNKNOWN_ROW) if found is None else found


def frequency(word: str) -> int:
    found = _rows_from(word[:_FIRST_LETTERS]).get(word)
    return 0 if found is None else _listing()[2].item(found)


@cache
def quantized_vectors() -> tuple[np.ndarray, np.ndarray]:
    """(rows, 100) centroid numbers and (100, 256, 3) centroids: 25 MB, where plain vectors would take 300."""
    data = read_member(_ARCHIVE, "pq.bin")
    rows, _, parts, centroids = np.frombuffer(data, "<u4", 4).tolist()
    numbers = np.frombuffer(data, np.uint8, rows * parts, offset=16).reshape(rows, parts)
    return numbers, np.frombuffer(data, "<f4", offset=16 + rows * parts).reshape(parts, centroids, -1)


def limits() -> np.ndarray:
    """The largest size that each dimension has in any vector."""
    largest: np.ndarray = abs(quantized_vectors()[1]).max(axis=1).ravel()
    return largest


def vectors(rows: np.ndarray) -> np.ndarray:
    numbers, centroids = quantized_vectors()
    parts, count, width = centroids.shape
    flat = numbers[rows] + np.arange(0, parts * count, count)
    return centroids.reshape(-1, width).take(flat, axis=0).reshape(len(rows), DIMENSIONS)
