"""News in the sheets of an Excel workbook."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from functools import partial
from itertools import chain, islice
from typing import Any

from attitude_core.io.faults import Fault, FileError
from attitude_core.sources.news.columns import require_columns
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import Stream
from attitude_core.sources.news.table import Table, weigh_header
from attitude_core.sources.options import ReadOptions

_HEADER_SEARCH_ROWS = 50
_PROSE_CHARS = 100


def recognize(probe: Probe) -> ReadRows | None:
    is_workbook = probe.suffix in (".xlsx", ".xlsm") and probe.start.startswith(b"PK")
    return partial(_read_workbook, probe.stream, probe.options) if is_workbook else None


def _read_workbook(stream: Stream, options: ReadOptions) -> Iterator[Row | Fault]:
    from openpyxl import load_workbook

    # They are about styles and other parts that are not read here.
    warnings.filterwarnings("ignore", module="openpyxl")
    with stream.open_seekable() as binary:
        with zipfile.ZipFile(binary) as parts:
            stream.allowance.reach(stream.member, sum(part.file_size for part in parts.infolist()))
        try:
            with closing(load_workbook(binary, read_only=True, data_only=True, keep_links=False)) as book:
                yield from _read_sheets(book.worksheets, options)
        except (LookupError, ValueError, TypeError, SyntaxError) as error:
            raise FileError(f"is a damaged workbook: {error}. Save it again.") from error


def _read_sheets(sheets: list[Any], options: ReadOptions) -> Iterator[Row | Fault]:
    """A sheet with no text column is passed over if it has no prose either, as a sheet of totals or notes has none."""
    faults, has_news = [], False
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
        rows = ((number, cells) for number, cells in enumerate(sheet.values, 1) if any(map(_as_name, cells)))
        if not (top := list(islice(rows, _HEADER_SEARCH_ROWS))):
            continue
        named = [(number, list(map(_as_name, cells))) for number, cells in top]
        line, names = max(named, key=lambda row: weigh_header(row[1], options))
        try:
            require_columns(names, options)
        except FileError as error:
            has_prose = any(len(cell) > _PROSE_CHARS for _, cells in named for cell in cells)
            faults.append((has_prose, FileError(f"(sheet {sheet.title!r}) {error}")))
            continue
        has_news, table = True, Table(names, line, options)
        for number, cells in chain(top, rows):
            values = [_value(cell) for cell in cells] + [None] * (len(table.names) - len(cells))
            if number > line and not table.takes_header(list(map(_as_name, values)), number):
                yield Row(number, dict(zip(table.names, values, strict=False)))
    for has_prose, fault in faults:
        if has_prose or not has_news:
            raise fault


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, str):
        return unescape(cell)  # Excel saves a carriage return as _x000D_
    # A date with no time must look like one, so that a column of times can complete it.
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def _as_name(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()
