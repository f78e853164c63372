"""`score` on Spark and all cores: against as many `extract` processes, and on an archive ten times as large.

python -m benchmarks.archive NEWS

On two cores it takes about three minutes.
"""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from attitude_core.sources.news import Document, ReadOptions, read_documents
from attitude_core.store import Store
from benchmarks.processes import BIN, JOB, ON_SPARK, Measured, measure
from benchmarks.samples import spread, write_sample


def main(news: str, characters: int = 16_000_000, copies: int = 10, rounds: int = 2) -> None:
    """The two take turns, and each figure is the median of the rounds, since a shared machine's speed drifts."""
    documents, cores = list(read_documents(news, ReadOptions())), len(os.sched_getaffinity(0))
    whole_size = sum(len(document.title) + len(document.text) for document in documents)
    documents = spread(documents, len(documents) * characters // whole_size)
    few = documents[:cores]  # one for each worker, which costs only the start-up
    times: dict[str, list[tuple[float, float]]] = {f"{cores} extract processes": [], "score": []}
    alone, spark = times.values()
    for number in range(1, rounds + 1):
        alone.append((_extract(few, cores), _extract(documents, cores)))
        once = _score(documents, 1, cores)
        spark.append((_score(few, 1, cores).seconds, once.seconds))
        print(f"Round {number}: {alone[-1][1]:.0f} s and {once.seconds:.0f} s, peak MB {once.peak_mb}", flush=True)
    speeds = []
    for name, own in times.items():
        start_up, whole = map(median, zip(*own, strict=True))
        speeds.append((len(documents) - cores) / (whole - start_up))
        print(f"{name}: {whole:.1f} s, {start_up:.1f} s of start-up, {speeds[-1]:.0f} articles a second")
    print(f"score reaches {speeds[1] / speeds[0]:.0%}", flush=True)
    if copies > 1:
        many = _score(documents, copies, cores)
        ratios = many.seconds / whole, (many.seconds - start_up) / (whole - start_up)
        print(f"score, {copies} copies: {many.seconds:.0f} s, {ratios[0]:.1f} times as long")
        print(f"  {ratios[1]:.1f} times without start-up, peak MB {many.peak_mb}")


def _write(documents: Sequence[Document], copies: int, files: int, folder: Path) -> list[Path]:
    return [write_sample(documents[n % files :: files], folder / f"{n}.jsonl") for n in range(copies * files)]


def _extract(documents: Sequence[Document], cores: int) -> float:
    with TemporaryDirectory() as folder, ExitStack() as running:
        files, began = _write(documents, 1, cores, Path(folder)), time.monotonic()
        processes = [
            subprocess.Popen(
                [BIN / "attitudes", "extract", "-"],
                stdin=running.enter_context(file.open("rb")),
                stdout=running.enter_context(file.with_suffix(".out").open("wb")),
            )
            for file in files
        ]
        if {process.wait() for process in processes} != {0}:
            raise RuntimeError("extract failed")
        return time.monotonic() - began


def _score(documents: Sequence[Document], copies: int, cores: int) -> Measured:
    with TemporaryDirectory() as news, TemporaryDirectory() as store:
        _write(documents, copies, cores, Path(news))
        run = measure([BIN / "spark-submit", *ON_SPARK, JOB, news, "--out", store])
        if (stored := sum(Store.open(store).models.values())) != copies * len(documents):
            raise RuntimeError(f"only {stored:,} documents were scored:\n{run.output}")
    return run


if __name__ == "__main__":
    typer.run(main)
