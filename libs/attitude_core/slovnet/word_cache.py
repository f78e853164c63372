"""A layer whose input is a word's vector gives the same output for every use of the word, so it is kept."""

from collections.abc import Callable

import numpy as np
import torch

from attitude_core.arrays import distinct
from attitude_core.morphology import navec

KEPT_WORDS = 40_000
_BLOCK = 768  # words whose outputs fit the processor's cache


class WordCache:
    def __init__(
        self, layer: Callable[[torch.Tensor], torch.Tensor], first_rows: torch.Tensor, kept_words: int = KEPT_WORDS
    ) -> None:
        """`table` starts with `first_rows`, which are never dropped and give its width, type and device."""
        self._layer, self._fixed = layer, len(first_rows)
        self.table = first_rows.new_empty(self._fixed + kept_words, first_rows.shape[1])
        self.table[: self._fixed] = first_rows
        self._slots = np.full(navec.UNKNOWN_ROW + 1, -1, np.int32)
        self._used = self._fixed

    def slots(self, rows: np.ndarray) -> np.ndarray:
        """Where `table` holds the output for each of Navec's rows, until the next call, which may replace it."""
        new = distinct(rows[self._slots[rows] < 0])
        if self._used + len(new) > len(self.table):
            self._slots[:], self._used, new = -1, self._fixed, distinct(rows)
            if self._fixed + len(new) > len(self.table):
                self.table = torch.cat([self.table[: self._fixed], self.table.new_empty(len(new), self.table.shape[1])])
        for start in range(0, len(new), _BLOCK):
            block = new[start : start + _BLOCK]
            vectors = torch.from_numpy(navec.vectors(block)).to(self.table.device)
            self.table[self._used : self._used + len(block)] = self._layer(vectors)
            self._slots[block] = self._used + np.arange(len(block))
            self._used += len(block)
        slots: np.ndarray = self._slots[rows]
        return slots
