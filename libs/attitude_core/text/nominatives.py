"""The nominatives that a whole name may have: its words must agree in case and gender."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from pymorphy3.analyzer import Parse

from attitude_core.text.declension import ALL_CASES, ANY_GENDER, FEMALE, MALE, readings
from attitude_core.text.known import known_names, name_key
from attitude_core.text.morphology import (
    CASES,
    PROPER,
    case_bit,
    copy_case,
    dictionary_parses,
    fold,
    in_dictionary,
    parses,
)

_WORD = re.compile(r"([^\W_]+(?:['’][^\W_]+)?)")
_HYPHENATED_WORD = re.compile(r"([^\W_]+(?:[-'’][^\W_]+)*)")
_CASE_NUMBERS = range(len(CASES))
_UNDECLINED = 0.004  # the odds that a word before the last stays as it is
_PARTICLE = 30  # how much likelier that is for Жан-Клоду, бен Али and Ким Чен Ыну
_KNOWN_BONUS = 100


class Candidate(NamedTuple):
    name: str
    genders: int
    case_weights: tuple[float, ...]  # how well the written form fits this name in each case


@lru_cache(100_000)
def candidates(written: str, person: bool) -> list[Candidate]:
    found = _person(written) if person else _thing(written)
    return found or [Candidate(written, ANY_GENDER, (1.0,) * len(CASES))]


@lru_cache(100_000)
def possible_cases(written: str, person: bool) -> int:
    """A bit for each case that the written form can plausibly be."""
    weights = [max(column) for column in zip(*(c.case_weights for c in candidates(written, person)), strict=True)]
    return sum(1 << case for case, weight in enumerate(weights) if weight >= 0.1 * max(weights))


def _person(written: str) -> list[Candidate]:
    parts = _WORD.split(written)
    options = [readings(fold(word), True) for word in parts[1::2]]
    weights: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0] * len(CASES))
    genders: dict[tuple[str, ...], dict[int, float]] = defaultdict(lambda: {MALE: 0.0, FEMALE: 0.0})
    for gender in (MALE, FEMALE):
        for case in _CASE_NUMBERS:
            words, weight = [], 1.0
            for place, word_readings in enumerate(options):
                best, nominative = _UNDECLINED if place < len(options) - 1 else 0.0, fold(parts[2 * place + 1])
                if parts[2 * place + 2] == "-" or parts[2 * place + 1].islower() or len(nominative) <= 3:
                    best *= _PARTICLE
                for reading in word_readings:
                    if reading.genders & gender and reading.cases >> case & 1 and reading.weight > best:
                        best, nominative = reading.weight, reading.nominative
                words.append(nominative)
                weight *= best
            if weight:
                key = tuple(words)
                weights[key][case] = max(weights[key][case], weight)
                genders[key][gender] = max(genders[key][gender], weight)

    found = []
    for key, case_weights in weights.items():
        spelled = parts.copy()
        spelled[1::2] = map(_respell, parts[1::2], key)
        likely = sum(gender for gender, weight in genders[key].items() if weight >= 0.02 * max(case_weights))
        found.append(Candidate("".join(spelled), likely, tuple(case_weights)))
    return found


def _thing(written: str) -> list[Candidate]:
    """The first noun and the adjectives before it decline; what follows them is left as it is."""
    parts = _HYPHENATED_WORD.split(written)
    words = parts[1::2]
    if not words or not "а" <= fold(words[0])[-1] <= "я" or words[0].isupper():
        return []
    head = 0
    while head + 1 < len(words) and parts[2 * head + 2] == " " and _modifies(words[head], words[head + 1]):
        head += 1

    weights: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(CASES))
    for nominative, cases, weight, noun in _head_readings(words[head]):
        for case in _CASE_NUMBERS:
            if cases >> case & 1:
                modifiers = [_agreeing(word.lower(), case, noun) for word in words[:head]]
                if all(modifiers):
                    spelled = parts.copy()
                    spelled[1 : 2 * head + 2 : 2] = map(_respell, words, [*modifiers, nominative])
                    name = "".join(spelled)
                    bonus = _KNOWN_BONUS if name_key(name) in known_names() else 1
                    weights[name][case] = max(weights[name][case], weight * bonus)
    return [Candidate(name, ANY_GENDER, tuple(case_weights)) for name, case_weights in weights.items()]


def _adjectives(word: str) -> list[Parse]:
    return [parse for parse in parses(word) if parse.tag.POS in ("ADJF", "PRTF")]


def _modifies(word: str, following: str) -> bool:
    return bool(_adjectives(word.lower())) and any(
        p.tag.POS in ("NOUN", "ADJF", "PRTF") for p in parses(fold(following))
    )


def _head_readings(word: str) -> list[tuple[str, int, float, Parse | None]]:
    """Nominative, cases, weight and the dictionary's parse, if there is one."""
    lower = fold(word)
    known = known_names().get(name_key(word))
    if word.isupper() or (known and lower[-1] in "оеиу" and not in_dictionary(lower)):
        return [(lower, ALL_CASES, 1.0, None)]
    nouns = [parse for parse in dictionary_parses(lower) if parse.tag.POS == "NOUN" and case_bit(parse)]
    places = [parse for parse in nouns if "Geox" in parse.tag or "Orgn" in parse.tag]
    common = [parse for parse in nouns if not PROPER & parse.tag.grammemes]
    found: list[tuple[str, int, float, Parse | None]] = []
    for parse in places or common or [p for p in _adjectives(lower) if in_dictionary(lower) or "ск" in lower[-5:]]:
        plural = parse.tag.number == "plur" and "Pltm" not in parse.tag
        if nominative := parse.inflect({"nomn"}):
            found.append((fold(nominative.word), case_bit(parse), 0.1 if plural else 1.0, parse))
    if not places and (nouns or not in_dictionary(lower)):
        # A foreign name can look like a form of a common word: Хама is not the genitive of "хам".
        doubt = 0.05 if found else 1.0
        found += [(r.nominative, r.cases, r.weight * doubt, None) for r in readings(lower, False)]
    if known:
        found.append((lower, ALL_CASES if lower[-1] in "оеу" else 1, 1.0, None))
    return found


def _agreeing(word: str, case: int, noun: Parse | None) -> str:
    """The nominative of an adjective that agrees with the noun, or nothing."""
    for parse in _adjectives(word):
        tag = parse.tag
        agrees = noun is None or (tag.number == noun.tag.number and tag.gender in (None, noun.tag.gender))
        if agrees and case_bit(parse) == 1 << case:
            nominative = parse if case == 0 else parse.inflect({"nomn"})
            return fold(nominative.word) if nominative else ""
    return ""


def _respell(written: str, nominative: str) -> str:
    """The nominative in the written word's letter case, with ё wherever the dictionary has it and nowhere else."""
    if "е" in nominative and len(nominative) > 3:
        known = [parse for parse in dictionary_parses(nominative) if parse.tag.case == "nomn"]
        proper = [parse.word for parse in known if PROPER & parse.tag.grammemes]
        # Names are listed both ways (Пётр, Петр); ordinary words that are, differ in meaning (небо, нёбо).
        nominative = max(proper) if proper else min((parse.word for parse in known), default=nominative)
    models, parts = written.split("-"), nominative.split("-")
    return "-".join(map(copy_case, models, parts)) if len(models) == len(parts) else copy_case(written, nominative)
