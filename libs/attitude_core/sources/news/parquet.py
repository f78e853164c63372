"""Parquet, a few rows at a time, without the columns that can't be kept."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import Fault, FileError, has_surrogates, undecodable
from attitude_core.sources.news.columns import require_columns
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import Stream
from attitude_core.sources.options import ReadOptions

_BATCH_ROWS = 256


def recognize(probe: Probe) -> ReadRows | None:
    is_parquet = probe.start.startswith(b"PAR1") or probe.suffix == ".parquet"
    return partial(read_parquet, probe.stream, probe.options) if is_parquet else None


def read_parquet(stream: Stream, options: ReadOptions) -> Iterator[Row | Fault]:
    with stream.open_seekable() as binary:
        try:
            yield from _read_rows(pq.ParquetFile(binary, buffer_size=HEAD_BYTES, pre_buffer=False), options)
        except pa.ArrowException as error:
            raise FileError(f"is damaged Parquet: {error}. Copy or export it again.") from error


def _read_rows(file: pq.ParquetFile, options: ReadOptions) -> Iterator[Row | Fault]:
    needed = require_columns(file.schema_arrow.names, options).names()
    names = [field.name for field in file.schema_arrow if field.name in needed or _may_be_label(field.type)]
    # Spark writes moments in UTC as INT96, which has no place to say so.
    in_utc = {column.name for column in file.schema if column.physical_type == "INT96"}
    position = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
        columns = [_values(batch.column(name), name in in_utc, options.encoding or "utf-8") for name in names]
        for values in zip(*columns, strict=True):
            position += 1
            row = Row(position, dict(zip(names, values, strict=True)))
            if any(isinstance(value, str) and has_surrogates(value) for value in map(row.fields.get, needed)):
                yield undecodable(position, row.text())
            else:
                yield row


def _may_be_label(kind: pa.DataType) -> bool:
    kind = getattr(kind, "value_type", kind)  # of a list or a dictionary
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_()) or pa.types.is_integer(kind)


def _values(column: pa.Array, in_utc: bool, encoding: str) -> list[Any]:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        if pa.types.is_timestamp(kind):
            column = column.cast(pa.timestamp("us", "UTC" if in_utc or kind.tz else None), safe=False)
        # As text, a date outside Python's years is one unreadable date and not a crash.
        return column.cast(pa.string()).to_pylist()
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        encoding = "utf-8"
    elif kind not in (pa.binary(), pa.large_binary(), pa.binary_view()):
        return column.to_pylist()
    values = column.cast(pa.large_binary()).to_pylist()
    return [None if value is None else value.decode(encoding, "surrogateescape") for value in values]
