"""Running a list of tasks on the executors, for work that reads and writes its own files."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import DataFrame, SparkSession

Task = TypeVar("Task")


def task_slots(spark: "SparkSession | SparkContext") -> int:
    """How many tasks can run at once, with the executors that have joined so far."""
    context: Any = getattr(spark, "sparkContext", spark)
    return max(1, int(context.defaultParallelism / float(context.getConf().get("spark.task.cpus", "1"))))


def map_tasks(
    spark: "SparkSession", tasks: Sequence[Task], work: Callable[[Task], Iterable[pa.Table]], schema: pa.Schema
) -> "DataFrame":
    """A DataFrame with a partition for each task. Spark may run a task more than once."""
    from pyspark.sql.pandas.types import from_arrow_schema

    if not tasks:
        return spark.createDataFrame(schema.empty_table(), from_arrow_schema(schema))
    # As rows they would be part of a task's description, which Spark limits to 128 MiB: a million file names.
    sent = spark.sparkContext.broadcast([zlib.compress(pickle.dumps(task), 1) for task in tasks])

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for number in batch["id"].to_pylist():
                for table in work(pickle.loads(zlib.decompress(sent.value[number]))):
                    yield from table.select(schema.names).cast(schema).to_batches()

    return spark.range(0, len(tasks), numPartitions=len(tasks)).mapInArrow(run, from_arrow_schema(schema))
