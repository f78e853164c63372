"""Choose weights and thresholds from guesses at training examples that the guessing network had not seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar, cast

import numpy as np

from attitude_core.config import Calibration, Weighing
from attitude_core.features.examples import Example
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.model import Guess, guess
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import background_cues, conclude, fit_weights, text_cues
from attitude_core.nn.terms import entity_offsets
from attitude_core.records import CLASSES, Label
from attitude_core.splits import original

Key = TypeVar("Key")
Trial = tuple[Mapping[Key, int], Mapping[Key, Guess]]  # an example's class numbers, and the guesses

_GRID = (1 / (1 + np.exp(-np.arange(-70, 31) / 10))).round(5)  # even steps of the log odds
_SMOOTHING = 8  # grid steps on each side: the top of the curve is flat, and its very best step is luck


def passing(guesses: Mapping[Key, Guess], threshold: float) -> dict[Key, str]:
    return {key: label for key, (label, confidence) in guesses.items() if confidence >= threshold}


def choose_weighing(
    articles: Sequence[tuple[Example, Prediction]], calibration: Calibration
) -> tuple[Weighing, float, dict[str, float]]:
    """Also the threshold for text alone, and the F1s. An article's background is the labels of the others."""
    stories = [(original(int(example.document)), _named_attitudes(example)) for example, _ in articles]
    plain, informed, lists = [], [], []
    for (example, found), (own, _) in zip(articles, stories, strict=True):
        background = known_pairs(story for story in stories if story[0] != own)
        lists.append(listed_signs(background, found.bags, corpus_entities(example.names)))
        classes = np.array([example.attitudes.get(pair, 0) for pair in _pairs(found)], int)
        cues, labels = text_cues(found, example.terms, entity_offsets([example.terms])), classes[:, None] == [1, 2]
        plain.append((cues, labels))
        informed.append((cues | background_cues(found, lists[-1]), labels))
    weighing = Weighing(calibration=calibration, text=fit_weights(plain), background=fit_weights(informed))

    def best(signs: Sequence[np.ndarray | None]) -> tuple[float, float]:
        trials = []
        for (example, found), listed in zip(articles, signs, strict=True):
            chances = conclude(found, example.terms, entity_offsets([example.terms]), weighing, listed).attitudes
            trials.append((example.attitudes, dict(zip(_pairs(found), map(guess, chances.tolist()), strict=True))))
        return attitude_threshold(trials)

    (threshold, f1), (informed_threshold, informed_f1) = best([None] * len(articles)), best(lists)
    weighing = weighing.model_copy(update={"background_benchmark_threshold": informed_threshold})
    return weighing, threshold, {"inner_attitude_f1": f1, "inner_background_f1": informed_f1}


def attitude_threshold(trials: Sequence[Trial[tuple[int, int]]]) -> tuple[float, float]:
    """The threshold with the best F1, and that F1."""
    gold = [{pair: CLASSES[number] for pair, number in labels.items()} for labels, _ in trials]
    return _best(lambda at: attitude_f1([(g, passing(t[1], at)) for g, t in zip(gold, trials, strict=True)]))


def sentiment_threshold(trials: Sequence[Trial[int]]) -> tuple[float, float]:
    gold = [CLASSES[number] for labels, _ in trials for number in labels.values()]
    guesses = [guesses[entity] for labels, guesses in trials for entity in labels]
    return _best(lambda at: sentiment_f1(gold, [label if confidence >= at else "neu" for label, confidence in guesses]))


def _pairs(found: Prediction) -> list[tuple[int, int]]:
    return list(zip(found.bags.subjects.tolist(), found.bags.objects.tolist(), strict=True))


def _named_attitudes(example: Example) -> dict[tuple[str, str], Label]:
    names = example.names
    return {(names[s], names[o]): cast(Label, CLASSES[number]) for (s, o), number in example.attitudes.items()}


def _best(f1_at: Callable[[float], float]) -> tuple[float, float]:
    scores = np.array([f1_at(threshold) for threshold in _GRID])
    best = np.convolve(np.pad(scores, _SMOOTHING, "edge"), np.ones(2 * _SMOOTHING + 1), "valid").argmax()
    return float(_GRID[best]), float(scores[best])
