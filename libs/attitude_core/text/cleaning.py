"""Remove what is not text, and remember where the rest came from."""

import html
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import LONGEST_WORD
from attitude_core.morphology.forms import dictionary_forms

_BLOCK_TAGS = frozenset(
    "p br div li ul ol tr td th table h1 h2 h3 h4 h5 h6 hr blockquote section article header footer title "
    "figure figcaption pre dd dt".split()
)
_INVISIBLE = "\u00ad\u0300-\u036f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u20e3\ufe00-\ufe0f\ufeff"
_PICTURES = (
    "\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2900-\u297f\u2b00-\u2bff\U0001f000-\U0001faff\U000e0000-\U000e007f"
)
_FOOTNOTE_MARKS = "\u00b2\u00b3\u00b9\u2070\u2074-\u2079"
_CONTROLS = "\x00-\x08\x0e-\x1f\x7f"
_BREAKS = "\x0b\x0c\r\x85\u2028\u2029"
_HYPHENS = "\u2010\u2011"

# Every branch starts with one of these characters; saying so lets the scan skip clean text quickly.
# An unclosed comment or script runs to the end, as in a browser, which keeps the scan linear.
_DIRT = re.compile(
    rf"""[А-ЯЁ<&\\n{_INVISIBLE}{_PICTURES}{_FOOTNOTE_MARKS}{_CONTROLS}{_BREAKS}{_HYPHENS}](?<![^а-яё][А-ЯЁ])(?:
      (?<=[а-яё]{{3}}[А-ЯЁ])(?P<glued>)
    | (?<=<)(?P<hidden>!\[CDATA\[|!--.*?(?:-->|\Z)|(?P<code>(?i:script|style))\b[^<>]*>.*?(?:</(?i:(?P=code))\s*>|\Z))
    | (?<=<)[/!?]?(?P<tag>[A-Za-z][\w:-]*+)(?:[\s/](?:(?:="[^<"]*+"|[^<>])*+|[^<>]*+))?>
    | (?<=&)lt;/?(?P<escaped_tag>[a-z][a-z\d]*+)(?:[\s/](?:(?!&[lg]t;)[^<>])*+)?&gt;
    | (?<=&)(?P<entity>(?:amp;)?(?:[A-Za-z]\w{{1,30}}|\#\d{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}});)
    | (?<=\\)(?P<escaped_break>[nr])
    | (?<=[.!?:;…"»)а-яё]n)(?P<bare_break>n*+)(?=[А-ЯЁ"«—–-])
    | (?<![А-ЯЁ<&\\n])
    )""",
    re.VERBOSE | re.DOTALL,
)
_LETTERS = re.compile("[А-яЁё]+")
_CHARACTER_RULES = [
    (re.compile(f"[{_INVISIBLE}]"), ""),
    (re.compile(f"[{_PICTURES}{_FOOTNOTE_MARKS}{_CONTROLS}]"), " "),
    (re.compile(f"[{_BREAKS}]"), "\n"),
    (re.compile(f"[{_HYPHENS}]"), "-"),
]


@dataclass(frozen=True)
class Cleaned:
    text: str
    # The original range of each cleaned character; None when nothing changed.
    starts: np.ndarray | None = None
    ends: np.ndarray | None = None

    def locate(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Map non-empty ranges of the cleaned text to the original."""
        if self.starts is None or self.ends is None:
            return starts, ends
        return self.starts[starts], self.ends[ends - 1]


def clean(raw: str) -> Cleaned:
    pieces: list[str] = []
    edits: list[tuple[int, int, int]] = []
    cursor = 0
    for match in _DIRT.finditer(raw):
        start, end = match.span()
        if match["glued"] is not None and not _lost_a_break(raw, start):
            continue
        replacement = _replace(match)
        if unicodedata.combining(raw[start]) and start > cursor:
            # A mark belongs to its letter: и with a breve is й, and a stress mark stays inside the word's span.
            start -= 1
            replacement = (
                raw[start] if raw[end - 1] in "\u0300\u0301" else unicodedata.normalize("NFC", raw[start:end])[0]
            )
        pieces += [raw[cursor:start], replacement]
        edits.append((start, end, len(replacement)))
        cursor = end
    if not edits:
        return Cleaned(raw)

    copies = np.ones(len(raw), np.int32)
    ends = np.arange(1, len(raw) + 1, dtype=np.int32)
    for start, end, length in edits:
        copies[start:end] = 0
        copies[start], ends[start] = length, end
    starts = np.repeat(np.arange(len(raw), dtype=np.int32), copies)
    return Cleaned("".join(pieces) + raw[cursor:], starts, ends[starts])


def _lost_a_break(raw: str, at: int) -> bool:
    """Whether a capital inside a word starts a new line, as in "ТурциюГреция". In "РусГидро" it does not."""
    left, right = (
        _LETTERS.findall(raw, max(at - LONGEST_WORD, 0), at)[-1],
        _LETTERS.findall(raw, at, at + LONGEST_WORD)[0],
    )
    if navec.frequency((left + right).lower()):
        return False
    forms = dictionary_forms(left.lower())
    return len(left) > 3 and (left.islower() or any(form.is_proper or form.case_bit > 1 for form in forms[:1]))


def _replace(match: re.Match[str]) -> str:
    if match["glued"] is not None:
        return "\n" + match[0]
    if match["hidden"]:
        return " "
    if tag := match["tag"] or match["escaped_tag"]:
        return "\n" if tag.lower() in _BLOCK_TAGS else ""
    if match["escaped_break"] or match["bare_break"] is not None:
        # Some exports keep a line break as a literal \n, or lose the backslash too.
        return "\n"
    if match[0] == "\r" and match.string.startswith("\n", match.end()):
        return ""
    text = html.unescape(match[0].replace("&amp;", "&", 1) if len(match[0]) > len("&amp;") else match[0])
    for pattern, replacement in _CHARACTER_RULES:
        text = pattern.sub(replacement, text)
    return text
