"""Summarize a store for a report. The driver gets counts and a sample of fixed size, never the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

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
from attitude_core.spark.report.counts import Limits, count_cells, keep_topics, sample_quotes, with_units
from attitude_core.spark.session import spark_session, temporary_setting
from attitude_core.spark.stages import stage
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS
from attitude_core.store.views.aliases import read_aliases
from attitude_core.store.views.counting import countable_columns
from attitude_core.store.views.names import Level, StoredEntity, count_names, entity_columns, usual_types
from attitude_core.store.views.reading import Share, read_columns
from attitude_core.store.views.tables import stored_columns
from attitude_core.store.views.view import Period, View, period_starts, refuse_to_overwrite_inputs, view_timezone

_DOCUMENTS_A_TASK = 50_000
_NAME_COUNTS = pa.schema({"name": pa.string(), "type": pa.string(), "country": pa.string(), "documents": pa.int64()})
_OUTLINE = pa.schema(map(DOCUMENTS.field, ("source", "date")))
_FACETS = pa.schema({"facet": pa.int64(), "story": pa.string()})

Batches = Iterable[pa.RecordBatch]
Work = Callable[[Batches], Iterable[pa.Table]]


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


def write_report(store_uri: str | Path, to: str | Path, settings: ReportSettings) -> Reported:
    """Whatever can be wrong with the arguments is found before Spark starts."""
    store, target = Store.open(store_uri), Location.parse(to)
    if not target.name.lower().endswith((".html", ".htm")):
        raise AttitudesError(f"A report is a web page, and {to} does not end in .html.")
    refuse_to_overwrite_inputs(target, store, settings.aliases, settings.selection.corrections)
    aliases = read_aliases(settings.aliases)
    timezone = view_timezone(store, settings.timezone)
    title, summaries = settings.title or store.root.name, []
    # The cache's dictionary hashes a long by joining its halves with XOR, so all entities' topics would collide.
    with (
        spark_session("attitudes report", settings.master) as spark,
        temporary_setting(spark, "spark.sql.inMemoryColumnarStorage.compressed", "false"),
    ):
        resolved: list[tuple[Resolved, dict[str, str]]] = []
        with stage(spark, f"Joining the names of {sum(store.models.values()):,} documents."):
            for level in sorted(get_args(Level), key=lambda level: level != settings.selection.level):
                counts = _count_names(spark, store, level)
                own = replace(settings.selection, level=level).resolve(store, counts, aliases, timezone)
                # Where nobody acts for a country, the page has nothing to switch to.
                if not resolved or own.view.changes != resolved[0][0].view.changes:
                    resolved.append((own, usual_types(own.shown, counts)))
        view, _, unused, unmatched = resolved[0][0]
        about = _provenance(store, view, settings) | {"name": title, "notes": unmatched}
        with stage(spark, "Counting documents by period and source."):
            codebook, documents, stories, about["sources"] = _count_volume(spark, store, view, settings.by)
        for own, types in resolved:
            numbered = replace(codebook, view=own.view, numbers={name: number for number, name in enumerate(types)})
            cells, quoted, totals = _count_topics(spark, store, numbered, settings.limits)
            summaries.append(Summary(numbered, types, own.shown, documents, stories, cells, quoted, about | totals))
    page = render(title, summaries, settings.max_bytes)
    atomic_write(target, page.html)
    total, all_pairs = pc.sum(documents["documents"]).as_py() or 0, summaries[0].about["pairs"]["topics"]
    return Reported(total, page.pairs, all_pairs, page.quotes, len(page.html), unused, unmatched)


def _count_names(spark: SparkSession, store: Store, level: Level) -> dict[StoredEntity, int]:
    names = _scan(spark, store, entity_columns(level), partial(_name_counts, level), _NAME_COUNTS)
    counted = names.groupBy("name", "type", "country").sum("documents").toArrow()
    return {(name, kind, country): n for name, kind, country, n in zip(*counted.to_pydict().values(), strict=True)}


def _count_volume(
    spark: SparkSession, store: Store, view: View, by: Period | None
) -> tuple[facts.Codebook, pa.Table, pa.Table, int]:
    """A codebook with no names, the documents of each facet, the cells of all stories, and the number of sources."""
    scan = partial(_scan, spark, store, ["story", *view.filter_columns])
    outline = scan(partial(_each, view.documents), _OUTLINE).persist(StorageLevel.DISK_ONLY)
    fitting, sources, all_sources = _choose_axes(outline, view.timezone)
    outline.unpersist()
    codebook = facts.Codebook(view, {}, by or fitting, sources)
    facets = scan(partial(_each, partial(_document_facets, codebook)), _FACETS)
    documents = facets.groupBy("facet").agg(F.count("*").alias("documents")).toArrow()
    # One topic would be one task, so the stories are spread over several.
    spread = facets.withColumn("topic", F.xxhash64("story") % _task_count(spark, store))
    stories = count_cells(spread, _task_count(spark, store)).groupBy("facets").agg(F.sum("stories").alias("stories"))
    return codebook, documents, stories.orderBy("facets").toArrow(), all_sources


def _count_topics(
    spark: SparkSession, store: Store, codebook: facts.Codebook, limits: Limits
) -> tuple[pa.Table, pa.Table, dict[str, Any]]:
    """The cells and the quotes that a page keeps, and the totals of all."""
    scan, view, shared = partial(_scan, spark, store), codebook.view, spark.sparkContext.broadcast(codebook)
    columns = [*countable_columns(view), "doc_id", "reprint"]
    attitudes = scan(columns, partial(_each, lambda batch: shared.value.attitudes(batch)), facts.ATTITUDE_FACTS)
    tones = scan(stored_columns(view, "entities"), partial(_each, lambda batch: shared.value.tones(batch)), facts.FACTS)
    found = with_units(attitudes, _task_count(spark, store)).union(tones).persist(StorageLevel.DISK_ONLY)
    cells = count_cells(found, _task_count(spark, store)).persist(StorageLevel.DISK_ONLY)
    try:
        with stage(spark, f"Counting the stories of each pair, by {view.level}."):
            kept, totals = keep_topics(cells, limits)
            kept_cells = cells.join(F.broadcast(kept.select("topic", "rank")), "topic").toArrow()
        with stage(spark, "Choosing the sentences to quote."):
            sample = sample_quotes(found, kept, limits.quotes).toArrow()
    finally:
        cells.unpersist()
        found.unpersist()
    with stage(spark, "Reading those sentences."):
        rows = enumerate(zip(*sample.to_pydict().values(), strict=True))
        wanted = spark.sparkContext.broadcast({(doc_id, topic): (rank, unit) for rank, (doc_id, topic, unit) in rows})
        columns = [*stored_columns(view, "attitudes"), *stored_columns(view, "sentiments"), "entities", "text"]
        return kept_cells, scan(columns, partial(_quotes, shared, wanted), quotes.QUOTES).toArrow(), totals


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
        "selection": str(settings.selection),
        "corrections": settings.selection.corrections and settings.selection.corrections.name,
        "aliases": settings.aliases and settings.aliases.name,
    }


def _task_count(spark: SparkSession, store: Store) -> int:
    return max(task_slots(spark), sum(store.models.values()) // _DOCUMENTS_A_TASK)


def _scan(spark: SparkSession, store: Store, columns: Sequence[str], work: Work, schema: pa.Schema) -> DataFrame:
    """What `work` makes of the store's current documents."""
    files = list(store.document_files())
    count = min(len(files), _task_count(spark, store))
    shares = [Share(store.root, store.chunks, files=tuple(files[start::count])) for start in range(count)]
    return map_tasks(spark, shares, lambda share: work(read_columns(share, columns)), schema)


# The rest runs on the executors.


def _each(work: Callable[[pa.RecordBatch], pa.RecordBatch], documents: Batches) -> Iterator[pa.Table]:
    return (pa.table(work(batch)) for batch in documents)


def _name_counts(level: Level, documents: Batches) -> Iterator[pa.Table]:
    rows = ((*entity, count) for entity, count in count_names(documents, level).items())
    yield pa.Table.from_pylist([dict(zip(_NAME_COUNTS.names, row, strict=True)) for row in rows], _NAME_COUNTS)


def _document_facets(codebook: facts.Codebook, documents: pa.RecordBatch) -> pa.RecordBatch:
    documents = codebook.view.documents(documents)
    return pa.record_batch({"facet": codebook.facets(documents), "story": documents["story"]})


def _quotes(
    codebook: "Broadcast[facts.Codebook]",
    wanted: "Broadcast[dict[tuple[str, int], tuple[int, str]]]",
    documents: Batches,
) -> Iterator[pa.Table]:
    ids = pa.array({doc_id for doc_id, _ in wanted.value}, pa.string())
    for batch in documents:
        if len(chosen := batch.filter(pc.is_in(batch["doc_id"], ids))):
            yield quotes.quote(chosen, codebook.value, wanted.value)
