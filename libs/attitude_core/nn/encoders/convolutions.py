"""Residual convolutions of width 3, which never reach across the end of a sentence."""

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.batch import Batch, gather


class ConvolutionEncoder(nn.Module):
    @validate_call
    def __init__(self, width: int, dropout: float, dilations: tuple[PositiveInt, ...] = (1, 2, 4, 1)) -> None:
        super().__init__()
        self.dilations, self.dropout = dilations, nn.Dropout(dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in dilations)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        windows = {dilation: _windows(batch, dilation) for dilation in set(self.dilations)}
        for dilation, norm, layer in zip(self.dilations, self.norms, self.layers, strict=True):
            normed = functional.pad(norm(states).to(states.dtype), (0, 0, 0, 1))
            taps = gather(normed, windows[dilation]).flatten(1)  # size, 3 * width
            states = states + self.dropout(layer(taps).relu_())
        return states


def _windows(batch: Batch, dilation: int) -> Tensor:
    """The three rows that each term reads. One past the last stands for those outside its sentence."""
    rows = batch.steps(batch.size)
    before, after = (
        (rows - dilation).where(batch.behind >= dilation, batch.size),
        (rows + dilation).where(batch.ahead >= dilation, batch.size),
    )
    return torch.stack([before, rows, after], dim=1)
