"""Navec's news vocabulary and vectors, read from the files that the natasha package carries."""

import gzip
import tarfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from attitude_core.errors import AttitudesError

DIMENSIONS = 300
UNKNOWN_ROW = 250_000
_ARCHIVE = "emb/navec_news_v1_1B_250K_300d_100q.tar"


def natasha_file(name: str) -> Path:
    # Importing natasha would load pymorphy2, which does not start on Python 3.11.
    spec = find_spec("natasha")
    if spec is None or spec.origin is None:
        raise AttitudesError("The natasha package, which holds the word vectors, is missing: pip install natasha")
    return Path(spec.origin).parent / "data" / name


def read_member(archive: str, name: str) -> bytes:
    with tarfile.open(natasha_file(archive)) as tar:
        member = tar.extractfile(name)
        assert member is not None
        return member.read()


@cache
def vocabulary() -> tuple[dict[str, int], np.ndarray]:
    """Each lower-case word form's row, and each row's count in a billion words of news."""
    data = gzip.decompress(read_member(_ARCHIVE, "vocab.bin"))
    size = int.from_bytes(data[:4], "little")
    words = data[4 + 4 * size :].decode().split("\n")
    return dict(zip(words, range(size), strict=True)), np.frombuffer(data, "<u4", size, offset=4)


def row(word: str) -> int:
    rows, _ = vocabulary()
    found = rows.get(word.replace("ё", "е"))
    return rows.get(word, UNKNOWN_ROW) if found is None else found


def frequency(word: str) -> int:
    rows, counts = vocabulary()
    found = rows.get(word)
    return 0 if found is None else counts.item(found)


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
