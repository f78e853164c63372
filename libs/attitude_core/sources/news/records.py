"""What the readers take and give."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from attitude_core.io.faults import REJECTED_RECORD_CHARS, Fault
from attitude_core.sources.news.privacy import without_personal_details

# Such a record is counted, and nothing of it is kept.
PRIVATE_CHAT = "message in a private chat"
NOT_A_POST = "service or media message"
# Every Telegram export has such records, so their share says nothing about the health of a run.
ROUTINE_REASONS = frozenset({NOT_A_POST})


class NewsFile(NamedTuple):
    uri: str
    size: int
    modified_ns: int
    secret_uri: str | None = None  # with the credentials that it was given with; only for opening it

    def __repr__(self) -> str:
        return f"NewsFile{self[:3]}"


class Document(NamedTuple):
    doc_id: str
    url: str | None
    title: str
    text: str
    date: datetime | None
    source: str | None
    file: str
    columns: dict[str, str] | None = None  # the archive's other columns, such as a topic


class Rejected(NamedTuple):
    """`position` counts from 1: the line in JSON Lines and CSV, the record in JSON and Parquet."""

    file: str
    position: int
    reason: str
    detail: str
    record: str
    source: str | None = None

    @classmethod
    def of(cls, fault: Fault, file: str, member: str = "", source: str | None = None) -> "Rejected":
        """`member` names the file inside a zip archive."""
        detail = f"{member}: {fault.detail}" if member else fault.detail
        record = without_personal_details(fault.record[:REJECTED_RECORD_CHARS].rstrip("\r\n"))
        return cls(
            file, fault.position, fault.reason, _storable(detail), _storable(record)[:REJECTED_RECORD_CHARS], source
        )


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

    def fault(self, reason: str, detail: str) -> Fault:
        return Fault(self.position, reason, detail, self.text())


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
