"""A table as a .csv, .xlsx, .jsonl or .parquet file, which appears only when it is whole, or on standard output."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any, BinaryIO, NamedTuple
from zoneinfo import ZoneInfo

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_stream
from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location

GRAPH_FORMATS = ("gexf", "graphml")
_FORMATS = ("csv", "xlsx", "jsonl", "parquet", *GRAPH_FORMATS)
_SLICE_ROWS = 4096
_ROW_GROUP_BYTES = 16 * 2**20
_SHEET_ROWS = 2**20
_WIDE_COLUMNS = {"title": 50, "evidence": 90, "url": 30}
# A spreadsheet that splits at another separator than ours ignores our quotes, so a cell can begin inside ours too.
FORMULA = re.compile(r'^(?=\s*[=+\-@])|(?<=[,;\t\r\n])(?="*[=+\-@])')


class Target(NamedTuple):
    file: Location | None  # or standard output
    format: str = "csv"
    semicolons: bool = False

    @classmethod
    def parse(cls, to: str | Path, format: str | None, semicolons: bool) -> "Target":
        """The end of a file's name chooses its format."""
        file = None if to == "-" else Location.parse(to)
        own = PurePosixPath(file.name).suffix.lower()[1:] if file else format or "csv"
        if own not in _FORMATS:
            raise AttitudesError(f"Can't tell the format of {to}. End its name in .{', .'.join(_FORMATS)}.")
        if format not in (None, own):
            raise AttitudesError(f"--format is for `--to -`, and {to} is not {format}.")
        if semicolons and own != "csv":
            raise AttitudesError(f"--semicolons is for CSV, and {to} does not end in .csv.")
        return cls(file, own, semicolons)

    def open(self) -> AbstractContextManager[BinaryIO]:
        return atomic_stream(self.file) if self.file else nullcontext(sys.stdout.buffer)


def write_table(table: pa.RecordBatchReader, target: Target) -> int:
    """Returns the number of rows."""
    with target.open() as file:
        if target.format == "csv":
            if target.file:
                file.write("\ufeff".encode())  # without this mark Excel garbles Cyrillic
            return _write_csv(table, file, target.semicolons)
        return {"xlsx": _write_sheet, "jsonl": _write_json_lines, "parquet": _write_parquet}[target.format](table, file)


def _write_sheet(table: pa.RecordBatchReader, file: BinaryIO) -> int:
    """Text is written as text, so nothing in it can be a formula."""
    from xlsxwriter import Workbook

    rows = 0
    with TemporaryFile() as staged:
        with Workbook(staged, {"constant_memory": True, "use_zip64": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, table.schema.names, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            looks = {
                pa.date32(): "yyyy-mm-dd",
                **{t: "yyyy-mm-dd hh:mm" for t in table.schema.types if pa.types.is_timestamp(t)},
            }
            formats = [book.add_format({"num_format": looks[t]}) if t in looks else None for t in table.schema.types]
            for place, name in enumerate(table.schema.names):
                sheet.set_column(place, place, _WIDE_COLUMNS.get(name, 18))
            for batch in _slices(table):
                if rows + len(batch) >= _SHEET_ROWS:
                    raise AttitudesError(f"A sheet holds {_SHEET_ROWS - 1:,} rows. Add a filter, or write .csv.")
                for row in zip(*map(_sheet_cells, batch.columns), strict=True):
                    rows += 1
                    for place, value in enumerate(row):
                        sheet.write(rows, place, value, formats[place])
            sheet.autofilter(0, 0, rows, len(formats) - 1)
        staged.seek(0)
        shutil.copyfileobj(staged, file)
    return rows


def _sheet_cells(column: pa.Array) -> list[Any]:
    """A spreadsheet's times have no zone, and its calendar starts in 1900."""
    if not pa.types.is_temporal(column.type):
        return _flat(column).to_pylist()
    moments = (pc.local_timestamp(column) if pa.types.is_timestamp(column.type) else column).to_pylist()
    return [moment.isoformat() if moment and moment.year <= 1900 else moment for moment in moments]


def _write_parquet(table: pa.RecordBatchReader, file: BinaryIO) -> int:
    rows = 0
    with pq.ParquetWriter(file, table.schema, compression="zstd") as writer:
        for group in batched_by_size(table, lambda batch: batch.nbytes, _ROW_GROUP_BYTES):
            writer.write_table(pa.Table.from_batches(group))
            rows += sum(map(len, group))
    return rows


def _write_json_lines(table: pa.RecordBatchReader, file: BinaryIO) -> int:
    rows = 0
    for batch in _slices(table):
        records = (
            dict(zip(batch.column_names, row, strict=True)) for row in zip(*map(_values, batch.columns), strict=True)
        )
        file.write(b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records))
        rows += len(batch)
    return rows


def _write_csv(table: pa.RecordBatchReader, file: BinaryIO, semicolons: bool) -> int:
    """Arrow's own writer would quote all text, and Python's takes several times as long."""
    separator, count = ";" if semicolons else ",", 0
    file.write(f"{separator.join(table.schema.names)}\r\n".encode())
    for batch in _slices(table):
        cells = (_cells(column, separator) for column in batch.columns)
        lines = pc.binary_join_element_wise(*cells, separator, null_handling="replace").cast(pa.binary())
        file.write(b"\r\n".join([*lines.to_pylist(), b""]))
        count += len(batch)
    return count


def _slices(table: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    for batch in table:
        for start in range(0, len(batch), _SLICE_ROWS):
            yield batch.slice(start, _SLICE_ROWS)


def _flat(column: pa.Array) -> pa.Array:
    """A span as its text, and a list of spans as the text of the best."""
    if pa.types.is_list(column.type):
        column = pc.list_slice(column, 0, 1, return_fixed_size_list=True).values
    return pc.struct_field(column, "text") if pa.types.is_struct(column.type) else column


def _cells(column: pa.Array, separator: str) -> pa.Array:
    """A document's cells repeat in each of its rows, so each value is formatted once."""
    column = _flat(column).dictionary_encode()
    values = column.dictionary
    if pa.types.is_timestamp(values.type):
        texts = pa.array(_values(values), pa.string())
    elif pa.types.is_string(values.type):
        # An apostrophe at its start makes a cell text.
        texts = pa.array((FORMULA.sub("'", text) for text in values.to_pylist()), pa.string())
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        texts = pc.if_else(pc.match_substring_regex(texts, f'[{separator}"\r\n]'), quoted, texts)
    else:
        texts = values.cast(pa.string())
        texts = pc.replace_substring(texts, ".", ",") if separator == ";" else texts
    return texts.take(column.indices)


def _values(column: pa.Array) -> list[Any]:
    if not pa.types.is_timestamp(column.type):
        return column.to_pylist()
    zone = ZoneInfo(column.type.tz)
    moments = column.cast(pa.timestamp("us")).to_pylist()
    written = {moment: moment.replace(tzinfo=UTC).astimezone(zone).isoformat() for moment in set(moments) if moment}
    # Before 1919 Moscow was 2:30:17 ahead of Greenwich, and ISO 8601 has no seconds in an offset.
    written = {moment: re.sub(r"([+-]\d\d:\d\d):\d\d$", r"\1", text) for moment, text in written.items()}
    return [written.get(moment) for moment in moments]
