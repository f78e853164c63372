"""Terms as tensors on a device, with the indices that several layers need, each worked out once."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from attitude_core.devices import padded
from attitude_core.nn.terms import Terms

LONGEST_PATH = 5  # Arcs that are followed from a term toward the root.


class Batch:
    """States have `size` rows: one for each term, and then padding, which belongs to no sentence."""

    def __init__(self, terms: Terms, device: torch.device) -> None:
        self.terms, self.device, self.count = terms, device, len(terms.codes)
        self.sentence_lengths = np.diff(terms.sentence_offsets)
        sentences = np.repeat(np.arange(len(self.sentence_lengths)), self.sentence_lengths)
        self.sentences = self.tensor(padded(sentences, -1))
        self.size = len(self.sentences)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(array, order="C")).to(self.device)

    def rows(self, table: Tensor, rows: np.ndarray) -> Tensor:
        return table.index_select(0, self.tensor(rows))

    @cached_property
    def document_of_sentence(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.terms.document_offsets) - 1), np.diff(self.terms.document_offsets))

    @cached_property
    def mention_terms(self) -> Tensor:
        return self.tensor(self.terms.mentions["term"])

    @cached_property
    def entity_slots(self) -> Tensor:
        """Each mention's entity plus one, so that the mentions with no entity share slot 0."""
        return self.tensor(self.terms.mentions["entity"] + 1)

    @property
    def entity_count(self) -> int:
        return int(self.terms.entity_offsets[-1])

    @cached_property
    def parents(self) -> Tensor:
        """A root is its own parent."""
        return self.tensor(np.arange(self.size) + padded(self.terms.arcs["parent"]))

    @cached_property
    def relations(self) -> Tensor:
        return self.tensor(padded(self.terms.arcs["relation"].astype(int)))

    @cached_property
    def ancestors(self) -> Tensor:
        """(size, LONGEST_PATH + 1): each term, its parent, its parent's parent and so on."""
        chain = [torch.arange(self.size, device=self.device)]
        for _ in range(LONGEST_PATH):
            chain.append(self.parents[chain[-1]])
        return torch.stack(chain, dim=1)
