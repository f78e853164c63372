"""RuSentRel's F1 in two steps, so that documents can be resampled without their predictions."""

from collections.abc import Mapping

import numpy as np

from attitude_core.metrics.f1 import LABELS, Pair


def document_shares(gold: Mapping[Pair, str], predicted: Mapping[Pair, str], scale: int) -> list[list[float]]:
    """A document's precision and recall for each label, by the rules of `attitude_f1`."""
    counted = gold.keys() | predicted.keys() if scale == 3 else gold.keys() & predicted.keys()
    shares = []
    for label in LABELS:
        given, wanted = ({pair for pair in counted if side.get(pair) == label} for side in (predicted, gold))
        undefined = float(label not in gold.values())
        shares.append([len(given & wanted) / len(whole) if whole else undefined for whole in (given, wanted)])
    return shares


def f1_of_shares(shares: np.ndarray) -> np.ndarray:
    """(..., documents, labels, 2) to (...)."""
    precision, recall = np.moveaxis(shares.mean(axis=-3), -1, 0)
    return (2 * precision * recall / np.maximum(precision + recall, 1e-12)).mean(axis=-1)
