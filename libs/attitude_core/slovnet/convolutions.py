"""The encoder of slovnet's tagger and parser, run with no padding, and only at the tokens that it is asked about."""

import gzip
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from attitude_core.morphology import navec
from attitude_core.slovnet.dense import Dense, bounded_dense
from attitude_core.slovnet.word_cache import WordCache
from attitude_core.text.words import unpack

GAP = -1  # in place of a code, before and after each sentence
_BLOCK = 1536  # tokens whose states fit the processor's cache
_TAPS = np.arange(-1, 2)
_DEVIATIONS = 16  # above its mean, that a state may reach in a byte
_ZERO = 24  # states are never negative, but a blank can be


class Archive:
    """One of slovnet's models, as the natasha package carries it."""

    def __init__(self, name: str) -> None:
        self._name, self.scheme = name, json.loads(navec.read_member(name, "model.json"))

    def weight(self, part: dict[str, Any]) -> torch.Tensor:
        data = navec.read_member(self._name, f"arrays/{part['array']}.bin")
        return torch.from_numpy(np.frombuffer(data, "<f4").reshape(part["shape"]).copy())

    def vocabulary(self, name: str) -> list[str]:
        return gzip.decompress(navec.read_member(self._name, f"vocabs/{name}.gz")).decode().splitlines()


class SlovnetEncoder:
    """Three convolutions of width 3, and then some linear projections side by side."""

    def __init__(self, archive: Archive, projections: list[dict[str, Any]], kept_words: int) -> None:
        scheme = archive.scheme
        convolutions = [layer["conv"] for layer in scheme["encoder"]["layers"]]
        kernels = [archive.weight(layer["weight"]) for layer in convolutions]  # out, in, 3
        kernels.append(torch.cat([archive.weight(layer["weight"]).T for layer in projections])[:, :, None])
        biases = [archive.weight(layer["bias"]) for layer in convolutions]
        biases.append(torch.cat([archive.weight(layer["bias"]) for layer in projections]))

        # Each batch norm is folded into the layer after it. A blank is the input that it would have turned to zero.
        # Each layer gives its outputs in the units that the next one takes, so they are built from the last.
        layers: list[Dense] = []
        blanks = []
        for layer, kernel, bias in reversed([*zip(scheme["encoder"]["layers"], kernels[1:], biases[1:], strict=True)]):
            norm = {name: archive.weight(part) for name, part in layer["norm"].items()}
            scale = norm["weight"] / norm["std"]
            shift = norm["bias"] - norm["mean"] * scale
            weight, bias = (kernel * scale[:, None]).transpose(1, 2).flatten(1), bias + kernel.sum(2) @ shift
            if not layers:
                layers.append(Dense(weight, bias))
                continue
            units, limits = layers[-1], norm["mean"] + _DEVIATIONS * norm["std"]
            dense = bounded_dense(weight * units.scale[:, None], bias * units.scale + units.zero, limits, _ZERO)
            layers.append(dense)
            blanks.append(dense.cast(-shift / scale * dense.scale + dense.zero))
        self.head, self.third, self._second = layers
        self.second_blank, self._first_blank = blanks

        # Two thirds of the arithmetic is the first layer: a sum of parts that each depend on one word or one shape.
        # One of its channels never fires, and in the next layer's units it would overflow.
        scales = self._second.scale * (archive.weight(scheme["encoder"]["layers"][0]["norm"]["mean"]) > 1e-9)
        first = (kernels[0].permute(1, 2, 0) * scales).flatten(1)  # in, 3 * out
        shapes = archive.weight(scheme["emb"]["shape"]["weight"]) @ first[navec.DIMENSIONS :]
        shapes.view(len(shapes), 3, -1)[:, 1] += biases[0] * scales + self._second.zero
        limits = torch.from_numpy(navec.limits())
        word_layer = bounded_dense(first[: navec.DIMENSIONS].T, torch.zeros(first.shape[1]), limits)
        first_rows = torch.cat([shapes, torch.zeros_like(shapes[:1])])
        first_rows = first_rows if word_layer.dtype == torch.float32 else first_rows.half()
        self._words, self._no_word = WordCache(word_layer, first_rows, kept_words), len(shapes)

    def second_states(self, layout: np.ndarray, slots: np.ndarray) -> Iterator[torch.Tensor]:
        """The second layer's outputs at ascending slots of a layout of codes and gaps, a block at a time."""
        inputs, windows = _windows(slots)
        bags, gaps = torch.from_numpy(self._first_parts(layout, inputs)), layout[inputs] == GAP
        table = self._words.table.view(len(_TAPS) * len(self._words.table), -1)
        for start in range(0, len(slots), _BLOCK):
            block = windows[start : start + _BLOCK]
            first, stop = block[0, 0], block[-1, -1] + 1
            states = self._second.cast(functional.embedding_bag(bags[first:stop], table, mode="sum"), rectify=True)
            states[np.flatnonzero(gaps[first:stop])] = self._first_blank
            yield self.third.cast(self._second.convolve(states, block - first), rectify=True)

    def _first_parts(self, layout: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """For each slot, the six rows of the table that add up to the first layer's output."""
        inputs, windows = _windows(slots)
        codes = layout.take(inputs, mode="clip")
        present = codes != GAP
        rows, shapes, _ = unpack(codes[present])
        parts = np.empty((len(slots), 2, len(_TAPS)), np.int32)
        for kind, entries in enumerate((self._words.slots(rows), shapes)):
            by_input = np.full(len(inputs), self._no_word)
            by_input[present] = entries
            for tap, places in enumerate(windows.T):
                parts[:, kind, tap] = len(_TAPS) * by_input[places] + tap
        return parts.reshape(len(slots), -1)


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
        self._states = network.second_blank.new_empty(len(layout), len(network.second_blank))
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
        third = self._network.third.convolve(self._states, self._rows[inputs][windows])
        return self._network.head(third.relu_()).float().numpy()


def _windows(slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slots that a convolution at ascending `slots` reads, and the places of each one's window among them."""
    centres = np.diff(slots, prepend=slots[0] - 1).clip(max=len(_TAPS)).cumsum()
    inputs = np.empty(centres[-1] + 2, np.int64)
    for tap in _TAPS:
        inputs[centres + tap] = slots + tap
    return inputs, (centres + _TAPS[:, None]).T
