"""Score news with one of the first paper's encoders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from attitude_core.arrays import ranges
from attitude_core.config import Thresholds
from attitude_core.devices import using_threads
from attitude_core.errors import AttitudesError
from attitude_core.features.lexical import frame_matcher, lexical_columns
from attitude_core.models.prediction import Background, Prediction
from attitude_core.nn.bags import make_bags
from attitude_core.nn.labels import TONE, pair_statements
from attitude_core.nn.terms import Terms
from attitude_core.papers.classifier import pair_probabilities
from attitude_core.papers.contexts import Contexts, ContextWriter
from attitude_core.papers.saved import Saved


class PairwiseModel:
    """It reads a sentence once for each pair, and has nothing to say of the sentiment toward an entity."""

    syntax = False

    def __init__(self, saved: Saved, threads: int = 1) -> None:
        self.saved, self._threads, self._frames = saved, threads, frame_matcher(saved.frames)
        self.thresholds = Thresholds(attitude=saved.network.sizes.threshold, sentiment=0.5)

    def predict(self, terms: Terms, background: Background | None = None) -> Prediction:
        table, ends = self.contexts(terms)
        with using_threads(self._threads):
            pooled, probabilities = pair_probabilities(
                self.saved.network, table, self.saved.vectors(table.words), table.pairs
            )
        statements = pair_statements(terms, ends, probabilities)
        bags, attitudes = make_bags(statements["subject"], statements["object"]), np.zeros_like(pooled)
        attitudes[bags.of_row[2 * table.pairs["first"]]] = pooled
        return Prediction(statements, bags, attitudes, np.zeros(0, TONE), np.zeros((terms.entity_offsets[-1], 2)))

    def contexts(self, terms: Terms) -> tuple[Contexts, np.ndarray]:
        """And (contexts, 2): the mention at each one's subject and object."""
        sentences = np.flatnonzero(np.bincount(terms.sentence_of(terms.mentions["term"])) > 1)
        starts, stops = terms.sentence_offsets[[sentences, sentences + 1]]
        writer = ContextWriter(self.saved.network.sizes)
        writer.add(self._rows(terms, starts, stops))  # Joined terms keep each document's entities apart.
        table = writer.finish()
        ends = np.stack([table.contexts["start"] + table.contexts[end] for end in ("subject", "object")], axis=1)
        return table, terms.mentions["term"].searchsorted(ranges(starts, stops - starts)[ends])

    def _rows(self, terms: Terms, starts: np.ndarray, stops: np.ndarray) -> Iterator[dict[str, Any]]:
        words, at, entities = terms.words.copy(), terms.mentions["term"].copy(), terms.mentions["entity"]
        words[at] = ""
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
            inside, own = slice(*at.searchsorted([start, stop])), words[start:stop].tolist()
            mentions = zip((at[inside] - start).tolist(), entities[inside].tolist(), strict=True)
            yield {
                "terms": own,
                **lexical_columns(own, self._frames),
                "mentions": [{"term": term, "entity": entity} for term, entity in mentions],
                "attitudes": [],
            }


def load(folder: Path, device: torch.device, threads: int) -> PairwiseModel:
    saved = Saved.load(folder)
    if saved.network.sizes.scale == 2:
        raise AttitudesError(
            f"The model in {folder} is a 2-scale one: it only signs pairs, and would find an attitude between any "
            "two names. Choose a run with scale 3."
        )
    saved.network.to(device)
    return PairwiseModel(saved, threads)
