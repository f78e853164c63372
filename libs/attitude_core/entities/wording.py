"""Names that the text gives in part, or in pieces, and their whole wording."""

import re
from functools import cache

from attitude_core.entities.mentions import Mention
from attitude_core.morphology.analyzer import copy_case
from attitude_core.morphology.forms import any_form_of, dictionary_forms, nominative

Worded = tuple[Mention, str]

_DASHES = frozenset("—–-")
# The plural of each noun, and the ending that it gives its adjective.
_REGIONS = {
    stem + plural: (noun, ending)
    for stem, plurals, noun, ending in [
        ("област", "ей ям ями ях и", "область", "ая"),
        ("кра", "ев ёв ям ями ях я", "край", "ий"),
        ("район", "ы ов ам ами ах", "район", "ий"),
        ("округ", "ов ам ами ах", "округ", "ий"),
    ]
    for plural in plurals.split()
}
_OF_A_REGION = re.compile("([А-ЯЁ][\\w-]+[сц]к)(?:ая|ой|ую|ий|ого|ому|им|ом)")
_FAMILY = re.compile(r"(\w+) (?:(\w+(?:ов|ев|ёв|ин|ын))(?:ы|ых|ыми)|(\w+[сц]к)(?:ие|их|ими))")
_COURT = frozenset("суд суда суде судья судьи пленум пленума приговор".split())
_REPORTING = frozenset("сообщать сообщить передавать писать интервью служба корреспондент эфир данные ссылка".split())


def whole_names(words: list[str], texts: dict[Mention, str]) -> dict[Mention, str]:
    """Mentions in text order, each with the text that identifies it."""
    found: list[Worded] = []
    taken: set[int] = set()
    in_court = cache(lambda: not _COURT.isdisjoint(words))
    for mention, text in texts.items():
        first, stop, kind = mention
        if stop == first + 1 and "ВС" not in text and not _DASHES.isdisjoint(words[first - 1 : stop + 1]):
            replacements = _hyphenated(words, stop) or _hyphenated(words, first - 1)
        elif kind == "PER":
            replacements = _family(words, mention, text) if words[first - 1] == "и" else None
        elif words[stop - 1] in _REGIONS:
            replacements = _regions(words, stop - 1)
        else:
            replacements = [(mention, _spelled_out(text, words, first, in_court()))] if "ВС" in text else None
        if replacements:
            own = range(replacements[0][0].first, replacements[-1][0].stop)
            if taken.isdisjoint(own):
                taken.update(own)
                found += replacements
    if not found:
        return texts
    found += [(m, text) for m, text in texts.items() if taken.isdisjoint(range(m.first, m.stop))]
    return dict(sorted(found))


def _hyphenated(words: list[str], dash: int) -> list[Worded] | None:
    """A name whose hyphen was typed as a dash: "в Йошкар – Оле"."""
    if not 0 < dash < len(words) - 1 or words[dash] not in _DASHES:
        return None
    text = f"{words[dash - 1]}-{words[dash + 1]}"
    forms = dictionary_forms(text.lower()) if text.istitle() else ()
    return [(Mention(dash - 1, dash + 2, "LOC"), text)] if any("Geox" in form.grammemes for form in forms) else None


def _regions(words: list[str], at: int) -> list[Worded] | None:
    """In "в Тверской и Новгородской областях" two regions share the noun, which is token `at`."""
    (noun, ending), found = _REGIONS[words[at]], []
    stop = at + 1
    while at > 0 and (adjective := _OF_A_REGION.fullmatch(words[at - 1])):
        found.append((Mention(at - 1, stop, "LOC"), f"{adjective[1]}{ending} {noun}"))
        if at < 2 or words[at - 2] not in (",", "и"):
            break
        at = stop = at - 2
    return found[::-1] if len(found) > 1 else None


def _family(words: list[str], mention: Mention, text: str) -> list[Worded] | None:
    """In "Олег и Мария Лапины" two people share the surname."""
    family, last = _FAMILY.fullmatch(text), Mention(mention.first - 2, mention.first - 1, "PER")
    if not family or last.first < 0 or not words[last.first].istitle():
        return None
    found = []
    for member, word in ((last, words[last.first]), (mention, family[1])):
        form = next((form for form in dictionary_forms(word.lower()) if {"Name", "sing"} <= form.grammemes), None)
        if not form:
            return None
        female = form.gender == "femn"
        surname = family[2] + "а" * female if family[2] else family[3] + ("ая" if female else "ий")
        found.append((member, f"{copy_case(word, nominative(word, form))} {surname}"))
    return found


def _spelled_out(text: str, words: list[str], first: int, in_court: bool) -> str:
    """ВС is the armed forces or the supreme court, and ВВС an air force or the BBC in Russian letters."""
    if text == "ВВС" and any_form_of(words[max(first - 2, 0) : first], _REPORTING):
        return "Би-би-си"
    if text.split()[0] != "ВС":
        return text
    return ("Верховный суд" if in_court else "Вооружённые силы") + text.removeprefix("ВС")
