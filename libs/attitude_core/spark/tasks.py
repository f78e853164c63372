"""Running a list of tasks on the executors, for work that reads and writes its own files."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

Task = TypeVar("Task")


def task_slots(spark: SparkSession) -> int:
    """How many tasks can run at once, with the executors that have joined so far."""
    return max(1, spark.sparkContext.defaultParallelism // int(spark.conf.get("spark.task.cpus", "1") or 1))


def map_tasks(
    spark: SparkSession, tasks: Sequence[Task], work: Callable[[Task], Iterable[pa.Table]], schema: pa.Schema
) -> DataFrame:
    """A DataFrame with a partition for each task. Spark may run a task more than once."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for task in batch["task"].to_pylist():
                for table in work(pickle.loads(task)):
                    yield from table.select(schema.names).cast(schema).to_batches()

    rows = pa.table(
        {"number": pa.array(range(len(tasks)), pa.int32()), "task": pa.array(map(pickle.dumps, tasks), pa.binary())}
    )
    spread = spark.createDataFrame(rows).repartitionById(max(1, len(tasks)), "number")
    return spread.mapInArrow(run, from_arrow_schema(schema))
