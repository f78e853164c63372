"""A residual bidirectional LSTM over each sentence."""

import numpy as np
import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from attitude_core.nn.batch import Batch

_MOST_STEPS = 70  # A longer sentence is read in parts, since a batch takes as many steps as its longest.


class LstmEncoder(nn.Module):
    @validate_call
    def __init__(self, width: int, dropout: float, layers: PositiveInt = 1, size: PositiveInt | None = None) -> None:
        super().__init__()
        size = size or width // 2
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(dropout)
        self.lstm = nn.LSTM(width, size, layers, bidirectional=True, dropout=dropout if layers > 1 else 0)
        self.output = nn.Linear(2 * size, width)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        order, live = _packing(batch)
        with torch.autocast(batch.device.type, enabled=False):
            packed = PackedSequence(batch.rows(self.norm(states.float()), order), torch.from_numpy(live))
            outputs = batch.rows(self.lstm(packed)[0].data, order.argsort())
        return states + self.dropout(self.output(functional.pad(outputs, (0, 0, 0, batch.size - batch.count))))


def _packing(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """The terms in the order of a PackedSequence, and how many sequences are still going at each step."""
    steps = batch.behind[: batch.count].cpu().numpy() % _MOST_STEPS
    starts = np.flatnonzero(steps == 0)
    lengths = np.diff(starts, append=batch.count)
    live = np.bincount(steps)
    longest_first = starts[np.argsort(-lengths, kind="stable")]
    return np.concatenate([longest_first[:count] + step for step, count in enumerate(live)]), live
