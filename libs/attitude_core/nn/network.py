"""The default model: convolutions read a sentence once, and every pair and entity is scored from those states."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.config import NetworkConfig
from attitude_core.devices import Dropout, padded, padded_size, precision
from attitude_core.morphology import navec
from attitude_core.nn.terms import NO_ENTITY, Terms, sentence_of
from attitude_core.slovnet.word_cache import WordOutputs
from attitude_core.text.words import ENDINGS, SHAPES, unpack

MAX_GAP = 60  # terms between the ends of a pair
REACH = 20  # terms pooled on the outer side of a mention
GAP_BINS = np.array([2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45])
MOST_BETWEEN = 5
SHARPNESS = 2.0
FADING = np.exp(0.3 * (1 - np.arange(REACH + 1)), dtype=np.float32)


class Scores(NamedTuple):
    """Logits of (pos, neg), against 0 for neutral."""

    subjects: np.ndarray  # mention numbers, per ordered pair
    objects: np.ndarray
    pairs: torch.Tensor  # ordered pairs, layers (main, distant), 2
    mentions: torch.Tensor  # mentions, 2
    states: torch.Tensor  # slots, width
    slots: np.ndarray  # per term


class Network(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.dropout, self.vector_dropout = Dropout(config.dropout), Dropout(config.vector_dropout)
        self.words = nn.Sequential(nn.Linear(navec.DIMENSIONS, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.shapes, self.endings = nn.Embedding(SHAPES, width), nn.Embedding(ENDINGS, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(len(config.dilations) + 1))
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in config.dilations)
        self.edges = nn.Linear(3 * width, 4 * width)  # a mention as the first or the second of a pair
        self.between = nn.Linear(width, 2 * width, bias=False)
        self.gaps = nn.Embedding(len(GAP_BINS) + 1, 2 * width)
        self.crowds = nn.Embedding(MOST_BETWEEN + 1, 2 * width)
        self.attitude = nn.Sequential(
            nn.ReLU(), self.dropout, nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 8)
        )
        self.sentiment = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), self.dropout, nn.Linear(width, 2))
        self.frames = nn.Linear(width, 9)  # a side task in training: the lexicon teaches, and is not needed to score
        for table in (self.shapes, self.endings, self.gaps, self.crowds):
            nn.init.normal_(table.weight, std=0.05)

    @property
    def device(self) -> torch.device:
        return self.frames.weight.device

    def word_outputs(self) -> WordOutputs:
        return WordOutputs(self.words, torch.zeros(0, self.config.width, dtype=precision(self.device)).to(self.device))

    def forward(self, terms: Terms, words: WordOutputs | None = None) -> Scores:
        """`words` keeps the outputs of `self.words` between calls, for a network that no longer learns."""
        # Sentences lie end to end, parted by empty slots that no convolution reaches across.
        gap, sentences = max(self.config.dilations), sentence_of(terms, terms.places)
        slots = np.arange(len(terms.codes)) + gap * np.repeat(np.arange(len(terms.bounds) - 1), np.diff(terms.bounds))
        states = self._encode(terms, slots, words)
        peaks = (SHARPNESS * states).exp()

        places, starts, stops = (a + gap * sentences for a in (terms.places, *terms.bounds[[sentences, sentences + 1]]))
        left = self._pool(peaks, np.maximum(places - REACH, starts), places, places)
        right = self._pool(peaks, places + 1, np.minimum(places + 1 + REACH, stops), places)
        mentions = self.dropout(torch.cat([self._rows(states, padded(places)), left, right], dim=1))

        first, second = mention_pairs(terms, sentences)
        as_first, as_second = self.edges(mentions).chunk(2, dim=1)
        gaps = np.searchsorted(GAP_BINS, places[second] - places[first], side="right")
        hidden = (
            self._rows(as_first, padded(first))
            + self._rows(as_second, padded(second))
            + self.between(self._pool(peaks, places[first] + 1, places[second]))
            + self._rows(self.gaps.weight.to(states.dtype), padded(gaps))
            + self._rows(self.crowds.weight.to(states.dtype), padded(np.minimum(second - first - 1, MOST_BETWEEN)))
        )
        pairs = _logits(self.attitude, hidden, len(first)).view(-1, 2, 2)  # a pair's two directions in turn
        subjects, objects = np.stack([first, second], 1).ravel(), np.stack([second, first], 1).ravel()
        return Scores(subjects, objects, pairs, _logits(self.sentiment, mentions, len(places)), states, slots)

    def context(self, terms: Terms) -> torch.Tensor | None:
        """(terms, width): what a larger model adds to each term's embedding."""
        return None

    def _encode(self, terms: Terms, slots: np.ndarray, words: WordOutputs | None) -> torch.Tensor:
        types, type_of_term = np.unique(terms.codes, return_inverse=True)
        rows, shapes, endings = unpack(types)
        if words:
            kept = words.slots(rows)
            embedded = self._rows(words.table, kept)
        else:
            embedded = self.words(self.vector_dropout(self._tensor(navec.vectors(padded(rows)))))[: len(rows)]
        embedded = embedded + (self.shapes(self._tensor(shapes)) + self.endings(self._tensor(endings))).type_as(
            embedded
        )
        layout = np.full(padded_size(slots.item(-1) + 1), -1)
        layout[slots] = type_of_term
        states = self.dropout(self._rows(embedded, np.maximum(layout, 0)))
        if (context := self.context(terms)) is not None:
            states = states.index_add(0, self._tensor(slots), context.type_as(states))
        present = self._tensor(layout >= 0).type_as(states)[:, None]

        for dilation, norm, convolution in zip(self.config.dilations, self.norms, self.convolutions, strict=False):
            assert isinstance(convolution, nn.Linear)
            # An image one pixel high with its channels last is this layout already, so nothing is copied.
            image = (norm(states) * present)[None, None].permute(0, 3, 1, 2)
            kernel = convolution.weight.view(self.config.width, 1, 3, -1).permute(0, 3, 1, 2)
            image = functional.conv2d(image, kernel, convolution.bias, padding=(0, dilation), dilation=(1, dilation))
            states = states + self.dropout(image.relu_().permute(0, 2, 3, 1).reshape(states.shape))
        encoded: torch.Tensor = self.norms[-1](states)
        return encoded

    def _pool(
        self, peaks: torch.Tensor, starts: np.ndarray, stops: np.ndarray, centres: np.ndarray | None = None
    ) -> torch.Tensor:
        """A soft maximum over each range of slots, in which terms fade with their distance from a centre.

        It is zero for an empty range. As a sum, it is 30 times faster than a true maximum.
        """
        members, lengths, weights = ranges(starts, stops - starts), padded(stops - starts), None
        if centres is not None:
            weights = self._tensor(FADING[abs(members - np.repeat(centres, stops - starts))]).type_as(peaks)
        offsets = self._tensor(lengths.cumsum() - lengths)
        sums = functional.embedding_bag(self._tensor(members), peaks, offsets, mode="sum", per_sample_weights=weights)
        return sums.add(1).log().mul(0.5 / SHARPNESS)

    def _rows(self, table: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        return table.index_select(0, self._tensor(rows))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


def _logits(head: nn.Sequential, inputs: torch.Tensor, count: int) -> torch.Tensor:
    """The last layer is tiny, and in bfloat16 its outputs would have two digits."""
    *inner, last = head
    for layer in inner:
        inputs = layer(inputs)
    with torch.autocast(inputs.device.type, enabled=False):
        logits: torch.Tensor = last(inputs[:count].float())
    return logits


def mention_pairs(terms: Terms, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mentions of two different entities, near enough in one sentence, in text order."""
    numbers = np.arange(len(terms.places))
    limits = np.minimum(terms.places + MAX_GAP + 2, terms.bounds[sentences + 1])
    counts = np.searchsorted(terms.places, limits) - numbers - 1
    first, second = np.repeat(numbers, counts), ranges(numbers + 1, counts)
    one, other = terms.entities[first], terms.entities[second]
    wanted = (one != other) & (one != NO_ENTITY) & (other != NO_ENTITY)
    return first[wanted], second[wanted]
