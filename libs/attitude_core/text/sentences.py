"""Where sentences end, decided on tokens."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.morphology.known import known_name
from attitude_core.text.words import CAPITAL, NEWLINE, STOP, WORD, encode, has

# These stand before a name or a number, so a capital after their dot starts nothing.
_LEADING = frozenset(
    "ген проф акад доц тов гр им св ул пр просп пер пл наб пос дер оз о ст стр см ср рис табл гл зам нач полк лейт "
    "кап мл англ нем фр лат укр рус напр ок тел респ дж вл дм вяч mr mrs ms dr st".split()
)
# After a number these are units and may end a sentence ("в 2019 г."); otherwise they lead ("г. Тула").
_UNITS_OR_LEADING = frozenset("г с д п р м ч".split())
# In text with no capitals, nothing shows that these ended a sentence.
_TRAILING = frozenset("тыс млн млрд трлн руб долл коп кв куб гг вв др мин сек чел экз обл".split())
_CANNOT_END_A_LINE = frozenset(", ( « в во на с со к ко о об от из за по для до у при против между и а но что".split())
_CLOSERS = frozenset("»”)]")
_OPENERS = frozenset('«„“"([—–-•')
_DOMAINS = frozenset({"ру", "рф", "ком", "нет", "орг"})
_ABBREVIATIONS = _LEADING | _TRAILING
_NOT_IN_NAMES = frozenset({"PREP", "CONJ", "PRCL", "NPRO", "ADVB"})
_WIDEST_WRAP = 120
_LONGEST_TITLE = 10  # tokens


def sentence_starts(
    words: np.ndarray, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, fields: np.ndarray
) -> np.ndarray:
    """The tokens that open a sentence inside a field, in no order. Line breaks are tokens here."""
    marks = np.flatnonzero(has(codes, STOP | NEWLINE))
    owners = fields.searchsorted(marks, side="right") - 1
    plain, found = _plain_ends(words, codes, starts, ends, marks, fields[owners + 1])
    settled = np.zeros(len(codes) + 1, bool)
    settled[found] = settled[fields] = True
    doubtful = ~plain & ~settled[marks + 1]

    others = []
    for field, group in groupby(zip(owners[doubtful].tolist(), marks[doubtful].tolist(), strict=True), itemgetter(0)):
        first, stop = fields[field : field + 2].tolist()
        columns = words[first:stop].tolist(), codes[first:stop], starts[first:stop], ends[first:stop]
        others += [first + at for at in _starts_after([mark - first for _, mark in group], *columns)]
    opens = np.append(found, np.array(others, int))
    return opens[~_in_quoted_titles(codes, starts, ends, fields)[opens] | has(codes[opens - 1], NEWLINE)]


def _in_quoted_titles(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, fields: np.ndarray) -> np.ndarray:
    """The tokens of short quotations that follow a word: в докладе «Права человека. Итоги года»."""
    opening, closing, straight = encode(["«", "»", '"']).tolist()
    quotes = np.flatnonzero((codes == opening) | (codes == closing) | (codes == straight))
    spaced = starts[quotes] > ends[quotes - 1]
    opens = (codes[quotes] == opening) | ((codes[quotes] == straight) & spaced)
    firsts, lasts = quotes[:-1], quotes[1:]
    titles = opens[:-1] & ~opens[1:] & (lasts - firsts <= _LONGEST_TITLE) & has(codes[firsts - 1], WORD)
    titles &= fields.searchsorted(firsts - 1, side="right") == fields.searchsorted(lasts, side="right")
    inside = np.zeros(len(codes) + 1, bool)
    inside[ranges(firsts[titles] + 1, (lasts - firsts)[titles])] = True
    return inside


def _plain_ends(
    words: np.ndarray, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, marks: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which marks are the usual case, a stop between a whole word and a capital, and the tokens that they open."""
    last = len(codes) - 1
    after = (marks + 1 + has(codes.take(marks + 1, mode="clip"), NEWLINE)).clip(max=last)
    capital = after + np.fromiter(map(_OPENERS.__contains__, words[after]), bool, len(marks))
    plain = has(codes[marks], STOP) & (capital < limits) & has(codes.take(capital, mode="clip"), CAPITAL)
    plain &= starts[after] > ends[marks]
    before = words[marks[plain] - 1]
    plain[plain] = [word.lower() not in _ABBREVIATIONS and (len(word) > 1 or not word.isalpha()) for word in before]
    return plain, after[plain]


def _starts_after(
    marks: list[int], words: list[str], codes: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> list[int]:
    """The tokens that some stops and line breaks of one field open."""
    caseless = not has(codes, CAPITAL).any()
    soft_breaks = _wrapped_lines(codes, starts, caseless) if any(words[at] == "\n" for at in marks) else set()
    found, size = [], len(words)

    def opens(at: int) -> bool:
        for ahead in range(at, min(at + 3, size)):
            if words[ahead] not in _OPENERS:
                code = codes.item(ahead)
                return bool(code & (WORD if caseless else CAPITAL)) or words[ahead][0].isdigit()
        return False

    for at in marks:
        after = at + 1
        if words[at] == "\n":
            runs_on = at in soft_breaks or words[at - 1] in _CANNOT_END_A_LINE
            continues = words[after] in ",.;:»)" or (not caseless and words[after][0].islower())
            if words[after] == "\n" or (at and words[at - 1] == "\n" and not continues) or not (runs_on or continues):
                found.append(after)
            continue
        while after < size and (words[after] in _CLOSERS or (words[after] == '"' and starts[after] == ends[after - 1])):
            after += 1
        if after < size and words[after] == "\n":
            after += 1
        if after == size or not opens(after) or (caseless and words[at] != "." and words[after] in "—–-"):
            continue
        glued = starts[after] == ends[at]
        if words[at] != "." or not at or _dot_ends_sentence(words, at, after, glued, caseless):
            found.append(after)
    return found


def _dot_ends_sentence(words: list[str], dot: int, after: int, glued: bool, caseless: bool) -> bool:
    before, following = words[dot - 1], words[after]
    lower = before.lower()
    if glued and (caseless or following.isascii() or following.lower() in _DOMAINS or lower == "яндекс"):
        return False  # Lenta.ru, Яндекс.Такси
    if len(before) == 1 and before.isalpha():
        if before in "IVX" and not following.isascii():
            return True  # Пётр I, the network X: a Latin letter is no initial of a Russian name
        if before.isupper() and _is_no_surname(following):
            return True  # "выбрала вариант В. Испания"
        if before.isupper() or caseless:
            return lower == "г" and dot > 1 and words[dot - 2].isdigit() and following.lower() not in ("в", "и", "по")
        if words[max(dot - 3, 0) : dot - 1] == ["т", "."]:
            return before in "дп"  # "и т. д." closes a list; "т. е." and "т. н." lead
    if lower in _UNITS_OR_LEADING:
        return dot > 1 and words[dot - 2][0].isdigit()
    if lower in _TRAILING:
        return not caseless and following not in ("США", "РФ") and not following[0].isdigit()
    return lower not in _LEADING


def _is_no_surname(word: str) -> bool:
    forms = dictionary_forms(word.lower()) if len(word) > 1 else ()
    named = any({"Name", "Surn"} & form.grammemes for form in forms)
    return bool(forms) and not named and (bool(known_name(word)) or forms[0].part_of_speech in _NOT_IN_NAMES)


def _wrapped_lines(codes: np.ndarray, starts: np.ndarray, caseless: bool) -> set[int]:
    """In text wrapped to a fixed width, the breaks that end a full line."""
    breaks = np.flatnonzero(has(codes[:-1], NEWLINE))
    if len(breaks) < 2 or caseless:
        return set()
    widths = np.diff(starts[breaks], prepend=0)
    if widths.max() > _WIDEST_WRAP:
        return set()
    full = breaks[widths > max(0.75 * widths.max(), 40)]
    runs_on = (codes[full + 1] & (WORD | CAPITAL)) == WORD
    return set(full.tolist()) if runs_on.any() else set()
