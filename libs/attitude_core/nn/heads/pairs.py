"""Attitudes between two names in one sentence, each pair scored from the words around and between them."""

import numpy as np
import torch
from pydantic import Field, PositiveFloat, validate_call
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.nn.bags import make_bags, mention_pairs
from attitude_core.nn.batch import Batch
from attitude_core.nn.heads.base import Head, SpanPooling, soft_maximum, with_neutral
from attitude_core.nn.labels import SURE, Labels, pair_statements

_GAP_BINS = np.array([2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45])
_MOST_BETWEEN = 5


class PairHead(Head):
    """With a `repetition` of 0 a pair has the score of its best sentence. Toward 1, more sentences make it surer."""

    @validate_call
    def __init__(
        self,
        width: int,
        dropout: float,
        repetition: float = Field(0.5, ge=0, le=1),
        neutral_weight: PositiveFloat = 0.5,
    ) -> None:
        super().__init__()
        self.repetition, self.neutral_weight, self.dropout = repetition, neutral_weight, nn.Dropout(dropout)
        self.edges = nn.Linear(3 * width, 4 * width)  # A mention as the first of a pair, and as the second.
        self.between = nn.Linear(width, 2 * width, bias=False)
        self.gaps, self.crowds = nn.Embedding(len(_GAP_BINS) + 1, 2 * width), nn.Embedding(_MOST_BETWEEN + 1, 2 * width)
        self.layers = nn.Sequential(
            nn.ReLU(), self.dropout, nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 4)
        )
        for table in (self.gaps, self.crowds):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, states: Tensor, batch: Batch) -> tuple[np.ndarray, Tensor]:
        """The subject's and the object's mention, (ordered pairs, 2), and the logits of (pos, neg)."""
        pooling, at = SpanPooling(states, batch), batch.terms.mentions["term"]
        ends = mention_pairs(batch.terms)
        first, second = ends[::2].T
        as_first, as_second = self.edges(self.dropout(pooling.mentions())).chunk(2, dim=1)
        hidden = self.between(pooling(at[first] + 1, at[second]))
        hidden += batch.rows(as_first, first)
        hidden += batch.rows(as_second, second)
        hidden += batch.rows(self.gaps.weight, _GAP_BINS.searchsorted(at[second] - at[first], side="right"))
        hidden += batch.rows(self.crowds.weight, np.minimum(second - first - 1, _MOST_BETWEEN))
        return ends, self.layers(hidden).view(-1, 2)

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        ends, logits = self(states, batch)
        bags, said = make_bags(*batch.terms.mentions["entity"][ends.T]), labels.statements
        targets, rows = np.zeros((len(bags.subjects), 3), np.float32), bags.find(said["subject"], said["object"])
        targets[:, 0] = self.neutral_weight
        targets[rows[rows >= 0]] = 0  # A pair whose labels are all in doubt keeps these zeros, and has no loss.
        sure = (rows >= 0) & (said["status"] == SURE)
        targets[rows[sure], 1 + said["label"][sure]] = said["probability"][sure]
        pooled = with_neutral(soft_maximum(logits, batch.tensor(bags.of_row), len(targets), self.repetition))
        return functional.cross_entropy(pooled, batch.tensor(targets), reduction="sum") / max(targets.sum(), 1)

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        ends, logits = self(states, batch)
        return pair_statements(batch.terms, ends, with_neutral(logits).softmax(dim=1)[:, 1:].cpu().numpy())

    def pool(self, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        """The rows come as `pair_statements` gives them: a pair of mentions has one for pos and then one for neg."""
        both = (probabilities[::2] + probabilities[1::2]).astype(float).clip(1e-30)
        logits = torch.from_numpy(np.log(both / (1 - both.sum(axis=1, keepdims=True)).clip(1e-7)))
        pooled = soft_maximum(logits, torch.from_numpy(bags[::2]), count, self.repetition)
        return with_neutral(pooled).softmax(dim=1)[:, 1:].numpy()
