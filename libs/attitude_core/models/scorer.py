"""What the extractor asks of a model, whatever its kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch

from attitude_core import bundle
from attitude_core.config import Thresholds
from attitude_core.features.terms import join
from attitude_core.models.model import Model, Prediction, predict
from attitude_core.models.reader import Analysis


class Scorer(Protocol):
    thresholds: Thresholds

    def predict(self, documents: Sequence[Analysis]) -> Prediction: ...


class OnePassScorer:
    def __init__(self, model: Model, device: torch.device) -> None:
        self._network, self.thresholds = model.network.to(device), model.thresholds
        self._words = self._network.word_outputs()

    def predict(self, documents: Sequence[Analysis]) -> Prediction:
        return predict(self._network, join([document.terms for document in documents]), self._words)


def load_scorer(folder: Path, device: torch.device) -> Scorer:
    if bundle.read_manifest(folder).get("kind") == "pairwise":
        from attitude_core.models.papers import scoring  # most runs never need the papers' code

        return scoring.load(folder)
    return OnePassScorer(Model.load(folder), device)
