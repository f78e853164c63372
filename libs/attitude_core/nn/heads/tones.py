"""A document's tone toward each entity, from all its mentions together."""

import numpy as np
import torch
from pydantic import validate_call
from torch import Tensor, nn

from attitude_core.nn.batch import Batch, gather
from attitude_core.nn.decoding import mention_tones
from attitude_core.nn.encoders.context import entity_means
from attitude_core.nn.heads.base import Head, SpanPooling, soft_maximum, summed_loss
from attitude_core.nn.labels import DOUBTFUL, Labels

_REPETITION = 0.5
_DOUBTFUL_WEIGHT = 0.5
_EVIDENCE_WEIGHT = 0.3
_TERMS_PER_LOSS = 100


class ToneHead(Head):
    @validate_call
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Dropout(dropout), nn.Linear(4 * width, width), nn.ReLU(), nn.Dropout(dropout))
        self.mentions = nn.Linear(width, 2)
        self.entities = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2))
        nn.init.constant_(self.mentions.bias, -3)

    def forward(self, states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits of (pos, neg) for each entity slot, and for each mention as the evidence."""
        parents = gather(states, gather(batch.parents, batch.mention_terms))
        hidden = self.hidden(torch.cat([SpanPooling(states, batch).mentions(), parents], dim=1))
        own = self.mentions(hidden)
        pooled = soft_maximum(own, batch.entity_slots, batch.entity_count + 1, _REPETITION)
        return pooled + self.entities(entity_means(hidden, batch)), own

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        (logits, own), tones, slots = self(states, batch), labels.tones, labels.tones["entity"] + 1
        targets, weights = (
            batch.tensor(tones["probabilities"]),
            np.where(tones["status"] == DOUBTFUL, _DOUBTFUL_WEIGHT, 1),
        )
        loss = summed_loss(batch.rows(logits, slots), targets, batch.tensor(weights)[:, None])

        # The labelled mention should lead the entity's others.
        totals = batch.rows(soft_maximum(own, batch.entity_slots, batch.entity_count + 1, 1), slots)
        shown = batch.rows(own, batch.terms.mentions["term"].searchsorted(tones["term"]))
        return (loss + _EVIDENCE_WEIGHT * ((totals - shown) * targets).sum()) * _TERMS_PER_LOSS / batch.count

    def outputs(self, states: Tensor, batch: Batch) -> Tensor:
        """An entity's best mention gets the entity's probability, and the others less."""
        logits, own = self(states, batch)
        best = soft_maximum(own, batch.entity_slots, batch.entity_count + 1, 0)
        return (own + gather(logits - best, batch.entity_slots)).sigmoid()

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        return mention_tones(self.outputs(states, batch).cpu().numpy(), batch.terms)
