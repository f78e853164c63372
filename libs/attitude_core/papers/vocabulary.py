"""Terms as numbers, and a frozen vector for each number."""

import zlib
from collections.abc import Sequence

import numpy as np

from attitude_core.morphology import navec
from attitude_core.papers.vectors import WordVectors

PADDING, ENTITY, SUBJECT, OBJECT = range(4)
MASKS = ("", "<E>", "<subj>", "<obj>")
_COMMON_WORDS = 30_000


def token_name(token: str) -> str:
    return "<url>" if "://" in token else "<number>" if token[0].isdigit() else f"<{token}>"


def embed(terms: Sequence[str], vectors: WordVectors) -> np.ndarray:
    found = vectors.lookup(terms)
    for number, term in enumerate(terms):
        if term.startswith("<"):
            # Drawn from the name, by a generator that NumPy keeps frozen, so that no model has to store it.
            found[number] = np.random.RandomState(zlib.crc32(term.encode())).normal(0, 0.3, vectors.dimensions)
    return found


def principal_axes(vectors: WordVectors) -> np.ndarray:
    """(1 + dimensions, dimensions): the common words' mean, then their principal components, strongest first."""
    rows = np.array(list(vectors.rows.values()))
    if vectors.rows is navec.vocabulary()[0]:
        rows = np.argsort(navec.vocabulary()[1], kind="stable")
    sample = vectors.take(rows[-_COMMON_WORDS:])
    _, axes = np.linalg.eigh(np.cov(sample.T))
    return np.vstack([sample.mean(axis=0), axes.T[::-1]]).astype(np.float32)


def shorten(vectors: np.ndarray, axes: np.ndarray, size: int | None) -> np.ndarray:
    return vectors if size is None else (vectors - axes[0]) @ axes[1 : size + 1].T
