"""The default model: convolutions read a sentence once, and every pair and entity is scored from those states."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from attitude_core.config import NetworkConfig
from attitude_core.features.terms import NO_ENTITY, Terms, ranges, sentence_of
from attitude_core.models.hardware import Dropout
from attitude_core.text import navec
from attitude_core.text.words import ENDINGS, SHAPES, unpack

MAX_GAP = 60  # terms between the ends of a pair
_REACH = 12  # terms pooled on the outer side of a mention
_GAP_BINS = np.array([2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45])
_MOST_BETWEEN = 5


class Scores(NamedTuple):
    """Logits of (pos, neg), against 0 for neutral."""

    subjects: np.ndarray  # mention numbers, per ordered pair
    objects: np.ndarray
    pairs: torch.Tensor  # ordered pairs, layers (main, distant), 2
    mentions: torch.Tensor  # mentions, 2
    states: torch.Tensor  # terms, width


class Network(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.dropout = Dropout(config.dropout)
        self.words = nn.Sequential(nn.Linear(navec.DIMENSIONS, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.shapes, self.endings = nn.Embedding(SHAPES, width), nn.Embedding(ENDINGS, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(len(config.dilations) + 1))
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in config.dilations)
        self.edges = nn.Linear(3 * width, 4 * width)  # a mention as the first or the second of a pair
        self.between = nn.Linear(width, 2 * width, bias=False)
        self.gaps = nn.Embedding(len(_GAP_BINS) + 1, 2 * width)
        self.crowds = nn.Embedding(_MOST_BETWEEN + 1, 2 * width)
        self.attitude = nn.Sequential(
            nn.ReLU(), self.dropout, nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 8)
        )
        self.sentiment = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), self.dropout, nn.Linear(width, 2))
        self.frames = nn.Linear(width, 9)  # a side task in training: the lexicon teaches, and is not needed to score
        for table in (self.shapes, self.endings, self.gaps, self.crowds):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, terms: Terms) -> Scores:
        states = self._encode(terms)
        places, sentences = terms.places, sentence_of(terms, terms.places)
        left = self._max(states, np.maximum(places - _REACH, terms.bounds[sentences]), places)
        right = self._max(states, places + 1, np.minimum(places + 1 + _REACH, terms.bounds[sentences + 1]))
        mentions = self.dropout(torch.cat([self._rows(states, places), left, right], dim=1))

        first, second = _pairs(terms, sentences)
        as_first, as_second = self.edges(mentions).chunk(2, dim=1)
        hidden = (
            self._rows(as_first, first)
            + self._rows(as_second, second)
            + self.between(self._max(states, places[first] + 1, places[second]))
            + self.gaps(self._tensor(np.searchsorted(_GAP_BINS, places[second] - places[first], side="right")))
            + self.crowds(self._tensor(np.minimum(second - first - 1, _MOST_BETWEEN)))
        )
        pairs = self.attitude(hidden).float().view(-1, 2, 2)  # both directions of each pair, one after the other
        subjects, objects = np.stack([first, second], 1).ravel(), np.stack([second, first], 1).ravel()
        return Scores(subjects, objects, pairs, self.sentiment(mentions).float(), states)

    def _encode(self, terms: Terms) -> torch.Tensor:
        types, type_of_term = np.unique(terms.codes, return_inverse=True)
        rows, shapes, endings = unpack(types)
        embedded = self.words(self._tensor(navec.vectors(rows)))
        embedded = embedded + self.shapes(self._tensor(shapes)) + self.endings(self._tensor(endings))
        states = self.dropout(self._rows(embedded, type_of_term))

        lengths = np.diff(terms.bounds)
        before = np.arange(len(terms.codes)) - np.repeat(terms.bounds[:-1], lengths)
        after = np.repeat(lengths, lengths) - before - 1
        for dilation, norm, convolution in zip(self.config.dilations, self.norms, self.convolutions, strict=False):
            # Sentences lie end to end with no padding; a neighbour from another sentence counts as zero.
            padded = functional.pad(norm(states), (0, 0, dilation, dilation))
            window = [
                padded[: -2 * dilation] * self._tensor(before >= dilation)[:, None],
                padded[dilation:-dilation],
                padded[2 * dilation :] * self._tensor(after >= dilation)[:, None],
            ]
            states = states + self.dropout(convolution(torch.cat(window, dim=1)).relu())
        encoded: torch.Tensor = self.norms[-1](states)
        return encoded

    def _max(self, states: torch.Tensor, starts: np.ndarray, stops: np.ndarray) -> torch.Tensor:
        """The maximum over each range of terms; zero for an empty one."""
        lengths = stops - starts
        offsets = self._tensor(lengths.cumsum() - lengths)
        return functional.embedding_bag(self._tensor(ranges(starts, lengths)), states, offsets, mode="max")

    def _rows(self, table: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        return table.index_select(0, self._tensor(rows))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.frames.weight.device)


def _pairs(terms: Terms, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mentions of two different entities, near enough in one sentence, in text order."""
    numbers = np.arange(len(terms.places))
    limits = np.minimum(terms.places + MAX_GAP + 2, terms.bounds[sentences + 1])
    counts = np.searchsorted(terms.places, limits) - numbers - 1
    first, second = np.repeat(numbers, counts), ranges(numbers + 1, counts)
    one, other = terms.entities[first], terms.entities[second]
    wanted = (one != other) & (one != NO_ENTITY) & (other != NO_ENTITY)
    return first[wanted], second[wanted]
