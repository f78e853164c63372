"""Where tokens start and end. `TOKEN` defines them, and arrays find the plain ones ten times as fast."""

import re
import sys
from functools import cache

import numpy as np

from attitude_core.arrays import code_points, distinct, ranges

_LONGEST_RUN = 100
# Asterisks and underscores are footnote marks or Markdown, and count as spaces.
TOKEN = re.compile(
    r"(https?://[^\s<>\"«»)]{0,500}[\w/]|\d{1,20}(?:[.,:]\d{1,20}){1,5}"
    rf"|[^\W_]{{1,{_LONGEST_RUN}}}(?:[-'’][^\W_]{{1,{_LONGEST_RUN}}}){{0,5}}"
    r"|\n|\.\.\.|[^\w\s*])"
)
# Kinds of character, as bits. A link is a mark that can stand inside a token.
_LETTER, _MARK, _SPACE, _LINK = 1, 2, 4, 8


def scan(characters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and ends of tokens, in the code points of a text that has a space at each end."""
    kinds = _kinds(max(int(characters.max()), ord("’")).bit_length()).take(characters)
    letters, marks = kinds == _LETTER, (kinds & _MARK) != 0
    # A plain token is a run of letters and digits, or one mark.
    firsts, lasts = marks.copy(), marks
    firsts[1:] |= letters[1:] > letters[:-1]
    lasts[:-1] |= letters[:-1] > letters[1:]

    places = _tangled_stretches(kinds, np.flatnonzero(firsts), np.flatnonzero(lasts))
    parts = TOKEN.split(characters[places].tobytes().decode("utf-32-le", "surrogatepass"))  # gap, token, ..., gap
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    firsts[places] = lasts[places] = False
    firsts[places[edges[:-1:2]]] = lasts[places[edges[1::2] - 1]] = True
    return np.flatnonzero(firsts), np.flatnonzero(lasts) + 1


def _tangled_stretches(kinds: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """The characters of each stretch between spaces whose tokens may not be plain, with the space after it."""
    links = firsts[(kinds[firsts] & _LINK) != 0]
    tangles = np.append(links[(kinds[links + 1] & (_LETTER | _LINK)) != 0], firsts[lasts - firsts >= _LONGEST_RUN])
    spaces = np.flatnonzero((kinds & _SPACE) != 0)
    after = distinct(spaces.searchsorted(tangles))
    return ranges(spaces[after - 1] + 1, spaces[after] - spaces[after - 1])


@cache
def _kinds(bits: int) -> np.ndarray:
    """For the code points of so many bits. All of Unicode would slow the start of a command."""
    characters = np.arange(min(1 << bits, sys.maxunicode + 1), dtype="<u4").view("<U1")
    kinds = np.full(len(characters), _MARK, np.uint8)
    kinds[np.strings.isalnum(characters)], kinds[np.strings.isspace(characters)] = _LETTER, _SPACE
    kinds[code_points("*_")], kinds[ord("\n")] = 0, _MARK | _SPACE
    kinds[code_points("-'’.,:/")] |= _LINK
    return kinds
