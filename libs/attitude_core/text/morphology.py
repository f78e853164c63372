"""pymorphy3, loaded once and asked once per word type."""

from functools import cache, lru_cache

import pymorphy3
from pymorphy3.analyzer import Parse

CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
GENITIVE = 1 << CASES.index("gent")
PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
LONGEST_WORD = 50
_CASE_VARIANTS = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}


@cache
def analyzer() -> pymorphy3.MorphAnalyzer:
    return pymorphy3.MorphAnalyzer()


@lru_cache(100_000)
def parses(word: str) -> list[Parse]:
    """Readings of a lower-case word, likeliest first, guessed if the dictionary lacks it."""
    found: list[Parse] = analyzer().parse(word)
    return found


def in_dictionary(word: str) -> bool:
    return bool(analyzer().word_is_known(word))


def dictionary_parses(word: str) -> list[Parse]:
    return parses(word) if in_dictionary(word) else []


def case_bit(parse: Parse) -> int:
    case = _CASE_VARIANTS.get(parse.tag.case, parse.tag.case)
    return 1 << CASES.index(case) if case in CASES else 0


def fold(text: str) -> str:
    return text.lower().replace("ё", "е")


def lemma(word: str) -> str:
    """The first parse's lemma, folded. It is good for ordinary words and no identity for a name."""
    return fold(parses(word.lower())[0].normal_form if len(word) <= LONGEST_WORD else word)


def copy_case(model: str, word: str) -> str:
    """`word`, with capitals where `model` has them."""
    if model.isupper():
        return word.upper()
    return "".join(letter.upper() if model[at : at + 1].isupper() else letter for at, letter in enumerate(word))
