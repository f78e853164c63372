"""Summarize a store for a report. The driver gets counts and a sample of fixed size, never the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast, StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from attitude_core.errors import AttitudesError
from attitude_core.export.selection import Resolved, Selection
from attitude_core.io.atomic import atomic_write
from attitude_core.io.location import Location
from attitude_core.report import facts, quotes
from attitude_core.report.page import MAX_BYTES, render
from attitude_core.report.summary import Summary
from attitude_core.spark.report.counts import Limits, count_cells, keep_topics, reprinted_buckets, sample_quotes
from attitude_core.spark.session import spark_session, temporary_setting
from attitude_core.spark.stages import stage
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS
from attitude_core.store.views.aliases import Aliases, read_aliases
from attitude_core.store.views.names import Level, count_names, entity_columns, stored_sources
from attitude_core.store.views.tables import stored_columns
from attitude_core.store.views.view import Period, View, period_starts, refuse_to_overwrite_inputs, view_timezone

_DOCUMENTS_A_TASK = 50_000
_NAME_COUNTS = pa.schema({"name": pa.string(), "type": pa.string(), "country": pa.string(), "documents": pa.int64()})
_OUTLINE = pa.schema(map(DOCUMENTS.field, ("source", "date", "story", "reprint")))
_FACETS = pa.schema({"facet": pa.int32(), "reprint": pa.int32()})

Work = Callable[[pa.RecordBatchReader], Iterable[pa.Table]]


@dataclass(frozen=True)
class ReportSettings:
    selection: Selection = field(default_factory=Selection)
    aliases: Path | None = None
    timezone: str | None = None
    by: Period | None = None
    master: str | None = None
    title: str | None = None
    limits: Limits = field(default_factory=Limits)
    max_bytes: int = MAX_BYTES


class Reported(NamedTuple):
    documents: int
    pairs: int
    all_pairs: int
    quotes: int
    size: int
    unused_aliases: list[str]
    unmatched: list[str]


@dataclass(frozen=True)
class _Share(Store):
    """The files of a store that one task reads."""

    files: tuple[tuple[Location, pa.Array], ...]

    def document_files(self) -> Iterator[tuple[Location, pa.Array]]:
        return iter(self.files)


def write_report(store_uri: str | Path, to: str | Path, settings: ReportSettings) -> Reported:
    """Whatever can be wrong with the arguments is found before Spark starts."""
    store, target = Store.open(store_uri), Location.parse(to)
    if not target.name.lower().endswith((".html", ".htm")):
        raise AttitudesError(f"A report is a web page, and {to} does not end in .html.")
    refuse_to_overwrite_inputs(target, store, settings.aliases)
    aliases = read_aliases(settings.aliases)
    timezone = view_timezone(store, settings.timezone)
    with spark_session("attitudes report", settings.master) as spark:
        with stage(spark, f"Joining the names of {sum(store.models.values()):,} documents."):
            view, types, unused, unmatched = _resolve(spark, store, settings.selection, aliases, timezone)
        # The cache's dictionary hashes a long by joining its halves with XOR, so all entities' topics would collide.
        with temporary_setting(spark, "spark.sql.inMemoryColumnarStorage.compressed", "false"):
            summary = summarize(spark, store, view, types, settings)
    page = render(summary, settings.max_bytes)
    atomic_write(target, page.html)
    documents, all_pairs = pc.sum(summary.volume["documents"]).as_py() or 0, summary.about["pairs"]["topics"]
    return Reported(documents, page.pairs, all_pairs, page.quotes, len(page.html), unused, unmatched)


def summarize(
    spark: SparkSession, store: Store, view: View, types: dict[str, str], settings: ReportSettings
) -> Summary:
    scan = partial(_scan, spark, store)
    with stage(spark, "Counting documents by period and source."):
        outline = scan(_OUTLINE.names, partial(_outline, view), _OUTLINE).persist(StorageLevel.DISK_ONLY)
        by, sources, all_sources = _choose_axes(outline, view.timezone)
        reprinted = reprinted_buckets(outline)
        outline.unpersist()
        numbers = {name: number for number, name in enumerate(types)}
        codebook = spark.sparkContext.broadcast(facts.Codebook(view, numbers, settings.by or by, sources, reprinted))
        facets = scan(_OUTLINE.names, partial(_document_facets, codebook), _FACETS)
        volume = (
            facets.groupBy("facet").agg(F.count("*").alias("documents"), F.sum("reprint").alias("reprints")).toArrow()
        )

    columns = stored_columns(view, "attitudes", "entities")
    found = scan(columns, partial(_facts, codebook), facts.FACTS).persist(StorageLevel.DISK_ONLY)
    cells = count_cells(found, _task_count(spark, store)).persist(StorageLevel.DISK_ONLY)
    try:
        with stage(spark, "Counting the stories of each pair and entity."):
            kept, totals = keep_topics(cells, settings.limits)
            kept_cells = cells.join(F.broadcast(kept.select("topic", "rank")), "topic").toArrow()
        with stage(spark, "Choosing the sentences to quote."):
            sample = sample_quotes(found, kept, settings.limits.quotes).toArrow()
    finally:
        cells.unpersist()
        found.unpersist()
    with stage(spark, "Reading those sentences."):
        keys = zip(sample["doc_id"].to_pylist(), sample["topic"].to_pylist(), strict=True)
        ranks = spark.sparkContext.broadcast({key: rank for rank, key in enumerate(keys)})
        quoted = scan([*columns, "text"], partial(_quotes, codebook, ranks), quotes.QUOTES).toArrow()
    about = totals | _provenance(store, view, settings) | {"sources": all_sources}
    title = settings.title or store.root.name
    return Summary(title, codebook.value, types, volume, kept_cells, quoted, about)


def _resolve(spark: SparkSession, store: Store, selection: Selection, aliases: Aliases, timezone: str) -> Resolved:
    names = _scan(spark, store, entity_columns(selection.level), partial(_name_counts, selection.level), _NAME_COUNTS)
    counted = names.groupBy("name", "type", "country").sum("documents").toArrow()
    counts = {(name, kind, country): n for name, kind, country, n in zip(*counted.to_pydict().values(), strict=True)}
    sources: set[str] = set()
    if selection.sources or aliases.rules:
        distinct = _scan(spark, store, _OUTLINE.names, _as_tables, _OUTLINE).select("source").distinct()
        sources = stored_sources(distinct.toArrow().to_batches())
    return selection.resolve(counts, sources, aliases, timezone)


def _choose_axes(outline: DataFrame, timezone: str) -> tuple[Period, tuple[str, ...], int]:
    """The period that suits the dates, the largest sources, and the number of all sources."""
    whole = outline.agg(F.min("date"), F.max("date"), F.count_distinct("source")).toArrow()
    first, last = (period_starts(whole[end].combine_chunks(), "day", timezone)[0].as_py() for end in (0, 1))
    sources = outline.groupBy("source").count().dropna().orderBy(F.desc("count"), "source").limit(facts.MAX_SOURCES)
    return facts.fitting_period(first, last), tuple(sources.toArrow()["source"].to_pylist()), whole[2][0].as_py()


def _provenance(store: Store, view: View, settings: ReportSettings) -> dict[str, Any]:
    return {
        "made": datetime.now(UTC).date(),
        "models": store.models,
        "timezone": view.timezone,
        "selection": settings.selection,
        "aliases": settings.aliases and settings.aliases.name,
    }


def _task_count(spark: SparkSession, store: Store) -> int:
    return max(task_slots(spark), sum(store.models.values()) // _DOCUMENTS_A_TASK)


def _scan(spark: SparkSession, store: Store, columns: Sequence[str], work: Work, schema: pa.Schema) -> DataFrame:
    """What `work` makes of the store's current documents."""
    files = list(store.document_files())
    count = min(len(files), _task_count(spark, store))
    shares = [_Share(store.root, (), tuple(files[start::count])) for start in range(count)]
    return map_tasks(spark, shares, lambda share: work(share.documents(columns)), schema)


# The rest runs on the executors.


def _as_tables(documents: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    return map(pa.table, documents)


def _outline(view: View, documents: pa.RecordBatchReader) -> Iterator[pa.Table]:
    return _as_tables(map(view.documents, documents))


def _name_counts(level: Level, documents: pa.RecordBatchReader) -> Iterator[pa.Table]:
    rows = ((*entity, count) for entity, count in count_names(documents, level).items())
    yield pa.Table.from_pylist([dict(zip(_NAME_COUNTS.names, row, strict=True)) for row in rows], _NAME_COUNTS)


def _document_facets(codebook: "Broadcast[facts.Codebook]", documents: pa.RecordBatchReader) -> Iterator[pa.Table]:
    for batch in map(codebook.value.view.documents, documents):
        yield pa.table({"facet": codebook.value.facets(batch), "reprint": batch["reprint"]})


def _facts(codebook: "Broadcast[facts.Codebook]", documents: pa.RecordBatchReader) -> Iterator[pa.Table]:
    for batch in documents:
        yield from codebook.value.facts(batch)


def _quotes(
    codebook: "Broadcast[facts.Codebook]",
    ranks: "Broadcast[dict[tuple[str, int], int]]",
    documents: pa.RecordBatchReader,
) -> Iterator[pa.Table]:
    wanted = {doc_id for doc_id, _ in ranks.value}
    for batch in documents:
        chosen = np.array([doc_id in wanted for doc_id in batch["doc_id"].to_pylist()], bool)
        if chosen.any():
            yield quotes.quote(batch.filter(chosen), codebook.value, ranks.value)
