"""What the extractor asks of a model, whatever its kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from attitude_core.config import Thresholds
from attitude_core.models.background import listed_signs
from attitude_core.models.model import Model, predict
from attitude_core.models.pipeline import Analysis
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import CLEAR, calibrated, conclude
from attitude_core.nn import bundle
from attitude_core.nn.accurate import AccurateNetwork
from attitude_core.nn.inference import freeze
from attitude_core.nn.terms import Terms, entity_offsets, join, term_starts
from attitude_core.supervision.pairs import PairList


class Scorer(Protocol):
    thresholds: Thresholds

    def predict(self, documents: Sequence[Analysis]) -> Prediction: ...


class OnePassScorer:
    def __init__(self, model: Model, device: torch.device, background: PairList | None = None) -> None:
        self._network, self.thresholds = model.network.to(device), model.thresholds
        self._weighing, self._background = model.weighing, background
        self._frozen = freeze(self._network)

    def predict(self, documents: Sequence[Analysis]) -> Prediction:
        reads_words = isinstance(self._network, AccurateNetwork)
        parts = [worded_terms(document) if reads_words else document.terms for document in documents]
        terms = join(parts)
        found = predict(self._network, terms, self._frozen)
        if not self._background and self.thresholds.attitude >= CLEAR:
            return calibrated(found, self._weighing.calibration)  # what an article implies would go unreported
        entities = [entity for document in documents for entity in document.entities]
        listed = listed_signs(self._background, found.bags, entities) if self._background else None
        return conclude(found, terms, entity_offsets(parts), self._weighing, listed)


def worded_terms(document: Analysis) -> Terms:
    starts = term_starts(len(document.tokens.words), document.mentions)
    return document.terms._replace(words=np.array(document.tokens.words, object)[starts])


def load_scorer(folder: Path, device: torch.device, background: PairList | None = None) -> Scorer:
    if background:
        bundle.check_takes_background(folder)
    if bundle.read_manifest(folder).get("kind") == "pairwise":
        from attitude_core.papers import scoring  # most runs never need the papers' code

        return scoring.load(folder)
    return OnePassScorer(Model.load(folder), device, background)
