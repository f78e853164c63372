"""A lexicon's entries in a title, and the frame rule as published: two neighbouring names with entries between."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from attitude_core.entities.mentions import Mention
from attitude_core.morphology.analyzer import lemma
from attitude_core.records import KINDS, Article, Label
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.wording import COMPLEMENTS, FRAME_KINDS, NO_SIDE, OWN_ENTRIES, WORD_KINDS
from attitude_core.text.frames import Entry, Matcher
from attitude_core.text.tokens import tokenize

_LONGEST_LEAD = 600  # characters


def lead_as_title(text: str) -> tuple[str, str]:
    """The first sentence and the rest. Spaces take the sentence's place, so that offsets still count in the text."""
    tokens = tokenize(Article(text=text[:_LONGEST_LEAD]))
    end = tokens.ends.item(tokens.bounds[1] - 1) if tokens.words else 0
    return text[:end], " " * end + text[end:]


def paper_label(entries: Sequence[Entry[Frame]]) -> Label:
    return "pos" if all(sign(entry) > 0 for entry in entries) else "neg"


def sign(entry: Entry[Frame]) -> int:
    return -entry.value.polarity if entry.negated else entry.value.polarity


def polar_matcher(frames: Sequence[Frame]) -> Matcher[Frame]:
    return Matcher((variant, frame) for frame in frames if frame.polarity for variant in frame.variants)


def stance_matcher(frames: Sequence[Frame]) -> Matcher[Frame]:
    """Our own entries come first, and so they win over the lexicon's."""
    own = [
        Frame(kind, tuple(entries.split(", ")), 1 if KINDS[kind] == "pos" else -1, 0, 0)
        for kind, entries in OWN_ENTRIES.items()
    ]
    return polar_matcher([*own, *frames])


def paper_rule(
    words: Sequence[str], mentions: Sequence[Mention], frames: Matcher[Frame]
) -> Iterator[tuple[int, list[Entry[Frame]]]]:
    """Gives the number of each mention that has entries between it and the next one, with those entries."""
    for left, (one, other) in enumerate(pairwise(mentions)):
        if found := list(frames.find(words[one.stop : other.first])):
            yield left, [entry._replace(first=one.stop + entry.first, stop=one.stop + entry.stop) for entry in found]


def takes_a_side(words: Sequence[str], entry: Entry[Frame]) -> bool:
    lemmas = list(map(lemma, _lowered(words, entry)))
    if entry.value.id not in FRAME_KINDS or not NO_SIDE.isdisjoint(lemmas):
        return False
    return " ".join(lemmas) not in COMPLEMENTS or bool(_complements(words, entry))


def _complements(words: Sequence[str], entry: Entry[Frame]) -> set[str]:
    wanted = COMPLEMENTS.get(" ".join(map(lemma, _lowered(words, entry))), ())
    return {lemma(word.lower()) for word in words[entry.stop :]}.intersection(wanted)


def kind_of(words: Sequence[str], entry: Entry[Frame]) -> str | None:
    """It is None where the entry does not show it, as "осудить" may be to criticise or to convict."""
    if entry.negated:
        return "oppose" if sign(entry) < 0 else None
    by_complement = map(WORD_KINDS.get, _complements(words, entry))
    by_word = (WORD_KINDS.get(lemma(word)) for word in _lowered(words, entry))
    kind = next(filter(None, (*by_complement, FRAME_KINDS.get(entry.value.id), *by_word)), None)
    return kind if kind and KINDS[kind] == paper_label([entry]) else None


def _lowered(words: Sequence[str], entry: Entry[Frame]) -> list[str]:
    return [word.lower() for word in words[entry.first : entry.stop]]
