"""What every head offers, and the pooling that several use."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.nn.batch import Batch, gather, scatter
from attitude_core.nn.decoding import surest_of_each_bag
from attitude_core.nn.labels import Labels

_REACH = 20  # Terms that are pooled on each side of a mention.
_SHARPNESS = 2.0
_FADING = 0.3  # With each term further from a mention.
_LOWEST = -100.0  # The logit of an empty bag.


class Head(nn.Module):
    """Its constructor takes the network's width and dropout, and then its own settings from the config."""

    def loss(self, states: Tensor, batch: Batch, labels: Labels) -> Tensor:
        raise NotImplementedError

    def predict(self, states: Tensor, batch: Batch) -> np.ndarray:
        """STATEMENT records, or a TONE record for each mention."""
        raise NotImplementedError

    def pool(self, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        """From (rows, 2) and each row's pair or entity to (count, 2). By default the surest row decides."""
        return surest_of_each_bag(probabilities, bags, count)


class SpanPooling:
    """A soft maximum of the states over ranges of terms. As a sum, it is 30 times as fast as a true maximum."""

    def __init__(self, states: Tensor, batch: Batch) -> None:
        self._states, self._batch, self._peaks = states, batch, (_SHARPNESS * states).exp()

    def __call__(self, starts: np.ndarray, stops: np.ndarray) -> Tensor:
        """An empty range gives zeros."""
        lengths, tensor = stops - starts, self._batch.tensor
        members, offsets = tensor(ranges(starts, lengths)), tensor(lengths.cumsum() - lengths)
        return _softened(functional.embedding_bag(members, self._peaks, offsets, mode="sum"))

    def mentions(self) -> Tensor:
        """(mentions, 3 * width): each mention's own state, and what lies to its left and right in its sentence."""
        batch, at, steps = self._batch, self._batch.mention_terms, self._batch.steps(1, _REACH + 1)
        pooled = [gather(self._states, at)]
        for direction, room in ((-1, batch.behind), (1, batch.ahead)):
            inside = steps <= gather(room, at)[:, None]
            weights = inside * (_FADING * (1 - steps)).exp()
            peaks = gather(self._peaks, at[:, None] + direction * steps * inside)
            pooled.append(_softened((weights[:, None] @ peaks)[:, 0]))
        return torch.cat(pooled, dim=1)


def _softened(sums: Tensor) -> Tensor:
    return sums.add(1).log().mul(0.5 / _SHARPNESS)


def soft_maximum(logits: Tensor, bags: Tensor, count: int, repetition: float) -> Tensor:
    """(rows, 2) to (count, 2): each bag's maximum, moved toward its log-sum-exp by `repetition`."""
    best = scatter(logits.new_full((count, 2), _LOWEST), bags, logits, "max")
    sums = scatter(logits.new_zeros(count, 2), bags, (logits - gather(best, bags)).exp())
    return best + repetition * sums.clamp(min=1).log()


def with_neutral(logits: Tensor) -> Tensor:
    """The logits of (pos, neg) to those of records.CLASSES, where neutral has 0."""
    return functional.pad(logits, (1, 0))


def summed_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Binary cross-entropy. `weights` may leave out the trailing dimensions."""
    return functional.binary_cross_entropy_with_logits(logits, targets.float(), weights.float(), reduction="sum")
