"""`Network.forward` for a CPU and weights that no longer change. Its convolutions are in 8 bits where that is quick."""

import math
from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from attitude_core.arrays import ranges
from attitude_core.morphology import navec
from attitude_core.nn.network import (
    FADING,
    GAP_BINS,
    MOST_BETWEEN,
    REACH,
    SHARPNESS,
    Network,
    Scores,
    mention_pairs,
)
from attitude_core.nn.terms import Terms, sentence_of
from attitude_core.slovnet.dense import Dense, bounded_dense
from attitude_core.slovnet.word_cache import WordOutputs
from attitude_core.text.words import SHAPES, unpack

_LARGEST_DEVIATION = 5.0  # of a normalised state, that a byte can hold; larger ones are clipped


def freeze(network: Network) -> Callable[[Terms], Scores]:
    """The quickest way to run a network that no longer learns."""
    if type(network) is Network and network.device.type == "cpu":
        return FrozenNetwork(network)
    return partial(network, words=network.word_outputs())


class FrozenNetwork:
    @torch.inference_mode()
    def __init__(self, network: Network) -> None:
        self._network, width = network, network.config.width
        first_layer, outer = _linear(network.words[0]), _dense(network.words[2])
        inner = bounded_dense(first_layer.weight, first_layer.bias, torch.from_numpy(navec.limits()), relu=True)
        self._words = WordOutputs(lambda vectors: outer(inner(vectors)), torch.zeros(0, width))
        self._forms = torch.cat([network.shapes.weight, network.endings.weight])
        (first, *others), norms = map(_linear, network.convolutions), cast(list[nn.LayerNorm], network.norms)
        # The first layer's inputs depend only on a term's type, so each of its three taps is worked out once a type.
        taps = first.weight.view(width, 3, width).transpose(0, 1).flatten(0, 1)
        self._taps = _Normed(norms[0], taps, functional.pad(first.bias, (width, width)), relu=False)
        self._convolutions = [_Normed(n, c.weight, c.bias, relu=True) for n, c in zip(norms[1:], others, strict=False)]

        # The edges and the sentiment's first layer read the same inputs.
        heads, limits = (network.edges, _linear(network.sentiment[0])), _limits(norms[-1])
        weight, bias = torch.cat([head.weight for head in heads]), torch.cat([head.bias for head in heads])
        pooled = limits / 2 + 0.5
        self._mentions = bounded_dense(weight, bias, torch.cat([limits, pooled, pooled]))
        self._between = bounded_dense(network.between.weight, torch.zeros(2 * width), pooled, zero=0)
        self._attitude = _dense(network.attitude[2], relu=True)
        self._distances = (network.gaps.weight[:, None] + network.crowds.weight).flatten(0, 1)

    @torch.inference_mode()
    @torch.autocast("cpu", enabled=False)
    def __call__(self, terms: Terms) -> Scores:
        network, width = self._network, self._network.config.width
        states = self._encode(terms)
        peaks = states.mul(SHARPNESS / math.log(2)).exp2_()  # four times as fast as `exp`

        places, sentences = terms.places, sentence_of(terms, terms.places)
        starts, stops = terms.bounds[[sentences, sentences + 1]]
        left = _pool(peaks, np.maximum(places - REACH, starts), places, places)
        right = _pool(peaks, places + 1, np.minimum(places + 1 + REACH, stops), places)
        mentions = self._mentions(torch.cat([_rows(states, places), left, right], dim=1))
        as_first, as_second, tones = mentions.split([2 * width, 2 * width, width], dim=1)

        first, second = mention_pairs(terms, sentences)
        gaps = np.searchsorted(GAP_BINS, places[second] - places[first], side="right")
        crowds = np.minimum(second - first - 1, MOST_BETWEEN)
        hidden = self._between(_pool(peaks, places[first] + 1, places[second]))
        hidden += _rows(as_first, first)
        hidden += _rows(as_second, second)
        hidden += _rows(self._distances, gaps * network.crowds.num_embeddings + crowds).type_as(hidden)
        pairs = network.attitude[-1](self._attitude(hidden.relu_()).float()).view(-1, 2, 2)
        subjects, objects = np.stack([first, second], 1).ravel(), np.stack([second, first], 1).ravel()
        return Scores(
            subjects, objects, pairs, network.sentiment[-1](tones.float().relu_()), states, np.arange(len(states))
        )

    def _encode(self, terms: Terms) -> torch.Tensor:
        types, of_term = np.unique(terms.codes, return_inverse=True)
        # One more type, and one more term of that type, stand for what lies outside a sentence.
        (rows, shapes, endings), of_term = unpack(np.append(types, 0)), np.append(of_term, len(types))
        kept = self._words.slots(rows)
        embedded = _rows(self._words.table, kept)
        embedded += _sums(self._forms, np.stack([shapes, SHAPES + endings], 1))
        first, *dilations = self._network.config.dilations
        windows = {dilation: _windows(terms.bounds, dilation) for dilation in {first, *dilations}}

        taps = self._taps.dense.convolve(self._taps.inputs(embedded), np.arange(len(embedded))[:, None])
        states = _rows(embedded, of_term)
        states[:-1] += _sums(taps.view(3 * len(taps), -1), 3 * of_term[windows[first]] + np.arange(3)).relu_()
        for dilation, convolution in zip(dilations, self._convolutions, strict=True):
            for block, outputs in convolution.dense.blocks(convolution.inputs(states), windows[dilation]):
                states[block].add_(outputs)
        encoded: torch.Tensor = self._network.norms[-1](states[:-1])
        return encoded


class _Normed:
    """A layer norm and the linear layer after it."""

    def __init__(self, norm: nn.LayerNorm, weight: torch.Tensor, bias: torch.Tensor, relu: bool) -> None:
        self.dense = dense = bounded_dense(weight, bias, _limits(norm), relu=relu)
        self._weight, self._bias, self._eps = norm.weight * dense.scale, norm.bias * dense.scale + dense.zero, norm.eps

    def inputs(self, states: torch.Tensor) -> torch.Tensor:
        """The last row becomes a blank."""
        scaled = functional.layer_norm(states, self._weight.shape, self._weight, self._bias, self._eps)
        scaled[-1] = self.dense.zero
        return self.dense.cast(scaled)


def _limits(norm: nn.LayerNorm) -> torch.Tensor:
    return _LARGEST_DEVIATION * norm.weight.abs() + norm.bias.abs()


def _linear(layer: nn.Module) -> nn.Linear:
    assert isinstance(layer, nn.Linear)
    return layer


def _dense(layer: nn.Module, relu: bool = False) -> Dense:
    return Dense(_linear(layer).weight, _linear(layer).bias, relu)


def _windows(bounds: np.ndarray, dilation: int) -> np.ndarray:
    """The three terms that each term's convolution reads. The number after the last stands for none."""
    count, lengths = bounds.item(-1), np.diff(bounds)
    terms = np.arange(count)
    before = np.where(terms - dilation < np.repeat(bounds[:-1], lengths), count, terms - dilation)
    after = np.where(terms + dilation >= np.repeat(bounds[1:], lengths), count, terms + dilation)
    return np.stack([before, terms, after], axis=1)


def _pool(
    peaks: torch.Tensor, starts: np.ndarray, stops: np.ndarray, centres: np.ndarray | None = None
) -> torch.Tensor:
    lengths = stops - starts
    members, offsets, weights = ranges(starts, lengths), torch.from_numpy(lengths.cumsum() - lengths), None
    if centres is not None:
        weights = torch.from_numpy(FADING[abs(members - np.repeat(centres, lengths))])
    sums = functional.embedding_bag(torch.from_numpy(members), peaks, offsets, mode="sum", per_sample_weights=weights)
    np.log(sums.add_(1).numpy(), out=sums.numpy())  # three times as fast as torch's
    return sums.mul_(0.5 / SHARPNESS)


def _sums(table: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
    return functional.embedding_bag(torch.from_numpy(rows), table, mode="sum")


def _rows(table: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
    return table.index_select(0, torch.from_numpy(rows))
