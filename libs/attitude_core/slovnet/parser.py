"""slovnet's dependency parser, on many sentences at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from attitude_core.arrays import ranges
from attitude_core.io.batching import batched_by_size
from attitude_core.slovnet.convolutions import Archive, EncodedText, SlovnetEncoder, lay_out
from attitude_core.slovnet.dense import Dense
from attitude_core.slovnet.word_cache import KEPT_WORDS
from attitude_core.text.tokens import Tokens

SYNTAX_ARCHIVE = "model/slovnet_syntax_news_v1.tar"
RELATION_COUNT = 45  # The first stands for no parse.
_LONGEST_SENTENCE = 120  # A longer one is parsed in parts, since the cost grows with the square of the length.
_TOKENS_AT_ONCE = 3000


class Parse(NamedTuple):
    parents: np.ndarray  # The distance from each token to its head, or 0 for a root.
    relations: np.ndarray  # They number `Parser.relations`.


class Parser:
    def __init__(self, kept_words: int = KEPT_WORDS) -> None:
        archive = Archive(SYNTAX_ARCHIVE)
        arcs, labels = archive.scheme["head"], archive.scheme["rel"]
        projections = [scorer[side]["proj"] for scorer in (arcs, labels) for side in ("head", "tail")]
        self._encoder = SlovnetEncoder(archive, projections, kept_words)
        self.relations = archive.vocabulary("rel")

        def root(scorer: dict, side: str) -> torch.Tensor:
            weight, bias = (archive.weight(scorer[side]["proj"][name]) for name in ("weight", "bias"))
            return (archive.weight(scorer["root"]) @ weight + bias).relu()

        self._arc_root, self._label_root = root(arcs, "tail"), root(labels, "head")
        self._arc_kernel, kernel = archive.weight(arcs["kernel"]), archive.weight(labels["kernel"])
        # A bilinear form is a linear layer over the outer product of its two sides.
        self._label_kernel = Dense(kernel.view(len(kernel), RELATION_COUNT, -1).transpose(0, 1).flatten(1))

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

    @torch.inference_mode()
    def _parse(self, codes: np.ndarray, lengths: np.ndarray) -> Parse:
        """Each token takes its best head, as in slovnet, so a parse may hold a cycle."""
        layout, slots = lay_out(codes, lengths)
        outputs = torch.from_numpy(EncodedText(self._encoder, layout).outputs(slots)).relu_()
        as_child, as_parent, label_parent, label_child = outputs.chunk(4, dim=1)
        queries, firsts = as_child @ self._arc_kernel, lengths.cumsum() - lengths
        # A short sentence is padded with its last token, which never wins a tie against the real one.
        mask = np.arange(lengths.max()) < lengths[:, None]
        rows = torch.from_numpy(firsts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1))
        scores = (queries[rows] @ as_parent[rows].mT).numpy()[mask]  # tokens, candidate heads
        best, own = scores.argmax(axis=1), np.arange(len(codes))
        is_root = (queries @ self._arc_root).numpy() >= scores[own, best]
        heads = np.minimum(best, lengths.repeat(lengths) - 1) + firsts.repeat(lengths)

        parents = torch.cat([label_parent, self._label_root[None]])[np.where(is_root, len(codes), heads)]
        parents, children = self._label_kernel.cast(parents), self._label_kernel.cast(label_child)
        relations = (
            self._label_kernel((parents[:, :, None] * children[:, None]).flatten(1)).float().numpy().argmax(axis=1)
        )
        return Parse(np.where(is_root, 0, heads - own), relations)
