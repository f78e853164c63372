"""What an article implies about a pair: a logistic regression over its scores, its place and its reputation.

Both labels share the weights. Stored models name the features, so a feature never changes its meaning.
"""

import numpy as np

from attitude_core.config import Reranker
from attitude_core.models.calibration import Features, apply
from attitude_core.models.prediction import Prediction, entity_traits, reverse
from attitude_core.nn.bags import make_bags, mention_pairs
from attitude_core.nn.terms import ENTITY_TYPES, Terms

CLEAR = 0.5  # A sentence this sure has the last word.
_SHORTEST_ARTICLE = 40  # In mentions. What was learnt on whole articles is not stretched to shorter texts.
_FAINT = 0.02
_FAR = 60


def rerank(
    raw: Prediction, stated: Prediction, terms: Terms, reranker: Reranker, listed: np.ndarray | None
) -> Prediction:
    """One ranking of the pairs: first what a sentence clearly states, and below CLEAR what the article implies.

    `stated` is `raw` after calibration. `listed` says for each bag whether the background gives it each label.
    """
    if not (weights := reranker.text if listed is None else reranker.background):
        return stated
    implied, clear = apply(weights, article_features(raw, terms, listed)), stated.attitudes >= CLEAR
    priors = None if listed is None else implied * (listed & (implied >= CLEAR) & ~clear[:, ::-1])
    ranked = np.where(clear.any(axis=1, keepdims=True), stated.attitudes, CLEAR * implied)
    return stated._replace(attitudes=ranked, priors=priors)


def article_features(found: Prediction, terms: Terms, listed: np.ndarray | None = None) -> Features:
    stated = found.attitudes.astype(float)
    odds = np.log(stated.clip(1e-7) / (1 - stated.sum(1, keepdims=True)).clip(1e-7))
    features = {"pos": np.array([1, 0]), "neg": np.array([0, 1])} | _places(found, terms) | _parties(found, terms)
    scores = {"stated": odds, "log_stated": np.log1p(stated / _FAINT), "compatriots_stated": _by_country(found, terms)}
    for name, values in (scores | ({} if listed is None else {"listed": listed})).items():
        back = reverse(found.bags, values)
        features |= {name: values, f"opposite_{name}": values[:, ::-1]}
        features |= {f"reverse_{name}": back, f"reverse_opposite_{name}": back[:, ::-1]}
    for role, entities in (("subject", found.bags.subjects), ("object", found.bags.objects)):
        totals = np.zeros(found.sentiments.shape)
        np.add.at(totals, entities, stated)
        others = np.log1p((totals[entities] - stated).clip(0))
        features |= {f"{role}_other_attitudes": others, f"{role}_other_opposites": others[:, ::-1]}
        features[f"{role}_tone"] = found.sentiments[entities]
    return {name: np.broadcast_to(values, odds.shape) for name, values in features.items()}


def _places(found: Prediction, terms: Terms) -> Features:
    """How often the two are named, and how often and how closely they meet in a sentence."""
    entities, bags, offsets = terms.mentions["entity"], found.bags, terms.entity_offsets
    mentions = np.bincount(entities[entities >= 0], minlength=offsets[-1])
    sizes = np.diff(np.append(0, mentions.cumsum())[offsets])[offsets.searchsorted(bags.subjects, "right") - 1]
    subjects, objects = terms.mentions[mention_pairs(terms).T]
    meetings, gaps = bags.find(subjects["entity"], objects["entity"]), np.full(len(bags.subjects), _FAR)
    np.minimum.at(gaps, meetings, abs(subjects["term"] - objects["term"]))
    counts = {
        "subject_mentions": mentions[bags.subjects],
        "object_mentions": mentions[bags.objects],
        "meetings": np.bincount(meetings, minlength=len(gaps)).clip(1),
        "article_mentions": sizes.clip(_SHORTEST_ARTICLE),
        "gap": gaps,
    }
    return {name: np.log(values)[:, None] for name, values in counts.items()}


def _parties(found: Prediction, terms: Terms) -> Features:
    subjects, objects = entity_traits(terms)[np.stack([found.bags.subjects, found.bags.objects])]
    alike = (subjects["type"] == objects["type"])[:, None]
    compatriots = ((subjects["country"] == objects["country"]) & (subjects["country"] > 0))[:, None]
    features = {"same_type_pos": alike * [1, 0], "same_type_neg": alike * [0, 1], "compatriots": compatriots}
    for role, traits in (("subject", subjects), ("object", objects)):
        features |= {f"{role}_{kind}": traits["type"][:, None] == n for n, kind in enumerate(ENTITY_TYPES[:2])}
        features[f"{role}_has_country"] = traits["country"][:, None] > 0
    return features


def _by_country(found: Prediction, terms: Terms) -> np.ndarray:
    """What the document states between the two sides, where a side is a country with all who act for it."""
    countries, numbers = entity_traits(terms)["country"], np.arange(terms.entity_offsets[-1])
    documents = terms.entity_offsets.searchsorted(numbers, "right")
    sides = make_bags(documents, np.where(countries > 0, countries, numbers) & 0xFFFFFFFF).of_row
    pairs = make_bags(sides[found.bags.subjects], sides[found.bags.objects])
    totals = np.zeros((len(pairs.subjects), 2))
    np.add.at(totals, pairs.of_row, found.attitudes)
    return np.log1p(totals[pairs.of_row] / _FAINT)
