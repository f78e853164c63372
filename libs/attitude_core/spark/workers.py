"""Where the score job's tasks run: on Spark, or in local processes when they are too few to be worth its start."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from threading import Thread
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from attitude_core.errors import AttitudesError
from attitude_core.spark.master import local_slots
from attitude_core.spark.tasks import run_tasks, task_slots

if TYPE_CHECKING:
    from pyspark import SparkContext

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks can run at once."""

    def map(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
        """The outcomes in the tasks' order. A task may be run more than once."""

    def share(self, value: Any) -> Any:
        """Something that tasks can hold, and whose `value` is this."""

    def warm_up(self, work: Callable[[], None]) -> None:
        """Give workers that would stand idle something that their tasks will need."""


@contextmanager
def start_workers(name: str, master: str | None, may_skip_spark: bool) -> Iterator[Workers]:
    if may_skip_spark and (slots := local_slots(master)):
        with _processes(slots) as processes:
            yield processes
    else:
        from attitude_core.spark.session import spark_context

        with spark_context(name, master) as context:
            yield Executors(context)


def shares(items: Sequence[Task], count: int) -> list[Sequence[Task]]:
    """The items dealt out to at most `count` tasks."""
    return [items[number::count] for number in range(min(count, len(items)))]


class Executors:
    """Tasks read and write their own files, so Spark SQL, which is slow to start, has nothing to add."""

    def __init__(self, context: "SparkContext") -> None:
        self._context = context

    @property
    def slots(self) -> int:
        return task_slots(self._context)

    def map(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
        return run_tasks(self._context, tasks, work)

    def share(self, value: Any) -> Any:
        return self._context.broadcast(value)

    def warm_up(self, work: Callable[[], None]) -> None:
        pass


class Processes:
    def __init__(self, pool: ProcessPoolExecutor, slots: int) -> None:
        self._pool, self.slots = pool, slots

    def map(self, work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
        if min(self.slots, len(tasks)) <= 1:
            return list(map(work, tasks))
        # After an error the pool's own `map` cancels the other tasks, and Python 3.11 then hangs when the workers end.
        futures = [self._pool.submit(_with_plain_errors, work, task) for task in tasks]
        return [future.result() for future in futures]

    def share(self, value: Any) -> Any:
        return SimpleNamespace(value=value)

    def warm_up(self, work: Callable[[], None]) -> None:
        for _ in range(self.slots if self.slots > 1 else 0):
            self._pool.submit(work)  # if it fails, so will the task that needs it


@contextmanager
def _processes(slots: int) -> Iterator[Processes]:
    # A forked worker has the driver's imports, which take a second. Elsewhere than on Linux it is not safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    stopped, stop = context.Pipe(duplex=False)
    with stopped, stop, ProcessPoolExecutor(slots, context, _start_worker, (stopped,)) as pool:
        try:
            yield Processes(pool, slots)
        except BrokenProcessPool as error:
            raise AttitudesError("A worker process has gone, perhaps killed for lack of memory.") from error
        finally:
            stop.send(None)


def _start_worker(stopped: Connection) -> None:
    """The worker ends, even within a task, when the driver has finished or is killed."""

    def watch() -> None:
        wait([stopped, multiprocessing.parent_process().sentinel])  # type: ignore[union-attr]
        os._exit(0)

    threadpool_limits(1)  # NumPy would use every core in every worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the driver's to report
    Thread(target=watch, daemon=True).start()


def _with_plain_errors(work: Callable[[Task], Outcome], task: Task) -> Outcome:
    try:
        return work(task)
    except AttitudesError as error:
        raise AttitudesError(str(error)) from None  # one that words its own message would do so again when unpickled
