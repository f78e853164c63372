"""slovnet's dependency parser, on many sentences at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.io.batching import batched_by_size
from attitude_core.morphology.word_cache import KEPT_WORDS
from attitude_core.slovnet.convolutions import Archive, EncodedText, SlovnetEncoder, lay_out
from attitude_core.slovnet.dense import Dense
from attitude_core.text.tokens import Tokens

SYNTAX_ARCHIVE = "model/slovnet_syntax_news_v1.tar"
RELATION_COUNT = 45  # The first stands for no parse.
_LONGEST_SENTENCE = 120  # A longer one is parsed in parts, since the cost grows with the square of the length.
_TOKENS_AT_ONCE = 3000
_LABELS_AT_ONCE = 128  # Each takes 6 KB, and together they should fit the processor's cache.


class Parse(NamedTuple):
    parents: np.ndarray  # The distance from each token to its head, or 0 for a root.
    relations: np.ndarray  # They number `Parser.relations`.


class Parser:
    def __init__(self, kept_words: int = KEPT_WORDS) -> None:
        archive = Archive(SYNTAX_ARCHIVE)
        arcs, labels = archive.scheme["head"], archive.scheme["rel"]
        sides = [archive.linear(scorer[side]["proj"]) for scorer in (arcs, labels) for side in ("head", "tail")]
        weight, bias = map(np.concatenate, zip(*sides, strict=True))
        self._encoder = SlovnetEncoder(archive, weight, bias, kept_words)
        self.relations = archive.vocabulary("rel")
        self._arc_root, self._label_root = (
            (weight @ archive.weight(scorer["root"]) + bias).clip(0)
            for scorer, (weight, bias) in ((arcs, sides[1]), (labels, sides[2]))
        )
        self._arc_kernel, kernel = archive.weight(arcs["kernel"]), archive.weight(labels["kernel"])
        self._label_kernel = Dense(kernel.T, np.zeros_like(kernel[0]), np.ones_like(self._label_root), zero=0)

    def parse(self, documents: Sequence[Tokens]) -> list[Parse]:
        """Sentences that are not Russian get no parse."""
        codes = np.concatenate([document.codes for document in documents])
        lengths = np.concatenate([np.diff(document.bounds) for document in documents])
        russian = np.concatenate([document.russian for document in documents])
        parents, relations = self.parse_sentences(codes, lengths, russian)
        cuts = np.cumsum([len(document.codes) for document in documents[:-1]], dtype=int)
        return list(map(Parse, np.split(parents, cuts), np.split(relations, cuts)))

    def parse_sentences(
        self, codes: np.ndarray, lengths: np.ndarray, wanted: np.ndarray | slice = slice(None)
    ) -> Parse:
        starts, lengths = (lengths.cumsum() - lengths)[wanted], lengths[wanted]
        parts = -(-lengths // _LONGEST_SENTENCE)
        skipped = _LONGEST_SENTENCE * ranges(np.zeros_like(parts), parts)
        starts, lengths = starts.repeat(parts) + skipped, (lengths.repeat(parts) - skipped).clip(max=_LONGEST_SENTENCE)

        parents, relations = np.zeros(len(codes), np.int32), np.zeros(len(codes), np.int8)
        for group in batched_by_size(lengths.argsort(kind="stable"), lengths.item, _TOKENS_AT_ONCE):
            tokens = ranges(starts[group], lengths[group])
            parents[tokens], relations[tokens] = self._parse(codes[tokens], lengths[group])
        return Parse(parents, relations)

    def _parse(self, codes: np.ndarray, lengths: np.ndarray) -> Parse:
        """The sentences ascend in length. Each token takes its best head, as in slovnet, so there may be a cycle."""
        layout, slots = lay_out(codes, lengths)
        outputs = EncodedText(self._encoder, layout).outputs(slots)
        as_child, as_parent, label_parent, label_child = np.split(np.maximum(outputs, 0, out=outputs), 4, axis=1)
        heads, start = np.empty(len(codes), int), 0
        for length, count in zip(*np.unique(lengths, return_counts=True), strict=True):
            rows = slice(start, start := start + length * count)
            queries = as_child[rows].reshape(count, length, -1) @ self._arc_kernel
            candidates = np.empty((count, queries.shape[2], 1 + length), np.float32)
            candidates[:, :, 0], candidates[:, :, 1:] = self._arc_root, as_parent[rows].reshape(count, length, -1).mT
            heads[rows] = (queries @ candidates).argmax(axis=2).ravel()
        is_root, heads = heads == 0, heads - 1 + (lengths.cumsum() - lengths).repeat(lengths)

        parents = label_parent[heads]
        parents[is_root] = self._label_root
        # Scaling a parent changes no relation's rank, and lets it use all the values of a byte.
        parents /= parents.max(axis=1, keepdims=True).clip(1e-6)
        relations = []
        for start in range(0, len(codes), _LABELS_AT_ONCE):
            rows = slice(start, start + _LABELS_AT_ONCE)
            by_relation = self._label_kernel(parents[rows]).reshape(-1, RELATION_COUNT, parents.shape[1])
            relations.append((by_relation @ label_child[rows, :, None]).argmax(axis=1).ravel())
        return Parse(np.where(is_root, 0, heads - np.arange(len(codes))), np.concatenate(relations))
