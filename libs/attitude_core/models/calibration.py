"""From a network's probabilities to confidence, by logistic regressions that training fits on validation data."""

from collections.abc import Mapping

import numpy as np

from attitude_core.config import Calibration
from attitude_core.models.prediction import Prediction, by_label, reverse

Features = dict[str, np.ndarray]  # All have one shape, such as (bags, 2).


def attitude_features(found: Prediction) -> Features:
    """A pair is surer when other sentences repeat it, and less sure when one gives it the other label."""
    totals = np.zeros_like(found.attitudes)
    np.add.at(totals, found.bags.of_row, by_label(found.statements))
    return lone_features(found.attitudes) | {
        "repeats": np.log1p((totals - found.attitudes).clip(0)),
        "reverse": reverse(found.bags, found.attitudes),
        "opposite": found.attitudes[:, ::-1],
        "pos": np.broadcast_to([1, 0], totals.shape),
    }


def lone_features(probabilities: np.ndarray) -> Features:
    probabilities = probabilities.astype(float).clip(1e-7, 1 - 1e-7)
    return {"log_odds": np.log(probabilities / (1 - probabilities)), "bias": np.ones(probabilities.shape)}


def apply(weights: Mapping[str, float], features: Features) -> np.ndarray:
    """A feature that is not given counts as zero."""
    terms = [weight * features[name] for name, weight in weights.items() if name in features]
    log_odds: np.ndarray = np.sum(terms, axis=0) if terms else features["log_odds"]
    return (1 + np.tanh(log_odds / 2)) / 2  # The logistic function, with no overflow and no import of SciPy.


def calibrate(found: Prediction, calibration: Calibration) -> Prediction:
    statements, tones = found.statements.copy(), found.tones.copy()
    statements["probability"] = apply(calibration.attitude, lone_features(statements["probability"]))
    tones["probabilities"] = apply(calibration.sentiment, lone_features(tones["probabilities"]))
    return found._replace(
        statements=statements,
        attitudes=apply(calibration.attitude, attitude_features(found)),
        tones=tones,
        sentiments=apply(calibration.sentiment, lone_features(found.sentiments)),
    )
