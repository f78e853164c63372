"""What the public benchmarks need beside the network: the reranker, and the thresholds with the best F1.

No network learns from RuSentRel, nor from every eighth row of RuSentNE, so both can be fitted there.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import expit

from attitude_core.config import SENTIMENT, Reranker, Thresholds
from attitude_core.errors import AttitudesError
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.calibration import calibrate
from attitude_core.models.model import Model
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import article_features, rerank
from attitude_core.nn.labels import Example, join_labels
from attitude_core.nn.terms import join
from attitude_core.records import LABELS, Label
from attitude_core.splits import original, training_documents
from attitude_core.training.validation import fit_weights

RUSENTREL, RUSENTNE = "rusentrel", "rusentne"
Key = TypeVar("Key")
Labelled = tuple[Label, float]  # The likelier of pos and neg, and its probability.

_WITHHELD_EVERY = 8
_GRID = expit(np.arange(-70, 31) / 10).round(5)
_SMOOTHING = 4  # Steps on each side. The top of the curve is flat, and its very best step is luck.


class Fitted(NamedTuple):
    split: str
    reranker: Reranker
    thresholds: Thresholds
    metrics: dict[str, float]
    facts: dict[str, Any]


def training_part(corpus: str, examples: Sequence[Example]) -> list[Example]:
    """RuSentNE is split by row, as its published parts are, so a sentence can be on both sides."""
    if corpus == RUSENTREL:
        raise AttitudesError(f"Take {RUSENTREL} out of `corpora`: it must stay unseen, and only the reranker reads it.")
    return [example for number, example in enumerate(examples) if corpus != RUSENTNE or number % _WITHHELD_EVERY]


def fit_benchmarks(
    model: Model, read: Callable[[str], list[Example]], corpora: Collection[str], splits: Sequence[str]
) -> Iterator[Fitted]:
    """A benchmark that is not among the `corpora` keeps the defaults."""
    thresholds, metrics = {}, {}
    if RUSENTNE in corpora:
        rows = read(RUSENTNE)[::_WITHHELD_EVERY]
        gold, predicted = rusentne_labels(model, rows)
        found = _best(lambda at: sentiment_f1(gold, [label if sure >= at else "neu" for label, sure in predicted]))
        thresholds["sentiment"], metrics["inner_sentiment_f1"] = found
    wanted = {str(number) for split in splits for number in training_documents(split)}
    articles = [example for example in (read(RUSENTREL) if RUSENTREL in corpora else ()) if example.id in wanted]
    predictions = [model.probabilities(example.terms, all_pairs=True) for example in articles]
    for split in splits:
        own = [pair for pair in zip(articles, predictions, strict=True) if int(pair[0].id) in training_documents(split)]
        reranker = Reranker()
        if own:
            reranker, thresholds["attitude"], figures = _fit_reranker(model, own)
            metrics |= figures
        facts = {"rusentrel_documents": sorted(int(example.id) for example, _ in own)}
        yield Fitted(split, reranker, Thresholds(**thresholds), dict(metrics), facts)


def rusentne_labels(model: Model, rows: Sequence[Example]) -> tuple[list[str], list[Labelled]]:
    """The label and the prediction of each row, from the head for this benchmark if the model has one."""
    head = RUSENTNE if all(RUSENTNE in network.heads for network in model.networks) else SENTIMENT
    tones, found = join_labels(rows).tones, model.probabilities(join([row.terms for row in rows]), head)
    gold = [LABELS[own.argmax()] if own.any() else "neu" for own in tones["probabilities"]]
    return list(gold), list(map(likelier, found.sentiments[tones["entity"]].tolist()))


def likelier(probabilities: Sequence[float]) -> Labelled:
    return ("pos", probabilities[0]) if probabilities[0] > probabilities[1] else ("neg", probabilities[1])


def above_threshold(predictions: Mapping[Key, Labelled], threshold: float) -> dict[Key, str]:
    return {key: label for key, (label, confidence) in predictions.items() if confidence >= threshold}


def named_pairs(example: Example, found: Prediction, probabilities: np.ndarray) -> dict[tuple[str, str], Labelled]:
    pairs = zip(found.bags.subjects.tolist(), found.bags.objects.tolist(), probabilities.tolist(), strict=True)
    return {(example.names[subject], example.names[target]): likelier(own) for subject, target, own in pairs}


def _fit_reranker(model: Model, articles: list[tuple[Example, Prediction]]) -> tuple[Reranker, float, dict[str, float]]:
    """Also the threshold for text alone, and the F1s. An article's background is the labels of the others."""
    stories = [(original(int(example.id)), _attitudes(example)) for example, _ in articles]
    lists, labels = [], []
    for (example, found), (own, gold) in zip(articles, stories, strict=True):
        background = known_pairs(story for story in stories if story[0] != own)
        lists.append(listed_signs(background, corpus_entities(example.names), found.bags))
        labels += [
            [gold.get(pair) == label for label in LABELS] for pair in named_pairs(example, found, found.attitudes)
        ]

    def fitted(mode: str, signs: Sequence[np.ndarray | None]) -> tuple[dict[str, float], float, float]:
        cases = list(zip(articles, signs, strict=True))
        parts = [article_features(found, example.terms, listed) for (example, found), listed in cases]
        weights = fit_weights(
            {name: np.concatenate([own[name] for own in parts]) for name in parts[0]}, np.array(labels)
        )
        reranker, trials = Reranker.model_validate({mode: weights}), []
        for ((example, found), listed), (_, gold) in zip(cases, stories, strict=True):
            ranked = rerank(found, calibrate(found, model.calibration), example.terms, reranker, listed)
            trials.append((gold, named_pairs(example, found, ranked.attitudes)))
        return weights, *_best(lambda at: attitude_f1([(gold, above_threshold(own, at)) for gold, own in trials]))

    text, threshold, f1 = fitted("text", [None] * len(articles))
    informed, informed_threshold, informed_f1 = fitted("background", lists)
    reranker = Reranker(text=text, background=informed, background_benchmark_threshold=informed_threshold)
    return reranker, threshold, {"inner_attitude_f1": f1, "inner_background_f1": informed_f1}


def _attitudes(example: Example) -> dict[tuple[str, str], Label]:
    said = example.labels.statements[["subject", "object", "label"]].tolist()
    return {(example.names[subject], example.names[target]): LABELS[label] for subject, target, label in said}


def _best(f1_at: Callable[[float], float]) -> tuple[float, float]:
    scores = np.array([f1_at(threshold) for threshold in _GRID])
    best = np.convolve(np.pad(scores, _SMOOTHING, "edge"), np.ones(2 * _SMOOTHING + 1), "valid").argmax()
    return float(_GRID[best]), float(scores[best])
