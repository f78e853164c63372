"""What every head offers, and the pooling that several use."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.nn.batch import Batch
from attitude_core.nn.labels import Labels

_REACH = 20  # Terms that are pooled on each side of a mention.
_SHARPNESS = 2.0
_FADING = np.exp(0.3 * (1 - np.arange(_REACH + 1)), dtype=np.float32)


class Head(nn.Module):
    """Its constructor takes the network's width and dropout, and then its own settings from the config."""

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        raise NotImplementedError

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        """STATEMENT records, or a TONE record for each mention."""
        raise NotImplementedError

    def pool(self, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        """From (rows, 2) and each row's pair or entity to (count, 2). By default the surest row decides."""
        pooled = np.zeros((count, 2), np.float32)
        np.maximum.at(pooled, bags, probabilities)
        return pooled


class SpanPooling:
    """A soft maximum of the states over ranges of terms. As a sum, it is 30 times as fast as a true maximum."""

    def __init__(self, states: Tensor, batch: Batch) -> None:
        self._states, self._batch, self._peaks = states, batch, (_SHARPNESS * states).exp()

    def __call__(self, starts: np.ndarray, stops: np.ndarray, centres: np.ndarray | None = None) -> Tensor:
        """An empty range gives zeros. With `centres`, terms fade with their distance from them."""
        lengths, tensor, weights = stops - starts, self._batch.tensor, None
        members, offsets = ranges(starts, lengths), tensor(lengths.cumsum() - lengths)
        if centres is not None:
            weights = tensor(_FADING[abs(members - np.repeat(centres, lengths))])
        sums = functional.embedding_bag(tensor(members), self._peaks, offsets, mode="sum", per_sample_weights=weights)
        return sums.add(1).log().mul(0.5 / _SHARPNESS)

    def mentions(self) -> Tensor:
        """(mentions, 3 * width): each mention's own state, and what lies to its left and right in its sentence."""
        terms, at = self._batch.terms, self._batch.terms.mentions["term"]
        starts, stops = terms.sentence_offsets[terms.sentence_of(at) + np.array([[0], [1]])]
        left, right = (
            self(np.maximum(at - _REACH, starts), at, at),
            self(at + 1, np.minimum(at + 1 + _REACH, stops), at),
        )
        return torch.cat([self._batch.rows(self._states, at), left, right], dim=1)


def soft_maximum(logits: Tensor, bags: Tensor, count: int, repetition: float) -> Tensor:
    """(rows, 2) to (count, 2): each bag's maximum, moved toward its log-sum-exp by `repetition`."""
    zeros = logits.new_zeros(count, 2)
    best = zeros.scatter_reduce(0, bags[:, None].expand(-1, 2), logits, "amax", include_self=False)
    return best + repetition * zeros.index_add(0, bags, (logits - best.index_select(0, bags)).exp()).clamp(min=1).log()


def with_neutral(logits: Tensor) -> Tensor:
    """The logits of (pos, neg) to those of records.CLASSES, where neutral has 0."""
    return functional.pad(logits, (1, 0))


def summed_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Binary cross-entropy. `weights` may leave out the trailing dimensions."""
    return functional.binary_cross_entropy_with_logits(logits, targets.float(), weights.float(), reduction="sum")
