"""Telling JSON Lines from a JSON file, and checking that either has the columns of news."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import Fault, FileError
from attitude_core.sources.news.columns import find_columns, missing_role, require_columns
from attitude_core.sources.news.json_file import read_json
from attitude_core.sources.news.json_lines import LENIENT, read_json_lines
from attitude_core.sources.news.json_tables import keyed_table_reader
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import DAMAGE, OpenText
from attitude_core.sources.news.tools import under_usual_names
from attitude_core.sources.options import ReadOptions

_JSON_LINES_SUFFIXES = (".jsonl", ".jsonlines", ".ndjson", ".jl")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_NOT_ONE_PER_LINE = re.compile(r"\s*(\[\s*[{\]]|\{\s*[\r\n])")
_OBJECT_OF_OBJECTS = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{')
_RECORDS_TO_FIND_COLUMNS = 1000


def recognize(probe: Probe) -> ReadRows | None:
    head, suffix, options = probe.head, probe.suffix, probe.options
    if suffix in (".json", *_JSON_LINES_SUFFIXES) or _JSON_START.match(head):
        read: Callable[[OpenText], Iterator[Row | Fault]]
        read = read_json_lines if _is_json_lines(head, suffix, options) else partial(read_json, options=options)
        if suffix not in _JSON_LINES_SUFFIXES and _OBJECT_OF_OBJECTS.match(head):
            read = keyed_table_reader(probe.open_text, options) or read
        return partial(_require_json_columns, partial(_renamed, partial(read, probe.open_text), options), options)
    if not head.strip() and len(probe.start) < HEAD_BYTES and suffix != ".txt":
        # An empty file has no records. It is still read, in case it is an archive too damaged to give a byte.
        return partial(read_json_lines, probe.open_text)
    return None


def _is_json_lines(head: str, suffix: str, options: ReadOptions) -> bool:
    lines = head.strip().split("\n")
    if _NOT_ONE_PER_LINE.match(head):
        # Unless the next line starts a record of its own, and so shows that only the first line is odd.
        return suffix in _JSON_LINES_SUFFIXES and len(lines) > 1 and lines[0].strip() != "[" and lines[1][:1] == "{"
    if suffix in _JSON_LINES_SUFFIXES:
        return True
    # A list of records inside an object, all on one line, is not a record itself.
    for line in lines[:10]:
        with suppress(ValueError, RecursionError):
            record = LENIENT.decode(line)
            if isinstance(record, dict) and find_columns(record, options).text:
                return True
    return False


def _renamed(read: ReadRows, options: ReadOptions) -> Iterator[Row | Fault]:
    for row in read():
        yield from (under_usual_names(own, options) for own in _split(row)) if isinstance(row, Row) else [row]


def _split(row: Row) -> list[Row]:
    """Lists of one length under every name are the columns of a table, and not the paragraphs of one article."""
    lengths = {len(value) if isinstance(value, list) else 0 for value in row.fields.values()}
    if len(row.fields) < 2 or len(lengths) > 1 or max(lengths) < 2:
        return [row]
    rows = zip(*row.fields.values(), strict=True)
    return [Row(row.position, dict(zip(row.fields, cells, strict=True))) for cells in rows]


def _require_json_columns(read: ReadRows, options: ReadOptions) -> Iterator[Row | Fault]:
    """JSON has no header, so the first records stand in for one. They are read ahead, and not kept."""
    names: dict[str, None] = {}
    with suppress(FileError, UnicodeError, *DAMAGE):  # the main pass reports these in their place
        for number, row in enumerate(read(), 1):
            if isinstance(row, Row):
                names |= dict.fromkeys(row.fields)
                if row.fixed or not missing_role(find_columns(names, options), options):
                    names.clear()
                    break
            if number == _RECORDS_TO_FIND_COLUMNS:
                break
    columns = find_columns(names, options)
    only_headlines = columns.title and columns.names() == set(names) and not (options.text_column or columns.text)
    if names and not only_headlines:
        require_columns(names, options)
    yield from read()
