"""What the rest of the document adds: the neighbouring sentences, the first one, and an entity's other mentions."""

import numpy as np
import torch
from pydantic import validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.batch import Batch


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
            own = normed.index_select(0, batch.mention_terms)
            others = entity_means(own, batch).index_select(0, batch.entity_slots) * (batch.entity_slots > 0)[:, None]
            known = self.dropout(self.entities(torch.cat([own, others], dim=1))).to(states.dtype)
        return (states + around.index_select(0, batch.sentences.clamp(min=0))).index_add_(0, batch.mention_terms, known)


def sentence_maxima(states: Tensor, batch: Batch) -> Tensor:
    """(size, width) to (sentences, width)."""
    rows, offsets = torch.arange(batch.count, device=batch.device), batch.tensor(batch.terms.sentence_offsets[:-1])
    return functional.embedding_bag(rows, states, offsets, mode="max") / 2


def entity_means(values: Tensor, batch: Batch) -> Tensor:
    """(mentions, width) to (entity slots, width)."""
    counts = np.bincount(batch.terms.mentions["entity"] + 1, minlength=batch.entity_count + 1).clip(1)
    sums = values.new_zeros(len(counts), values.shape[1]).index_add_(0, batch.entity_slots, values)
    return sums / batch.tensor(counts)[:, None]


def _neighbourhoods(states: Tensor, batch: Batch) -> Tensor:
    """(sentences, 4 * width): each sentence, the one before, the one after, and its document's first."""
    documents, offsets = batch.document_of_sentence, batch.terms.document_offsets
    own, firsts, none = np.arange(len(documents)), offsets[documents], len(documents)
    before, after = np.where(own > firsts, own - 1, none), np.where(own + 1 < offsets[documents + 1], own + 1, none)
    pooled = functional.pad(sentence_maxima(states, batch), (0, 0, 0, 1))
    return batch.rows(pooled, np.stack([own, before, after, firsts], axis=1).ravel()).view(len(own), -1)
