"""An archive as `collect` needs it. A body is dropped as it is read, unless its title may get a label."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from attitude_core.errors import AttitudesError
from attitude_core.sources.news import Document, NewsFile, ReadOptions, read_file
from attitude_core.spark.news import BATCH_CHARS, BATCH_ROWS, TASK_BYTES, UNREADABLE_FILE
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store.format import fingerprint
from attitude_core.supervision.sieve import Sieve

SIFTED = pa.schema(
    {
        "row": pa.int64(),  # stands for the record
        **dict.fromkeys(("doc_id", "url", "source", "file", "title", "text", "reason", "fault"), pa.string()),
        "date": pa.timestamp("us", "UTC"),
        "position": pa.int64(),
        "titled": pa.bool_(),
        "passed": pa.bool_(),
    }
)


def sift_records(
    spark: SparkSession, files: Sequence[NewsFile], options: ReadOptions, sieve: Sieve | None
) -> DataFrame:
    """A row for each record, and one with a `fault` for each file that can't be read. With no sieve all titles pass."""
    count = min(len(files), max(2 * task_slots(spark), sum(file.size for file in files) // TASK_BYTES))
    by_size = sorted(files, key=lambda file: -file.size)
    return map_tasks(spark, [by_size[n::count] for n in range(count)], partial(_sift, options, sieve), SIFTED)


def _sift(options: ReadOptions, sieve: Sieve | None, files: Sequence[NewsFile]) -> Iterator[pa.Table]:
    rows, chars = [], 0
    for row in (row for file in files for row in _rows(file, options, sieve)):
        rows.append(row)
        chars += len(row.get("text", ""))
        if chars >= BATCH_CHARS or len(rows) >= BATCH_ROWS:
            yield pa.Table.from_pylist(rows, SIFTED)
            rows, chars = [], 0
    yield pa.Table.from_pylist(rows, SIFTED)


def _rows(file: NewsFile, options: ReadOptions, sieve: Sieve | None) -> Iterator[dict[str, Any]]:
    try:
        for position, record in enumerate(read_file(file, options), 1):
            if not isinstance(record, Document):
                yield {"reason": record.reason}
                continue
            titled = bool(record.title.strip())
            row = {"doc_id": record.doc_id, "file": record.file, "date": record.date, "position": position}
            if titled and (sieve is None or sieve.passes(record.title)):
                row |= record._asdict() | {"row": fingerprint(file.uri, position), "passed": True}
            yield row | {"titled": titled}
    except AttitudesError as error:
        yield {"reason": UNREADABLE_FILE, "fault": str(error)}
