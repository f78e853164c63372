"""A vector for each term, from its word and, for a network that reads syntax, from its place in the document."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.config import NetworkConfig
from attitude_core.devices import padded, precision
from attitude_core.morphology import navec
from attitude_core.nn.batch import Batch
from attitude_core.nn.terms import FORMS
from attitude_core.slovnet.parser import RELATION_COUNT
from attitude_core.slovnet.word_cache import WordCache
from attitude_core.text.words import ENDINGS, SHAPES, unpack

_ARC_BINS = np.array([-8, -3, -1, 0, 1, 2, 4, 9])
_SENTENCE_BINS = np.array([1, 2, 3, 6])
_FREQUENCY_BINS = np.array([2, 3, 5, 9])
_GENDERS = 4


class Embeddings(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, hidden = config.width, config.word_layer or 2 * config.width
        self.dropout, self.vector_dropout = nn.Dropout(config.dropout), nn.Dropout(config.vector_dropout)
        self.words = nn.Sequential(nn.Linear(navec.DIMENSIONS, hidden), nn.ReLU(), nn.Linear(hidden, width))
        self.shapes, self.endings = nn.Embedding(SHAPES, width), nn.Embedding(ENDINGS, width)
        self.context = _ContextEmbeddings(width) if config.syntax else None
        self._cache: WordCache | None = None
        for table in (self.shapes, self.endings):
            nn.init.normal_(table.weight, std=0.05)

    def keep_outputs(self) -> None:
        """From now on each word goes through `words` only once. The weights and their device must no longer change."""
        weight = self.shapes.weight
        self._cache = WordCache(self.words, weight.new_zeros(0, weight.shape[1], dtype=precision(weight.device)))

    def forward(self, batch: Batch) -> Tensor:
        types, type_of_term = np.unique(batch.terms.codes, return_inverse=True)
        rows, shapes, endings = unpack(types)
        if self._cache:
            slots = self._cache.slots(rows)
            words = batch.rows(self._cache.table, slots)
        else:
            words = self.words(self.vector_dropout(_vectors(padded(rows), batch.device)))[: len(rows)]
        by_type = words + batch.rows(self.shapes.weight, shapes) + batch.rows(self.endings.weight, endings)
        by_type = by_type if self.training else by_type.to(words.dtype)  # In scoring, 16-bit states halve the traffic.
        states = batch.rows(by_type, padded(type_of_term))
        return self.dropout(self.context(states, batch) if self.context else states)


class _ContextEmbeddings(nn.Module):
    """These stand for a term's arc and its sentence's number, and for what is known of a mention besides its name."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.terms = FeatureEmbedding([RELATION_COUNT, len(_ARC_BINS) + 1, len(_SENTENCE_BINS) + 1], width)
        self.mentions = FeatureEmbedding([len(FORMS), _GENDERS, 2, len(_FREQUENCY_BINS) + 1], width)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        terms, mentions = batch.terms, batch.terms.mentions
        numbers = np.arange(len(batch.sentence_lengths)) - terms.document_offsets[batch.document_of_sentence]
        places = np.repeat(_SENTENCE_BINS.searchsorted(numbers, "right"), batch.sentence_lengths)
        of_terms = [terms.arcs["relation"], _ARC_BINS.searchsorted(terms.arcs["parent"], "right"), places]
        slots = mentions["entity"] + 1
        frequencies = _FREQUENCY_BINS.searchsorted(np.bincount(slots)[slots] * (slots > 0), "right")
        of_mentions = [mentions["form"], mentions["genders"], mentions["country"] > 0, frequencies]
        states = states + self.terms(batch.tensor(padded(np.stack(of_terms, axis=1)))).to(states.dtype)
        known = self.mentions(batch.tensor(np.stack(of_mentions, axis=1)))
        return states.index_add_(0, batch.mention_terms, known.to(states.dtype))


class FeatureEmbedding(nn.Module):
    """(..., features) of small numbers to (..., width): the sum of a vector for each feature's value."""

    starts: Tensor

    def __init__(self, sizes: list[int], width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.05 * torch.randn(sum(sizes), width))
        self.register_buffer("starts", torch.tensor([0, *sizes[:-1]]).cumsum(0), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        rows = (features + self.starts).flatten(0, -2)
        if self.weight.is_cuda:  # There, a product is far quicker to learn through than many uses of a few rows.
            summed = self.weight.new_zeros(len(rows), len(self.weight)).scatter_(1, rows, 1.0) @ self.weight
        else:
            summed = functional.embedding_bag(rows, self.weight, mode="sum")
        return summed.view(*features.shape[:-1], self.weight.shape[1])


def _vectors(rows: np.ndarray, device: torch.device) -> Tensor:
    if device.type == "cpu":
        return torch.from_numpy(navec.vectors(rows))
    return _all_vectors(device)[torch.from_numpy(rows).to(device)]


@cache
def _all_vectors(device: torch.device) -> Tensor:
    """They take 300 MB, which a GPU can spare."""
    return torch.from_numpy(navec.vectors(np.arange(navec.UNKNOWN_ROW + 1))).to(device)
