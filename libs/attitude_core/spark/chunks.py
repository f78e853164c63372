"""Scoring documents a chunk at a time.

The driver holds a chunk's *work*: a narrow row for each document, with the `path` and `row` where its text lies.
Tasks read the text and write the results themselves, so that neither passes through the driver or the JVM.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from attitude_core.io.location import Location
from attitude_core.sources.news.records import Rejected, Row
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.spark.udf import ShippedModel
from attitude_core.store import Store
from attitude_core.store.alarms import Flagged, Symptom, tally
from attitude_core.store.format import ARTICLE, INDEX, REJECTED, RESULT, WEAK, Chunk, Part, index_keys
from attitude_core.store.signatures import signature
from attitude_core.store.store import conformed, row_groups
from attitude_core.store.writer import write_part

TASKS_PER_SLOT = 4
TASK_CHARS = 20_000_000
DOCUMENT_OVERHEAD_CHARS = 200
# What the work takes from the file that holds the text.
_WORK_COLUMNS = [
    "doc_id",
    "version",
    "versions",
    "file",
    "source",
    "day",
    "replaces",
    "replaced_model",
    "chars",
    "signature",
]


class Scored(BaseModel):
    """What one task wrote."""

    number: int
    documents: Part
    rejected: Part | None
    failures: dict[str, str]  # the reason, by doc_id
    flagged: list[Flagged]
    attitudes: int
    with_attitudes: int


def stage(pending: DataFrame, scratch: Location, partitions: int) -> tuple[list[Location], int]:
    """Write the documents out, oldest first, and count them. From here on a lost executor costs only its own task."""

    def write(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        name, rows, writer = f"{uuid4().hex}.parquet", 0, None
        for batch in batches:
            articles = zip(batch["title"].to_pylist(), batch["text"].to_pylist(), strict=True)
            signed = batch.append_column("signature", pa.array([signature(*article) for article in articles]))
            signed = signed.append_column("chars", _lengths(batch))
            writer = writer or (scratch / name).parquet_writer(signed.schema)
            writer.write_batch(signed)
            rows += len(batch)
        if writer and (task := TaskContext.get()):
            writer.close()
            yield pa.record_batch({"partition": [task.partitionId()], "name": [name], "rows": [rows]})

    order = (F.asc_nulls_last("date"), "file", "position")
    ordered = pending.repartitionByRange(partitions, *order).sortWithinPartitions(*order)
    files = sorted(ordered.mapInArrow(write, "partition long, name string, rows long").collect())
    return [scratch / file["name"] for file in files], sum(file["rows"] for file in files)


def staged_work(files: Iterable[Location]) -> Iterator[pa.Table]:
    for file in files:
        yield from _located(file, _WORK_COLUMNS)


def outdated(model: str, since: date | None, until: date | None) -> pc.Expression:
    """The documents that another model scored, within the days given."""
    wanted = pc.field("model") != model
    if since:
        wanted &= pc.field("day") >= since
    if until:
        wanted &= pc.field("day") <= until
    return wanted


def outdated_work(store: Store, outdated: pc.Expression) -> Iterator[pa.Table]:
    """The current ones among them. They keep their reprint marks."""
    columns = ["doc_id", "version", "file", "day", "title", "text", "story", "reprint", "model", "chunk"]
    for file, replaced in store.document_files():
        wanted = outdated & ~pc.field("doc_id").isin(replaced)
        if not any(len(group.filter(wanted)) for group in row_groups(file, ["doc_id", "day", "model"])):
            continue
        for group in _located(file, columns):
            work = group.filter(wanted).rename_columns({"model": "replaced_model", "chunk": "replaces"})
            work = work.append_column("chars", _lengths(work))
            work = work.append_column("versions", pa.array([[]] * len(work), INDEX.field("versions").type))
            yield work.drop_columns(["title", "text"])


def in_chunks(work: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    waiting = None
    for table in work:
        waiting = table if waiting is None else pa.concat_tables([waiting, table])
        while len(waiting) >= size:
            yield waiting.slice(0, size).combine_chunks()
            waiting = waiting.slice(size)
    if waiting is not None and len(waiting):
        yield waiting.combine_chunks()


def score_work(spark: SparkSession, model: ShippedModel, work: pa.Table, scratch: Location, chunk: int) -> list[Scored]:
    cost = np.cumsum(work["chars"].to_numpy().astype(np.int64) + DOCUMENT_OVERHEAD_CHARS)
    slots = task_slots(spark)
    # A short night has a task for each slot. A long one has several, so that no slot waits long for the last.
    rounds = max(min(TASKS_PER_SLOT, 1 + len(work) // (250 * slots)), 1 + cost[-1] // (TASK_CHARS * slots))
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], rounds * slots + 1)[1:-1])
    shares = [rows for rows in np.split(np.arange(len(work)), cuts) if len(rows)]
    marks = work.select(["path", "row", "story", "reprint"])
    tasks = [_ScoreTask(number, marks.take(rows), scratch, chunk) for number, rows in enumerate(shares)]
    rows = map_tasks(spark, tasks, partial(_score, model), pa.schema({"scored": pa.string()})).collect()
    return sorted((Scored.model_validate_json(row["scored"]) for row in rows), key=lambda scored: scored.number)


def add_scored(chunk: Chunk, work: pa.Table, tasks: list[Scored], scratch: Location) -> pa.Table:
    """Put the tasks' documents and their index into the chunk. Gives the part of the work that was scored."""
    failed = pa.array([doc_id for task in tasks for doc_id in task.failures], pa.string())
    work = work.filter(~pc.field("doc_id").isin(failed))
    if len(work):
        index = work.append_column("key", index_keys(work["doc_id"]))
        chunk.parts += [task.documents for task in tasks if task.documents.rows]
        chunk.parts.append(write_part(scratch, "index", [_stamped(index, chunk.model, chunk.number)]))
        replaced = Counter(work["replaced_model"].drop_null().to_pylist())
        chunk.replaced = replaced.total()
        chunk.models = dict(Counter(chunk.models) + Counter({chunk.model: len(work)}) - replaced)
    return work


@dataclass(frozen=True)
class _ScoreTask:
    number: int
    work: pa.Table
    scratch: Location
    chunk: int


def _score(model: ShippedModel, task: _ScoreTask) -> Iterator[pa.Table]:
    counts: list[int] = []
    failures: dict[str, str] = {}
    rejected = []
    suspects: list[tuple[Symptom, str | None, str, int]] = []

    def documents() -> Iterator[pa.Table]:
        for articles in _articles(task):
            outcome = model.extract(articles["title"], articles["text"], weak=True)
            failed = outcome["error"].is_valid()
            for article, error in zip(articles.filter(failed).to_pylist(), outcome["error"].drop_null(), strict=True):
                reason, _, detail = error.as_py().partition(": ")
                record = Row(article["position"], {name: article[name] for name in ("doc_id", "url", "title", "text")})
                # The version travels in `key`, until the rejection is given its own.
                rejected.append(
                    Rejected.of(record.fault(reason, detail), article["file"])._asdict() | {"key": article["version"]}
                )
                failures[article["doc_id"]] = reason
            counts.extend(pc.list_value_length(outcome["attitudes"]).to_pylist())
            for name in (*RESULT.names, *WEAK.names):
                articles = articles.append_column(name, outcome[name])
            articles = articles.filter(pc.invert(failed))
            suspects.extend(_suspects(articles))
            yield _stamped(articles, model.id, task.chunk)

    scored = Scored(
        number=task.number,
        documents=write_part(task.scratch, "documents", documents()),
        rejected=write_part(task.scratch, "rejected", [pa.Table.from_pylist(rejected, REJECTED)]) if rejected else None,
        failures=failures,
        flagged=tally(suspects),
        attitudes=sum(counts),
        with_attitudes=sum(map(bool, counts)),
    )
    yield pa.table({"scored": [scored.model_dump_json()]})


def _suspects(scored: pa.Table) -> Iterator[tuple[Symptom, str | None, str, int]]:
    text = pc.if_else(pc.equal(scored["text"], ""), scored["title"], scored["text"])
    is_russian = pc.match_substring_regex(text, "[А-я]{3}")
    symptoms: dict[Symptom, pa.ChunkedArray] = {
        "have no Russian text": pc.invert(is_russian),
        "name nobody": pc.and_(is_russian, pc.equal(pc.list_value_length(scored["entities"]), 0)),
    }
    for symptom, found in symptoms.items():
        for row in scored.select(["source", "file", "version"]).filter(found).to_pylist():
            yield symptom, row["source"], row["file"], row["version"]


def _articles(task: _ScoreTask) -> Iterator[pa.Table]:
    for path in pc.unique(task.work["path"]).to_pylist():
        work = task.work.filter(pc.equal(task.work["path"], path))
        rows, start = work["row"].to_numpy(), 0
        with Location(task.scratch.filesystem, path).parquet() as parquet:
            for group in range(parquet.num_row_groups):
                end = start + parquet.metadata.row_group(group).num_rows
                inside = (start <= rows) & (rows < end)
                if inside.any():
                    articles = parquet.read_row_group(group, ARTICLE.names, use_threads=False)
                    articles = conformed(articles.take(rows[inside] - start), ARTICLE)
                    for name in ("story", "reprint"):
                        articles = articles.append_column(name, work[name].filter(inside))
                    yield articles
                start = end


def _located(file: Location, columns: list[str]) -> Iterator[pa.Table]:
    start = 0
    for group in row_groups(file, columns):
        rows = pa.array(np.arange(start, start + len(group)))
        yield group.append_column("path", pa.repeat(file.path, len(group))).append_column("row", rows)
        start += len(group)


def _lengths(articles: pa.Table | pa.RecordBatch) -> pa.Array | pa.ChunkedArray:
    return pc.add(pc.utf8_length(articles["title"]), pc.utf8_length(articles["text"]))


def _stamped(rows: pa.Table, model: str, chunk: int) -> pa.Table:
    rows = rows.append_column("model", pa.repeat(model, len(rows)))
    return rows.append_column("chunk", pa.repeat(chunk, len(rows)))
