"""The nominatives that one word of a name may have, and how likely each is.

A dictionary's first parse is no guide here: it makes Светлова a man and Шольца "шолец". So every declension
pattern that fits is tried, and judged by whether its other forms occur in news. "Трампа" is a form of "Трамп"
because "Трамп" and "Трампом" are common; "Обама" is not a form of "Обам", because "Обам" is unknown.
"""

import math
from functools import cache
from typing import NamedTuple

from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import CASES
from attitude_core.morphology.forms import case_endings, dictionary_forms

MALE, FEMALE = 1, 2
ANY_GENDER = MALE | FEMALE
ALL_CASES = (1 << len(CASES)) - 1

# How a name's uses spread over the cases, in the order of CASES.
PERSON_CASES = (0.56, 0.22, 0.06, 0.07, 0.07, 0.02)
THING_CASES = (0.22, 0.35, 0.04, 0.1, 0.04, 0.25)


class Reading(NamedTuple):
    nominative: str
    genders: int
    cases: int
    weight: float


class _Pattern(NamedTuple):
    stems: list[str]  # what they end with
    endings: tuple[str, ...]
    genders: int
    share: float  # roughly, of all names


class _Slot(NamedTuple):
    """One ending of a paradigm. Shares are of all the uses of a name."""

    ending: str
    endings: tuple[str, ...]
    cases: int
    own_share: float
    others: list[tuple[str, float]]  # each other ending, and its share


_Option = tuple[_Slot, int, float]  # with its paradigm's genders and share


def _patterns(*rows: tuple[str, str, int, float]) -> list[_Pattern]:
    return [
        _Pattern(stems.split(), tuple(endings.replace("-", "").split(" ")), genders, share)
        for stems, endings, genders, share in rows
    ]


_HARD, _VELAR, _HUSHING, _VOWEL_BUT_I = "б в д з л м н п р с т ф", "г к х", "ж ч ш щ", "а е о у ы э ю я"
_IN_A = [
    (_HARD, "а ы е у ой е", ANY_GENDER, 0.05),
    (_VELAR, "а и е у ой е", ANY_GENDER, 0.05),
    (_HUSHING, "а и е у ей е", ANY_GENDER, 0.03),
    ("ц", "а ы е у ей е", ANY_GENDER, 0.03),
    (f"{_HARD} {_VELAR} {_HUSHING} {_VOWEL_BUT_I} ц й ь ъ", "я и е ю ей е", ANY_GENDER, 0.01),
    ("и", "я и и ю ей и", ANY_GENDER, 0.03),
]
_PERSON_PATTERNS = _patterns(
    ("ов ев ин ын", "- а у а ым е", MALE, 0.5),
    ("ов ев ин ын", "а ой ой у ой ой", FEMALE, 0.2),
    ("ск цк", "ий ого ому ого им ом", MALE, 0.5),
    (_HUSHING, "ий его ему его им ем", MALE, 0.1),
    (_VELAR, "ий ого ому ого им ом", MALE, 0.02),
    (_VELAR, "ой ого ому ого им ом", MALE, 0.01),
    (_HARD, "ый ого ому ого ым ом", MALE, 0.03),
    (_HARD, "ой ого ому ого ым ом", MALE, 0.01),
    ("ск цк", "ая ой ой ую ой ой", FEMALE, 0.2),
    (f"{_HARD} {_VELAR}", "ая ой ой ую ой ой", FEMALE, 0.015),
    (f"{_HARD} {_VELAR}", "- а у а ом е", MALE, 0.4),
    (f"{_HUSHING} ц", "- а у а ем е", MALE, 0.4),
    (f"{_HUSHING} ц", "- а у а ом е", MALE, 0.2),
    (_VOWEL_BUT_I, "й я ю я ем е", MALE, 0.1),
    ("и", "й я ю я ем и", MALE, 0.05),
    (_HARD, "ь я ю я ем е", MALE, 0.1),
    *_IN_A,
)
_THING_PATTERNS = _patterns(
    (f"{_HARD} {_VELAR}", "- а у - ом е", ANY_GENDER, 0.4),
    (f"{_HUSHING} ц", "- а у - ем е", ANY_GENDER, 0.4),
    (f"{_VOWEL_BUT_I} и", "й я ю й ем е", ANY_GENDER, 0.1),
    (_HARD, "ь я ю ь ем е", ANY_GENDER, 0.1),
    (_HARD, "ь и и ь ью и", ANY_GENDER, 0.01),
    ("ов ев ин", "о а у о ом е", ANY_GENDER, 0.1),
    ("ь", "е я ю е ем е", ANY_GENDER, 0.1),
    *((stem, endings, genders, 3 * share) for stem, endings, genders, share in _IN_A),
)
# Names that never change, by their last letter. A woman's name in a consonant is one too.
_FIXED_SHARES = {"о": 0.1, "и": 0.08, "е": 0.03, "у": 0.012, "ю": 0.005, "э": 0.05, "ы": 0.004, "а": 0.004, "я": 0.002}
_FIXED_FEMALE_SHARE = 0.06
_DICTIONARY_SHARE = 1.0
_GENDERS = {"masc": MALE, "femn": FEMALE}
_OBLIQUE_ENDINGS = ("ом", "ем", "ым", "ским", "цким")
_NEVER_FIXED = ("ого", "ому", "нефти", "стали")  # Берегового, Уралнефти
_RARE = 70  # the vocabulary leaves out forms seen under 100 times


def readings(word: str, person: bool) -> list[Reading]:
    """`word` is lower case, without ё."""
    if len(word) < 3 or not "а" <= word[-1] <= "я":
        return [Reading(word, ANY_GENDER, ALL_CASES, 1.0)]
    options = _dictionary_slots(word) if person else []
    listed = {(_declined(word, slot), genders) for slot, genders, _ in options} if options else ()
    for tails, option in _pattern_slots(word[-2:], person):
        fits = word.endswith(tails) and len(word) - len(option[0].ending) > 1
        if fits and not (listed and (_declined(word, option[0]), option[1]) in listed):
            options.append(option)

    found, explained, seen = [], 0.0, navec.frequency(word)
    # Few names end like this in the nominative, and the dictionary has the common ones (Артём).
    oblique = 0.05 if word.endswith(_OBLIQUE_ENDINGS) else 1.0
    for slot, genders, share in options:
        stem = word.removesuffix(slot.ending)
        plain = stem + slot.endings[0]
        fit = _fit(stem, slot, seen) if seen else 4.0 if plain != word and navec.frequency(plain) else 1.0
        if fit > explained and slot.others:
            explained = fit
        doubt = oblique if plain == word and share < _DICTIONARY_SHARE else 1.0
        found.append(Reading(plain, genders, slot.cases, share * fit * doubt))

    unexplained = max(1 - explained, 0.05) if seen else 1.0
    if word[-1] in _FIXED_SHARES:
        share = 0.3 if word.endswith(("иа", "оа", "уа", "еа")) else _FIXED_SHARES[word[-1]]
        share *= 0.01 if len(word) > 6 and word.endswith(_NEVER_FIXED) else 1
        found.append(Reading(word, ANY_GENDER, ALL_CASES, share * unexplained))
    else:
        genders = ANY_GENDER if not person or word.endswith(("ых", "их")) else FEMALE
        declines = any(not reading.cases & 1 for reading in found)  # Ивановым, Светловой
        found.append(Reading(word, genders, ALL_CASES, _FIXED_FEMALE_SHARE * unexplained * (0.05 if declines else 1)))
    return found


@cache
def _pattern_slots(last_two: str, person: bool) -> list[tuple[tuple[str, ...], _Option]]:
    """The patterns' endings that can fit a word's last letters, each with the tails of the words that it does fit."""
    return [
        (tails, (_slot(ending, pattern.endings, person), pattern.genders, pattern.share))
        for pattern in (_PERSON_PATTERNS if person else _THING_PATTERNS)
        for ending in dict.fromkeys(pattern.endings)
        if last_two.endswith(ending[-2:])
        and (tails := tuple([stem + ending for stem in pattern.stems if last_two.endswith((stem + ending)[-2:])]))
    ]


def _dictionary_slots(word: str) -> list[_Option]:
    """First names and patronymics, where the dictionary knows genders and fleeting vowels (Павел, Павла)."""
    found = {}
    for form in dictionary_forms(word):
        tag = form.grammemes
        if form.number == "sing" and ("Name" in tag or "Patr" in tag or ("Surn" in tag and "Fixd" not in tag)):
            (own, endings), genders = case_endings(form), _GENDERS.get(form.gender, ANY_GENDER)
            if own in endings:
                share = _DICTIONARY_SHARE * (1 if "Name" in tag and "Fixd" not in tag else 0.3)
                # The dictionary holds saints' names that news never does, such as Асий beside Асия.
                share *= 1 if "Name" not in tag or navec.frequency(word.removesuffix(own) + endings[0]) else 0.1
                found[own, endings, genders] = _slot(own, endings, True), genders, share
        elif {"NOUN", "anim", "masc", "sing"} <= tag and not form.is_proper:
            own, endings = case_endings(form)
            if own in endings and endings[0].endswith("ц"):  # Заяц, Зайцу
                found[own, endings, MALE] = _slot(own, endings, True), MALE, 0.3 * _DICTIONARY_SHARE
    return list(found.values())


def _declined(word: str, slot: _Slot) -> tuple[str, ...]:
    stem = word.removesuffix(slot.ending)
    return tuple([stem + ending for ending in slot.endings])


def _fit(stem: str, slot: _Slot, seen: int) -> float:
    """How much of a word's frequency, `seen`, the other forms of a paradigm account for."""
    if not slot.others:
        return 1.0
    # A geometric mean, so that one form which is also a common word does not carry a false paradigm.
    logs = 0.0
    for ending, share in slot.others:
        logs += share * math.log((navec.frequency(stem + ending) or _RARE) / share)
    return min(1.0, 2 * slot.own_share * math.exp(logs / (1 - slot.own_share)) / seen)


@cache
def _slot(own: str, endings: tuple[str, ...], person: bool) -> _Slot:
    shares = dict.fromkeys(endings, 0.0)
    for ending, share in zip(endings, PERSON_CASES if person else THING_CASES, strict=True):
        shares[ending] += share
    cases = sum(1 << case for case, ending in enumerate(endings) if ending == own)
    return _Slot(own, endings, cases, shares.pop(own), list(shares.items()))
