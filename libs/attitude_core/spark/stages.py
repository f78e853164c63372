"""Saying which step a job is at, and how far Spark has got with it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from pyspark.sql import SparkSession

_SECONDS_APART = 15


@contextmanager
def stage(spark: SparkSession, title: str) -> Iterator[None]:
    print(title, file=sys.stderr, flush=True)
    began, finished, tracker = time.monotonic(), Event(), spark.sparkContext.statusTracker()

    def watch() -> None:
        while not finished.wait(_SECONDS_APART):
            active = [info for info in map(tracker.getStageInfo, tracker.getActiveStageIds()) if info]
            done, total = sum(info.numCompletedTasks for info in active), sum(info.numTasks for info in active)
            tasks = f"{done:,} of {total:,} tasks done, " if total else ""
            print(f"  {tasks}{time.monotonic() - began:.0f} s so far", file=sys.stderr, flush=True)

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
