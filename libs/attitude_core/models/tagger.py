"""slovnet's NER weights, run in torch on many sentences at once, with no padding."""

import gzip
import json
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from torch.nn import functional

from attitude_core.models.hardware import padded_size, precision
from attitude_core.models.vocabulary import KEPT_WORDS, WordOutputs
from attitude_core.records import EntityType
from attitude_core.text import navec
from attitude_core.text.mentions import Mention, repair
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import NER_ARCHIVE, unpack

_BLOCK = 2048  # tokens whose states fit the processor's cache
_DEPTH = 3


class Tagger:
    """Three convolutions of width 3 and a CRF."""

    def __init__(self, kept_words: int = KEPT_WORDS) -> None:
        scheme = json.loads(navec.read_member(NER_ARCHIVE, "model.json"))
        self._tags = gzip.decompress(navec.read_member(NER_ARCHIVE, "vocabs/tag.gz")).decode().splitlines()
        self._transitions = _weight(scheme["head"]["crf"]["transitions"]).numpy()
        kind = precision(torch.device("cpu"))
        convolutions = [layer["conv"] for layer in scheme["encoder"]["layers"]]
        kernels = [_weight(layer["weight"]) for layer in convolutions]  # out, in, 3
        kernels.append(_weight(scheme["head"]["proj"]["weight"]).T[:, :, None])
        biases = [_weight(layer["bias"]) for layer in (*convolutions, scheme["head"]["proj"])]

        # Each batch norm is folded into the layer after it. `blank` is the input that it would have turned to zero.
        self._layers = []
        for layer, kernel, bias in zip(scheme["encoder"]["layers"], kernels[1:], biases[1:], strict=True):
            norm = {name: _weight(part) for name, part in layer["norm"].items()}
            scale = norm["weight"] / norm["std"]
            shift = norm["bias"] - norm["mean"] * scale
            folded = (kernel * scale[:, None])[:, :, None].contiguous(memory_format=torch.channels_last)
            self._layers.append(((-shift / scale).to(kind), folded.to(kind), (bias + kernel.sum(2) @ shift).to(kind)))

        # Two thirds of the arithmetic is the first layer: a sum of parts that each depend on one word or one shape.
        first = kernels[0].permute(1, 2, 0).flatten(1)  # in, 3 * out
        shapes = _weight(scheme["emb"]["shape"]["weight"]) @ first[navec.DIMENSIONS :]
        shapes.view(len(shapes), 3, -1)[:, 1] += biases[0]
        word_kernel = first[: navec.DIMENSIONS].to(kind)
        first_rows = torch.cat([shapes, torch.zeros_like(shapes[:1])]).to(kind)
        self._words = WordOutputs(lambda vectors: vectors.to(kind) @ word_kernel, first_rows, kept_words)
        self._gap = len(shapes)

    def mentions(self, documents: Sequence[Tokens]) -> list[list[Mention]]:
        """Each document's mentions in text order. Sentences that are not Russian have none."""
        codes = np.concatenate([document.codes for document in documents])
        lengths = np.concatenate([np.diff(document.bounds) for document in documents])
        russian = np.concatenate([document.russian for document in documents])
        positions = np.flatnonzero(np.repeat(russian, lengths))
        found: list[list[Mention]] = [[] for _ in documents]
        if len(positions):
            tags = self.tag(codes[positions], lengths[russian])
            firsts, stops, kinds = self._spans(tags, lengths[russian])
            offsets = np.cumsum([0] + [len(document.codes) for document in documents])
            owners = np.searchsorted(offsets, positions[firsts], side="right") - 1
            starts = positions[firsts] - offsets[owners]
            for owner, first, size, kind in zip(
                *(a.tolist() for a in (owners, starts, stops - firsts, kinds)), strict=True
            ):
                found[owner].append(Mention(first, first + size, cast(EntityType, self._tags[kind][2:])))
        return [repair(document, mentions) for document, mentions in zip(documents, found, strict=True)]

    def tag(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The best tag of each token, for sentences laid end to end."""
        return _viterbi(self._emissions(codes, lengths), lengths, self._transitions)

    @torch.inference_mode()
    def _emissions(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        rows, shapes, _ = unpack(codes)
        # One empty slot between sentences is all the padding that a width of 3 needs.
        slots = _DEPTH + np.arange(len(codes)) + np.repeat(np.arange(len(lengths)), lengths)
        size = slots.item(-1) + 1 - _DEPTH
        layout = np.full((size + _BLOCK + 2 * _DEPTH, 2), self._gap, np.int32)
        layout[slots, 0], layout[slots, 1] = self._words.slots(rows), shapes
        windows = np.concatenate([3 * layout[:-2], 3 * layout[1:-1] + 1, 3 * layout[2:] + 2], axis=1)
        table = self._words.table.view(3 * len(self._words.table), -1)

        blocks = []
        for start in range(0, size, _BLOCK):
            stop = start + min(_BLOCK, padded_size(size - start)) + 2 * _DEPTH
            states = functional.embedding_bag(torch.from_numpy(windows[start : stop - 2]), table, mode="sum")
            for depth, (blank, kernel, bias) in enumerate(self._layers, 1):
                gaps = np.flatnonzero(layout[start + depth : stop - depth, 0] == self._gap)
                states.relu_().index_copy_(0, torch.from_numpy(gaps), blank.expand(len(gaps), -1))
                states = functional.conv2d(states[None, None].permute(0, 3, 1, 2), kernel, bias)[0, :, 0].T
            blocks.append(states)
        return torch.cat(blocks).float().numpy()[slots - _DEPTH]

    def _spans(self, tags: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """First tokens, stops and tags of the named spans."""
        kinds = np.array([self._tags.index(f"B{tag[1:]}") if tag[0] in "BI" else 0 for tag in self._tags])[tags]
        continues = np.zeros(len(tags) + 1, bool)
        continues[1:-1] = (kinds[1:] == kinds[:-1]) & (kinds[1:] != tags[1:])
        continues[lengths.cumsum()] = False
        firsts = np.flatnonzero((kinds > 0) & ~continues[:-1])
        return firsts, np.flatnonzero((kinds > 0) & ~continues[1:]) + 1, kinds[firsts]


def _weight(part: dict[str, Any]) -> torch.Tensor:
    data = navec.read_member(NER_ARCHIVE, f"arrays/{part['array']}.bin")
    return torch.from_numpy(np.frombuffer(data, "<f4").reshape(part["shape"]).copy())


def _viterbi(emissions: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Decode all sentences in step, longest first, so that the live ones are always a prefix."""
    order = np.argsort(-lengths, kind="stable")
    firsts = (lengths.cumsum() - lengths)[order]
    live = np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist()  # sentences longer than each step
    by_tag = np.ascontiguousarray(emissions.T)
    history = [by_tag[:, firsts]]  # each: tags, live sentences
    for step, count in enumerate(live[1:], 1):
        best = (history[-1][:, None, :count] + transitions[:, :, None]).max(axis=0)
        history.append(best + by_tag[:, firsts[:count] + step])

    tags, following = np.empty(len(emissions), np.int64), np.zeros(0, np.int64)
    for step in reversed(range(len(live))):
        scores = history[step]
        scores[:, : len(following)] += transitions[:, following]
        following = scores.argmax(axis=0)
        tags[firsts[: live[step]] + step] = following
    return tags
