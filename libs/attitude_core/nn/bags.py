"""Pairs of mentions, and bags: a bag holds all the rows that are about one ordered pair of entities."""

from typing import NamedTuple

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.nn.terms import NO_ENTITY, Terms

_MAX_GAP = 60  # Terms between the two mentions of a pair.


class Bags(NamedTuple):
    """They are in the order of (subject, object)."""

    subjects: np.ndarray
    objects: np.ndarray
    of_row: np.ndarray

    def find(self, subjects: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """Each pair's bag, or -1."""
        keys, wanted = np.append(_keys(self.subjects, self.objects), np.iinfo(int).max), _keys(subjects, objects)
        found = keys.searchsorted(wanted)
        return np.where(keys[found] == wanted, found, -1)


def make_bags(subjects: np.ndarray, objects: np.ndarray) -> Bags:
    keys, of_row = np.unique(_keys(subjects, objects), return_inverse=True)
    return Bags(keys >> 32, keys & 0xFFFFFFFF, of_row)


def mention_pairs(terms: Terms) -> np.ndarray:
    """(ordered pairs, 2): mentions of two entities that are near in one sentence, in text order and then reversed."""
    at, entities = terms.mentions["term"], terms.mentions["entity"]
    numbers, limits = (
        np.arange(len(at)),
        np.minimum(at + _MAX_GAP + 2, terms.sentence_offsets[terms.sentence_of(at) + 1]),
    )
    counts = at.searchsorted(limits) - numbers - 1
    first, second = np.repeat(numbers, counts), ranges(numbers + 1, counts)
    one, other = entities[first], entities[second]
    wanted = (one != other) & (one != NO_ENTITY) & (other != NO_ENTITY)
    return np.stack([first, second, second, first], axis=1)[wanted].reshape(-1, 2)


def _keys(subjects: np.ndarray, objects: np.ndarray) -> np.ndarray:
    return subjects.astype(np.int64) << 32 | objects
