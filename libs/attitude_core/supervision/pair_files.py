"""A list of pairs as CSV, however a spreadsheet saved it."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.morphology.known import name_key
from attitude_core.records import Label
from attitude_core.sources.news.columns import fold
from attitude_core.sources.news.delimited import Header, find_header, read_cells, without_comments
from attitude_core.sources.news.records import Fault, FileError
from attitude_core.sources.news.streams import HEAD_BYTES, detect_encoding
from attitude_core.supervision.pairs import Pair, match_key

_HEADINGS = (
    {"subject", "субъект", "кто"},
    {"object", "объект", "кому", "ккому"},
    {"label", "polarity", "метка", "оценка", "отношение", "тональность"},
)
_LABELS: dict[str, Label] = {
    **dict.fromkeys(("pos", "positive", "1", "+1", "+", "за"), "pos"),
    **dict.fromkeys(("neg", "negative", "-1", "−1", "-", "против"), "neg"),
}
_FORMAT = "Each row needs a subject, an object and pos or neg, as in: Франция,Греция,pos"


def read_pairs(path: Path) -> tuple[bytes, list[Pair]]:
    if not path.exists() or path.is_dir():
        raise AttitudesError(f"There is no pair list at {path}.")
    content = path.read_bytes()
    if pairs := parse_pairs(content, str(path)):
        return content, pairs
    raise AttitudesError(f"{path} lists no pairs. Add rows such as Франция,Греция,pos, or leave the option out.")


def parse_pairs(content: bytes, file: str) -> list[Pair]:
    try:
        pairs = _parse(content.decode(detect_encoding(content[:HEAD_BYTES]), "surrogateescape").lstrip("\ufeff"))
    except UnicodeError as error:
        raise AttitudesError(f"{file} can't be decoded: {error}. Save it as UTF-8.") from None
    except FileError as error:
        raise AttitudesError(f"{file} {error}") from None
    first: dict[tuple[str, str], Pair] = {}
    for pair in pairs:
        earlier = first.setdefault((match_key(pair.subject), match_key(pair.object)), pair)
        if earlier.label != pair.label:
            raise AttitudesError(
                f"{file} gives {pair.subject} → {pair.object} two labels, in lines {earlier.line} and {pair.line}. "
                "Keep one of them."
            )
    return list(first.values())


def _parse(text: str) -> list[Pair]:
    if "\0" in text.rstrip("\0"):
        raise FileError("is not a text file. Save the sheet as CSV.")
    text = without_comments(text)
    header, columns = _layout(text)
    pairs = []
    for row in read_cells(io.StringIO(text, newline=""), header):
        if isinstance(row, Fault):
            raise FileError(f"can't be read at line {row.position}: {row.reason}. {_FORMAT}")
        line, cells, raw = row
        subject, target, label = (" ".join(cells[column].split()) for column in columns)
        if not name_key(subject) or not name_key(target) or _label(label) is None:
            raise FileError(f"has {raw.strip()[:80]!r} in line {line}. {_FORMAT}")
        pairs.append(Pair(subject, target, _label(label) or "neg", line))
    return pairs


def _label(cell: str) -> Label | None:
    return _LABELS.get(re.sub(r"^'|[.,]0+$", "", cell.strip().lower()))


def _layout(text: str) -> tuple[Header, list[int]]:
    """The header and its three columns. With no header they are the first three, in order."""

    def columns(names: list[str]) -> list[int]:
        found = ([at for at, name in enumerate(names) if fold(name) in known] for known in _HEADINGS)
        return [places[0] for places in found if places]

    header = find_header(text, lambda names: len(columns(names)))
    if len(columns(header.names)) == len(_HEADINGS):
        return header, columns(header.names)
    if len(columns(header.names)) == 2:
        raise FileError(f"lacks a column in its header, line {header.line}. Name them subject, object and label.")
    first_pair = find_header(text, _is_pair)
    return first_pair._replace(line=0, names=first_pair.names or ["", "", ""]), [0, 1, 2]


def _is_pair(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and _label(cells[2]) is not None
