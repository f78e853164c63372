"""News as CSV or TSV."""

from collections.abc import Iterator
from functools import partial

from attitude_core.io.delimited import Header, find_header, read_cells
from attitude_core.io.faults import Fault, FileError
from attitude_core.sources.news.columns import is_news_header
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import OpenText
from attitude_core.sources.news.table import Table, weigh_header
from attitude_core.sources.options import ReadOptions

_HEADER_CHARS = 1000


def recognize(probe: Probe) -> ReadRows | None:
    if probe.suffix in (".csv", ".tsv", ".tab") or _is_table(probe.head, probe.options):
        return partial(read_delimited, probe.open_text, probe.head, probe.options)
    return None


def _is_table(head: str, options: ReadOptions) -> bool:
    """Excel's "Unicode text" is a table named .txt."""
    first_lines = "\n".join(head[:2000].splitlines()[:10])
    return is_news_header(find_news_header(first_lines, options).names, options)


def find_news_header(head: str, options: ReadOptions) -> Header:
    return find_header(head, partial(weigh_header, options=options))


def read_delimited(open_text: OpenText, head: str, options: ReadOptions) -> Iterator[Row | Fault]:
    header = find_news_header(head, options)
    table = Table(header.names, header.line, options)
    with open_text() as text:
        for record in read_cells(text, header):
            if not isinstance(record, Fault):
                number, cells, raw = record
                if not table.takes_header(cells, number):
                    yield Row(number, dict(zip(table.names, cells, strict=False)), raw)
            elif len(record.record) < _HEADER_CHARS and table.is_header(find_news_header(record.record, options).names):
                # The rows below would be split in the wrong places.
                raise FileError(
                    f"has a second header in line {record.position}, with more columns or another separator than the "
                    "first. Save what begins there as a file of its own."
                )
            else:
                yield record
