"""The sentiment toward each mention, from its own sentence."""

import numpy as np
from pydantic import PositiveFloat, validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.batch import Batch
from attitude_core.nn.decoding import mention_tones
from attitude_core.nn.heads.base import Head, SpanPooling, with_neutral
from attitude_core.nn.labels import Labels


class MentionHead(Head):
    @validate_call
    def __init__(self, width: int, dropout: float, neutral_weight: PositiveFloat = 0.4) -> None:
        super().__init__()
        self.neutral_weight, self.dropout = neutral_weight, nn.Dropout(dropout)
        self.layers = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), self.dropout, nn.Linear(width, 2))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return with_neutral(self.layers(self.dropout(SpanPooling(states, batch).mentions())))

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        polar, targets = labels.tones["probabilities"], np.zeros((batch.entity_count + 1, 3), np.float32)
        targets[labels.tones["entity"] + 1] = np.column_stack([self.neutral_weight * (1 - polar.sum(axis=1)), polar])
        wanted = batch.tensor(targets)[batch.entity_slots]  # An unlabelled mention has zeros, and so no loss.
        return functional.cross_entropy(self(states, batch), wanted, reduction="sum") / wanted.sum().clamp(min=1)

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        return mention_tones(self(states, batch).softmax(dim=1)[:, 1:].cpu().numpy(), batch.terms)

    def pool(self, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        """An entity has its strongest mention of each sign, less what its mentions of the other sign take away."""
        mass = np.zeros((count, 2))
        # Cubes let a few clear mentions outweigh many faint ones, and leave a lone mention as it is.
        np.add.at(mass, bags, probabilities**3)
        return super().pool(probabilities, bags, count) * mass / np.maximum(mass.max(axis=1, keepdims=True), 1e-12)
