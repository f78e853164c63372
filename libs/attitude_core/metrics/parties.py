"""Which labelled party an entity is, by their names. Featurizing and evaluation match them in the same way."""

import re
from collections.abc import Iterable, Sequence

from attitude_core.caches import cached
from attitude_core.morphology.analyzer import fold, parses

Name = tuple[frozenset[str], ...]  # For each word, all that it may be a form of.
_SHORTEST_STEM = 4
_NONE, _PART, _WHOLE = range(3)


class Parties:
    def __init__(self, names: Sequence[Sequence[str]]) -> None:
        self._names = [list(map(_name, own)) for own in names]

    def matching(self, names: Iterable[str], entity_type: str) -> set[int]:
        """Those that fit best. A surname or a first word fits its full name, but a place must match whole."""
        own = set(map(_name, names))
        fits = [max(_fit(one, other) for one in own for other in party) for party in self._names]
        least = max([*fits, _WHOLE if entity_type == "LOC" else _PART])
        return {number for number, fit in enumerate(fits) if fit == least}


def _fit(one: Name, other: Name) -> int:
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if not short or all(any(map(frozenset.isdisjoint, short, part)) for part in (long, long[-len(short) :])):
        return _NONE
    return _WHOLE if len(short) == len(long) else _PART


@cached
def _name(text: str) -> Name:
    return tuple(map(_forms, re.findall(r"\w+", fold(text))))


@cached
def _forms(word: str) -> frozenset[str]:
    """The dictionary lacks many names, so a word also stands for itself without an ending of one or two letters."""
    ending = len(word) - len(word.rstrip("аеийоуыюяьм"))
    stems = (word[:-size] for size in range(1, min(ending, 2, len(word) - _SHORTEST_STEM) + 1))
    return frozenset([word, *stems, *(fold(parse.normal_form) for parse in parses(word))])
