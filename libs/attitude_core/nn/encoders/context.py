"""What the rest of the document adds: the neighbouring sentences, the first one, and an entity's other mentions."""

import torch
from pydantic import validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.batch import Batch, gather, scatter

_LOWEST = -1e4  # It is below any normalised state.


class ContextEncoder(nn.Module):
    @validate_call
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(dropout)
        self.sentences = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.entities = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        with torch.autocast(batch.device.type, enabled=False):
            normed = self.norm(states.float())
            around = self.dropout(self.sentences(_neighbourhoods(normed, batch))).to(states.dtype)
            own = gather(normed, batch.mention_terms)
            others = gather(entity_means(own, batch), batch.entity_slots) * (batch.entity_slots > 0)[:, None]
            known = self.dropout(self.entities(torch.cat([own, others], dim=1))).to(states.dtype)
        return scatter(states + gather(around, batch.sentences), batch.mention_terms, known)


def entity_means(values: Tensor, batch: Batch) -> Tensor:
    """(mentions, width) to (entity slots, width)."""
    sums = scatter(values.new_zeros(batch.entity_count + 1, values.shape[1]), batch.entity_slots, values)
    return sums / batch.mention_counts.clamp(min=1)[:, None]


def _neighbourhoods(states: Tensor, batch: Batch) -> Tensor:
    """(sentences, 4 * width): the maxima of each sentence, the one before, the one after, and its document's first."""
    none = batch.places.shape[0]
    maxima, own = (
        scatter(states.new_full((none, states.shape[1]), _LOWEST), batch.sentences, states, "max"),
        batch.steps(none),
    )
    before, after = (own - 1).where(batch.places > 0, none), (own + 1).where(batch.places_left > 0, none)
    rows = torch.stack([own, before, after, own - batch.places], dim=1)
    maxima = maxima.where(maxima > _LOWEST, 0)  # A name that runs on from the sentence before can leave one empty.
    return gather(functional.pad(maxima / 2, (0, 0, 0, 1)), rows).flatten(1)
