"""Mentions of people, organisations and places, and repairs to the tagger's spans."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from attitude_core.records import EntityType
from attitude_core.text.known import Known, known_names, name_key
from attitude_core.text.morphology import dictionary_parses, fold
from attitude_core.text.nominatives import candidates
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import CAPITAL, WORD, has

_QUOTES = frozenset('«»"“”„')
_PAIRS = {"«": "»", "“": "”", "„": "“", '"': '"', "(": ")"}
_SEPARATORS = frozenset("—–-/,") | {"и"}
_LONGEST_NAME = 16
_GENITIVE = 1


class Mention(NamedTuple):
    first: int  # tokens
    stop: int
    type: EntityType


def written(tokens: Tokens, mention: Mention) -> str:
    """The mention's cleaned words, spaced as in the text."""
    words = tokens.words[mention.first : mention.stop]
    text = words[0]
    for at, (before, word) in enumerate(pairwise(words), mention.first + 1):
        spaced = tokens.starts[at] > tokens.ends[at - 1] and before not in "«(" and word not in "»).,"
        text += " " + word if spaced or (word[0].isalpha() and (before == "." or before[-1].isalnum())) else word
    return text


def repair(tokens: Tokens, tagged: Iterable[Mention]) -> list[Mention]:
    """Trim, split and complete what the tagger found, in text order."""
    mentions = [
        trimmed
        for mention in tagged
        if mention.stop - mention.first <= _LONGEST_NAME
        for part in _split(tokens, mention)
        if (trimmed := _trim(tokens, part))
    ]
    return sorted(mentions + list(_missed(tokens, mentions)))


def attach_owners(tokens: Tokens, mentions: list[Mention]) -> list[Mention]:
    """Make "МИД Турции" one mention: without its country a ministry would be one entity the world over."""
    joined: list[Mention] = []
    sentence_starts = set(tokens.bounds.tolist())
    for mention in mentions:
        last = joined[-1] if joined else None
        if (
            last
            and (last.type, last.stop) == ("ORG", mention.first)
            and mention.first not in sentence_starts
            and _owns(tokens, mention, last)
        ):
            joined[-1] = Mention(last.first, mention.stop, "ORG")
        else:
            joined.append(mention)
    return joined


def overlay(given: list[Mention], found: list[Mention]) -> list[Mention]:
    """A corpus's own mentions, and those of ours that do not touch them."""
    taken = {at for mention in given for at in range(mention.first, mention.stop)}
    return sorted(given + [mention for mention in found if taken.isdisjoint(range(mention.first, mention.stop))])


def known_entity(text: str) -> Known | None:
    return next(filter(None, (known_names().get(name_key(c.name)) for c in candidates(text, False))), None)


def _owns(tokens: Tokens, owner: Mention, body: Mention) -> bool:
    body_text, owner_text = written(tokens, body), written(tokens, owner)
    known = known_entity(body_text)
    if owner.type != "LOC" or body_text.isascii() or body_text[-1] in _QUOTES or known_entity(tokens.words[body.stop - 1]) not in (None, known):
        return False
    if known and not known.is_body:
        # "В ООН России ответили": only a listed name such as "Госдума России" joins.
        country = known_entity(owner_text)
        return bool(country and any(name_key(f"{known.spelling} {form}") in known_names() for form in _genitives(country)))
    return any(candidate.case_weights[_GENITIVE] for candidate in candidates(owner_text, False))


def _genitives(country: Known) -> list[str]:
    return [country.name, genitive(country.name)]


@cache
def genitive(name: str) -> str:
    """A listed name as the owner of a body: "Россия" gives "России"."""
    words = name.split()
    for at, word in enumerate(words):
        parse = next((p for p in dictionary_parses(word.lower()) if p.tag.case == "nomn"), None)
        form = parse and not word.isupper() and parse.inflect({"gent"})
        if form:
            words[at] = "".join(new.upper() if word[n : n + 1].isupper() else new for n, new in enumerate(form.word))
        if not parse or parse.tag.POS == "NOUN":
            break
    return " ".join(words)


def _split(tokens: Tokens, mention: Mention) -> Iterator[Mention]:
    """ "Франция—Турция" is two names, and so is a name with its abbreviation in brackets."""
    words = tokens.words[mention.first : mention.stop]
    if len(words) > 2 and "(" in words[1:]:
        bracket = mention.first + words.index("(", 1)
        yield from _split(tokens, mention._replace(stop=bracket))
        yield from _split(tokens, mention._replace(first=bracket + 1))
        return
    if len(words) > 1 and all(fold(word) in _country_forms() or word in _SEPARATORS for word in words):
        if not known_entity(written(tokens, mention)):
            yield from (Mention(at, at + 1, "LOC") for at in range(mention.first, mention.stop))
            return
    yield mention


def _trim(tokens: Tokens, mention: Mention) -> Mention | None:
    """Drop punctuation at the edges, and close a quote that opens inside."""
    words, (first, stop, _) = tokens.words, mention
    while first < stop and not words[first][0].isalnum():
        first += 1
    while first < stop and not words[stop - 1][0].isalnum() and words[stop - 1] != "+":
        stop -= 1
    if stop - first == 1:
        named = len(words[first]) > 1 and not words[first].islower() and words[first][0].isalpha()
        return Mention(first, stop, mention.type) if named else None
    inner = [word for word in words[first:stop] if word in _QUOTES]
    if len(inner) % 2 and words[stop : stop + 1] == [_PAIRS.get(inner[0])]:
        stop += 1
    return Mention(first, stop, mention.type) if has(tokens.codes[first:stop], CAPITAL).any() else None


def _missed(tokens: Tokens, mentions: list[Mention]) -> Iterator[Mention]:
    """Listed countries that the tagger passed over, and names that it found elsewhere in the document."""
    free = has(tokens.codes, CAPITAL) & np.repeat(tokens.russian, np.diff(tokens.bounds))
    seen: dict[str, EntityType] = {}
    for first, stop, entity_type in mentions:
        free[first:stop] = False
        if stop - first == 1 or entity_type == "PER":
            seen[tokens.words[stop - 1]] = entity_type
    bounds = tokens.bounds.tolist()
    for at in np.flatnonzero(free).tolist():
        word = tokens.words[at]
        is_country = fold(word) in _country_forms()
        if is_country or (word in seen and len(word) > 2):
            mid_sentence = at > bounds[bisect_right(bounds, at) - 1] and tokens.codes.item(at - 1) & WORD
            if mid_sentence or _only_a_name(word):
                yield Mention(at, at + 1, "LOC" if is_country else seen[word])


def _only_a_name(word: str) -> bool:
    """At the start of a sentence a capital shows nothing: "Того, кто…"."""
    known = dictionary_parses(word.lower())
    return not known or bool({"Geox", "Surn", "Orgn"} & known[0].tag.grammemes)


@cache
def _country_forms() -> frozenset[str]:
    names = [fold(known.spelling) for known in known_names().values() if known.type == "LOC"]
    single = [name for name in names if " " not in name]
    lexemes = (parse.lexeme for name in single for parse in dictionary_parses(name) if "Geox" in parse.tag)
    return frozenset(single) | {fold(form.word) for lexeme in lexemes for form in lexeme}
