"""Choose thresholds from guesses at training examples that the guessing network had not seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from attitude_core.features.examples import CLASSES
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.model import Guess

Key = TypeVar("Key")
Trial = tuple[Mapping[Key, int], Mapping[Key, Guess]]  # an example's class numbers, and the guesses

_GRID = (1 / (1 + np.exp(-np.arange(-70, 31) / 10))).round(5)  # even steps of the log odds
_SMOOTHING = 8  # grid steps on each side: the top of the curve is flat, and its very best step is luck


def passing(guesses: Mapping[Key, Guess], threshold: float) -> dict[Key, str]:
    return {key: label for key, (label, confidence) in guesses.items() if confidence >= threshold}


def attitude_threshold(trials: Sequence[Trial[tuple[int, int]]]) -> tuple[float, float]:
    """The threshold with the best F1, and that F1."""
    gold = [{pair: CLASSES[number] for pair, number in labels.items()} for labels, _ in trials]
    return _best(lambda at: attitude_f1([(g, passing(t[1], at)) for g, t in zip(gold, trials, strict=True)]))


def sentiment_threshold(trials: Sequence[Trial[int]]) -> tuple[float, float]:
    gold = [CLASSES[number] for labels, _ in trials for number in labels.values()]
    guesses = [guesses[entity] for labels, guesses in trials for entity in labels]
    return _best(lambda at: sentiment_f1(gold, [label if confidence >= at else "neu" for label, confidence in guesses]))


def _best(f1_at: Callable[[float], float]) -> tuple[float, float]:
    scores = np.array([f1_at(threshold) for threshold in _GRID])
    best = np.convolve(np.pad(scores, _SMOOTHING, "edge"), np.ones(2 * _SMOOTHING + 1), "valid").argmax()
    return float(_GRID[best]), float(scores[best])
