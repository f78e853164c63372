"""Measuring and calibrating a model on featurized documents that it did not learn from."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from attitude_core.config import Calibration
from attitude_core.metrics.news import Key, Verdict, judge, scores
from attitude_core.models.calibration import Features, attitude_features, calibrate, lone_features
from attitude_core.models.model import Model
from attitude_core.models.prediction import Prediction
from attitude_core.nn.labels import SURE, Example, Labels, join_labels
from attitude_core.nn.terms import join

_FAINT = 0.03  # Fainter predictions are never reported, and would only bend the calibration.
_FEWEST_TO_CALIBRATE = 20  # Of right predictions, and of wrong ones.
_PENALTY = 3.0

# For each pair or entity and each label, the keys of the labels that it fits. And then the keys of the sure labels.
_Answers = tuple[dict[tuple[int, int], set[Key]], set[Key]]


def verdicts(found: Prediction, labels: Labels, examples: Sequence[Example]) -> tuple[list[Verdict], list[Verdict]]:
    """On the attitudes and on the sentiments of the examples, joined."""
    attitudes, sentiments = (
        list(judge(((values.item(at), fitting.get(at, ())) for at in _surest_first(values)), wanted))
        for values, (fitting, wanted) in zip(
            (found.attitudes, found.sentiments), _answers(found, labels, examples), strict=True
        )
    )
    return attitudes, sentiments


def best_f1(judged: Sequence[Verdict]) -> float:
    return max(scores(judged, threshold).f1 for threshold in np.arange(0.05, 1, 0.05))


def calibrated(model: Model, examples: Sequence[Example]) -> tuple[Calibration, dict[str, float]]:
    """The calibration, and the figures that the model has with it. A doubtful label counts neither way."""
    found, labels = model.probabilities(join([example.terms for example in examples])), join_labels(examples)
    tasks = {"attitude": (found.attitudes, attitude_features(found))}
    tasks["sentiment"] = found.sentiments, lone_features(found.sentiments)
    weights = {}
    for (name, (values, features)), (fitting, wanted) in zip(
        tasks.items(), _answers(found, labels, examples), strict=True
    ):
        places = [at for at in _surest_first(values) if at not in fitting or fitting[at] & wanted]
        right = np.array([at in fitting for at in places], bool)
        if min(right.sum(), (~right).sum()) >= _FEWEST_TO_CALIBRATE:
            weights[name] = fit_weights(
                {key: own[tuple(np.array(places).T)] for key, own in features.items()}, right, 0.1
            )
    calibration = Calibration(**weights)
    metrics: dict[str, float] = {}
    for name, judged in zip(tasks, verdicts(calibrate(found, calibration), labels, examples), strict=True):
        own = scores(judged, getattr(model.thresholds, name))
        metrics |= {
            f"{name}_best_f1": best_f1(judged),
            f"{name}_precision": own.precision,
            f"{name}_recall": own.recall,
        }
    return calibration, metrics


def fit_weights(features: Features, labels: np.ndarray, penalty: float = _PENALTY) -> dict[str, float]:
    """A logistic regression with a weight for each feature, and no other intercept."""
    inputs = np.stack([values.ravel() for values in features.values()], axis=1).astype(float)
    fitted = LogisticRegression(C=1 / penalty, fit_intercept=False, solver="newton-cholesky").fit(
        inputs, labels.ravel()
    )
    return dict(zip(features, fitted.coef_[0].round(4).tolist(), strict=True))


def _surest_first(probabilities: np.ndarray) -> list[tuple[int, int]]:
    """Each row with its likelier label."""
    best = probabilities.max(axis=1)
    rows = np.argsort(-best)[: np.count_nonzero(best >= _FAINT)]
    return list(zip(rows.tolist(), probabilities[rows].argmax(axis=1).tolist(), strict=True))


def _answers(found: Prediction, labels: Labels, examples: Sequence[Example]) -> tuple[_Answers, _Answers]:
    said, fitting = labels.statements, defaultdict(set)
    documents = np.repeat(np.arange(len(examples)), [len(example.labels.statements) for example in examples])
    keys: list[Key] = list(zip(documents.tolist(), said["attitude"].tolist(), strict=True))
    for bag, label, key in zip(
        found.bags.find(said["subject"], said["object"]).tolist(), said["label"].tolist(), keys, strict=True
    ):
        fitting[bag, label].add(key)
    wanted = {key for key, status in zip(keys, said["status"], strict=True) if status == SURE}

    polar = labels.tones[labels.tones["probabilities"].any(axis=1)]
    tones = list(zip(polar["entity"].tolist(), polar["probabilities"].argmax(axis=1).tolist(), strict=True))
    sure: set[Key] = {key for key, status in zip(tones, polar["status"], strict=True) if status == SURE}
    return (dict(fitting), wanted), ({key: {key} for key in tones}, sure)
