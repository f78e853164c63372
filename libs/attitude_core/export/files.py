"""A table as a .csv, .jsonl or .parquet file, which appears only when it is whole."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import UTC
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_stream
from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location

GRAPH_SUFFIXES = (".gexf", ".graphml")
_SUFFIXES = (".csv", ".jsonl", ".parquet", *GRAPH_SUFFIXES)
_SLICE_ROWS = 4096
_ROW_GROUP_BYTES = 16 * 2**20
# Excel with Russian settings splits at semicolons and then ignores quotes, so a cell can begin inside ours too.
_FORMULA = re.compile(r'^(?=\s*[=+\-@])|(?<=[;\t\r\n])(?="*[=+\-@])')


def check_target(target: Location) -> str:
    """The target's suffix, which chooses the format."""
    suffix = PurePosixPath(target.name).suffix.lower()
    if suffix not in _SUFFIXES:
        raise AttitudesError(f"Can't tell the format of {target}. End its name in {', '.join(_SUFFIXES)}.")
    return suffix


def write_table(table: pa.RecordBatchReader, target: Location, semicolons: bool = False) -> int:
    """Returns the number of rows."""
    suffix = check_target(target)
    with atomic_stream(target) as file:
        if suffix == ".csv":
            return _write_csv(table, file, semicolons)
        return _write_json_lines(table, file) if suffix == ".jsonl" else _write_parquet(table, file)


def _write_parquet(table: pa.RecordBatchReader, file: pa.NativeFile) -> int:
    rows = 0
    with pq.ParquetWriter(file, table.schema, compression="zstd") as writer:
        for group in batched_by_size(table, lambda batch: batch.nbytes, _ROW_GROUP_BYTES):
            writer.write_table(pa.Table.from_batches(group))
            rows += sum(map(len, group))
    return rows


def _write_json_lines(table: pa.RecordBatchReader, file: pa.NativeFile) -> int:
    rows = 0
    for batch in _slices(table):
        records = (
            dict(zip(batch.column_names, row, strict=True)) for row in zip(*map(_values, batch.columns), strict=True)
        )
        file.write(b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records))
        rows += len(batch)
    return rows


def _write_csv(table: pa.RecordBatchReader, file: pa.NativeFile, semicolons: bool) -> int:
    def write(rows: Iterable[Iterable[Any]]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=";" if semicolons else ",").writerows(rows)
        file.write(text.getvalue().encode())

    file.write("\ufeff".encode())  # without this mark Excel garbles Cyrillic
    write([table.schema.names])
    count = 0
    for batch in _slices(table):
        write(zip(*(_cells(column, decimal_comma=semicolons) for column in batch.columns), strict=True))
        count += len(batch)
    return count


def _slices(table: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    for batch in table:
        for start in range(0, len(batch), _SLICE_ROWS):
            yield batch.slice(start, _SLICE_ROWS)


def _cells(column: pa.Array, decimal_comma: bool) -> list[Any]:
    if pa.types.is_list(column.type):
        values = [spans[0]["text"] if spans else None for spans in column.to_pylist()]
    elif pa.types.is_struct(column.type):
        values = [span and span["text"] for span in column.to_pylist()]
    elif pa.types.is_floating(column.type):
        numbers = column.cast(pa.string())
        return (pc.replace_substring(numbers, ".", ",") if decimal_comma else numbers).to_pylist()
    elif pa.types.is_string(column.type):
        values = column.to_pylist()
    elif pa.types.is_boolean(column.type):
        return column.cast(pa.string()).to_pylist()
    else:
        return _values(column)
    # An apostrophe at its start makes a cell text. A document's cells repeat in each of its rows.
    safe = {value: _FORMULA.sub("'", value) for value in set(values) if value}
    return [safe.get(value) for value in values]


def _values(column: pa.Array) -> list[Any]:
    if not pa.types.is_timestamp(column.type):
        return column.to_pylist()
    zone = ZoneInfo(column.type.tz)
    moments = column.cast(pa.timestamp("us")).to_pylist()
    written = {moment: moment.replace(tzinfo=UTC).astimezone(zone).isoformat() for moment in set(moments) if moment}
    # Before 1919 Moscow was 2:30:17 ahead of Greenwich, and ISO 8601 has no seconds in an offset.
    written = {moment: re.sub(r"([+-]\d\d:\d\d):\d\d$", r"\1", text) for moment, text in written.items()}
    return [written.get(moment) for moment in moments]
