"""News files as rows, read by many tasks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.news import Document, NewsFile, ReadOptions, list_files, read_file
from attitude_core.sources.news.files import PassOver, readable_name
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.spark.workers import shares
from attitude_core.store.format import fingerprint

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

UNREADABLE_FILE = "unreadable file"
REJECTION = pa.schema({"reason": pa.string(), "detail": pa.string(), "record": pa.string()})
BATCH_CHARS = 2_000_000
BATCH_ROWS = 5_000
TASK_BYTES = 64 * 2**20

RowMaker = Callable[[Document, int], dict[str, Any]]


def input_files(
    inputs: Sequence[str], out: Location, pass_over: PassOver = lambda reason, name: None
) -> Iterator[NewsFile]:
    """The inputs' files but for those under `out`, which may lie in the archive. Fails at once if there are none."""
    inside = f"{out.path.removeprefix('/')}/"
    passed: list[str] = []

    def is_outside(name: str) -> bool:
        return not name.split("://")[-1].removeprefix("/").startswith(inside)

    def note(reason: str, name: str) -> None:
        if is_outside(name):
            pass_over(reason, name)
            passed[:] = [f" {name} was passed over: {reason}."]

    files = (file for file in list_files(inputs, note) if is_outside(readable_name(file.uri)))
    first = next(files, None)
    if first is None:
        given = ", ".join(map(without_secrets, inputs))
        raise AttitudesError(f"No input matches: there are no news files in {given}.{''.join(passed)}")
    return chain([first], files)


def read_records(
    spark: "SparkSession", files: Sequence[NewsFile], options: ReadOptions, as_row: RowMaker, schema: pa.Schema
) -> "DataFrame":
    """The rows of `record_tables`."""
    return map_tasks(
        spark, file_shares(files, task_slots(spark)), partial(record_tables, options, as_row, schema), schema
    )


def file_shares(files: Sequence[NewsFile], slots: int) -> list[Sequence[NewsFile]]:
    """The files of each task."""
    largest_first = sorted(files, key=lambda file: -file.size)
    return shares(largest_first, max(2 * slots, sum(file.size for file in files) // TASK_BYTES))


def record_tables(
    options: ReadOptions, as_row: RowMaker, schema: pa.Schema, files: Sequence[NewsFile]
) -> Iterator[pa.Table]:
    """A row for each record: a document, or else a rejection, which has a `reason`.

    A file that can't be read to its end adds a row whose reason is UNREADABLE_FILE.
    `as_row` makes a row of `schema` from a document and its position in the file.
    """

    def chars(row: dict[str, Any]) -> int:
        return len(row.get("text", "")) + len(row.get("title", "")) + len(row.get("record", ""))

    rows = (row for file in files for row in _rows(file, options, as_row))
    return (pa.Table.from_pylist(batch, schema) for batch in batched_by_size(rows, chars, BATCH_CHARS, BATCH_ROWS))


def _rows(file: NewsFile, options: ReadOptions, as_row: RowMaker) -> Iterator[dict[str, Any]]:
    try:
        for position, record in enumerate(read_file(file, options), 1):
            if isinstance(record, Document):
                yield as_row(record, position)
            else:
                yield record._asdict() | {"version": fingerprint(record.record)}
    except Exception as error:  # whatever is wrong with one file, the others are still read
        detail = (
            str(error)
            if isinstance(error, AttitudesError)
            else without_secrets(f"{readable_name(file.uri)}: {error!r}")
        )
        yield {"file": file.uri, "reason": UNREADABLE_FILE, "detail": detail.encode(errors="replace").decode()}
