"""slovnet's NER weights, run in torch on many sentences at once, with no padding."""

import gzip
import json
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch

from attitude_core.records import EntityType
from attitude_core.text import navec
from attitude_core.text.mentions import Mention, repair
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import NER_ARCHIVE, unpack

_BLOCK = 2048  # tokens whose states fit the processor's cache
_DEPTH = 3


class Tagger:
    """Three convolutions of width 3 and a CRF."""

    def __init__(self) -> None:
        scheme = json.loads(navec.read_member(NER_ARCHIVE, "model.json"))
        self._tags = gzip.decompress(navec.read_member(NER_ARCHIVE, "vocabs/tag.gz")).decode().splitlines()
        self._shapes = _weight(scheme["emb"]["shape"]["weight"])
        self._layers = []
        for layer in scheme["encoder"]["layers"]:
            norm = {name: _weight(part) for name, part in layer["norm"].items()}
            scale = norm["weight"] / norm["std"]
            kernel = _weight(layer["conv"]["weight"]).permute(2, 1, 0).contiguous()  # 3, in, out
            self._layers.append((kernel, _weight(layer["conv"]["bias"]), scale, norm["bias"] - norm["mean"] * scale))
        self._first_kernel = torch.cat(tuple(self._layers[0][0]), dim=1)  # in, 3 * out
        self._output, self._output_bias = (_weight(scheme["head"]["proj"][name]) for name in ("weight", "bias"))
        self._transitions = _weight(scheme["head"]["crf"]["transitions"]).numpy()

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
        # Two thirds of the arithmetic is the first layer, which depends only on the word type.
        types, type_of_token = np.unique(codes, return_inverse=True)
        rows, shapes, _ = unpack(types)
        embedded = torch.cat([torch.from_numpy(navec.vectors(rows)), self._shapes[torch.from_numpy(shapes)]], dim=1)
        table = torch.zeros(len(types) + 1, self._first_kernel.shape[1])  # the last row is for gaps
        torch.mm(embedded, self._first_kernel, out=table[:-1])
        table = table.view(3 * len(table), -1)

        # One empty slot between sentences is all the padding that a width of 3 needs.
        slots = _DEPTH + np.arange(len(codes)) + np.repeat(np.arange(len(lengths)), lengths)
        layout = np.full(slots[-1] + 1 + _DEPTH, len(types))
        layout[slots] = type_of_token
        present = torch.from_numpy(layout != len(types)).float()[:, None]
        windows = torch.from_numpy(3 * np.lib.stride_tricks.sliding_window_view(layout, 3) + np.arange(3))

        blocks = []
        for start in range(0, len(layout) - 2 * _DEPTH, _BLOCK):
            stop = min(start + _BLOCK + 2 * _DEPTH, len(layout))
            states = torch.nn.functional.embedding_bag(windows[start : stop - 2], table, mode="sum")
            for depth, (kernel, bias, scale, shift) in enumerate(self._layers, 1):
                if depth == 1:
                    states += bias
                else:
                    states = (
                        torch.addmm(bias, states[:-2], kernel[0])
                        .addmm_(states[1:-1], kernel[1])
                        .addmm_(states[2:], kernel[2])
                    )
                states = torch.addcmul(shift, states.relu_(), scale).mul_(present[start + depth : stop - depth])
            blocks.append(torch.addmm(self._output_bias, states, self._output))
        return torch.cat(blocks).numpy()[slots - _DEPTH]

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
