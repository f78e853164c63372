"""A word's readings as places in pymorphy3's paradigms. All words at one place share one `Form` and its inflections."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pymorphy3.analyzer import Parse
from pymorphy3.tagset import OpencorporaTag

from attitude_core.caches import cached
from attitude_core.morphology.analyzer import CASES, PROPER, analyzer, fold

_CASE_VARIANTS = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}


class Form(NamedTuple):
    grammemes: frozenset[str]
    part_of_speech: str
    number: str
    gender: str
    case_bit: int
    is_proper: bool
    tag: str
    paradigm: int = 0
    place: int = 0
    guess: Parse | None = None  # in their stead, for a word that the dictionary lacks


@cached
def dictionary_forms(word: str) -> tuple[Form, ...]:
    """Readings of a lower-case word, likeliest first. It may have е for ё."""
    morph = analyzer()
    spellings = morph.dictionary.words.similar_item_values(word, morph.char_substitutes)
    found = [_form(*place) for places in spellings for place in places]
    if len(found) > 1:
        shares = morph.prob_estimator.p_t_given_w
        found.sort(key=lambda form: -shares.get(f"{word}:{form.tag}", 0))
    return tuple(found)


@cached
def guessed_forms(word: str) -> tuple[Form, ...]:
    """For a word that the dictionary lacks, by its ending or by its part after a hyphen. This is slow."""
    return tuple(Form(*_grammar(parse.tag), guess=parse) for parse in analyzer().parse(word))


@cached
def lemmas(word: str) -> frozenset[str]:
    """Every dictionary word that a word, in any letter case, may be a form of, and the word itself. All are folded."""
    word = fold(word)
    found = {word}
    for form in dictionary_forms(word):
        places = _paradigm(form.paradigm)
        found.add(word.removesuffix(fold(places[form.place][2])) + fold(places[0][2]))
    return frozenset(found)


def any_form_of(words: Iterable[str], listed: frozenset[str]) -> bool:
    """Whether one of some words is a form of a listed one. The first three letters spare most a dictionary search."""
    starts = _starts(listed)
    return any(word[:3].lower() in starts and not listed.isdisjoint(lemmas(word)) for word in words)


@cache
def _starts(words: frozenset[str]) -> frozenset[str]:
    return frozenset(start for word in words for start in (word[:3], word[:3].replace("е", "ё")))


def nominative(word: str, form: Form) -> str:
    """Folded, and empty if there is none."""
    if form.guess:
        found = form.guess.inflect({"nomn"})
        return fold(found.word) if found else ""
    change = _to_nominative(form.paradigm, form.place)
    return fold(word).removesuffix(change[0]) + change[1] if change else ""


def case_endings(form: Form) -> tuple[str, tuple[str, ...]]:
    """A dictionary form's own ending, and the ending in each of CASES with the same number and gender, folded."""
    return _case_endings(form.paradigm, form.place)


@cache
def _form(paradigm: int, place: int) -> Form:
    return Form(*_grammar(analyzer().dictionary.build_tag_info(paradigm, place)), paradigm, place)


@cache
def _grammar(tag: OpencorporaTag) -> tuple[frozenset[str], str, str, str, int, bool, str]:
    case = _CASE_VARIANTS.get(tag.case, tag.case)
    part_of_speech, number, gender = (str(part or "") for part in (tag.POS, tag.number, tag.gender))
    bit = 1 << CASES.index(case) if case in CASES else 0
    return tag.grammemes, part_of_speech, number, gender, bit, bool(PROPER & tag.grammemes), str(tag)


@cache
def _paradigm(number: int) -> list[tuple[str, OpencorporaTag, str]]:
    """Each place's prefix, tag and ending."""
    places: list[tuple[str, OpencorporaTag, str]] = analyzer().dictionary.build_paradigm_info(number)
    return places


@cache
def _to_nominative(paradigm: int, place: int) -> tuple[str, str] | None:
    """The ending at a place, and at the nominative whose grammar is nearest."""
    prefix, own, ending = _paradigm(paradigm)[place]
    grammemes = own.grammemes
    options = [(tag, end) for start, tag, end in _paradigm(paradigm) if "nomn" in tag.grammemes and start == prefix]
    if not options:
        return None

    def nearness(option: tuple[OpencorporaTag, str]) -> tuple[int, bool]:
        """Высшей and высочайшей have one paradigm and one tag, so the spelling decides."""
        other = option[0].grammemes
        return 10 * len(grammemes & other) - len(grammemes ^ other), "Supr" in other and option[1][:1] == ending[:1]

    _, best = max(options, key=nearness)
    return fold(ending), fold(best)


@cache
def _case_endings(paradigm: int, place: int) -> tuple[str, tuple[str, ...]]:
    _, own, ending = _paradigm(paradigm)[place]
    line = [(tag.grammemes, end) for _, tag, end in _paradigm(paradigm) if _grammar(tag)[2:4] == _grammar(own)[2:4]]
    return fold(ending), tuple(fold(next((end for tags, end in line if case in tags), ending)) for case in CASES)
