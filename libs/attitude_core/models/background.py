"""A list of known pairs, as a prior."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from attitude_core.entities.identity import Identity
from attitude_core.nn.bags import Bags
from attitude_core.records import Label
from attitude_core.supervision.pairs import Names, Pair, PairList, mine_pairs


def listed_signs(background: PairList, entities: Sequence[Identity], bags: Bags) -> np.ndarray:
    """(bags, 2): whether the list calls each pair pos, and neg."""
    ends = zip(bags.subjects.tolist(), bags.objects.tolist(), strict=True)
    pairs = (background.find(entities[subject], entities[target]) for subject, target in ends)
    labels = np.array([pair.label if pair else "" for pair in pairs], str)
    return np.stack([labels == "pos", labels == "neg"], axis=1)


def corpus_entities(names: Iterable[str]) -> list[Identity]:
    """A corpus has joined its synonyms already, so no name counts as a person's, which may be short for another."""
    return [Identity(name, "ORG") for name in names]


def known_pairs(articles: Iterable[tuple[Hashable, Mapping[tuple[str, str], Label]]]) -> PairList:
    """Each pair of some labelled articles, with the label that most of them give it. Copies share a key."""
    votes = ((*ends, label, str(key)) for key, attitudes in articles for ends, label in attitudes.items())
    return PairList((Pair(*pair[:3], 0) for pair in mine_pairs(votes, min_stories=1, min_share=0.5)), Names())
