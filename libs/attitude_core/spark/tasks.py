"""Running a list of tasks on the executors, for work that reads and writes its own files."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

if TYPE_CHECKING:
    from pyspark import Broadcast, SparkContext
    from pyspark.sql import DataFrame, SparkSession

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def task_slots(spark: "SparkSession | SparkContext") -> int:
    """How many tasks can run at once, with the executors that have joined so far."""
    context: Any = getattr(spark, "sparkContext", spark)
    return max(1, int(context.defaultParallelism / float(context.getConf().get("spark.task.cpus", "1"))))


def run_tasks(context: "SparkContext", tasks: Sequence[Task], work: Callable[[Task], Outcome]) -> list[Outcome]:
    """The outcomes in the tasks' order. Spark may run a task more than once."""
    if not tasks:
        return []
    sent = _send(context, tasks)
    numbers = context.parallelize(range(len(tasks)), len(tasks))
    outcomes = numbers.map(lambda number: work(_received(sent, number))).collect()
    sent.destroy()
    return outcomes


def map_tasks(
    spark: "SparkSession", tasks: Sequence[Task], work: Callable[[Task], Iterable[pa.Table]], schema: pa.Schema
) -> "DataFrame":
    """A DataFrame with a partition for each task. Spark may run a task more than once."""
    from pyspark.sql.pandas.types import from_arrow_schema

    if not tasks:
        return spark.createDataFrame(schema.empty_table(), from_arrow_schema(schema))
    sent = _send(spark.sparkContext, tasks)

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for number in batch["id"].to_pylist():
                for table in work(_received(sent, number)):
                    yield from table.select(schema.names).cast(schema).to_batches()

    return spark.range(0, len(tasks), numPartitions=len(tasks)).mapInArrow(run, from_arrow_schema(schema))


def _send(context: "SparkContext", tasks: Sequence[Task]) -> "Broadcast[list[bytes]]":
    # As rows they would be part of a task's description, which Spark limits to 128 MiB: a million file names.
    return context.broadcast([zlib.compress(pickle.dumps(task), 1) for task in tasks])


def _received(sent: "Broadcast[list[bytes]]", number: int) -> Any:
    return pickle.loads(zlib.decompress(sent.value[number]))
