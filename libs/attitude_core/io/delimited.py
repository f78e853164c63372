"""The rows of CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TextIO

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import Fault, FileError, has_surrogates, too_long, undecodable
from attitude_core.limits import MAX_RECORD_BYTES

_SEPARATORS = re.compile(r"[\W_]+")
_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 50
_LINE_ENDS = ("\n", "\r")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    padded: bool


def find_header(head: str, weigh: Callable[[list[str]], Any]) -> Header:
    """The line and delimiter whose names `weigh` rates highest. A spreadsheet may have a title above its header."""
    candidates = [Header(0, ",", [], False)]
    for number, line in enumerate(islice(io.StringIO(head, newline=""), _HEADER_SEARCH_LINES), 1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                padded = line.count(delimiter) == line.count(delimiter + " ") > 0
                candidates.append(Header(number, delimiter, [cell.strip() for cell in cells], padded))
    return max(candidates, key=lambda header: weigh(header.names))


def fold_heading(name: str) -> str:
    """`Pub_Date`, `pubDate` and ` pub date ` are one name."""
    return _SEPARATORS.sub("", name.casefold()) or name.strip()


def read_cells(text: TextIO, header: Header) -> Iterator[tuple[int, list[str], str] | Fault]:
    """Line number, cells and text of each row below the header that isn't empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = _Lines(text, header)
    dialect: dict[str, Any] = {"delimiter": header.delimiter, "skipinitialspace": header.padded, "strict": True}
    rows = csv.reader(lines, **dialect)
    width = len(header.names)
    while True:
        number = lines.start_record()
        try:
            cells: list[str] | None = next(rows)
        except StopIteration:
            return
        except _RecordTooLongError:
            yield too_long(number, "".join(lines.record[:100]))
            lines.skip_record()
            continue
        except csv.Error:
            cells = None
        if cells is not None and width == 1 < len(cells) and not lines.record[0].startswith('"'):
            cells = [lines.keep_first().rstrip("\r\n")]  # with one column, a comma is only a comma
        if cells is None or (len(cells) > width and any(map(str.strip, cells[width:]))):
            fault = _misfit(number, cells, lines.record, header)
            # An unclosed quote must not take the rows below with it.
            cells = _reread(lines.keep_first(), dialect, width) if cells is None or len(lines.record) == 1 else None
            if cells is None:
                yield fault._replace(record="".join(lines.record))
                continue
        raw = "".join(lines.record)
        if not any(cell.strip("\x00\x1a\ufeff").strip() for cell in cells):
            continue
        if has_surrogates(raw):
            yield undecodable(number, raw)
        elif len(cells) == 1 < width:
            yield _misfit(number, cells, lines.record, header)
        else:
            # Spreadsheets leave out the empty cells at the end of a row.
            yield number, cells + [""] * (width - len(cells)), raw


def _reread(line: str, dialect: dict[str, Any], width: int) -> list[str] | None:
    """A line that breaks the standard's quoting, as Spark writes it (\\") or as TSV does (no quoting at all)."""
    quoting: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
    if '\\"' in line:
        quoting = {"escapechar": "\\", "doublequote": False}
    elif line.count('"') % 2 and dialect["delimiter"] != "\t":
        return None  # a quoted cell that was cut short
    with suppress(csv.Error):
        cells = next(csv.reader([line], **dialect, **quoting))
        if len(cells) == width:
            return cells
    return None


def _misfit(number: int, cells: list[str] | None, lines: list[str], header: Header) -> Fault:
    if cells is None:
        return Fault(number, "bad quoting", 'a quote is not closed, or one inside a cell is not doubled ("")', lines[0])
    detail = (
        f"{len(cells)} in the row and {len(header.names)} in the header. "
        f"A cell that holds {header.delimiter!r} or a line break needs quotes around it"
    )
    return Fault(number, "wrong number of cells", detail, "".join(lines))


class _RecordTooLongError(Exception):
    pass


class _Lines:
    """Feeds `csv.reader`, and keeps the current record's lines so that they can be shown, skipped or read again."""

    def __init__(self, text: TextIO, header: Header) -> None:
        self._text = text
        self._opening_quote = re.compile(rf'(?:^|{re.escape(header.delimiter)}) ?"')
        self._again: deque[str] = deque()
        self._size = 0
        self._lines_before = header.line
        self.record: list[str] = []
        for _ in range(header.line):
            text.readline(HEAD_BYTES)

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._read()
        if not line:
            raise StopIteration
        self.record.append(line)
        self._size += len(line)
        if self._size >= MAX_RECORD_BYTES:
            raise _RecordTooLongError
        return line

    def start_record(self) -> int:
        self._lines_before += len(self.record)
        self.record, self._size = [], 0
        return self._lines_before + 1

    def keep_first(self) -> str:
        self._again.extendleft(reversed(self.record[1:]))
        del self.record[1:]
        return self.record[0]

    def skip_record(self) -> None:
        """Reads on to the line break that is outside quotes."""
        start = self._lines_before + 1
        quoted = self._opening_quote.search(self.record[0]) is not None
        quotes, piece = sum(line.count('"') for line in self.record), self.record[-1]
        while not piece.endswith(_LINE_ENDS) or (quoted and quotes % 2):
            self._lines_before += piece.endswith(_LINE_ENDS)
            if not (piece := self._read()):
                if quoted and quotes % 2:
                    raise FileError(f"has a quote in line {start} that is never closed. Close it or remove it.")
                return
            quotes += piece.count('"')

    def _read(self) -> str:
        return self._again.popleft() if self._again else self._text.readline(MAX_RECORD_BYTES)
