"""A trained model: one network or an ensemble, with its calibration and thresholds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from attitude_core.config import ATTITUDES, SENTIMENT, Calibration, NetworkConfig, Reranker, Thresholds
from attitude_core.models.calibration import calibrate
from attitude_core.models.prediction import Background, Prediction, by_label, entity_traits
from attitude_core.models.reranker import CLEAR, rerank
from attitude_core.nn.bags import make_bags, mention_pairs
from attitude_core.nn.decoding import surest_of_each_sentence
from attitude_core.nn.labels import STATEMENT, TONE, pair_statements, renumber
from attitude_core.nn.terms import ENTITY_TYPES, Terms, concatenate

_LONGEST_DOCUMENT = 12_000  # A longer one is read in parts.


class Runnable(Protocol):
    """A network, in torch or in ONNX Runtime."""

    config: NetworkConfig

    @property
    def terms_at_once(self) -> int: ...

    def predict(self, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
        """STATEMENT records, and a TONE record for each mention from the head `sentiment`. There must be a mention."""

    def pool(self, head: str, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        """From (rows, 2) and each row's pair or entity to (count, 2)."""


AnyNetwork = TypeVar("AnyNetwork", bound=Runnable)


@dataclass
class Model(Generic[AnyNetwork]):
    networks: list[AnyNetwork]
    thresholds: Thresholds = field(default_factory=Thresholds)  # For scoring, where a false finding costs the most.
    benchmark_thresholds: Thresholds = field(default_factory=Thresholds)  # For the best F1 on the public benchmarks.
    calibration: Calibration = field(default_factory=Calibration)
    reranker: Reranker = field(default_factory=Reranker)

    @classmethod
    def from_manifest(cls, networks: list[AnyNetwork], manifest: Mapping[str, Any]) -> Self:
        thresholds = Thresholds(**manifest["thresholds"]), Thresholds(**manifest["benchmark_thresholds"])
        return cls(networks, *thresholds, Calibration(**manifest["calibration"]), Reranker(**manifest["reranker"]))

    @property
    def syntax(self) -> bool:
        return self.networks[0].config.syntax

    def predict(self, terms: Terms, background: Background | None = None) -> Prediction:
        implied = self.reranker.reports_implied and self.thresholds.attitude < CLEAR
        if not background and not implied:
            return calibrate(self.probabilities(terms), self.calibration)
        stated, ranked = self.predict_implied(terms, background)
        return ranked if implied else stated._replace(priors=ranked.priors)

    def predict_implied(self, terms: Terms, background: Background | None) -> tuple[Prediction, Prediction]:
        """What the text states, and then the reranker's view of all the pairs that share a sentence."""
        raw = self.probabilities(terms, all_pairs=True)
        stated = calibrate(raw, self.calibration)
        return stated, rerank(raw, stated, terms, self.reranker, background(raw.bags) if background else None)

    def probabilities(self, terms: Terms, sentiment: str = SENTIMENT, all_pairs: bool = False) -> Prediction:
        """They are not yet calibrated. `sentiment` names the head that gives the tones."""
        outputs = [_run(network, terms, sentiment) for network in self.networks]
        statements, tones = outputs[0] if len(outputs) == 1 else _average(outputs, terms)
        if all_pairs and (statements["cue_start"] >= 0).all():
            ends = mention_pairs(terms)
            statements = concatenate([statements, pair_statements(terms, ends, np.zeros(ends.shape))])
        bags, first = make_bags(statements["subject"], statements["object"]), self.networks[0]
        attitudes = first.pool(ATTITUDES, by_label(statements), bags.of_row, len(bags.subjects))
        # An official who speaks for his country, or of it, tells an analyst nothing.
        subjects, objects = entity_traits(terms)[np.stack([bags.subjects, bags.objects])]
        has_place = (subjects["type"] == ENTITY_TYPES.index("LOC")) | (objects["type"] == ENTITY_TYPES.index("LOC"))
        attitudes[has_place & (subjects["country"] == objects["country"]) & (subjects["country"] > 0)] = 0
        tones = tones[tones["entity"] >= 0]
        sentiments = first.pool(sentiment, tones["probabilities"], tones["entity"], int(terms.entity_offsets[-1]))
        return Prediction(statements, bags, attitudes, tones, sentiments)


def _run(network: Runnable, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
    statements, tones = [np.zeros(0, STATEMENT)], [np.zeros(0, TONE)]
    for first, stop in _chunks(terms, network.terms_at_once):
        chunk, first_entity = terms.excerpt(first, stop)
        if len(chunk.mentions):
            for found, records in zip((statements, tones), network.predict(chunk, sentiment), strict=True):
                found.append(renumber(records, terms.sentence_offsets[first], first_entity))
    return concatenate(statements), concatenate(tones)


def _chunks(terms: Terms, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of sentences. Where a long document is cut depends on that document alone."""
    offsets, documents = terms.sentence_offsets, terms.document_offsets
    inside = offsets[:-1] - offsets[documents[:-1]].repeat(np.diff(documents))
    parts = np.flatnonzero(np.diff(inside // _LONGEST_DOCUMENT, prepend=0) > 0)
    between = documents[np.flatnonzero(np.diff(offsets[documents] // size, prepend=0))]
    return pairwise(np.unique([0, *parts, *between, documents[-1]]).tolist())


def _average(outputs: list[tuple[np.ndarray, np.ndarray]], terms: Terms) -> tuple[np.ndarray, np.ndarray]:
    """A statement that one network lacks counts as zero there, and has its cue from the surest."""
    statements, tones = concatenate([found for found, _ in outputs]), outputs[0][1]
    tones["probabilities"] = np.mean([found["probabilities"] for _, found in outputs], axis=0)
    if (statements["cue_start"] < 0).any():  # Pair heads all give the same rows.
        statements, sums = outputs[0][0], statements["probability"].reshape(len(outputs), -1).sum(axis=0)
    else:
        statements, sums = surest_of_each_sentence(statements, terms.sentence_of(statements["cue_start"]))
    statements["probability"] = sums / len(outputs)
    return statements, tones
