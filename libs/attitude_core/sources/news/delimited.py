"""News as CSV or TSV."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from attitude_core.io.delimited import Header, find_header, fold_heading, read_cells
from attitude_core.io.faults import Fault, FileError
from attitude_core.sources.news.columns import find_columns, require_columns
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import OpenText
from attitude_core.sources.options import ReadOptions


def recognize(probe: Probe) -> ReadRows | None:
    if probe.suffix in (".csv", ".tsv", ".tab") or _is_table(probe.head, probe.options):
        return partial(read_delimited, probe.open_text, probe.head, probe.options)
    return None


def _is_table(head: str, options: ReadOptions) -> bool:
    """Excel's "Unicode text" is a table named .txt."""
    first_lines = "\n".join(head[:2000].splitlines()[:10])
    columns = find_columns(find_news_header(first_lines, options).names, options)
    return bool(columns.text) and len(columns.names()) > 1


def find_news_header(head: str, options: ReadOptions) -> Header:
    def weigh(names: list[str]) -> tuple[int, int]:
        known = find_columns(names, options).names()
        # With no known name in sight, the error should list the line that looks most like a header.
        return len(known), min(2, sum(0 < len(name) < 40 for name in names))

    return find_header(head, weigh)


def read_delimited(open_text: OpenText, head: str, options: ReadOptions) -> Iterator[Row | Fault]:
    header = find_news_header(head, options)
    columns = require_columns(header.names, options)
    repeats = Counter(fold_heading(name) for name in header.names if name in columns.names())
    if repeated := next((name for name in header.names if repeats[fold_heading(name)] > 1), None):
        raise FileError(f"has two columns named {repeated!r} in line {header.line}. Rename one of them.")
    with open_text() as text:
        for record in read_cells(text, header):
            if isinstance(record, Fault):
                yield record
                continue
            number, cells, raw = record
            # Files joined by `cat` repeat their header.
            if cells[0].strip('\ufeff" ') != header.names[0] or [c.strip() for c in cells[1:]] != header.names[1:]:
                yield Row(number, dict(zip(header.names, cells, strict=False)), raw)
