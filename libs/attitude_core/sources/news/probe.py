"""What a format is recognized by. The content decides where it can, as suffixes mislead: RIA's .json is JSON Lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import TextIO

from attitude_core.io.encodings import HEAD_BYTES, detect_encoding
from attitude_core.io.faults import Fault, FileError, undecodable
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import Stream, open_text
from attitude_core.sources.options import ReadOptions

# It reads the file from its start, and may be called more than once.
ReadRows = Callable[[], Iterator[Row | Fault]]
FIXES = {
    **dict.fromkeys((".xlsx", ".xls", ".xlsb", ".ods"), "Save the sheet as .xlsx with no password, or as CSV."),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".zip"), "Unpack it first."),
}
_DECLARATION = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""", re.I)
_LONG_ASCII = re.compile(rb"[\0-\x7f]{20,}")  # scripts and styles may fill the whole head


class Probe:
    """A file of unknown format. `start` is its first bytes, and `head` is the same as text."""

    def __init__(self, stream: Stream, options: ReadOptions) -> None:
        self.stream, self.options, self.suffix, self.start = stream, options, stream.suffix, stream.head()

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or detect_encoding(self.start)

    @cached_property
    def head(self) -> str:
        head = self.start.decode(self.encoding, "ignore").lstrip("\ufeff")
        if head.count("\0") > len(head) / 10 or (self.suffix in FIXES and "\0" in head):
            fix = FIXES.get(self.suffix, "If it is text, name its encoding with --encoding.")
            raise FileError(f"is not JSON, CSV, Parquet or text. {fix}")
        return head

    def open_text(self) -> AbstractContextManager[TextIO]:
        return open_text(self.stream, self.encoding)

    def read_markup(self, limit: int, parse: Callable[[str], Iterator[Row | Fault]]) -> Iterator[Row | Fault]:
        """The rows of a page or feed, which is parsed whole. A byte that can't be decoded costs its own row."""
        with self.stream.open() as binary:
            content: bytes = binary.read(limit + 1)
        if len(content) > limit:
            raise FileError(f"is over {limit // 2**20} MiB, the limit for its format. Split it, or convert it to JSON.")
        is_known = self.options.encoding or self.encoding.startswith(("utf_16", "utf_32"))
        encoding = self.encoding if is_known else _markup_encoding(content)
        text = content.decode(encoding, "replace")
        is_damaged = "\ufffd" in text and len(text) > len(content.decode(encoding, "ignore"))
        for row in parse(text.lstrip("\ufeff")):
            if is_damaged and isinstance(row, Row) and any("\ufffd" in str(value) for value in row.fields.values()):
                yield undecodable(row.position, row.text())
            else:
                yield row


def _markup_encoding(content: bytes) -> str:
    """An editor that saves a file in another encoding leaves its declaration as it was, so that only breaks a tie."""
    declared = []
    if found := _DECLARATION.search(content, 0, HEAD_BYTES):
        with suppress(LookupError, UnicodeError):
            if b"a".decode(name := found[1].decode()) == "a":
                declared.append(name)
    return detect_encoding(_LONG_ASCII.sub(b"  ", content)[:HEAD_BYTES], declared)
