"""Terms as tensors on a device, and the operations on them that several layers need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from attitude_core.devices import padded_size
from attitude_core.nn.indices import Indices, indices
from attitude_core.nn.terms import Terms

LONGEST_PATH = 5  # Arcs that are followed from a term toward the root.


@dataclass
class Batch(Indices[Tensor]):
    """States have `size` rows: one for each term, and then padding.

    A layer that reads `terms`, or anything else in NumPy, can't be exported to ONNX.
    """

    terms: Terms

    @classmethod
    def of(cls, terms: Terms, device: torch.device) -> "Batch":
        arrays = vars(indices(terms, padded_size(len(terms.codes))))
        return cls(terms=terms, **{name: torch.from_numpy(array).to(device) for name, array in arrays.items()})

    @property
    def device(self) -> torch.device:
        return self.parents.device

    @property
    def size(self) -> int:
        return self.parents.shape[0]

    @property
    def count(self) -> int:
        return len(self.terms.codes)

    @property
    def entity_count(self) -> int:
        return self.mention_counts.shape[0] - 1

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(array, order="C")).to(self.device)

    def rows(self, table: Tensor, rows: np.ndarray) -> Tensor:
        return table.index_select(0, self.tensor(rows))

    def steps(self, *bounds: int) -> Tensor:
        return torch.arange(*bounds, device=self.device)

    @cached_property
    def ancestors(self) -> Tensor:
        """(size, LONGEST_PATH + 1): each term, its parent, its parent's parent and so on."""
        chain = [self.steps(self.size)]
        for _ in range(LONGEST_PATH):
            chain.append(gather(self.parents, chain[-1]))
        return torch.stack(chain, dim=1)


def gather(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, in the way that is quickest both to learn through and in ONNX Runtime."""
    found = table.gather(0, rows.flatten()) if table.dim() == 1 else table.index_select(0, rows.flatten())
    return found.view(*rows.shape, *table.shape[1:])


def scatter(table: Tensor, rows: Tensor, values: Tensor, reduction: Literal["add", "max"] = "add") -> Tensor:
    """The table, with each of `values` added to its row or outbidding it. It may be changed in place."""
    if torch.onnx.is_in_onnx_export():  # The exporter would go element by element, which is ten times as slow.
        inputs = table, rows[:, None], values
        return torch.onnx.ops.symbolic(
            "::ScatterND", inputs, {"reduction": reduction}, dtype=table.dtype, shape=table.shape
        )
    if reduction == "add":
        return table.index_add_(0, rows, values)
    return table.scatter_reduce(0, rows[:, None].expand_as(values), values, "amax")


def bucket(values: Tensor, bins: Sequence[int]) -> Tensor:
    """`torch.bucketize` from the right, which ONNX lacks, for whole numbers."""
    table = np.searchsorted(bins, np.arange(bins[0] - 1, bins[-1] + 1), "right")
    return gather(torch.tensor(table.tolist(), device=values.device), values.clamp(bins[0] - 1, bins[-1]) + 1 - bins[0])
