"""Mentions of people, organisations and places, and repairs to the tagger's spans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.caches import cached
from attitude_core.morphology.analyzer import GENITIVE, dictionary_parses, fold
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.morphology.inflection import inflect
from attitude_core.morphology.known import Known, compound_name, known_names, name_key
from attitude_core.morphology.nominatives import candidates, possible_cases
from attitude_core.records import EntityType
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import CAPITAL, WORD, has

_QUOTES = frozenset('«»"“”„')
_PAIRS = {"«": "»", "“": "”", "„": "“", '"': '"', "(": ")"}
_SEPARATORS = frozenset("—–-/,") | {"и"}
_CASE_ENDING = re.compile("(?<=.{4})(?:ого|ому|[оеыи]м|[оеиы]й|[ауеыияю])$")
_LONGEST_NAME = 16
# Capitalised, and often tagged, but kinds of thing.
_NOT_NAMES = frozenset(
    """
    сми пво про впк опк ввп чп дтп тв нко нпо ооо оао зао пао ао ип сп аэс гэс тэц грэс нпз сизо ивс гу су гсу сво бпла
    жкх чвк дпс опг мфо мфц тц трц жк ук коап пцр орви вич спг ии covid covid-19 sars-cov-2 brexit
    """.split()
)
# These are names only with an owner, as in "Совет ЕС".
_KIND_OF_BODY = re.compile("(?:Центр|Совет|Управлени|Комитет|Комисси|Министерств|Служб|Агентств|Департамент).{0,2}")
_COMMON_NOUN = re.compile("(?:президент|интернет|(?:telegram|youtube|телеграм)-канал).{0,3}|сет(?:ь|и|ью)")
_EVENTS = frozenset("Выпуск Чемпионат Чемпионата Чемпионате".split())
_CLERGY = frozenset(
    title + ending for title in ("патриарх", "Патриарх", "митрополит") for ending in ("", "а", "у", "ом")
)
_OF_A_SEE = ("ский", "ского", "скому", "ским")
_DOMAINS = frozenset(
    "ru ру рф com net org ua by kz uz md lv ee info io tv fm me de uk eu su media news pro life".split()
)


class Mention(NamedTuple):
    first: int  # tokens
    stop: int
    type: EntityType


class Owned(NamedTuple):
    body: str
    owner: str  # as written
    known: Known


def extents(mentions: Sequence[Mention]) -> tuple[np.ndarray, np.ndarray]:
    """First tokens, and lengths."""
    firsts, stops = (np.fromiter(map(itemgetter(end), mentions), np.int64, len(mentions)) for end in (0, 1))
    return firsts, stops - firsts


def written(tokens: Tokens, mention: Mention) -> str:
    """The mention's cleaned words, spaced as in the text."""
    first, stop, _ = mention
    if stop - first == 1:
        return tokens.words[first]
    words = tokens.words[first:stop]
    if "".join(words).isalpha():
        return " ".join(words)
    text = words[0]
    for at, (before, word) in enumerate(pairwise(words), first + 1):
        after_initial = before == "." and not _in_a_domain(tokens, at - 1)
        spaced = tokens.starts[at] > tokens.ends[at - 1] and before not in "«(" and word not in "»).,"
        text += " " + word if spaced or (word[0].isalpha() and (after_initial or before[-1].isalnum())) else word
    return text


def _in_a_domain(tokens: Tokens, dot: int) -> bool:
    """Whether a token is the dot of a name like Lenta.ru or Яндекс.Такси."""
    words = tokens.words
    if dot + 1 >= len(words) or words[dot] != "." or len(words[dot - 1]) < 2:
        return False
    glued = tokens.ends[dot - 1] + 1 == tokens.ends[dot] == tokens.starts[dot + 1]
    return bool(glued) and (words[dot + 1].lower() in _DOMAINS or words[dot - 1] == "Яндекс")


def repair(tokens: Tokens, tagged: Iterable[Mention]) -> list[Mention]:
    """Trim, split and complete what the tagger found, in text order."""
    mentions: list[Mention] = []
    words, openings = tokens.words, set(tokens.bounds.tolist())
    for mention in tagged:
        first, stop, kind = mention
        if (mentions and first < mentions[-1].stop) or words[first] in _EVENTS:
            continue
        if kind == "LOC" and words[first - 1] in _CLERGY and words[first].endswith(_OF_A_SEE):
            continue  # патриарх Московский
        if stop + 1 not in openings and stop < len(words) and words[stop] == "." and _in_a_domain(tokens, stop):
            mentions.append(Mention(first, stop + 2, "ORG"))
        elif kind == "ORG" and stop < len(words) and _is_cut_short(words, mention):
            mentions.append(Mention(first, stop + 1, kind))
        elif _can_be_a_name(words[first], kind, False) if stop == first + 1 else _is_plain(words, mention, openings):
            mentions.append(mention)  # most are such, and need no more thought
        elif stop - first <= _LONGEST_NAME:
            mentions += filter(None, [_trim(tokens, part, openings) for part in _split(tokens, mention)])
    mentions = _without_opening_words(words, mentions, openings)
    return sorted(mentions + list(_missed(tokens, mentions, openings)))


def attach_owners(tokens: Tokens, mentions: list[Mention], openings: set[int]) -> list[Mention]:
    """Make "МИД Турции" one mention: without its country a ministry would be one entity the world over."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        if (
            last
            and (last.type, last.stop) == ("ORG", mention.first)
            and mention.first not in openings
            and _owns(tokens, mention, last)
        ):
            joined[-1] = Mention(last.first, mention.stop, "ORG")
        elif (
            last
            and last.stop + 1 == mention.first
            and tokens.words[last.stop] == "и"
            and compound_name(" ".join(tokens.words[last.first : mention.stop]))
        ):
            joined[-1] = Mention(last.first, mention.stop, "LOC")  # Тринидад и Тобаго
        elif last and last == (mention.first - 1, mention.first, "PER") and _is_polite(tokens, mention, openings):
            joined[-1] = Mention(last.first, mention.stop, "PER")  # Сазоновой Елены Викторовны
        else:
            joined.append(mention)
    words = tokens.words
    return [m for m in joined if m.stop > m.first + 1 or m.type == "PER" or not _KIND_OF_BODY.fullmatch(words[m.first])]


def _is_polite(tokens: Tokens, mention: Mention, openings: set[int]) -> bool:
    """A first name and a patronymic, in mid-sentence."""
    two_words = mention.stop - mention.first == 2 and mention.first not in openings
    return two_words and any("Patr" in f.grammemes for f in dictionary_forms(tokens.words[mention.stop - 1].lower()))


@cached
def known_entity(text: str) -> Known | None:
    return next(filter(None, (known_names().get(name_key(c.name)) for c in candidates(text, False))), None)


@cached
def split_owner(name: str) -> Owned | None:
    """A name that ends with a listed country or union in the genitive."""
    words = name.split()
    for cut in range(1, len(words)):
        owner, before = " ".join(words[cut:]), words[cut - 1]
        known = known_entity(owner) if owner[0].isupper() and len(before) > 1 and before[-1].isalpha() else None
        if known and not known.is_body and possible_cases(owner, False) & GENITIVE:
            return Owned(" ".join(words[:cut]), owner, known)
    return None


def _owns(tokens: Tokens, owner: Mention, body: Mention) -> bool:
    return _can_own(written(tokens, body), tokens.words[body.stop - 1], written(tokens, owner), owner.type)


@cached
def _can_own(body_text: str, last_word: str, owner_text: str, owner_type: EntityType) -> bool:
    known, known_owner = known_entity(body_text), known_entity(owner_text)
    if (
        known_owner
        and _lists_body_of(known_owner.name)
        and known_entity(f"{body_text} {inflect(known_owner.name, 'gent')}")
    ):
        return True  # Совбез ООН, Госдума РФ
    # A name that is whole without an owner takes none: "В ООН России ответили".
    whole = (known and not known.is_body) or _is_country(last_word)
    if whole or owner_type != "LOC" or body_text.isascii() or body_text[-1] in _QUOTES:
        return False
    return bool(possible_cases(owner_text, False) & GENITIVE)


@cache
def _lists_body_of(owner: str) -> bool:
    ending = " " + name_key(inflect(owner, "gent"))
    return any(key.endswith(ending) for key in known_names())


def _is_cut_short(words: list[str], mention: Mention) -> bool:
    """Whether the next word completes a listed name: Высшая школа экономики."""
    first, stop, _ = mention
    return words[stop] in _last_words() and bool(known_entity(" ".join(words[first : stop + 1])))


@cache
def _last_words() -> frozenset[str]:
    return frozenset(last for known in known_names().values() if (last := known.spelling.split()[-1]).islower())


def _is_plain(words: list[str], mention: Mention, openings: set[int]) -> bool:
    """Whether a mention of several words has nothing to split or trim."""
    first, stop, kind = mention
    if stop - first > _LONGEST_NAME or not words[first][0].isupper() or not "".join(words[first:stop]).isalpha():
        return False
    return not _is_country(words[first]) and not (kind == "PER" and first in openings)


def _split(tokens: Tokens, mention: Mention) -> Iterator[Mention]:
    """Франция—Турция is two names, and so is a name with its abbreviation in brackets."""
    words = tokens.words[mention.first : mention.stop]
    if len(words) > 2 and "(" in words[1:]:
        bracket = mention.first + words.index("(", 1)
        yield from _split(tokens, mention._replace(stop=bracket))
        yield from _split(tokens, mention._replace(first=bracket + 1))
        return
    if "," in words and all(word.isupper() or not word[0].isalnum() for word in words):
        yield from (mention._replace(first=at, stop=at + 1) for at in range(mention.first, mention.stop))
        return
    only_countries = len(words) > 1 and all(_is_country(word) or word in _SEPARATORS for word in words)
    if only_countries and not known_entity(written(tokens, mention)):
        yield from (Mention(at, at + 1, "LOC") for at in range(mention.first, mention.stop))
        return
    yield mention


def _trim(tokens: Tokens, mention: Mention, openings: set[int]) -> Mention | None:
    """Drop punctuation at the edges, and close a quote that opens inside."""
    words, (first, stop, _) = tokens.words, mention
    while first < stop and not words[first][0].isalnum():
        first += 1
    while first < stop and (":" in words[stop - 1] or not (words[stop - 1][0].isalnum() or words[stop - 1] == "+")):
        stop -= 1
    if (
        mention.type == "PER"
        and stop - first > 1
        and words[first + 1] != "."
        and _describes(words[first], first in openings)
    ):
        first += 1
    if stop - first == 1:
        quoted = first > 0 and words[first - 1] in _QUOTES
        return Mention(first, stop, mention.type) if _can_be_a_name(words[first], mention.type, quoted) else None
    inner = [word for word in words[first:stop] if word in _QUOTES]
    if len(inner) % 2 and words[stop : stop + 1] == [_PAIRS.get(inner[0])]:
        stop += 1
    return Mention(first, stop, mention.type) if any(word[0].isupper() for word in words[first:stop]) else None


@cached
def _can_be_a_name(word: str, entity_type: EntityType, quoted: bool) -> bool:
    """Not "Северной" cut from its noun, nor "Американцы" at the start of a sentence."""
    if len(word) < 2 or word.islower() or not word[0].isalpha() or ":" in word or word.lower() in _NOT_NAMES:
        return False
    if _COMMON_NOUN.fullmatch(word.lower()) and not quoted:
        return False
    if quoted or word.isupper():
        return True
    known = dictionary_forms(word.lower())
    if not known or any(form.is_proper for form in known) or known_entity(word):
        return True
    if all({"plur", "anim"} <= form.grammemes for form in known):
        return False
    return entity_type == "PER" or any(form.part_of_speech == "NOUN" for form in known)


def _describes(word: str, opens: bool) -> bool:
    """An ordinary word before a name, capitalised only because it opens the sentence: "Карьера Петрова"."""
    if not word[0].isupper():
        return word[0].isdigit()
    if opens and word in ("О", "У", "К", "С", "В", "А", "И", "Об", "От", "Из", "Для", "При"):
        return True
    known = dictionary_forms(word.lower()) if opens and len(word) > 4 else ()
    return bool(known) and not any(form.is_proper for form in known)


def _without_opening_words(words: list[str], mentions: list[Mention], openings: set[int]) -> list[Mention]:
    """An ordinary word that opens a sentence ("Вратарь отбил") is a name only if the document shows so elsewhere."""
    doubtful = {
        first
        for first, stop, _ in mentions
        if stop == first + 1
        and (first in openings or (first - 1 in openings and words[first - 1] in "—–"))
        and _is_ordinary(words[first])
    }
    if not doubtful:
        return mentions
    ends = {words[at] for first, stop, _ in mentions if first not in doubtful for at in (first, stop - 1)}
    shown = set(map(_stem, ends))
    return [mention for mention in mentions if mention.first not in doubtful or _stem(words[mention.first]) in shown]


@cached
def _is_ordinary(word: str) -> bool:
    if word.endswith("вшись"):
        return True  # the dictionary lacks many such gerunds
    known = dictionary_forms(word.lower())
    return bool(known) and not word.isupper() and not any(form.is_proper for form in known) and not known_entity(word)


def _missed(tokens: Tokens, mentions: list[Mention], openings: set[int]) -> Iterator[Mention]:
    """Listed countries that the tagger passed over, and names that it found elsewhere in the document."""
    words = tokens.words
    capitals = has(tokens.codes, CAPITAL) & np.repeat(tokens.russian, np.diff(tokens.bounds))
    capitals[ranges(*extents(mentions))] = False
    seen = {_stem(words[stop - 1]): kind for first, stop, kind in mentions if stop - first == 1 or kind == "PER"}
    for at in np.flatnonzero(capitals).tolist():
        word = words[at]
        kind = "LOC" if _is_country(word) else seen.get(_stem(word)) if len(word) > 2 else None
        if kind and ((at not in openings and tokens.codes.item(at - 1) & WORD) or _only_a_name(word)):
            yield Mention(at, at + 1, kind)


def _is_country(word: str) -> bool:
    return fold(word) in _country_forms()


@cached
def _stem(word: str) -> str:
    return _CASE_ENDING.sub("", word)


def _only_a_name(word: str) -> bool:
    """At the start of a sentence a capital shows nothing: "Того, кто…"."""
    known = dictionary_forms(word.lower())
    return not known or bool({"Geox", "Surn", "Orgn"} & known[0].grammemes)


@cache
def _country_forms() -> frozenset[str]:
    names = [fold(known.spelling) for known in known_names().values() if known.type == "LOC"]
    single = [name for name in names if " " not in name]
    lexemes = (parse.lexeme for name in single for parse in dictionary_parses(name) if "Geox" in parse.tag)
    return frozenset(single) | {fold(form.word) for lexeme in lexemes for form in lexeme}
