"""JSON tables with a key for each row, as pandas writes them: row by row (`index`) or column by column (`columns`)."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from operator import itemgetter

from attitude_core.io.delimited import fold_heading
from attitude_core.io.faults import Fault, FileError, has_surrogates, too_long, undecodable
from attitude_core.sources.news.columns import find_columns
from attitude_core.sources.news.json_file import Walker, is_container_name
from attitude_core.sources.news.json_lines import LENIENT, as_row
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import DAMAGE, OpenText
from attitude_core.sources.options import ReadOptions

_MEMBERS_SEEN, _KEYS_SEEN = 20, 200


def keyed_table_reader(open_text: OpenText, options: ReadOptions) -> Callable[[OpenText], Iterator[Row | Fault]] | None:
    """Such a table is an object of objects with the same keys. The first few show it, and which way it lies."""
    members: dict[str, list[str]] = {}
    with suppress(FileError, UnicodeError, *DAMAGE), open_text() as text:  # the main pass reports these
        walker = Walker(text, options)
        for key in walker.names():
            if not walker.opens_object():
                return None
            may_hold_records = not members and is_container_name(fold_heading(key))
            members[key] = []
            for inner in walker.names():
                if may_hold_records and not inner.isdigit():  # or else it is a column, named `news` perhaps
                    return None
                walker.raw()
                if len(members[key]) < _KEYS_SEEN:
                    members[key].append(inner)
            if len(members) == _MEMBERS_SEEN:
                break
    if not members:
        return None
    (name, first), *others = members.items()
    has_text = bool(find_columns(first, options).text)
    if has_text or (name.isdigit() and not "".join(first).isdigit()):
        return lambda open_text: _rows(_by_row(open_text, options))
    is_column = any(set(keys) & set(first) for _, keys in others) if others else find_columns([name], options).text
    # WordPress wraps each field of one record in an object.
    return (lambda open_text: _rows(_by_column(open_text, options))) if is_column and "rendered" not in first else None


def _rows(records: Iterator[str | None]) -> Iterator[Row | Fault]:
    for position, raw in enumerate(records, 1):
        if raw is None:
            yield too_long(position, "")
        else:
            yield undecodable(position, raw) if has_surrogates(raw) else as_row(position, LENIENT.decode(raw), raw)


def _by_row(open_text: OpenText, options: ReadOptions) -> Iterator[str | None]:
    with open_text() as text:
        walker = Walker(text, options)
        while not walker.at_end():
            yield from (walker.raw() for _ in walker.names())


def _by_column(open_text: OpenText, options: ReadOptions) -> Iterator[str | None]:
    """No row is whole before the last column, so the cells wait in a temporary database on disk."""
    with open_text() as text, closing(sqlite3.connect("")) as database:
        walker = Walker(text, options)
        database.execute("create table cells (row text, cell blob)")
        while not walker.at_end():
            database.executemany("insert into cells values (?, ?)", _cells(walker))
            ordered = "select min(rowid) over (partition by row) as first, cell from cells order by first, rowid"
            for _, group in groupby(database.execute(ordered), itemgetter(0)):
                cells = [cell for _, cell in group]
                yield None if None in cells else "{" + b", ".join(cells).decode(errors="surrogatepass") + "}"
            database.execute("delete from cells")


def _cells(walker: Walker) -> Iterator[tuple[str, bytes | None]]:
    for column in walker.names():
        name = json.dumps(column, ensure_ascii=False)
        for row in walker.names():
            raw = walker.raw()
            yield ascii(row), None if raw is None else f"{name}: {raw}".encode(errors="surrogatepass")
