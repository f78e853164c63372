"""Sentences as a transformer reads them: every name gives way to a stand-in of its type, in its case.

The text stays natural, and nothing that the transformer knows or learns about a real name can sway it.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from attitude_core.entities.linking import NAME_FORMS
from attitude_core.nn.terms import DESCRIPTION, ENTITY_TYPES, FORMS, NO_ENTITY, Terms

_WINDOW = 80  # terms; a longer sentence is read in parts
_LONGEST_WORD = 30
_NO_SPACE_BEFORE, _NO_SPACE_AFTER = frozenset(",.:;!?)»…%"), frozenset("(«")

_NOM, _GEN, _DAT, _ACC, _INS, _LOC = (1 << case for case in range(6))
_ANY = (1 << 6) - 1
# A declension is its stems, one for each name in a sentence, and the ending for each set of cases.
_Declension = tuple[str, dict[int, str]]
_FEMININE = {_NOM: "ия", _GEN | _DAT | _LOC: "ии", _ACC: "ию", _INS: "ией"}
_MASCULINE = {_NOM | _ACC: "", _GEN: "а", _DAT: "у", _INS: "ом", _LOC: "е"}
_ANIMATE = {_NOM: "", _ANY: "", _GEN | _ACC: "а", _DAT: "у", _INS: "ом", _LOC: "е"}
_DECLENSIONS: dict[str, list[_Declension]] = {
    "PER": [("Смит Браун Миллер Картер Мартин Томас", _ANIMATE)],
    "LOC": [
        ("Испан Итал Инд Швец Бразил Австр", _FEMININE),
        ("Непал Судан Алжир Оман Тунис Катар", _MASCULINE),
        ("Чили Перу Марокко Конго Монако Фиджи", {_ANY: ""}),
    ],
    "ORG": [
        ("Компан Федерац Комисс Ассоциац Организац Академ", _FEMININE),
        ("Комитет Совет Фонд Институт Союз Центр", _MASCULINE),
        ("ТК АК МК НК СП РК", {_ANY: ""}),
    ],
}
_COUNTRY_STEMS = "испан итальян мексикан австралий бразиль австрий".split()
_PREFIXES = {"anti": "анти", "pro": "про"}
_ADJECTIVE_ENDING = re.compile("(?:[иы]ми|ого|ому|[иыо][йемх]|ая|ую)$")


class Passage(NamedTuple):
    text: str
    ends: list[int]  # the character after each term


def passages(terms: Terms) -> Iterator[Passage]:
    """They hold all the terms, in order."""
    words = [word[:_LONGEST_WORD] for word in terms.words]
    named = terms.mentions[terms.mentions["form"] != FORMS.index(DESCRIPTION)]
    firsts, mentions = named["term"].searchsorted(terms.sentence_offsets).tolist(), named.tolist()
    for (start, stop), (low, high) in zip(pairwise(terms.sentence_offsets.tolist()), pairwise(firsts), strict=True):
        cast: dict[int, int] = {}
        for at, entity, kind, form, cases, *_ in mentions[low:high]:
            number = cast.setdefault(~at if entity == NO_ENTITY else entity, len(cast))
            if FORMS[form] in NAME_FORMS:
                words[at] = _stand_in(ENTITY_TYPES[kind], cases, number)
            else:
                words[at] = _derived_stand_in(words[at], FORMS[form], number)
        for first in range(start, stop, _WINDOW):
            yield _passage(words[first : min(first + _WINDOW, stop)])


def _derived_stand_in(word: str, form: str, number: int) -> str:
    """An adjective keeps its ending and its prefix. Every demonym gives way to the same plural."""
    stem = _COUNTRY_STEMS[number % len(_COUNTRY_STEMS)]
    if form == "demonym":
        return f"{stem}цы"
    ending = _ADJECTIVE_ENDING.search(word)
    return f"{_PREFIXES.get(form, '')}{stem}ск{ending[0].replace('ы', 'и') if ending else 'ий'}"


@cache
def _stand_in(kind: str, cases: int, number: int) -> str:
    """The form whose possible cases are most like the name's."""
    forms = [(stems.split(), own, ending) for stems, endings in _DECLENSIONS[kind] for own, ending in endings.items()]
    stems, _, ending = max(forms, key=lambda form: (form[1] & cases).bit_count() / (form[1] | cases).bit_count())
    return stems[number % len(stems)] + ending


def _passage(words: list[str]) -> Passage:
    text, ends = "", []
    for word in words:
        text += word if not text or word in _NO_SPACE_BEFORE or text[-1] in _NO_SPACE_AFTER else f" {word}"
        ends.append(len(text))
    return Passage(text, ends)
