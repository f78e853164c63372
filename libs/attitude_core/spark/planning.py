"""Which of the records that were read are news to the store."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from attitude_core.io.location import Location
from attitude_core.spark.tasks import map_tasks, task_slots
from attitude_core.store import Store
from attitude_core.store.format import ARTICLE, TABLES, TableName

# Up to this many keys are sent to the tasks that search the store. With more, the join does the searching.
MAX_SENT_KEYS = 500_000


def stored_rows(store: Store, table: TableName, wanted: DataFrame) -> DataFrame:
    """At least the table's rows whose `key` is in `wanted`. Of other rows, as a rule, only the key is read."""
    files = [file for file, _ in store.parts(table)]
    keys = wanted.select("key").limit(MAX_SENT_KEYS + 1).toArrow()["key"].to_numpy() if files else np.zeros(0)
    return read_parts(wanted.sparkSession, files, table, keys if len(keys) <= MAX_SENT_KEYS else None)


def read_parts(
    spark: SparkSession, files: Sequence[Location], table: TableName, keys: np.ndarray | None = None
) -> DataFrame:
    count = min(len(files), task_slots(spark))
    return map_tasks(spark, [files[n::count] for n in range(count)], partial(_search, keys), TABLES[table])


def pending_documents(documents: DataFrame, index: DataFrame) -> DataFrame:
    """The version to score of each document that is new or edited. `documents` has `new_file` besides its own columns.

    A version that the store has never met wins, the later date first, then the later file name and place in the file.
    A version that it has met comes back only as a correction: from a new file, or from the file that gave the stored
    version, and only if the stored version was not read too. An old file that is read again undoes no edit.
    """
    stored = index.groupBy("doc_id").agg(
        F.max_by(F.struct("version", "file", "model", "chunk"), "chunk").alias("stored"),
        F.flatten(F.collect_list("versions")).alias("met_versions"),
        F.collect_set("file").alias("met_files"),
    )
    document = Window.partitionBy("doc_id")
    is_new = ~F.coalesce(F.array_contains("met_versions", F.col("version")), F.lit(False))
    from_new_file = F.col("new_file") & ~F.array_contains("met_files", F.col("file"))
    stored_was_read = F.array_contains("versions", F.col("stored.version"))
    is_correction = ~stored_was_read & (from_new_file | (F.col("file") == F.col("stored.file")))
    best_first = document.orderBy(is_new.desc(), F.desc_nulls_last("date"), F.desc("file"), F.desc("position"))
    return (
        documents.join(stored, "doc_id", "left")
        .withColumn("versions", F.collect_set("version").over(document))
        .where(is_new | is_correction)
        .withColumn("rank", F.row_number().over(best_first))
        .where(F.col("rank") == 1)
        .select(
            *ARTICLE.names,
            "versions",
            F.col("stored.chunk").alias("replaces"),
            F.col("stored.model").alias("replaced_model"),
        )
    )


def with_rejection_keys(rejected: DataFrame) -> DataFrame:
    """The key leaves out the position, which moves when lines are added, and tells equal records apart by a count."""
    same = ("file", "reason", "record")
    return rejected.withColumn(
        "key", F.xxhash64(*same, F.row_number().over(Window.partitionBy(*same).orderBy("position")))
    )


def _search(keys: np.ndarray | None, files: Sequence[Location]) -> Iterator[pa.Table]:
    wanted = None if keys is None else np.unique(keys)
    for file in files:
        with file.parquet() as parquet:
            for group in range(parquet.num_row_groups):
                if wanted is None:
                    yield parquet.read_row_group(group, use_threads=False)
                    continue
                stored = parquet.read_row_group(group, ["key"], use_threads=False)["key"].to_numpy()
                found = np.searchsorted(wanted, stored, "right") > np.searchsorted(wanted, stored, "left")
                if found.any():
                    yield parquet.read_row_group(group, use_threads=False).filter(found)
