"""What an article implies about a pair: its score, weighed with its place in the article and its reputation.

This is a logistic regression over a few cues, which both signs share.
"""

from collections.abc import Sequence

import numpy as np

from attitude_core.config import Calibration, Weighing
from attitude_core.models.prediction import Prediction
from attitude_core.nn.terms import ENTITY_TYPES, Terms
from attitude_core.text.words import SHAPES, unpack

CLEAR = 0.5  # a sentence this sure has the last word
_PENALTY = 3.0
_SHORTEST_ARTICLE = 40  # mentions; what was learnt on whole articles is not stretched to shorter texts

Cues = dict[str, np.ndarray]  # each is (bags, 2), for (pos, neg)


def text_cues(found: Prediction, terms: Terms, offsets: np.ndarray) -> Cues:
    """`offsets` are the first entity of each document."""
    subjects, objects, named = found.bags.subjects, found.bags.objects, terms.entities >= 0
    mentions = np.bincount(terms.entities[named], minlength=offsets[-1])
    sizes = np.diff(np.concatenate([[0], mentions.cumsum()])[offsets])[offsets.searchsorted(subjects, "right") - 1]
    types = np.zeros(offsets[-1], int)
    types[terms.entities[named]] = SHAPES - 1 - unpack(terms.codes[terms.places[named]])[1]
    chances = found.attitudes.astype(float)
    odds = np.log(chances.clip(1e-7) / (1 - chances.sum(1, keepdims=True)).clip(1e-7))
    reverse = odds[_reverse(found)]
    sent, received = np.zeros((2, offsets[-1], 2))
    np.add.at(sent, subjects, chances)
    np.add.at(received, objects, chances)
    sent, received = np.log1p(sent[subjects] - chances), np.log1p(received[objects] - chances)
    alike = (types[subjects] == types[objects])[:, None]
    cues = {
        "pos": np.array([1, 0]),
        "neg": np.array([0, 1]),
        "stated": odds,
        "opposite_stated": odds[:, ::-1],
        "reverse_stated": reverse,
        "reverse_opposite_stated": reverse[:, ::-1],
        "subject_mentions": np.log(mentions[subjects, None]),
        "object_mentions": np.log(mentions[objects, None]),
        "meetings": np.log(np.bincount(found.bags.of_pair)[:, None]),
        "article_mentions": np.log(sizes.clip(_SHORTEST_ARTICLE)[:, None]),
        "subject_other_attitudes": sent,
        "subject_other_opposites": sent[:, ::-1],
        "object_other_attitudes": received,
        "object_other_opposites": received[:, ::-1],
        "same_type_pos": alike * [1, 0],
        "same_type_neg": alike * [0, 1],
    }
    for role, entities in (("subject", subjects), ("object", objects)):
        cues |= {f"{role}_{kind}": types[entities, None] == n for n, kind in enumerate(ENTITY_TYPES[:2])}
    return {name: np.broadcast_to(values, odds.shape) for name, values in cues.items()}


def background_cues(found: Prediction, listed: np.ndarray) -> Cues:
    """`listed` is (bags, 2): whether a list of known pairs gives the bag each sign."""
    reverse = listed[_reverse(found)]
    return {
        "listed": listed,
        "opposite_listed": listed[:, ::-1],
        "reverse_listed": reverse,
        "reverse_opposite_listed": reverse[:, ::-1],
    }


def calibrated(found: Prediction, calibration: Calibration) -> Prediction:
    def adjusted(chances: np.ndarray) -> np.ndarray:
        return expit(calibration.slope * logit(chances) + calibration.shift)

    return found._replace(attitudes=adjusted(found.attitudes), pairs=adjusted(found.pairs))


def conclude(
    found: Prediction, terms: Terms, offsets: np.ndarray, weighing: Weighing, listed: np.ndarray | None = None
) -> Prediction:
    """One ranking of the pairs: first what a sentence clearly states, and below CLEAR what the article implies."""
    weights, stated = weighing.text if listed is None else weighing.background, calibrated(found, weighing.calibration)
    if not weights:
        return stated
    cues = text_cues(found, terms, offsets) | ({} if listed is None else background_cues(found, listed))
    implied = expit(np.sum([weight * cues[name] for name, weight in weights.items()], axis=0))
    clear = stated.attitudes >= CLEAR
    reputed = None if listed is None else implied * (listed & (implied >= CLEAR) & ~clear[:, ::-1])
    attitudes = np.where(clear.any(axis=1, keepdims=True), stated.attitudes, CLEAR * implied)
    return stated._replace(attitudes=attitudes, reputed=reputed)


def fit_weights(articles: Sequence[tuple[Cues, np.ndarray]]) -> dict[str, float]:
    """From each article's cues and its (bags, 2) labels."""
    names = list(articles[0][0])
    inputs = np.concatenate([np.stack([cues[name].ravel() for name in names], axis=1) for cues, _ in articles])
    wanted = np.concatenate([labels.ravel() for _, labels in articles])
    weights = logistic_regression(inputs, wanted, penalty=_PENALTY)
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def logistic_regression(
    inputs: np.ndarray, wanted: np.ndarray, counts: np.ndarray | float = 1.0, penalty: float = 0.0
) -> np.ndarray:
    """A weight for each column, by Newton's method. `counts` is how many cases each row stands for."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(25):
        chances = expit(inputs @ weights)
        curvature = (inputs.T * counts * chances * (1 - chances)) @ inputs + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (counts * (chances - wanted)) + penalty * weights)
    return weights


def expit(odds: np.ndarray) -> np.ndarray:
    """SciPy has this, and would add to the start of every run."""
    chances: np.ndarray = np.exp(-np.logaddexp(0, -odds))
    return chances


def logit(chances: np.ndarray) -> np.ndarray:
    odds: np.ndarray = np.log(chances.clip(1e-7) / (1 - chances).clip(1e-7))
    return odds


def _reverse(found: Prediction) -> np.ndarray:
    """Every pair is scored both ways, and bags are in the order of (subject, object)."""
    return np.lexsort((found.bags.subjects, found.bags.objects))
