"""A layer whose input is a word's vector gives the same output for every use of the word, so it is kept."""

from collections.abc import Callable

import numpy as np

from attitude_core.arrays import distinct
from attitude_core.morphology import navec

KEPT_WORDS = 40_000  # The tagger, the parser and the network then keep 140 MB together.
_BLOCK = 256  # So many words' outputs fit the processor's cache.


class WordCache:
    def __init__(self, layer: Callable[[np.ndarray], np.ndarray], kept_words: int = KEPT_WORDS) -> None:
        self._layer, blank = layer, layer(np.zeros((1, navec.DIMENSIONS), np.float32))
        self.table = np.empty((1 + kept_words, blank.shape[1]), blank.dtype)
        self.table[0], self._used = blank, 1  # The first row is the output for no word.
        self._slots = np.zeros(navec.UNKNOWN_ROW + 1, np.int32)

    def slots(self, rows: np.ndarray) -> np.ndarray:
        """Where `table` holds the output for each of Navec's rows, until the next call, which may replace it."""
        new = distinct(rows[self._slots[rows] == 0])
        if self._used + len(new) > len(self.table):
            self._slots[:], self._used, new = 0, 1, distinct(rows)
            if len(new) >= len(self.table):
                self.table = np.resize(self.table, (1 + len(new), self.table.shape[1]))
        for start in range(0, len(new), _BLOCK):
            block = new[start : start + _BLOCK]
            self.table[self._used : self._used + len(block)] = self._layer(navec.vectors(block))
            self._slots[block] = self._used + np.arange(len(block))
            self._used += len(block)
        slots: np.ndarray = self._slots[rows]
        return slots
