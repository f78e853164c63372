"""Which of the records that were read are news to the store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store import Store
from attitude_core.store.format import ARTICLE, TableName
from attitude_core.store.store import conformed, table_schema
from attitude_core.store.versions import CANDIDATES, Version, assign_ids

# Up to this many keys are sent to the tasks that search the store. With more, the join does the searching.
MAX_SENT_KEYS = 500_000
# A file that has lost more of its documents than this was replaced, and not completed.
MAX_VANISHED = 100
_CONTENT = ("title", "text", "date")

# A file, with the ids in it that later chunks have replaced.
StoredFile = tuple[Location, pa.Array | None]


def stored_rows(store: Store, table: TableName, wanted: DataFrame, columns: Sequence[str] | None = None) -> DataFrame:
    """At least the rows that have a value of `wanted` in any of its columns. Of `documents`, only current ones.

    Of other rows, as a rule, only those columns are read.
    """
    files = list(store.document_files()) if table == "documents" else [(file, None) for file, _ in store.parts(table)]
    keys = wanted.distinct().limit(MAX_SENT_KEYS + 1).toArrow() if files else pa.table({})
    sent = keys if len(keys) <= MAX_SENT_KEYS else None
    return read_parts(wanted.sparkSession, files if len(keys) else [], table_schema(table, columns), sent)


def read_parts(
    spark: SparkSession, files: Sequence[StoredFile], schema: pa.Schema, keys: pa.Table | None = None
) -> DataFrame:
    count = min(len(files), task_slots(spark))
    return map_tasks(spark, [files[n::count] for n in range(count)], partial(_search, schema, keys), schema)


def search_keys(documents: DataFrame) -> DataFrame:
    """What to search the index for. An id that is made from a text holds its day, which moves with the time zone."""
    return documents.select("key", F.when(_is_known_by_text(), F.col("version")).alias("version"))


def identified(
    documents: DataFrame, index: DataFrame, store: Store, keep: Callable[[DataFrame], DataFrame]
) -> DataFrame:
    """The records, each under the `doc_id` of its own article. `keep` caches a frame until the run's end."""
    scope = F.when(_is_known_by_text(), 0).otherwise(F.col("key")).alias("scope")
    met = index.select(scope, F.explode("versions").alias("version"), "doc_id")
    met = met.groupBy("scope", "version").agg(F.min("doc_id").alias("own_id"))
    records = documents.select("*", scope).join(met, ["scope", "version"], "left")

    unmet, differ = F.max(F.col("own_id").isNull()), F.min("version") < F.max("version")
    shared = records.where(~_is_known_by_text()).groupBy("key").agg(unmet.alias("unmet"), differ.alias("differ"))
    taken = index.select("key", F.lit(True).alias("taken")).distinct()
    contested = keep(shared.join(taken, "key", "left").where("unmet and (differ or taken)").select("key"))
    if contested.isEmpty():
        return records.withColumn("doc_id", F.coalesce("own_id", "doc_id"))
    assigned = keep(_assigned(records.join(contested, "key"), index.join(contested, "key"), store))
    records = records.join(assigned, ["key", "version"], "left")
    return records.withColumn("doc_id", F.coalesce("own_id", "assigned_id", "doc_id"))


def _assigned(records: DataFrame, index: DataFrame, store: Store) -> DataFrame:
    """The `assigned_id` of each version that the store has never met."""
    state = F.struct("chunk", "day", "deleted", F.col("model").isNull().alias("gone"))
    stored = index.groupBy("key", "doc_id").agg(F.max_by(state, "chunk").alias("state")).select("*", "state.*")
    latest_first = Window.partitionBy("key", "gone").orderBy(F.desc("chunk"), "doc_id")
    stored = stored.withColumn("rank", F.row_number().over(latest_first)).where(f"gone or rank <= {CANDIDATES}")
    texts = stored_rows(store, "documents", stored.select("doc_id"), ["doc_id", "day", *_CONTENT])
    read_in = records.groupBy(F.col("own_id").alias("doc_id")).agg(F.collect_set("file").alias("files"))
    stored = stored.join(texts.withColumnRenamed("day", "text_day"), "doc_id", "left").join(read_in, "doc_id", "left")
    stored = stored.select(
        "key", "doc_id", "chunk", "files", "gone", "deleted", *_CONTENT, F.coalesce("text_day", "day").alias("day")
    )

    first = F.min(F.struct("file", "position", "day", "doc_id", *_CONTENT)).alias("first")
    unmet = records.where(F.col("own_id").isNull()).groupBy("key", "version")
    new = unmet.agg(first, F.collect_set("file").alias("files")).select("key", "version", "files", "first.*")
    in_files = records.groupBy("key", "file").agg(
        F.count_distinct("version").alias("count"), F.min("doc_id").alias("id")
    )
    ids = in_files.groupBy("key").agg((F.max("count") > CANDIDATES).alias("crowded"), F.min("id").alias("shared_id"))

    rows = (
        stored.unionByName(new.drop("doc_id"), allowMissingColumns=True).join(ids, "key").fillna("", ["title", "text"])
    )
    order = ("key", F.asc_nulls_last("chunk"), F.asc_nulls_last("date"), "file", "position", "doc_id")
    ordered = rows.repartition(4 * task_slots(rows.sparkSession), "key").sortWithinPartitions(*order)
    return ordered.mapInArrow(_assign, "key long, version long, assigned_id string")


def _assign(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    def assigned() -> Iterator[dict[str, object]]:
        names = ("doc_id", "version", *_CONTENT, "day", "gone", "deleted")
        rows = (row for batch in batches for row in batch.to_pylist())
        for (key, shared_id, crowded), group in groupby(rows, itemgetter("key", "shared_id", "crowded")):
            versions = (Version(**{name: row[name] for name in names}, files=set(row["files"] or ())) for row in group)
            for version, doc_id in assign_ids(shared_id, versions, crowded):
                yield {"key": key, "version": version, "assigned_id": doc_id}

    return map(pa.RecordBatch.from_pylist, batched_by_size(assigned(), lambda _: 1, 10_000))


def pending_documents(documents: DataFrame, index: DataFrame) -> DataFrame:
    """The version to score of each document that is new or edited, and was not deleted.

    A version that the store has never met wins, the later date first, then the later file name and place in the file.
    A version that it has met comes back only from the file that gave the stored version, and only if the stored
    version was not read too. So no old file undoes an edit, however it is renamed, packed or copied.
    """
    stored = index.groupBy("doc_id").agg(
        F.max_by(F.struct("version", "file", "model", "chunk", "deleted"), "chunk").alias("stored"),
        F.flatten(F.collect_list("versions")).alias("met_versions"),
    )
    document = Window.partitionBy("doc_id")
    is_new = ~F.coalesce(F.array_contains("met_versions", F.col("version")), F.lit(False))
    stored_was_read = F.array_contains("versions", F.col("stored.version"))
    is_correction = ~stored_was_read & (F.col("file") == F.col("stored.file"))
    best_first = document.orderBy(is_new.desc(), F.desc_nulls_last("date"), F.desc("file"), F.desc("position"))
    return (
        documents.join(stored, "doc_id", "left")
        .withColumn("versions", F.collect_set("version").over(document))
        .where((is_new | is_correction) & ~F.col("stored.deleted").eqNullSafe(True))
        .withColumn("rank", F.row_number().over(best_first))
        .where(F.col("rank") == 1)
        .select(
            *ARTICLE.names,
            "versions",
            F.col("stored.chunk").alias("replaces"),
            F.col("stored.model").alias("replaced_model"),
        )
    )


def cut_documents(documents: DataFrame, store: Store) -> pa.Table:
    """The stored documents that were read from a half-written file, each with the id of its `whole` version."""
    again = documents.where(~F.col("new_file"))
    earlier = stored_rows(store, "index", again.select("file"), ["doc_id", "file", "version"])
    vanished = earlier.join(again, ["file", "version"], "left_anti").join(documents, "doc_id", "left_anti")
    few = vanished.withColumn("count", F.count("*").over(Window.partitionBy("file"))).where(f"count <= {MAX_VANISHED}")
    columns = ["doc_id", "day", "model", "chunk", "file", "position", "title", "text"]
    stored = stored_rows(store, "documents", few.select("doc_id"), columns)
    whole = again.select("file", "position", F.col("doc_id").alias("whole"), F.struct("title", "text").alias("now"))
    cut = stored.join(whole, ["file", "position"]).where("startswith(now.title, title) and startswith(now.text, text)")
    return cut.join(documents, "doc_id", "left_anti").select(*columns[:4], "whole").toArrow()


def with_rejection_keys(rejected: DataFrame) -> DataFrame:
    """The key leaves out the position, which moves when lines are added, and tells equal records apart by a count."""
    same = ("file", "reason", "record")
    return rejected.withColumn(
        "key", F.xxhash64(*same, F.row_number().over(Window.partitionBy(*same).orderBy("position")))
    )


def _is_known_by_text() -> Column:
    return F.col("doc_id").startswith("text-")


def _search(schema: pa.Schema, keys: pa.Table | None, files: Sequence[StoredFile]) -> Iterator[pa.Table]:
    wanted = {} if keys is None else {name: pc.unique(keys[name].drop_null()) for name in keys.column_names}
    wanted = {name: values for name, values in wanted.items() if len(values)}
    for file, replaced in files:
        with file.parquet() as parquet:
            for group in range(parquet.num_row_groups):
                found = None
                if wanted:
                    stored = parquet.read_row_group(group, list(wanted), use_threads=False)
                    found = reduce(pc.or_, (pc.is_in(stored[name], values) for name, values in wanted.items()))
                    if not pc.any(found).as_py():
                        continue
                rows = conformed(parquet.read_row_group(group, schema.names, use_threads=False), schema)
                rows = rows if found is None else rows.filter(found)
                yield rows.filter(~pc.field("doc_id").isin(replaced)) if replaced else rows
