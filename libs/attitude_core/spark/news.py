"""News files as a DataFrame."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from attitude_core.errors import AttitudesError
from attitude_core.sources.news import Document, NewsFile, ReadOptions, read_file
from attitude_core.sources.news.files import readable_name
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store.format import ARTICLE, fingerprint

UNREADABLE_FILE = "unreadable file"
REJECTION = pa.schema({"reason": pa.string(), "detail": pa.string(), "record": pa.string()})
RECORDS = pa.schema([("key", pa.int64()), *ARTICLE, *REJECTION])
BATCH_CHARS = 2_000_000
BATCH_ROWS = 5_000
TASK_BYTES = 64 * 2**20


def read_records(spark: SparkSession, files: Sequence[NewsFile], options: ReadOptions) -> DataFrame:
    """A row for each record, with the columns of RECORDS: a document, or else a rejection, which has a `reason`.

    A file that can't be read to its end adds a row whose reason is UNREADABLE_FILE. A file is read by one task.
    """
    count = min(len(files), max(2 * task_slots(spark), sum(file.size for file in files) // TASK_BYTES))
    largest_first = sorted(files, key=lambda file: -file.size)
    return map_tasks(spark, [largest_first[n::count] for n in range(count)], partial(_read, options), RECORDS)


def spread_documents(records: DataFrame, partitions: int | None = None) -> DataFrame:
    """The documents among the records, over all cores however few files they came from.

    The rows of one `doc_id` share a partition.
    """
    documents = records.where(F.col("reason").isNull()).drop(*REJECTION.names)
    return documents.repartition(partitions or 4 * task_slots(records.sparkSession), "doc_id")


def _read(options: ReadOptions, files: Sequence[NewsFile]) -> Iterator[pa.Table]:
    batch: list[dict[str, Any]] = []
    chars = 0
    for file in files:
        for row in _rows(file, options):
            batch.append(row)
            chars += len(row.get("text", "")) + len(row.get("title", "")) + len(row.get("record", ""))
            if chars >= BATCH_CHARS or len(batch) >= BATCH_ROWS:
                yield pa.Table.from_pylist(batch, RECORDS)
                batch, chars = [], 0
    yield pa.Table.from_pylist(batch, RECORDS)


def _rows(file: NewsFile, options: ReadOptions) -> Iterator[dict[str, Any]]:
    try:
        for position, record in enumerate(read_file(file, options), 1):
            yield _document_row(record, position) if isinstance(record, Document) else record._asdict()
    except Exception as error:  # whatever is wrong with one file, the others are still read
        detail = str(error) if isinstance(error, AttitudesError) else f"{readable_name(file.uri)}: {error!r}"
        yield {"file": file.uri, "reason": UNREADABLE_FILE, "detail": detail.encode(errors="replace").decode()}


def _document_row(document: Document, position: int) -> dict[str, Any]:
    date = document.date
    moment = round(date.timestamp()) if date else None
    return document._asdict() | {
        "key": fingerprint(document.doc_id),
        "day": date.date() if date else None,
        "position": position,
        "version": fingerprint(document.title, document.text, moment, document.source),
    }
