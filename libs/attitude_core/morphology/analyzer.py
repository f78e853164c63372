"""pymorphy3, loaded once and asked once per word type."""

from functools import cache

import pymorphy3
import pymorphy3_dicts_ru
from pymorphy3.analyzer import Parse

from attitude_core.caches import cached

CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
GENITIVE = 1 << CASES.index("gent")
PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
LONGEST_WORD = 50


@cache
def analyzer() -> pymorphy3.MorphAnalyzer:
    return pymorphy3.MorphAnalyzer(pymorphy3_dicts_ru.get_path(), lang="ru")  # or it searches every package


@cached
def parses(word: str) -> list[Parse]:
    """Readings of a lower-case word, likeliest first, guessed if the dictionary lacks it."""
    found: list[Parse] = analyzer().parse(word)
    return found


def in_dictionary(word: str) -> bool:
    return word in analyzer().dictionary.words or ("е" in word and may_have_yo(word))


def may_have_yo(word: str) -> bool:
    """Whether the dictionary has the word with ё for some е."""
    morph = analyzer()
    return morph.dictionary.words.similar_keys(word, morph.char_substitutes) not in ([], [word])


def dictionary_parses(word: str) -> list[Parse]:
    return parses(word) if in_dictionary(word) else []


def fold(text: str) -> str:
    return text.lower().replace("ё", "е")


def lemma(word: str) -> str:
    """The first parse's lemma, folded. It is good for ordinary words and no identity for a name."""
    return fold(parses(word.lower())[0].normal_form if len(word) <= LONGEST_WORD else word)


def copy_case(model: str, word: str) -> str:
    """`word`, with capitals where `model` has them."""
    if model.isupper():
        return word.upper()
    if model[1:].islower():
        return word[:1].upper() + word[1:] if model[0].isupper() else word
    return "".join(letter.upper() if model[at : at + 1].isupper() else letter for at, letter in enumerate(word))
