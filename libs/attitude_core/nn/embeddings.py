"""A vector for each term, from its word and, for a network that reads syntax, from its place in the document."""

from functools import cache, reduce

import numpy as np
import torch
from torch import Tensor, nn

from attitude_core.config import NetworkConfig
from attitude_core.devices import padded_size
from attitude_core.morphology import navec
from attitude_core.nn.batch import Batch, bucket, gather, scatter
from attitude_core.nn.terms import FORMS
from attitude_core.slovnet.parser import RELATION_COUNT
from attitude_core.text.words import ENDINGS, ROW_BITS, SHAPES

_ARC_BINS = (-8, -3, -1, 0, 1, 2, 4, 9)
_SENTENCE_BINS = (1, 2, 3, 6)
_FREQUENCY_BINS = (2, 3, 5, 9)
_GENDERS = 4
_MOST_COMBINATIONS = 2700


class Embeddings(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, hidden = config.width, config.word_layer or 2 * config.width
        self.dropout, self.vector_dropout = nn.Dropout(config.dropout), nn.Dropout(config.vector_dropout)
        self.words = nn.Sequential(nn.Linear(navec.DIMENSIONS, hidden), nn.ReLU(), nn.Linear(hidden, width))
        self.shapes, self.endings = nn.Embedding(SHAPES, width), nn.Embedding(ENDINGS, width)
        self.context = _ContextEmbeddings(width) if config.syntax else None
        for table in (self.shapes, self.endings):
            nn.init.normal_(table.weight, std=0.05)

    def word_states(self, batch: Batch) -> Tensor:
        """Each word goes through `words` once, however often the batch has it."""
        rows, of_term = np.unique(batch.terms.codes & ROW_BITS, return_inverse=True)
        vectors = _vectors(np.pad(rows, (0, padded_size(len(rows)) - len(rows))), batch.device)
        words = self.words(self.vector_dropout(vectors))
        return batch.rows(words.float() if self.training else words, np.pad(of_term, (0, batch.size - batch.count)))

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        states = words + gather(self.shapes.weight, batch.shapes) + gather(self.endings.weight, batch.endings)
        states = self.context(states, batch) if self.context else states
        return self.dropout(states.to(words.dtype))  # In scoring, 16-bit states halve the traffic.


class _ContextEmbeddings(nn.Module):
    """These stand for a term's arc and its sentence's number, and for what is known of a mention besides its name."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.terms = FeatureEmbedding([RELATION_COUNT, len(_ARC_BINS) + 1, len(_SENTENCE_BINS) + 1], width)
        self.mentions = FeatureEmbedding([len(FORMS), _GENDERS, 2, len(_FREQUENCY_BINS) + 1], width)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        arcs, places = bucket(batch.parents - batch.steps(batch.size), _ARC_BINS), bucket(batch.places, _SENTENCE_BINS)
        states = states + self.terms(batch.relations, arcs, gather(places, batch.sentences))
        frequencies = bucket(
            gather(batch.mention_counts, batch.entity_slots) * (batch.entity_slots > 0), _FREQUENCY_BINS
        )
        known = self.mentions(batch.forms, batch.genders, (batch.countries > 0).long(), frequencies)
        return scatter(states, batch.mention_terms, known.to(states.dtype))


class FeatureEmbedding(nn.Module):
    """From features of one shape, which are small numbers, to (..., width): the sum of a vector for each value."""

    def __init__(self, sizes: list[int], width: int) -> None:
        super().__init__()
        self.sizes, self.weight = sizes, nn.Parameter(0.05 * torch.randn(sum(sizes), width))

    def forward(self, *features: Tensor) -> Tensor:
        if self.weight.is_cuda:  # There, a product is far quicker to learn through than many uses of a few rows.
            rows = torch.stack(features, dim=-1) + features[0].new_tensor([0, *self.sizes[:-1]]).cumsum(0)
            return self.weight.new_zeros(*rows.shape[:-1], len(self.weight)).scatter_(-1, rows, 1.0) @ self.weight
        # Neighbouring features share a table of all their combinations, which leaves a third of the lookups.
        lookups: list[tuple[Tensor, Tensor]] = []
        for table, rows in zip(self.weight.split(self.sizes), features, strict=True):
            if lookups and len(lookups[-1][0]) * len(table) <= _MOST_COMBINATIONS:
                earlier, earlier_rows = lookups.pop()
                table, rows = (earlier[:, None] + table).flatten(0, 1), earlier_rows * len(table) + rows
            lookups.append((table, rows))
        return reduce(torch.add, (gather(*lookup) for lookup in lookups))


def _vectors(rows: np.ndarray, device: torch.device) -> Tensor:
    if device.type == "cpu":
        return torch.from_numpy(navec.vectors(rows))
    return _all_vectors(device)[torch.from_numpy(rows).to(device)]


@cache
def _all_vectors(device: torch.device) -> Tensor:
    """They take 300 MB, which a GPU can spare."""
    return torch.from_numpy(navec.vectors(np.arange(navec.UNKNOWN_ROW + 1))).to(device)
