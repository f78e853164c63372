"""Mean F1 of the positive and negative classes, as each benchmark defines it."""

from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

Pair = TypeVar("Pair", bound=Hashable)
LABELS = ("pos", "neg")


def attitude_f1(documents: Sequence[tuple[Mapping[Pair, str], Mapping[Pair, str]]], scale: int = 3) -> float:
    """RuSentRel: precision and recall are averaged over (gold, predicted) documents before F1 is taken.

    At 2-scale only pairs on both sides count. A share with nothing to divide by is 1 where the document has no
    gold pair of that class, and 0 where it has.
    """
    scores = []
    for label in LABELS:
        precision = recall = 0.0
        for gold, predicted in documents:
            wanted = {pair for pair in gold if gold[pair] == label and (scale == 3 or pair in predicted)}
            given = {pair for pair in predicted if predicted[pair] == label and (scale == 3 or pair in gold)}
            undefined = float(label not in gold.values())
            precision += len(wanted & given) / len(given) if given else undefined
            recall += len(wanted & given) / len(wanted) if wanted else undefined
        scores.append(2 * precision * recall / (precision + recall) / len(documents) if precision + recall else 0.0)
    return fmean(scores)


def sentiment_f1(gold: Sequence[str], predicted: Sequence[str]) -> float:
    """RuSentNE: over rows."""
    hits = [label for label, guess in zip(gold, predicted, strict=True) if label == guess]
    return fmean(2 * hits.count(label) / (gold.count(label) + predicted.count(label) or 1) for label in LABELS)
