"""The nominatives that one word of a name may have, and how likely each is.

A dictionary's first parse is no guide here: it makes Светлова a man and Шольца "шолец". So every declension
pattern that fits is tried, and judged by whether its other forms occur in news. "Трампа" is a form of "Трамп"
because "Трамп" and "Трампом" are common; "Обама" is not a form of "Обам", because "Обам" is unknown.
"""

import math
import re
from functools import cache
from typing import NamedTuple

from attitude_core.text import navec
from attitude_core.text.caches import remembered
from attitude_core.text.forms import case_forms, dictionary_forms
from attitude_core.text.morphology import CASES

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
    stem: re.Pattern[str]
    endings: tuple[str, ...]
    genders: int
    share: float  # roughly, of all names


def _patterns(*rows: tuple[str, str, int, float]) -> list[_Pattern]:
    return [
        _Pattern(re.compile(f"(?:{stem})$"), tuple(endings.replace("-", "").split(" ")), genders, share)
        for stem, endings, genders, share in rows
    ]


_HARD, _VELAR, _HUSHING, _VOWEL = "[бвдзлмнпрстф]", "[гкх]", "[жчшщ]", "[аеиоуыэюя]"
_IN_A = [
    (_HARD, "а ы е у ой е", ANY_GENDER, 0.05),
    (_VELAR, "а и е у ой е", ANY_GENDER, 0.05),
    (_HUSHING, "а и е у ей е", ANY_GENDER, 0.03),
    ("ц", "а ы е у ей е", ANY_GENDER, 0.03),
    ("[^и]", "я и е ю ей е", ANY_GENDER, 0.01),
    ("и", "я и и ю ей и", ANY_GENDER, 0.03),
]
_PERSON_PATTERNS = _patterns(
    ("ов|ев|ин|ын", "- а у а ым е", MALE, 0.5),
    ("ов|ев|ин|ын", "а ой ой у ой ой", FEMALE, 0.2),
    ("[сц]к", "ий ого ому ого им ом", MALE, 0.5),
    (_HUSHING, "ий его ему его им ем", MALE, 0.1),
    (_VELAR, "ий ого ому ого им ом", MALE, 0.02),
    (_VELAR, "ой ого ому ого им ом", MALE, 0.01),
    (_HARD, "ый ого ому ого ым ом", MALE, 0.03),
    (_HARD, "ой ого ому ого ым ом", MALE, 0.01),
    ("[сц]к", "ая ой ой ую ой ой", FEMALE, 0.2),
    (f"{_HARD}|{_VELAR}", "ая ой ой ую ой ой", FEMALE, 0.015),
    (f"{_HARD}|{_VELAR}", "- а у а ом е", MALE, 0.4),
    (f"{_HUSHING}|ц", "- а у а ем е", MALE, 0.4),
    (f"{_HUSHING}|ц", "- а у а ом е", MALE, 0.2),
    ("[аеоуыэюя]", "й я ю я ем е", MALE, 0.1),
    ("и", "й я ю я ем и", MALE, 0.05),
    (_HARD, "ь я ю я ем е", MALE, 0.1),
    *_IN_A,
)
_THING_PATTERNS = _patterns(
    (f"{_HARD}|{_VELAR}", "- а у - ом е", ANY_GENDER, 0.4),
    (f"{_HUSHING}|ц", "- а у - ем е", ANY_GENDER, 0.4),
    (_VOWEL, "й я ю й ем е", ANY_GENDER, 0.1),
    (_HARD, "ь я ю ь ем е", ANY_GENDER, 0.1),
    (_HARD, "ь и и ь ью и", ANY_GENDER, 0.01),
    ("ов|ев|ин", "о а у о ом е", ANY_GENDER, 0.1),
    ("ь", "е я ю е ем е", ANY_GENDER, 0.1),
    *((stem, endings, genders, 3 * share) for stem, endings, genders, share in _IN_A),
)
# Names that never change, by their last letter. A woman's name in a consonant is one too.
_FIXED_SHARES = {"о": 0.1, "и": 0.08, "е": 0.03, "у": 0.012, "ю": 0.005, "э": 0.05, "ы": 0.004, "а": 0.004, "я": 0.002}
_FIXED_FEMALE_SHARE = 0.06
_DICTIONARY_SHARE = 1.0
_OBLIQUE_ENDING = re.compile("(?:ом|ем|ым|[сц]ким)$")
_TAIL = 5  # letters: the longest ending and the end of its stem
_RARE = 70  # the vocabulary leaves out forms seen under 100 times


@remembered
def readings(word: str, person: bool) -> list[Reading]:
    """`word` is lower case, without ё."""
    if len(word) < 3 or not "а" <= word[-1] <= "я":
        return [Reading(word, ANY_GENDER, ALL_CASES, 1.0)]
    paradigms = _dictionary_paradigms(word) if person else {}
    for size, pattern in _fitting_patterns(word[-_TAIL:], person):
        if len(stem := word[: len(word) - size]) > 1:
            paradigms.setdefault((tuple([stem + end for end in pattern.endings]), pattern.genders), pattern.share)

    found, explained = [], 0.0
    # Few names end like this in the nominative, and the dictionary has the common ones (Артём).
    oblique = 0.05 if _OBLIQUE_ENDING.search(word) else 1.0
    for (forms, genders), share in paradigms.items():
        cases, fit = _fit(word, forms, person)
        explained = max(explained, fit if cases != ALL_CASES else 0)
        doubt = oblique if forms[0] == word and share < _DICTIONARY_SHARE else 1.0
        found.append(Reading(forms[0], genders, cases, share * fit * doubt))

    unexplained = max(1 - explained, 0.05) if navec.frequency(word) else 1.0
    if word[-1] in _FIXED_SHARES:
        share = 0.3 if re.search("[иоуе]а$", word) else _FIXED_SHARES[word[-1]]
        found.append(Reading(word, ANY_GENDER, ALL_CASES, share * unexplained))
    else:
        genders = ANY_GENDER if not person or word.endswith(("ых", "их")) else FEMALE
        declines = any(not reading.cases & 1 for reading in found)  # Ивановым, Светловой
        found.append(Reading(word, genders, ALL_CASES, _FIXED_FEMALE_SHARE * unexplained * (0.05 if declines else 1)))
    return found


@remembered
def _fitting_patterns(tail: str, person: bool) -> list[tuple[int, _Pattern]]:
    """Each pattern that has a form which ends like this, with the length of that form's ending."""
    return [
        (len(ending), pattern)
        for ending, pattern in _endings_in(tail[-1], person)
        if tail.endswith(ending) and pattern.stem.search(tail, 0, len(tail) - len(ending))
    ]


@cache
def _endings_in(letter: str, person: bool) -> list[tuple[str, _Pattern]]:
    patterns = _PERSON_PATTERNS if person else _THING_PATTERNS
    return [(end, pattern) for pattern in patterns for end in dict.fromkeys(pattern.endings) if end[-1:] in letter]


def _dictionary_paradigms(word: str) -> dict[tuple[tuple[str, ...], int], float]:
    """First names and patronymics, where the dictionary knows genders and fleeting vowels (Павел, Павла)."""
    paradigms = {}
    for form in dictionary_forms(word):
        tag = form.grammemes
        if form.number == "sing" and ("Name" in tag or "Patr" in tag or ("Surn" in tag and "Fixd" not in tag)):
            forms, genders = case_forms(form), {"masc": MALE, "femn": FEMALE}.get(form.gender, ANY_GENDER)
            if word in forms:
                paradigms[forms, genders] = _DICTIONARY_SHARE * (1 if "Name" in tag and "Fixd" not in tag else 0.3)
    return paradigms


def _fit(word: str, forms: tuple[str, ...], person: bool) -> tuple[int, float]:
    """The word's cases in a paradigm, and how much of its frequency the paradigm's other forms account for."""
    cases, own, others = _shares(tuple(map(forms.index, forms)), forms.index(word), person)
    seen = navec.frequency(word)
    if not seen:
        return cases, 4.0 if navec.frequency(forms[0]) else 1.0
    if not others:
        return cases, 1.0
    # A geometric mean, so that one form which is also a common word does not carry a false paradigm.
    logs = sum([share * math.log((navec.frequency(forms[at]) or _RARE) / share) for at, share in others])
    return cases, min(1.0, 2 * own * math.exp(logs / (1 - own)) / seen)


@cache
def _shares(firsts: tuple[int, ...], own: int, person: bool) -> tuple[int, float, list[tuple[int, float]]]:
    """`firsts` gives each case the first case with the same form. Returns `own`'s cases and share, and the others'."""
    shares = dict.fromkeys(firsts, 0.0)
    for first, share in zip(firsts, PERSON_CASES if person else THING_CASES, strict=True):
        shares[first] += share
    return sum(1 << case for case, first in enumerate(firsts) if first == own), shares.pop(own), list(shares.items())
