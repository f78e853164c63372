"""The encoder of slovnet's tagger and parser, run with no padding, and only at the tokens that it is asked about."""

import gzip
import json
from collections.abc import Iterator
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from attitude_core.morphology import navec
from attitude_core.morphology.word_cache import WordCache
from attitude_core.slovnet.dense import Dense
from attitude_core.text.words import unpack

GAP = -1  # in place of a code, before and after each sentence
_BLOCK = 512  # tokens whose states fit the processor's cache
_TAPS = np.arange(-1, 2)
_DEVIATIONS = 16  # above its mean, that a state may reach in a byte
_ZERO = 24  # states are never negative, but a blank can be
_FRACTION_BITS = 2  # of the first layer's parts, which are kept as 16-bit integers
_FRACTIONS = 1 << _FRACTION_BITS


class Archive:
    """One of slovnet's models, as the natasha package carries it."""

    def __init__(self, name: str) -> None:
        self._name, self.scheme = name, json.loads(bytes(navec.read_member(name, "model.json")))

    def weight(self, part: dict[str, Any]) -> np.ndarray:
        data = navec.read_member(self._name, f"arrays/{part['array']}.bin")
        return np.frombuffer(data, "<f4").reshape(part["shape"])

    def linear(self, part: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """The weight, as (outputs, inputs), and the bias."""
        return self.weight(part["weight"]).T, self.weight(part["bias"])

    def vocabulary(self, name: str) -> list[str]:
        return gzip.decompress(navec.read_member(self._name, f"vocabs/{name}.gz")).decode().splitlines()


class SlovnetEncoder:
    """Three convolutions of width 3, and then a linear projection, whose weight is (outputs, inputs)."""

    def __init__(self, archive: Archive, projection: np.ndarray, bias: np.ndarray, kept_words: int) -> None:
        scheme = archive.scheme["encoder"]["layers"]
        kernels = [*(archive.weight(layer["conv"]["weight"]) for layer in scheme), projection[:, :, None]]  # out, in, 3
        biases = [*(archive.weight(layer["conv"]["bias"]) for layer in scheme), bias]

        # Each batch norm is folded into the layer after it. A blank is the input that it would have turned to zero.
        # Each layer gives its outputs in the units that the next one takes, so they are built from the last.
        layers: list[Dense] = []
        blanks = []
        for layer, kernel, bias in reversed([*zip(scheme, kernels[1:], biases[1:], strict=True)]):
            norm = {name: archive.weight(part) for name, part in layer["norm"].items()}
            scale = norm["weight"] / norm["std"]
            shift = norm["bias"] - norm["mean"] * scale
            weight, bias = (kernel * scale[:, None]).mT.reshape(len(kernel), -1), bias + kernel.sum(2) @ shift
            if layers:
                weight, bias = weight * layers[-1].scale[:, None], bias * layers[-1].scale + layers[-1].zero
            layers.append(dense := Dense(weight, bias, norm["mean"] + _DEVIATIONS * norm["std"], _ZERO))
            blanks.append(dense.cast(-shift / scale * dense.scale + dense.zero))
        self.head, self.third, self._second = layers
        _, self.second_blank, self._first_blank = blanks

        # Two thirds of the arithmetic is the first layer: a sum of parts that each depend on one word or one shape.
        # One of its channels never fires, and in the next layer's units it would overflow.
        scales = self._second.scale * (archive.weight(scheme[0]["norm"]["mean"]) > 1e-9) * _FRACTIONS
        first = (kernels[0].transpose(1, 2, 0) * scales).reshape(kernels[0].shape[1], -1)  # in, 3 * out
        shapes = archive.weight(archive.scheme["emb"]["shape"]["weight"]) @ first[navec.DIMENSIONS :]
        shapes.reshape(len(shapes), len(_TAPS), -1)[:, 1] += biases[0] * scales + self._second.zero * _FRACTIONS
        words = Dense(first[: navec.DIMENSIONS].T, np.zeros_like(first[0]), navec.limits())

        def kept(parts: np.ndarray) -> np.ndarray:
            return parts if words.exact else parts.round(out=parts).astype(np.int16)

        self._shapes = kept(np.pad(shapes, ((1, 0), (0, 0))))
        self._words = WordCache(lambda vectors: kept(words(vectors)), kept_words)

    def second_states(self, layout: np.ndarray, slots: np.ndarray) -> Iterator[np.ndarray]:
        """The second layer's outputs at ascending slots of a layout of codes and gaps, a block at a time."""
        inputs, windows = _windows(slots)
        (words, shapes), gaps = self._first_parts(layout, inputs), layout[inputs] == GAP
        tables = [table.reshape(len(_TAPS) * len(table), -1) for table in (self._words.table, self._shapes)]
        parts = [(table, rows) for table, taps in zip(tables, (words, shapes), strict=True) for rows in taps]
        for start in range(0, len(slots), _BLOCK):
            block = windows[start : start + _BLOCK]
            first, stop = block[0, 0], block[-1, -1] + 1
            sums = reduce(iadd, (table.take(rows[first:stop], axis=0) for table, rows in parts))
            states = self._second.cast(sums / _FRACTIONS if self._second.exact else sums >> _FRACTION_BITS, True)
            states[gaps[first:stop]] = self._first_blank
            yield self.third.cast(self._second.convolve(states, block - first), rectify=True)

    def _first_parts(self, layout: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """(words and shapes, taps, slots): the rows of the two tables that add up to the first layer's output."""
        inputs, windows = _windows(slots)
        codes = layout.take(inputs, mode="clip")
        present, entries = codes != GAP, np.zeros((2, len(inputs)), np.intp)
        rows, shapes, _ = unpack(codes[present])
        entries[0, present], entries[1, present] = self._words.slots(rows), shapes + 1
        return (len(_TAPS) * entries).take(windows.T, axis=1) + np.arange(len(_TAPS))[:, None]


def lay_out(codes: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sentences with a gap before and after each, which is all the padding that a width of 3 needs, and their slots."""
    slots = np.arange(len(codes)) + np.repeat(np.arange(1, len(lengths) + 1), lengths)
    layout = np.full(slots.item(-1) + 2, GAP)
    layout[slots] = codes
    return layout, slots


class EncodedText:
    """The network on one layout of codes and gaps. It keeps the second layer's outputs, which cost the most."""

    def __init__(self, network: SlovnetEncoder, layout: np.ndarray) -> None:
        self._network, self._layout = network, layout
        self._states = np.empty((len(layout), len(network.second_blank)), network.second_blank.dtype)
        self._states[0], self._used = network.second_blank, 1
        self._rows = np.where(layout == GAP, 0, -1)

    def outputs(self, slots: np.ndarray) -> np.ndarray:
        """The projection's outputs, at slots that ascend."""
        inputs, windows = _windows(slots)
        new = inputs[self._rows[inputs] < 0]
        self._rows[new] = self._used + np.arange(len(new))
        for states in self._network.second_states(self._layout, new) if len(new) else ():
            self._states[self._used : self._used + len(states)] = states
            self._used += len(states)
        third, head = self._network.third, self._network.head
        states = head.cast(third.convolve(self._states, self._rows[inputs][windows]), rectify=True)
        return head.convolve(states, np.arange(len(states))[:, None])


def _windows(slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slots that a convolution at ascending `slots` reads, and the places of each one's window among them."""
    centres = np.diff(slots, prepend=slots[0] - 1).clip(max=len(_TAPS)).cumsum()
    inputs = np.empty(centres[-1] + 2, np.int64)
    for tap in _TAPS:
        inputs[centres + tap] = slots + tap
    return inputs, (centres + _TAPS[:, None]).T
