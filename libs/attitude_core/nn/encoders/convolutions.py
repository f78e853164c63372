"""Residual convolutions of width 3, which never reach across the end of a sentence."""

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn

from attitude_core.nn.batch import Batch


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
            normed = norm(states).to(states.dtype)
            normed[-1] = 0
            taps = normed.index_select(0, windows[dilation]).view(batch.size, -1)  # size, 3 * width
            states = states + self.dropout(layer(taps).relu_())
        return states


def _windows(batch: Batch, dilation: int) -> Tensor:
    """The three rows that each term reads. The last row, which is padding, stands for those outside its sentence."""
    rows = torch.arange(batch.size, device=batch.device)[:, None] + batch.sentences.new_tensor([-dilation, 0, dilation])
    rows %= batch.size
    return rows.where(batch.sentences[rows] == batch.sentences[:, None], batch.size - 1).flatten()
