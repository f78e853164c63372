"""One name per entity within a document."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from attitude_core.records import EntityType
from attitude_core.text.declension import PERSON_CASES, THING_CASES
from attitude_core.text.known import known_names, name_key
from attitude_core.text.mentions import Mention, genitive, known_entity, written
from attitude_core.text.morphology import dictionary_parses
from attitude_core.text.nominatives import Candidate, candidates
from attitude_core.text.shortening import abbreviations, shortens, without_patronymic
from attitude_core.text.tokens import Tokens

CaseOdds = tuple[float, ...]

_SELDOM = 0.003
_PREPOSITIONS = {
    preposition: tuple(odds or _SELDOM for odds in case_odds)
    for prepositions, case_odds in {
        "из от до у для против без около вокруг после из-за среди возле вместо кроме": (0, 1, 0, 0, 0, 0),
        "к ко по благодаря вопреки согласно": (0, 0, 1, 0, 0, 0),
        "в во на": (0, 0, 0, 0.4, 0, 0.6),
        "о об при": (0, 0, 0, 0, 0, 1),
        "с со": (0, 0.15, 0, 0, 0.85, 0),
        "за под": (0, 0, 0, 0.5, 0.5, 0),
        "над перед между": (0, 0, 0, 0, 1, 0),
        "про через": (0, 0, 0, 1, 0, 0),
    }.items()
    for preposition in prepositions.split()
}
_LIKELY_SUBJECT = (0.75, 0.05, 0.06, 0.09, 0.04, 0.01)
_AFTER_A_NOUN = (0.15, 0.7, 0.05, 0.04, 0.04, 0.02)
_QUOTED_TITLE = (0.9, 0.08, _SELDOM, _SELDOM, _SELDOM, _SELDOM)  # газета «Известия»
_OPENING_QUOTES = ("«", '"', "“", "„")
_SUPPORT = 30
_MOST_NAMESAKES = 50


class Identity(NamedTuple):
    name: str
    type: EntityType


def identify(tokens: Tokens, mentions: list[Mention]) -> list[Identity]:
    """Each mention's entity. No two entities share a name."""
    texts = [written(tokens, mention) for mention in mentions]
    people = _which_are_people(texts, mentions)
    uses = [
        (text, person, _case_odds(tokens.words, mention.first, person))
        for text, person, mention in zip(texts, people, mentions, strict=True)
    ]
    chosen = _choose_nominatives(uses)
    full_names = _full_names([candidate for candidate, person in zip(chosen, people, strict=True) if person])
    names = [
        full_names[candidate.name, candidate.genders] if person else _usual_name(candidate.name)
        for candidate, person in zip(chosen, people, strict=True)
    ]
    expansions = _expansions(tokens, mentions, names, people)

    keys = [name_key(expansions.get(name, name)) for name in names]
    spellings: dict[str, str] = {}
    types: dict[str, Counter[EntityType]] = defaultdict(Counter)
    for key, name, mention, person in zip(keys, names, mentions, people, strict=True):
        spellings.setdefault(key, expansions.get(name, name))
        types[key]["PER" if person else "LOC" if mention.type == "PER" else mention.type] += 1
    identities = {}
    for key, name in spellings.items():
        known = known_names().get(key)
        identities[key] = Identity(name, known.type if known else types[key].most_common(1)[0][0])
    return [identities[key] for key in keys]


def _which_are_people(texts: list[str], mentions: list[Mention]) -> list[bool]:
    """The tagger sees a few words at a time; the rest of the document can correct it."""
    votes: Counter[str] = Counter()
    for text, mention in zip(texts, mentions, strict=True):
        if mention.type == "PER":
            votes[text] += 1
            votes[text.rpartition(" ")[2]] += 2 * (" " in text)
        else:
            votes[text] -= 1
    return [votes[text] > 0 and not _is_listed(text) for text in texts]


def _is_listed(text: str) -> bool:
    known = known_names().get(name_key(text))
    return known is not None and not any("Name" in parse.tag for parse in dictionary_parses(text.lower()))


def _case_odds(words: list[str], first: int, person: bool) -> CaseOdds:
    quoted = first > 0 and words[first - 1] in _OPENING_QUOTES
    before = first - 1 - quoted
    return _odds_after(words[before].lower() if before >= 0 else ".", quoted, person)


@lru_cache(50_000)
def _odds_after(word: str, quoted: bool, person: bool) -> CaseOdds:
    if word in _PREPOSITIONS:
        return _PREPOSITIONS[word]
    known = dictionary_parses(word)
    part_of_speech = known[0].tag.POS if known else None
    if part_of_speech == "NOUN" and not person:
        return _QUOTED_TITLE if quoted else _AFTER_A_NOUN
    if part_of_speech == "VERB" or word in ".!?:—–»" or word in ("что", "а", "но"):
        return _LIKELY_SUBJECT
    return PERSON_CASES if person else THING_CASES


@lru_cache(100_000)
def _chances(text: str, person: bool, odds: CaseOdds) -> list[tuple[Candidate, str, float]]:
    """Each candidate, the part of it that other mentions can confirm, and its probability."""
    options = candidates(text, person)
    weights = [sum(weight * odd for weight, odd in zip(c.case_weights, odds, strict=True)) for c in options]
    cores = [name_key(option.name.rpartition(" ")[2] if person else option.name) for option in options]
    return [(option, core, weight / sum(weights)) for option, core, weight in zip(options, cores, weights, strict=True)]


def _choose_nominatives(uses: list[tuple[str, bool, CaseOdds]]) -> list[Candidate]:
    """Prefer the nominative that the document's other forms share: "Кольц" settles "Кольца"."""
    chances = {use: _chances(*use) for use in uses}
    support: dict[str, dict[str, float]] = defaultdict(dict)
    for (text, _, _), options in chances.items():
        for _, core, chance in options:
            support[core][text] = max(support[core].get(text, 0), chance)
    totals = {core: sum(by_text.values()) for core, by_text in support.items()}

    def merit(text: str, core: str, chance: float) -> float:
        return chance * (1 + _SUPPORT * (totals[core] - support[core][text]))

    best = {use: max(options, key=lambda o: merit(use[0], o[1], o[2]))[0] for use, options in chances.items()}
    return [best[use] for use in uses]


def _full_names(people: list[Candidate]) -> dict[tuple[str, int], str]:
    """Give a short form the full name that it fits; among namesakes, the one that the document uses most."""
    counts = Counter((person.name, person.genders) for person in people)
    by_word: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for name, genders in counts:
        words = name_key(name).split()
        for word in {words[0], words[-1]} if len(words) > 1 else ():
            if len(by_word[word]) < _MOST_NAMESAKES:
                by_word[word].append((name, genders))

    longest: dict[tuple[str, int], str] = {}
    for name, genders in sorted(counts, key=lambda person: (-len(person[0].split()), -len(person[0]))):
        words = name_key(name).split()
        fitting = [
            other
            for other in dict.fromkeys(by_word[words[-1]] + by_word[words[0]])
            if other in longest and other[0] != name and other[1] & genders and shortens(name, other[0])
        ]
        longest[name, genders] = longest[max(fitting, key=counts.__getitem__)] if fitting else name

    # "Реджеп Эрдоган" and "Владимир Путин" are what other documents will use too, unless namesakes need more.
    usual = {name: without_patronymic(name) for name in longest.values()}
    for (name, _), full in longest.items():
        if len(name.split()) == 2 < len(full.split()) and "." not in name:
            ends = name.split()[0] == full.split()[0] and name.split()[-1] == full.split()[-1]
            usual[full] = name if ends else usual[full]
    shared = Counter(usual.values())
    return {person: usual[full] if shared[usual[full]] == 1 else full for person, full in longest.items()}


@lru_cache(100_000)
def _usual_name(name: str) -> str:
    """Apply the listed aliases, to the whole name or to a body and its country."""
    if known := known_names().get(name_key(name)):
        return known.name
    words = name.split()
    for cut in range(1, len(words)):
        country = known_entity(" ".join(words[cut:])) if words[cut][0].isupper() else None
        if country and country.type == "LOC" and len(words[cut - 1]) > 1:
            body = " ".join(words[:cut])
            listed = known_names().get(name_key(body))
            if country.spelling != country.name or listed:
                as_written = country.spelling == country.name or country.spelling == "Америка"
                name = f"{listed.name if listed and listed.is_body else body} {' '.join(words[cut:]) if as_written else genitive(country.name)}"
            break
    if known := known_names().get(name_key(name)):
        return known.name
    name = re.sub(r'["“„]([^"“”„]*)["”“]', r"«\1»", name)
    if name.count("«") != name.count("»") or '"' in name:
        name = re.sub('[«»"]', "", name)
    return name if name.isascii() else name[0].upper() + name[1:]


def _expansions(tokens: Tokens, mentions: list[Mention], names: list[str], people: list[bool]) -> dict[str, str]:
    """Abbreviations that the document defines in brackets, or that fit the initials of exactly one of its names."""
    things = dict.fromkeys(name for name, person in zip(names, people, strict=True) if not person)
    by_initials: dict[str, list[str]] = defaultdict(list)
    for name in things:
        for abbreviation in abbreviations(name):
            by_initials[abbreviation].append(name)
    found = {name: by_initials[name][0] for name in things if len(name) > 2 and len(by_initials.get(name, ())) == 1}
    for at in range(1, len(mentions)):
        long, short = names[at - 1], names[at]
        between = "".join(tokens.words[mentions[at - 1].stop : mentions[at].first][:5])
        closed = tokens.words[mentions[at].stop : mentions[at].stop + 1] == [")"]
        defines = between.lstrip('»"') == "(" and closed and mentions[at - 1].type == mentions[at].type != "PER"
        if defines and short.isupper() and " " not in short and " " in long:
            found[short] = long
    # A listed name keeps its spelling, and a listed country is never another name's abbreviation.
    listed = {short for short in found if name_key(short) in known_names()}
    return {short: long for short, long in found.items() if short not in listed}
