"""Pool the scores of a pair's sentences over its document."""

from typing import NamedTuple

import numpy as np
import torch


class Bags(NamedTuple):
    subjects: np.ndarray  # entity numbers, per bag
    objects: np.ndarray
    of_pair: np.ndarray  # the bag of each ordered pair of mentions


def make_bags(subjects: np.ndarray, objects: np.ndarray) -> Bags:
    keys, of_pair = np.unique(subjects.astype(np.int64) << 32 | objects, return_inverse=True)
    return Bags(keys >> 32, keys & 0xFFFFFFFF, of_pair)


def pool(logits: torch.Tensor, bags: Bags, repetition: float) -> torch.Tensor:
    """(pairs, 2) to (bags, 2): the maximum, moved toward the log-sum-exp by `repetition`."""
    index = torch.from_numpy(bags.of_pair).to(logits.device)
    zeros = logits.new_zeros(len(bags.subjects), 2)
    best = zeros.scatter_reduce(0, index[:, None].expand(-1, 2), logits, "amax", include_self=False)
    return best + repetition * zeros.index_add(0, index, (logits - best.index_select(0, index)).exp()).log()


def with_neutral(logits: torch.Tensor) -> torch.Tensor:
    """(n, 2) to (n, 3), in the order of `features.examples.CLASSES`."""
    return torch.nn.functional.pad(logits, (1, 0))
