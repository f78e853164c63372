"""The nominatives that a whole name may have: its words must agree in case and gender."""

import re
from operator import mul
from typing import NamedTuple

from attitude_core.caches import cached
from attitude_core.morphology.analyzer import CASES, PROPER, copy_case, fold, may_have_yo, parses
from attitude_core.morphology.declension import ALL_CASES, ANY_GENDER, FEMALE, MALE, readings
from attitude_core.morphology.forms import Form, dictionary_forms, guessed_forms, nominative
from attitude_core.morphology.known import known_names, name_key

_WORD = re.compile(r"([^\W_]+(?:['’][^\W_]+)?)")
_HYPHENATED_WORD = re.compile(r"([^\W_]+(?:[-'’][^\W_]+)*)")
_FIXED_START = re.compile(r"Яндекс\.|.+ (?=Холл(?:а|е|у|ом)$)")  # here only the last word declines
_CASE_NUMBERS = range(len(CASES))
_CASES_OF = [[case for case in _CASE_NUMBERS if bits >> case & 1] for bits in range(ALL_CASES + 1)]
_SLOTS = 2 * len(CASES)  # a man in each case, then a woman
_SLOTS_OF = {
    genders: [[case + offset for offset in offsets for case in cases] for cases in _CASES_OF]
    for genders, offsets in ((MALE, [0]), (FEMALE, [len(CASES)]), (ANY_GENDER, [0, len(CASES)]))
}
_UNDECLINED = 0.004  # the odds that a word before the last stays as it is
_PARTICLE = 30  # how much likelier that is for Жан-Клоду, бен Али and Ким Чен Ыну
_KNOWN_BONUS = 100
_ADJECTIVE_ENDINGS = tuple("ый ий ой ей ая яя ое ее ые ие го му ым им ом ем ую юю ою ею ых их ми ся".split())

_Agreement = tuple[str, str] | None  # a noun's number and gender, where the dictionary gives them


class Candidate(NamedTuple):
    name: str
    genders: int
    case_weights: tuple[float, ...]  # how well the written form fits this name in each case


@cached
def candidates(written: str, person: bool) -> list[Candidate]:
    found = _person(written) if person else _thing(written)
    return found or [Candidate(written, ANY_GENDER, (1.0,) * len(CASES))]


@cached
def possible_cases(written: str, person: bool) -> int:
    """A bit for each case that the written form can plausibly be."""
    options = candidates(written, person)
    weights = options[0].case_weights if len(options) == 1 else list(map(max, *[c.case_weights for c in options]))
    least = 0.1 * max(weights)
    return sum([1 << case for case, weight in enumerate(weights) if weight >= least])


def _person(written: str) -> list[Candidate]:
    parts = _WORD.split(written)
    columns = []
    for at in range(1, len(parts), 2):
        floor = _UNDECLINED if at < len(parts) - 2 else 0.0
        particle = parts[at + 1] == "-" or parts[at].islower() or len(parts[at]) <= 3
        columns.append(_best_readings(parts[at], floor * _PARTICLE if particle else floor))

    weights: dict[tuple[str, ...], list[float]] = {}
    spellings, products = zip(*[column[0] for column in columns], strict=True), columns[0][1] if columns else []
    for _, factors in columns[1:]:
        products = list(map(mul, products, factors))
    for slot, words in enumerate(spellings):
        if products[slot]:
            if words not in weights:
                weights[words] = [0.0] * _SLOTS
            weights[words][slot] = products[slot]

    found = []
    for words, by_slot in weights.items():
        parts[1::2] = words
        male, female = by_slot[: len(CASES)], by_slot[len(CASES) :]
        man, woman = max(male), max(female)
        genders = MALE * (man >= 0.02 * woman) | FEMALE * (woman >= 0.02 * man)
        by_case = map(max, male, female) if man and woman else male if man else female
        found.append(Candidate("".join(parts), genders, tuple(by_case)))
    return found


@cached
def _best_readings(word: str, floor: float) -> tuple[list[str], list[float]]:
    """For a man in each case and then a woman: the word's likeliest nominative, and its weight.

    Below `floor` the word is taken to be undeclined.
    """
    lower = fold(word)
    nominatives, weights = [lower] * _SLOTS, [floor] * _SLOTS
    for reading in readings(lower, True):
        for slot in _SLOTS_OF[reading.genders][reading.cases]:
            if reading.weight > weights[slot]:
                nominatives[slot], weights[slot] = reading.nominative, reading.weight
    spelled = {plain: _respell(word, plain) for plain in set(nominatives)}
    return [spelled[plain] for plain in nominatives], weights


def _thing(written: str) -> list[Candidate]:
    """The first noun and the adjectives before it decline; what follows them is left as it is."""
    if start := _FIXED_START.match(written):
        return [option._replace(name=start[0] + option.name) for option in _thing(written[start.end() :])]
    parts = _HYPHENATED_WORD.split(written)
    words = parts[1::2]
    if not words or not "а" <= fold(words[0])[-1] <= "я" or words[0].isupper():
        return []
    head = 0
    while head + 1 < len(words) and parts[2 * head + 2] == " " and _modifies(words[head], words[head + 1]):
        head += 1

    weights: dict[str, list[float]] = {}
    for noun, cases, weight, agreement in _head_readings(words[head]):
        parts[2 * head + 1] = noun
        modifiers = [_agreeing(word, agreement) for word in words[:head]] if head else []
        for case in _CASES_OF[cases]:
            if head:
                if not all(case in modifier for modifier in modifiers):
                    continue
                parts[1 : 2 * head : 2] = [modifier[case] for modifier in modifiers]
            if (name := "".join(parts)) not in weights:
                weights[name] = [0.0] * len(CASES)
            if weight > weights[name][case]:
                weights[name][case] = weight
    return [
        Candidate(name, ANY_GENDER, tuple([w * _KNOWN_BONUS for w in by_case] if _is_known(name) else by_case))
        for name, by_case in weights.items()
    ]


def _is_known(name: str) -> bool:
    return name_key(name) in known_names()


def _adjectives(word: str) -> list[Form]:
    forms = dictionary_forms(word) or (guessed_forms(word) if word.endswith(_ADJECTIVE_ENDINGS) else ())
    return [form for form in forms if form.part_of_speech in ("ADJF", "PRTF")]


def _modifies(word: str, following: str) -> bool:
    if not _adjectives(word.lower()):
        return False
    forms = dictionary_forms(lower := fold(following)) or guessed_forms(lower)
    return any(form.part_of_speech in ("NOUN", "ADJF", "PRTF") for form in forms)


@cached
def _head_readings(word: str) -> list[tuple[str, int, float, _Agreement]]:
    """Nominative, cases, weight, and what adjectives must agree with."""
    lower, known = fold(word), _is_known(word)
    listed = dictionary_forms(lower)
    if word.isupper() or (known and lower[-1] in "оеиу" and not listed):
        return [(_respell(word, lower), ALL_CASES, 1.0, None)]
    nouns = [form for form in listed if form.part_of_speech == "NOUN" and form.case_bit]
    places = [form for form in nouns if "Geox" in form.grammemes or "Orgn" in form.grammemes]
    common = [form for form in nouns if not form.is_proper]
    found: list[tuple[str, int, float, _Agreement]] = []
    for form in places or common or (_adjectives(lower) if listed or "ск" in lower[-5:] else ()):
        plural = form.number == "plur" and "Pltm" not in form.grammemes
        if plain := nominative(lower, form):
            found.append((plain, form.case_bit, 0.1 if plural else 1.0, (form.number, form.gender)))
    if not places and (nouns or not listed):
        # A foreign name can look like a form of a common word: Хама is not the genitive of "хам".
        doubt = 0.05 if found else 1.0
        found += [(r.nominative, r.cases, r.weight * doubt, None) for r in readings(lower, False)]
    if known:
        found.append((lower, ALL_CASES if lower[-1] in "оеу" else 1, 1.0, None))
    return [(_respell(word, plain), cases, weight, agreement) for plain, cases, weight, agreement in found]


@cached
def _agreeing(word: str, noun: _Agreement) -> dict[int, str]:
    """An adjective's nominative, for each case in which it agrees with the noun."""
    found = {}
    for form in reversed(_adjectives(word.lower())):
        if form.case_bit and (noun is None or (form.number == noun[0] and form.gender in ("", noun[1]))):
            found[form.case_bit.bit_length() - 1] = fold(word) if form.case_bit == 1 else nominative(word, form)
    return {case: _respell(word, plain) for case, plain in found.items() if plain}


def _respell(written: str, plain: str) -> str:
    """A nominative in the written word's letter case, with ё wherever the dictionary has it and nowhere else."""
    if "е" in plain and len(plain) > 3:
        plain = _with_yo(plain)
    if "-" not in written:
        return copy_case(written, plain)
    models, parts = written.split("-"), plain.split("-")
    return "-".join(map(copy_case, models, parts)) if len(models) == len(parts) else copy_case(written, plain)


@cached
def _with_yo(plain: str) -> str:
    if not may_have_yo(plain):
        return plain
    known = [parse for parse in parses(plain) if "nomn" in parse.tag.grammemes]
    proper: list[str] = [parse.word for parse in known if PROPER & parse.tag.grammemes]
    # Names are listed both ways (Пётр, Петр); ordinary words that are, differ in meaning (небо, нёбо).
    return max(proper) if proper else min((parse.word for parse in known), default=plain)
