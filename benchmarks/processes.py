"""Running a command as a user does, and watching it from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import IO, Any, NamedTuple

import orjson
import psutil

from attitude_core.export import export_table

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).resolve().parents[1]
JOB = CHECKOUT / "jobs" / "score.py"
# Options of spark-submit with which even a small input is scored on Spark.
ON_SPARK = ["--conf", "spark.task.cpus=1"]
TABLES = ("documents", "attitudes", "sentiments", "entities", "rejected")


class Measured(NamedTuple):
    seconds: float
    peak_mb: dict[str, int]  # of the largest process in each role
    output: str


def launch(command: Sequence[str | Path], log: IO[bytes], **options: Any) -> "subprocess.Popen[bytes]":
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | options.pop("env", {})
    return subprocess.Popen(command, stdout=log, stderr=log, env=environment, **options)


def family(process: "subprocess.Popen[bytes]") -> list[tuple[str, psutil.Process]]:
    """The process and its descendants, each as `jvm`, `worker` or `driver`."""
    members = []
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                is_forked = (parent := member.parent()) is not None and member.cmdline() == parent.cmdline()
                is_worker = is_forked or "pyspark.daemon" in member.cmdline()
                members.append(("jvm" if member.name() == "java" else "worker" if is_worker else "driver", member))
    return members


def kill(members: Iterable[psutil.Process]) -> None:
    for member in members:
        with suppress(psutil.NoSuchProcess):
            member.kill()


def measure(command: Sequence[str | Path], **options: Any) -> Measured:
    peaks: dict[str, int] = {}
    ended = Event()

    def watch() -> None:
        while not ended.wait(0.5):  # looking more often takes time from the job
            for role, member in family(process):
                with suppress(psutil.NoSuchProcess):
                    peaks[role] = max(peaks.get(role, 0), member.memory_info().rss // 2**20)

    with TemporaryFile() as log:
        started = time.monotonic()
        process = launch(command, log, **options)
        (watcher := Thread(target=watch, daemon=True)).start()
        process.wait()
        seconds = time.monotonic() - started
        ended.set()
        watcher.join()
        log.seek(0)
        output = log.read().decode()
    if process.returncode:
        raise RuntimeError(f"{command} exited with {process.returncode}:\n{output}")
    return Measured(seconds, peaks, output)


def exported(store: Path) -> dict[str, list[dict[str, Any]]]:
    """Every table that `export` gives, in a fixed order and without what names the run."""
    tables = {}
    with TemporaryDirectory() as folder:
        for table in TABLES:
            file = Path(folder, f"{table}.jsonl")
            export_table(store, table, file)
            rows = [orjson.loads(line) for line in file.read_bytes().splitlines()]
            rows = [{name: value for name, value in row.items() if name != "run"} for row in rows]
            tables[table] = sorted(rows, key=lambda row: orjson.dumps(row | {"confidence": None}))
    return tables


def differences(ours: dict[str, list[dict[str, Any]]], theirs: dict[str, list[dict[str, Any]]]) -> list[str]:
    """Confidences may differ by rounding, and nothing else may."""
    found = []
    for table in TABLES:
        if len(ours[table]) != len(theirs[table]):
            found.append(f"{table}: {len(ours[table])} rows against {len(theirs[table])}")
            continue
        for one, other in zip(ours[table], theirs[table], strict=True):
            gap = abs((one.get("confidence") or 0) - (other.get("confidence") or 0))
            if gap > 0.002 or one | {"confidence": None} != other | {"confidence": None}:
                found.append(f"{table}: {one} against {other}")
    return found
