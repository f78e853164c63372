"""The pair rule's list: matched through names and aliases, and mined from an archive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from attitude_core.entities.identity import Identity
from attitude_core.entities.shortening import shortens
from attitude_core.morphology.known import entity_key, known_name
from attitude_core.records import Label


class Pair(NamedTuple):
    subject: str
    object: str
    label: Label
    line: int  # of the CSV file


class MinedPair(NamedTuple):
    subject: str
    object: str
    label: Label
    stories: int
    opposing_stories: int


@lru_cache(100_000)
def match_key(name: str) -> str:
    """Transliterations vary in е and э."""
    return entity_key(name).replace("э", "е")


@dataclass(frozen=True)
class Names:
    """The name to show for each that has another, by `match_key`: first as the archive joins names, then by alias."""

    joined: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)

    def shown(self, name: str) -> str:
        joined = self.joined.get(match_key(name), name)
        aliased = self.aliases.get(match_key(joined)) or self.aliases.get(match_key(name))
        return known_name(aliased) or aliased if aliased else joined


class PairList:
    def __init__(self, pairs: Iterable[Pair], names: Names) -> None:
        self._by_last_words: dict[tuple[str, str], list[Pair]] = defaultdict(list)
        for pair in pairs:
            shown = pair._replace(subject=names.shown(pair.subject), object=names.shown(pair.object))
            self._by_last_words[_last_word(shown.subject), _last_word(shown.object)].append(shown)

    def find(self, subject: Identity, target: Identity) -> Pair | None:
        """Takes names as they are shown. Abstains where the lines that fit disagree, as those of namesakes may."""
        listed = self._by_last_words.get((_last_word(subject.name), _last_word(target.name)), ())
        fitting = [pair for pair in listed if fits(subject, pair.subject) and fits(target, pair.object)]
        return fitting[0] if len({pair.label for pair in fitting}) == 1 else None


def fits(entity: Identity, listed: str) -> bool:
    """Titles name people by their surnames alone."""
    one, other = match_key(entity.name), match_key(listed)
    return one == other or (entity.type == "PER" and (shortens(one, other) or shortens(other, one)))


def is_namesake(entity: Identity, listed: str) -> bool:
    return entity.type == "PER" and _last_word(entity.name) == _last_word(listed) and not fits(entity, listed)


def mine_pairs(votes: Iterable[tuple[str, str, Label, str]], min_stories: int, min_share: float) -> list[MinedPair]:
    """From (subject, object, label, story), the pairs that get one label often and consistently, commonest first."""
    stories: dict[tuple[str, str], dict[Label, set[str]]] = defaultdict(lambda: {"pos": set(), "neg": set()})
    for subject, target, label, story in votes:
        stories[subject, target][label].add(story)
    mined = []
    for (subject, target), by_label in stories.items():
        (opposing, _), (agreeing, label) = sorted((len(found), label) for label, found in by_label.items())
        if agreeing >= min_stories and agreeing > opposing and agreeing / (agreeing + opposing) >= min_share:
            mined.append(MinedPair(subject, target, label, agreeing, opposing))
    return sorted(mined, key=lambda pair: (-pair.stories, pair))


def _last_word(name: str) -> str:
    return match_key(name).rpartition(" ")[2]
