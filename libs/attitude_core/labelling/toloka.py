"""Toloka: its task table, its task template and its table of results."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from attitude_core.labelling.files import at_row, table_rows
from attitude_core.labelling.items import CAPTIONS, QUESTIONS, Item, Kind, RowError, Vote, pack, parse_choice, unpack

CONFIG_SUFFIX = ".template.html"
_HINT = "Give Label Studio's JSON export, or Toloka's TSV with the assignment and worker ids."
_RESULT_COLUMNS = ("INPUT:item", "OUTPUT:answer", "ASSIGNMENT:assignment_id", "ASSIGNMENT:worker_id")
_DONE, _NOT_DONE = ("", "APPROVED", "ACCEPTED", "SUBMITTED"), ("REJECTED", "SKIPPED", "EXPIRED", "ACTIVE")


def encode_tasks(items: Sequence[Item]) -> str:
    """No cell starts with the user's text, so none can be taken for a formula."""
    questions = QUESTIONS[items[0].kind]
    text = io.StringIO()
    rows = csv.writer(text, delimiter="\t", lineterminator="\n")
    rows.writerow(["INPUT:html", "INPUT:item", *(f"GOLDEN:{name}" for name in questions)])
    for item in items:
        # Inputs reach the worker's browser. Toloka keeps GOLDEN to itself.
        public = item._replace(role="entry" if item.role == "entry" else "task", gold=())
        rows.writerow([" ".join(item.html().split()), pack(public), *(item.gold or [""] * len(questions))])
    return text.getvalue()


def config(kind: Kind) -> str:
    lines = ["{{{html}}}"]
    for name, question in QUESTIONS[kind].items():
        lines.append(f"<h4>{question}</h4>")
        lines += [
            f'{{{{field type="radio" name="{name}" value="{choice}" label="{caption}"}}}}'
            for choice, caption in CAPTIONS.items()
        ]
    return "\n".join(lines) + "\n"


def read_items(path: Path, text: str) -> Iterator[Item]:
    for place, row in table_rows(path, text, ["INPUT:item"], _HINT):
        with at_row(path, place):
            yield _item(row)


def read_votes(path: Path, text: str) -> Iterator[Vote]:
    for place, row in table_rows(path, text, _RESULT_COLUMNS, _HINT):
        with at_row(path, place):
            item, status = _item(row), row.get("assignment:status", "").upper()
            labeller, page = row["assignment:worker_id"], row["assignment:assignment_id"]
            if not labeller or not page:
                raise RowError("the worker's id or the assignment's id is empty")
            if status not in _DONE + _NOT_DONE:
                raise RowError(f"unknown status {status!r}. The known ones: {', '.join(_DONE[1:] + _NOT_DONE)}")
            questions = QUESTIONS[item.kind] if status in _DONE else {}
            choices = tuple(parse_choice(row.get(f"output:{name}", "")) for name in questions)
            started, submitted = (_time(row.get(f"assignment:{name}", "")) for name in ("started", "submitted"))
            seconds = (submitted - started).total_seconds() if started and submitted else None
            if seconds is not None and seconds < 0:
                raise RowError("the page was submitted before it was started")
            yield Vote(item, labeller, choices, started, seconds, page)


def _item(row: dict[str, str]) -> Item:
    item = unpack(row["input:item"])
    golden = [row.get(f"golden:{name}", "") for name in QUESTIONS[item.kind]]
    if not any(golden) and item.role == "task":
        return item
    if not all(golden):
        raise RowError("a control or an entry item needs its answer in every GOLDEN column")
    return item._replace(role="entry" if item.role == "entry" else "control", gold=tuple(map(parse_choice, golden)))


def _time(cell: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(cell) if cell else None
    except ValueError as error:
        # A spreadsheet's own format drops the seconds, on which the rule about speed depends.
        raise RowError(f"{cell!r} is not a time like 2024-05-17T10:00:05. Use the file as Toloka saved it") from error
    return time and time.replace(tzinfo=time.tzinfo or UTC)
