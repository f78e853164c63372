"""The user's control items and entry test: a table of sentences with the right answers."""

import random
import re
import unicodedata
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Literal

from attitude_core.errors import AttitudesError
from attitude_core.labelling.files import at_row, read_text, table_rows
from attitude_core.labelling.items import QUESTIONS, Item, Kind, RowError, Target, parse_choice

_TARGET_COLUMNS = {Kind.SENTIMENT: ("entity",), Kind.ATTITUDE: ("subject", "object")}


def read_controls(path: Path, kind: Kind, role: Literal["control", "entry"]) -> list[Item]:
    columns = ("text", *_TARGET_COLUMNS[kind], *QUESTIONS[kind])
    items: dict[str, Item] = {}
    for place, row in table_rows(path, read_text(path), columns, f"For --kind {kind} it needs: {', '.join(columns)}."):
        with at_row(path, place):
            text = _plain(row["text"])
            targets = _targets(text, [_plain(row[column]) for column in _TARGET_COLUMNS[kind]])
            item = Item(text, targets, role=role, gold=tuple(parse_choice(row[name]) for name in QUESTIONS[kind]))
            if items.setdefault(item.id, item).gold != item.gold:
                raise RowError("an earlier row gives this item another answer")
    if not items:
        raise AttitudesError(f"{path} has no rows below its header.")
    return list(items.values())


def mix_in(items: Sequence[Item], controls: Sequence[Item], page_size: int, seed: int) -> list[Item]:
    """A control at a random place in each page. Too few controls are used again."""
    shuffler = random.Random(seed)
    items = shuffler.sample(items, len(items))
    if not controls:
        return items
    mixed = []
    supply = cycle(shuffler.sample(controls, len(controls)))
    for start in range(0, len(items), page_size - 1):
        page = items[start : start + page_size - 1]
        # An empty source would give a control away.
        page.insert(shuffler.randint(0, len(page)), next(supply)._replace(source=page[0].source))
        mixed += page
    return mixed


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _targets(text: str, names: list[str]) -> tuple[Target, ...]:
    # The longer name goes first, so that "Россия" is not found inside "Единая Россия".
    anything = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    matches = list(re.finditer(rf"(?<!\w)(?:{anything})(?!\w)", text))
    if len(set(names)) < len(names):
        raise RowError("the subject and the object are the same")
    targets = []
    for name in names:
        if not name or not (spans := tuple(match.span() for match in matches if match[0] == name)):
            raise RowError(f"{name!r} is not in the text. Write the name as it stands there, with its case ending")
        targets.append(Target(name, "ORG", spans))  # nothing trains on a control, so its type is never read
    return tuple(targets)
