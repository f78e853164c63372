"""Score news with one of the first paper's encoders."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.errors import AttitudesError
from attitude_core.features.rows import frame_matcher, term_features
from attitude_core.models.model import Thresholds
from attitude_core.models.pipeline import Analysis
from attitude_core.models.prediction import Prediction
from attitude_core.nn.pooling import make_bags
from attitude_core.nn.terms import NO_ENTITY, Terms, join, select, sentence_of, term_starts
from attitude_core.papers.classifier import pair_chances
from attitude_core.papers.contexts import Contexts, ContextWriter
from attitude_core.papers.saved import Saved


class PairwiseModel:
    """It reads a sentence once for each pair, and has nothing to say of the sentiment toward an entity."""

    def __init__(self, saved: Saved) -> None:
        self.saved, self._frames = saved, frame_matcher(saved.frames)
        self.thresholds = Thresholds(attitude=saved.network.sizes.threshold, sentiment=0.5)

    def predict(self, documents: Sequence[Analysis]) -> Prediction:
        terms = join([document.terms for document in documents])
        table, ends = self.contexts(documents)
        pooled, chances = pair_chances(self.saved.network, table, self.saved.vectors(table.words), table.pairs)
        bags = make_bags(*terms.entities[ends])
        attitudes = np.zeros_like(pooled)
        attitudes[bags.of_pair[table.pairs["first"]]] = pooled
        return Prediction(bags, attitudes, ends[0], ends[1], chances, np.zeros((len(terms.places), 2), np.float32))

    def contexts(self, documents: Sequence[Analysis]) -> tuple[Contexts, np.ndarray]:
        """And (2, contexts): the mention at each one's subject and object, numbered over all the documents."""
        terms = join([document.terms for document in documents])
        sentences = np.flatnonzero(np.bincount(sentence_of(terms, terms.places)) > 1)
        kept, mentions = select(terms, sentences)
        words = [word for document in documents for word in _words(document)]
        places = ranges(terms.bounds[sentences], np.diff(kept.bounds))
        writer = ContextWriter(self.saved.network.sizes)
        writer.add(self._rows(kept, [words[at] for at in places]))  # `join` keeps each document's entities apart
        table = writer.finish()
        ends = [table.contexts["start"] + table.contexts[end] for end in ("subject", "object")]
        return table, mentions[kept.places.searchsorted(ends)]

    def _rows(self, terms: Terms, words: list[str]) -> Iterator[dict[str, Any]]:
        for start, stop in zip(terms.bounds[:-1].tolist(), terms.bounds[1:].tolist(), strict=True):
            inside = slice(*terms.places.searchsorted([start, stop]))
            mentions = zip(terms.places[inside].tolist(), terms.entities[inside].tolist(), strict=True)
            yield {
                "terms": words[start:stop],
                **term_features(words[start:stop], self._frames),
                "mentions": [{"term": at - start, "entity": None if n == NO_ENTITY else n} for at, n in mentions],
                "attitudes": [],
            }


def load(folder: Path) -> PairwiseModel:
    saved = Saved.load(folder)
    if saved.network.sizes.scale == 2:
        raise AttitudesError(
            f"The model in {folder} is a 2-scale one: it only signs pairs, and would find an attitude between any "
            "two names. Choose a run with scale 3."
        )
    return PairwiseModel(saved)


def _words(document: Analysis) -> list[str]:
    """A word for each term, and nothing for a name."""
    words = [document.tokens.words[at] for at in term_starts(len(document.tokens.words), document.mentions)]
    for at in document.terms.places:
        words[at] = ""
    return words
