"""The frame rule as published: two neighbouring names, with entries of RuSentiFrames between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from attitude_core.entities.mentions import Mention
from attitude_core.records import Label
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.text.frames import Entry, Matcher


class Title(NamedTuple):
    words: list[str]
    mentions: list[Mention]
    cases: list[int]  # of each mention; see text.nominatives.possible_cases


class Claim(NamedTuple):
    """What the frame rule says of two neighbouring mentions. The subject is the left one unless `reverse`."""

    title: Title
    left: int  # the right one is the next mention
    entries: list[Entry[Frame]]
    reverse: bool = False

    @property
    def label(self) -> Label:
        return "pos" if all(sign(entry) > 0 for entry in self.entries) else "neg"

    @property
    def between(self) -> range:
        return range(self.title.mentions[self.left].stop, self.title.mentions[self.left + 1].first)


def sign(entry: Entry[Frame]) -> int:
    return -entry.value.polarity if entry.negated else entry.value.polarity


def polar_matcher(frames: Sequence[Frame]) -> Matcher[Frame]:
    return Matcher((variant, frame) for frame in frames if frame.polarity for variant in frame.variants)


def frame_rule(title: Title, frames: Matcher[Frame]) -> Iterator[Claim]:
    for left, (one, other) in enumerate(pairwise(title.mentions)):
        if entries := entries_between(title.words, one.stop, other.first, frames):
            yield Claim(title, left, entries)


def entries_between(words: Sequence[str], start: int, stop: int, frames: Matcher[Frame]) -> list[Entry[Frame]]:
    found = frames.find(words[start:stop])
    return [entry._replace(first=start + entry.first, stop=start + entry.stop) for entry in found]
