"""A list of pairs as CSV, however a spreadsheet saved it."""

import re
from collections.abc import Sequence
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.sheets import naming_file, read_list
from attitude_core.morphology.known import name_key
from attitude_core.records import Label
from attitude_core.supervision.pairs import Pair, match_key

_HEADINGS = {
    "subject": {"subject", "субъект", "кто"},
    "object": {"object", "объект", "кому", "ккому"},
    "label": {"label", "polarity", "метка", "оценка", "отношение", "тональность"},
}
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
    with naming_file(file):
        rows = read_list(content, _HEADINGS, _is_pair, _FORMAT)
        pairs = [Pair(subject, target, _LABELS[_label_key(label)], line) for line, (subject, target, label) in rows]
    first: dict[tuple[str, str], Pair] = {}
    for pair in pairs:
        earlier = first.setdefault((match_key(pair.subject), match_key(pair.object)), pair)
        if earlier.label != pair.label:
            raise AttitudesError(
                f"{file} gives {pair.subject} → {pair.object} two labels, in lines {earlier.line} and {pair.line}. "
                "Keep one of them."
            )
    return list(first.values())


def _label_key(cell: str) -> str:
    return re.sub(r"^'|[.,]0+$", "", cell.strip().lower())


def _is_pair(cells: Sequence[str]) -> bool:
    return all(map(name_key, cells[:2])) and _label_key(cells[2]) in _LABELS
