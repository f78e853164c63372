"""What the readers take and give."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from attitude_core.limits import MAX_RECORD_BYTES

REJECTED_RECORD_CHARS = 10_000

NOT_A_POST = "service or media message"
# Every Telegram export has such records, so their share says nothing about the health of a run.
ROUTINE_REASONS = frozenset({NOT_A_POST})


class NewsFile(NamedTuple):
    uri: str
    size: int
    modified_ns: int


class Document(NamedTuple):
    doc_id: str
    url: str | None
    title: str
    text: str
    date: datetime | None
    source: str | None
    file: str


class Rejected(NamedTuple):
    """`position` counts from 1: the line in JSON Lines and CSV, the record in JSON and Parquet."""

    file: str
    position: int
    reason: str
    detail: str
    record: str


class Row(NamedTuple):
    """A record under its file's own column names.

    A `fixed` row comes from a format with no columns to choose from, so the column options don't apply to it.
    `channel` is a lasting id for a source that may be renamed.
    """

    position: int
    fields: dict[str, Any]
    raw: str | None = None
    fixed: bool = False
    channel: str | None = None

    def text(self) -> str:
        if self.raw is not None:
            return self.raw
        cut = {k: v[:REJECTED_RECORD_CHARS] if isinstance(v, str) else v for k, v in self.fields.items()}
        return json.dumps(cut, ensure_ascii=False, default=str)

    def fault(self, reason: str, detail: str) -> "Fault":
        return Fault(self.position, reason, detail, self.text())


class Fault(NamedTuple):
    """A rejected record, before its file is known."""

    position: int
    reason: str
    detail: str
    record: str

    def rejected(self, file: str, member: str) -> Rejected:
        detail = f"{member}: {self.detail}" if member else self.detail
        record = self.record[:REJECTED_RECORD_CHARS].rstrip("\r\n")
        return Rejected(file, self.position, self.reason, _storable(detail), _storable(record))


class FileError(Exception):
    """A fault of a whole file. The message gives cause and fix; the reader adds the file's name."""


def too_long(position: int, start: str) -> Fault:
    detail = f"the record is over {MAX_RECORD_BYTES // 2**20} MiB"
    return Fault(position, "too long", detail, start[:REJECTED_RECORD_CHARS])


def undecodable(position: int, record: str) -> Fault:
    detail = "the record has bytes that the file's encoding lacks. Save the file as UTF-8, or give --encoding"
    return Fault(position, "bad encoding", detail, record)


def has_surrogates(text: str) -> bool:
    """Bytes that could not be decoded are carried as lone surrogates, which Arrow refuses."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
