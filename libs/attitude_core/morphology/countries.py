"""Countries, their seats of power, and the adjectives and demonyms that are made from their names."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from attitude_core.morphology.analyzer import dictionary_parses, fold
from attitude_core.morphology.known import read_table

NationalForm = Literal["adjective", "anti", "pro", "demonym"]

_ADJECTIVE_ENDINGS = {
    "ий": "ий ого ому им ом ая ой ую ое ие их ими".split(),
    "ый": "ый ого ому ым ом ая ой ую ое ые ых ыми".split(),
}
_MAN_ENDINGS = "ца цу цем це цы цев цам цами цах".split()
_WOMAN_ENDINGS = "ка ки ке ку кой кам ками ках".split()
_PREFIXES: dict[str, NationalForm] = {"": "adjective", "анти": "anti", "про": "pro"}
# The rule would make these of a country, but they mean a thing too.
_NOT_DEMONYMS = frozenset("корейка панамка вьетнамка ямайка испанка голландка".split())
_LINKING_VOWEL = re.compile("(?:ск)?о$")


class Country(NamedTuple):
    name: str
    is_state: bool  # the West, for one, is not
    seats: list[str]
    adjectives: list[str]
    demonyms: list[str]


class NationalWord(NamedTuple):
    country: str
    form: NationalForm


@cache
def countries() -> list[Country]:
    return [
        Country(name, kind == "COUNTRY", seats, adjectives or _regular_adjectives(fold(name)), demonyms)
        for kind, (name,), seats, adjectives, demonyms in read_table("countries.tsv", 4)
    ]


@cache
def states() -> frozenset[str]:
    return frozenset(country.name for country in countries() if country.is_state)


@cache
def seats() -> dict[str, str]:
    """The country of each seat. Of two that share one, it is the one listed later."""
    return {seat: country.name for country in countries() for seat in country.seats}


def national_word(word: str) -> NationalWord | None:
    """What a lower-case word says of a country. One that joins two, as "российско-турецкий" does, is of the last."""
    found = _national_words().get(word)
    if found or "-" not in word:
        return found
    first, _, last = word.rpartition("-")
    found, stem = _national_words().get(last), _LINKING_VOWEL.sub("", first.rpartition("-")[2])
    if found and first and first in _PREFIXES:
        return found._replace(form=_PREFIXES[first])
    return found if any(stem + ending in _national_words() for ending in ("ский", "ий")) else None


def _regular_adjectives(name: str) -> list[str]:
    """Иран gives иранский, Сирия сирийский, and Испания испанский. Forms that nobody writes do no harm."""
    stem = re.sub("(?:ия|[аыия])$", "", name)
    short = f"{stem}ьский" if stem.endswith("л") else f"{stem}ский"
    return [short, f"{stem}йский" if stem.endswith("е") else f"{stem}ийский"] if name.isalpha() else []


@cache
def _national_words() -> dict[str, NationalWord]:
    table: dict[str, NationalWord] = {}
    for country in countries():
        table |= dict.fromkeys(_demonyms(country), NationalWord(country.name, "demonym"))
        for prefix, form in _PREFIXES.items():
            words = [prefix + word[:-2] + end for word in country.adjectives for end in _ADJECTIVE_ENDINGS[word[-2:]]]
            table |= dict.fromkeys(words, NationalWord(country.name, form))
    return table


def _demonyms(country: Country) -> Iterator[str]:
    for noun in country.demonyms:
        parses = [parse for parse in dictionary_parses(noun) if parse.normal_form == noun and "anim" in parse.tag]
        yield from (form.word for parse in parses[:1] for form in parse.lexeme)
    for stem in (word.removesuffix("ский") for word in country.adjectives if word.endswith("ский")):
        if (man := stem.rstrip("йь") + "ец") not in _NOT_DEMONYMS:
            yield from [man, *(stem + ending for ending in _MAN_ENDINGS)]
        if f"{stem}ка" not in _NOT_DEMONYMS and stem[-1] in "нйдм":
            yield from (stem + ending for ending in _WOMAN_ENDINGS)
