"""A layer whose input is a word's vector gives the same output for every use of the word, so it is kept."""

from collections.abc import Callable

import numpy as np
import torch

from attitude_core.models.hardware import padded
from attitude_core.text import navec

KEPT_WORDS = 50_000


class WordOutputs:
    def __init__(
        self, layer: Callable[[torch.Tensor], torch.Tensor], first_rows: torch.Tensor, kept_words: int = KEPT_WORDS
    ) -> None:
        """`table` starts with `first_rows`, which are never dropped and give its width, type and device."""
        self._layer, self._fixed, self._kept_words = layer, len(first_rows), kept_words
        # There is room for any one call, but memory that is never written costs nothing.
        self.table = first_rows.new_empty(self._fixed + navec.UNKNOWN_ROW + 1, first_rows.shape[1])
        self.table[: self._fixed] = first_rows
        self._slots = np.full(navec.UNKNOWN_ROW + 1, -1)
        self._used = self._fixed

    def slots(self, rows: np.ndarray) -> np.ndarray:
        """Where `table` holds the output for each of Navec's rows, until the next call."""
        if self._used > self._kept_words:
            self._slots[:], self._used = -1, self._fixed
        new = np.unique(rows[self._slots[rows] < 0])
        if len(new):
            vectors = torch.from_numpy(navec.vectors(padded(new))).to(self.table.device)
            self.table[self._used : self._used + len(new)] = self._layer(vectors)[: len(new)]
            self._slots[new] = self._used + np.arange(len(new))
            self._used += len(new)
        slots: np.ndarray = self._slots[rows]
        return slots
