"""The record of a finished run: in its folder, and in the grid's list, which is small enough to keep in git."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from attitude_core.errors import AttitudesError

RECORD, MODEL, PREDICTIONS = "run.json", "model", "predictions"


class Outcome(BaseModel):
    metrics: dict[str, float]
    curves: dict[str, list[tuple[int, float]]] = Field(default_factory=dict)
    # Each held-out document's precision and recall by label; see metrics.shares.
    documents: dict[int, list[list[float]]] = Field(default_factory=dict)


class Record(Outcome):
    format_version: Literal[1] = 1
    name: str
    parameters: dict[str, Any]
    data: str  # a fingerprint of what it learned from and was scored on
    commit: str
    machine: str
    finished: str


def read_records(path: Path) -> dict[str, Record]:
    """By name, from a run's record or a grid's list. A missing file has none."""
    found = {}
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), 1):
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            try:
                record = Record.model_validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                raise AttitudesError(
                    f"{path}, line {number}, is not a run that this release can read "
                    f"({': '.join([*map(str, fault['loc']), fault['msg']])}). Delete the line to run it again."
                ) from error
            found[record.name] = record
    return found


def write_records(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".unfinished")
    unfinished.write_text("".join(record.model_dump_json() + "\n" for record in records), "utf-8")
    unfinished.replace(path)
