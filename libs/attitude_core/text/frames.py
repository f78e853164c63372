"""Find a lexicon's entries in a sentence: one word or several, in any inflection."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from attitude_core.caches import cached
from attitude_core.morphology.analyzer import LONGEST_WORD, fold, lemma, parses

Value = TypeVar("Value")


class Entry(NamedTuple, Generic[Value]):
    first: int
    stop: int
    value: Value
    negated: bool


class Matcher(Generic[Value]):
    def __init__(self, variants: Iterable[tuple[str, Value]]) -> None:
        self._by_first_lemma: dict[str, list[tuple[list[str], Value]]] = {}
        for variant, value in variants:
            first, *rest = re.findall(r"[\w-]+", variant)
            own = fold(first)
            key = own if own in _lemmas(own) else lemma(first)
            self._by_first_lemma.setdefault(key, []).append(([lemma(word) for word in rest], value))

    def find(self, words: Sequence[str]) -> Iterator[Entry[Value]]:
        """Left to right, the longest entry first. An empty word, such as a masked name, matches nothing."""
        at = 0
        while at < len(words):
            fitting = [
                (len(rest) + 1, value)
                for first in _lemmas(words[at])
                for rest, value in self._by_first_lemma.get(first, ())
                if at + len(rest) < len(words) and all(r in _lemmas(words[at + n]) for n, r in enumerate(rest, 1))
            ]
            if fitting:
                size, value = max(fitting, key=lambda option: option[0])
                yield Entry(at, at + size, value, at > 0 and words[at - 1].lower() == "не")
                at += size
            else:
                at += 1


@cached
def _lemmas(word: str) -> tuple[str, ...]:
    """The lemmas of the likely parses: a rare one would turn "при" into a form of "переть"."""
    if not word.replace("-", "").isalpha() or len(word) > LONGEST_WORD:
        return ()
    found = parses(word.lower())
    return tuple(dict.fromkeys(fold(p.normal_form) for p in found if p.score >= 0.2 * found[0].score))
