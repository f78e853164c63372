"""Keeping the near-copies of held-out documents out of training."""

import re
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.morphology.analyzer import fold
from attitude_core.records import Article

_SHINGLE = 4  # Words in a row.
_LEAST_SHARE = 0.4


class NearCopies:
    """Two texts are near-copies if the shorter has 40% of its runs of four words in the longer, so a digest is one."""

    def __init__(self, articles: Iterable[Article]) -> None:
        own = list(map(_shingles, articles))
        self._sizes = np.array(list(map(len, own)), int)
        hashes = np.concatenate([np.zeros(0, np.uint64), *own])
        order = hashes.argsort()
        self._hashes, self._owners = hashes[order], np.repeat(np.arange(len(own)), self._sizes)[order]

    def __contains__(self, article: Article) -> bool:
        hashes = _shingles(article)
        low, high = self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, "right")
        owners, shared = np.unique(self._owners[ranges(low, high - low)], return_counts=True)
        return bool((shared >= _LEAST_SHARE * np.minimum(self._sizes[owners], len(hashes))).any())


def _shingles(article: Article) -> np.ndarray:
    words = re.findall(r"\w+", fold(" ".join(article)))
    hashes = np.array([crc32(word.encode()) for word in words] + [0] * (_SHINGLE - len(words)), np.uint64)
    factors = np.full(_SHINGLE, 0x9E3779B97F4A7C15, np.uint64).cumprod()
    return np.unique(np.lib.stride_tricks.sliding_window_view(hashes, _SHINGLE) @ factors)
