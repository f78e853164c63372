"""Graph convolutions: each term hears from its parent and its children in the dependency parse."""

import torch
from pydantic import PositiveInt, validate_call
from torch import Tensor, nn

from attitude_core.nn.batch import Batch, gather, scatter


class ArcEncoder(nn.Module):
    @validate_call
    def __init__(self, width: int, dropout: float, layers: PositiveInt = 1) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(layers))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        for norm, layer in zip(self.norms, self.layers, strict=True):
            own = norm(states).to(states.dtype)
            children = scatter(torch.zeros_like(own), batch.parents, own.relu()) / 2
            heard = torch.cat([own, gather(own, batch.parents), children], dim=1)
            states = states + self.dropout(layer(heard).relu_())
        return states
