"""pymorphy3's readings in a form that is quick to use. It rebuilds a tag's parts and a word's lexeme at every use."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from pymorphy3.analyzer import Parse
from pymorphy3.tagset import OpencorporaTag

from attitude_core.text.caches import remembered
from attitude_core.text.morphology import CASES, PROPER, analyzer, fold, in_dictionary

_CASE_VARIANTS = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}


class Form(NamedTuple):
    parse: Parse
    grammemes: frozenset[str]
    part_of_speech: str
    number: str
    gender: str
    case_bit: int
    is_proper: bool


@remembered
def forms(word: str) -> list[Form]:
    """Readings of a lower-case word, likeliest first, guessed if the dictionary lacks it."""
    return [Form(parse, *_grammar(parse.tag)) for parse in analyzer().parse(word)]


@remembered
def dictionary_forms(word: str) -> list[Form]:
    return forms(word) if in_dictionary(word) else []


def nominative(form: Form) -> str:
    """Folded, and empty if there is none."""
    return _by_paradigm(_nominative, form.parse)[0]


def case_forms(form: Form) -> tuple[str, ...]:
    """The word in each of CASES, folded, in the same number and gender."""
    return _by_paradigm(_case_forms, form.parse)


@cache
def _grammar(tag: OpencorporaTag) -> tuple[frozenset[str], str, str, str, int, bool]:
    case = _CASE_VARIANTS.get(tag.case, tag.case)
    part_of_speech, number, gender = (str(part or "") for part in (tag.POS, tag.number, tag.gender))
    bit = 1 << CASES.index(case) if case in CASES else 0
    return tag.grammemes, part_of_speech, number, gender, bit, bool(PROPER & tag.grammemes)


def _nominative(parse: Parse) -> tuple[str, ...]:
    found = parse.inflect({"nomn"})
    return (fold(found.word) if found else "",)


def _case_forms(parse: Parse) -> tuple[str, ...]:
    line = _grammar(parse.tag)[2:4]
    words = {str(form.tag.case): form.word for form in reversed(parse.lexeme) if _grammar(form.tag)[2:4] == line}
    return tuple(fold(words.get(case, parse.word)) for case in CASES)


# For an inflection and a place in a paradigm: how many letters to cut, and the endings to add.
_endings: dict[tuple[object, int, int], tuple[int, list[str]]] = {}


def _by_paradigm(inflection: Callable[[Parse], tuple[str, ...]], parse: Parse) -> tuple[str, ...]:
    """Dictionary words at one place of one paradigm differ only in their stems, so the first of them shows the rest."""
    method, *guesses = parse.methods_stack
    if guesses or len(method) != 4:  # the analyzer, the word, its paradigm and its place there
        return inflection(parse)
    word, key = fold(parse.word), (inflection, method[2], method[3])
    if key not in _endings:
        found = inflection(parse)
        stem = next(n for n in range(len(word), -1, -1) if all(form.startswith(word[:n]) for form in found))
        if not stem:
            return found
        _endings[key] = len(word) - stem, [form[stem:] for form in found]
    cut, endings = _endings[key]
    return tuple([word[: len(word) - cut] + ending for ending in endings])
