"""Sentences as a transformer reads them: every name gives way to a stand-in of its type, in its case.

The text stays natural, and nothing that the transformer knows or learns about a real name can sway it.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from attitude_core.nn.terms import ENTITY_TYPES, NO_ENTITY, Terms
from attitude_core.text.words import SHAPES, unpack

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


class Passage(NamedTuple):
    text: str
    ends: list[int]  # the character after each term


def passages(terms: Terms) -> Iterator[Passage]:
    """They hold all the terms, in order."""
    assert terms.words is not None
    words = [word[:_LONGEST_WORD] for word in terms.words]
    _, shapes, cases = (part.tolist() for part in unpack(terms.codes[terms.places]))
    firsts = terms.places.searchsorted(terms.bounds).tolist()
    places, entities = terms.places.tolist(), terms.entities.tolist()
    for (start, stop), mentions in zip(pairwise(terms.bounds.tolist()), pairwise(firsts), strict=True):
        cast: dict[int, int] = {}
        for mention in range(*mentions):
            kind = SHAPES - 1 - shapes[mention]
            if kind < len(ENTITY_TYPES):  # a corpus may also mark a common noun, which stays
                entity = ~mention if entities[mention] == NO_ENTITY else entities[mention]
                words[places[mention]] = _stand_in(
                    ENTITY_TYPES[kind], cases[mention], cast.setdefault(entity, len(cast))
                )
        for first in range(start, stop, _WINDOW):
            yield _passage(words[first : min(first + _WINDOW, stop)])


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
