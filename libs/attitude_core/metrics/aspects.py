"""The second paper's measures."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score

from attitude_core.metrics.f1 import sentiment_f1
from attitude_core.morphology.analyzer import lemma
from attitude_core.sources.corpora.aspects import Aspect


def aspect_scores(train: Sequence[Aspect], test: Sequence[Aspect], predicted: Sequence[str]) -> dict[str, float]:
    """Micro and macro F1: over all of `test`, over the entities that `train` lacks, and for each source."""
    seen = {_entity(aspect) for aspect in train}
    parts = {"": [True] * len(test), "unseen_": [_entity(aspect) not in seen for aspect in test]}
    for source in sorted({aspect.source for aspect in test} - {""}):
        parts[re.sub(r"\W+", "_", source) + "_"] = [aspect.source == source for aspect in test]
    gold, predictions = np.array([aspect.label for aspect in test]), np.array(predicted)
    scores = {
        prefix + mean: float(
            f1_score(gold[part], predictions[part], labels=np.unique(gold), average=mean, zero_division=0)
        )
        for prefix, part in parts.items()
        for mean in ("micro", "macro")
        if any(part)
    }
    return scores | {"pos_neg": sentiment_f1(gold.tolist(), list(predicted))}


def author_scores(mentions: Sequence[Aspect], probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """Mean F1 of pos and neg over the entities of articles, each taking the mean probabilities of its mentions.

    `author` finds the opinions among all entities; `author_sign` only signs those that the author has one of.
    """
    places = defaultdict(list)
    for place, mention in enumerate(mentions):
        places[mention.source, mention.label].append(place)
    gold = [label for _, label in places]
    pooled = [dict(zip(classes, probabilities[rows].mean(axis=0), strict=True)) for rows in places.values()]
    signs = [(g, "pos" if p["pos"] > p["neg"] else "neg") for g, p in zip(gold, pooled, strict=True) if g != "neu"]
    return {
        "author": sentiment_f1(gold, [max(found, key=found.__getitem__) for found in pooled]),
        "author_sign": sentiment_f1([label for label, _ in signs], [guess for _, guess in signs]),
    }


def _entity(aspect: Aspect) -> str:
    """As the paper counts entities: normal forms, without spaces and punctuation."""
    return "".join(map(lemma, re.findall(r"\w+", aspect.text[aspect.start : aspect.end])))
