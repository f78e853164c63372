"""The speed of `collect` against `score`, and how its time and memory grow with the archive.

python -m benchmarks.collect NEWS

All runs share one Spark session. A run on a few articles starts the workers, and a second one shows what a run costs
whatever its size. The larger archive is NEWS ten times, each time with the bodies under other titles, so that no copy
is skipped as a reprint.
"""

import gzip
import os
import resource
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import NamedTuple
from uuid import uuid4

import orjson
import psutil
import typer

from attitude_core.sources.news import Document, ReadOptions, read_documents
from attitude_core.spark.collect import CollectSettings, collect
from attitude_core.spark.score import ScoreSettings, score
from attitude_core.spark.session import spark_session
from benchmarks.synthetic import articles, write_news

COPIES = 10
FILE_ARTICLES = 1000
# Every title that passes the frame rule then has its body read, which is the dearest case.
SETTINGS = CollectSettings(min_stories=1)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    worker_mb: int

    def less(self, fixed: "Cost") -> "Cost":
        return Cost(self.seconds - fixed.seconds, self.cpu_seconds - fixed.cpu_seconds, self.worker_mb)


def write_archive(folder: Path, documents: Sequence[Document], copies: int) -> Path:
    folder.mkdir()
    for copy in range(copies):
        for start in range(0, len(documents), FILE_ARTICLES):
            records = (
                {"url": f"https://news.example/{copy}/{n}", "title": document.title, "text": documents[n - copy].text}
                for n, document in enumerate(documents[start : start + FILE_ARTICLES], start)
            )
            content = gzip.compress(b"\n".join(map(orjson.dumps, records)), compresslevel=1)
            (folder / f"{copy}-{start}.jsonl.gz").write_bytes(content)
    return folder


def cpu_seconds() -> float:
    total = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return float(total)


def measure(run: Callable[[], object]) -> Cost:
    finished, sizes = Event(), [0]

    def watch() -> None:
        while not finished.wait(0.25):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if child.name() != "java":
                        sizes.append(child.memory_info().rss // 2**20)

    watcher = Thread(target=watch, daemon=True)
    began, cpu_before = time.monotonic(), cpu_seconds()
    watcher.start()
    run()
    finished.set()
    return Cost(time.monotonic() - began, cpu_seconds() - cpu_before, max(sizes))


def main(news: str, master: str = "local[*]", scored: int = 3000) -> None:
    documents = list(read_documents(news, ReadOptions()))
    with TemporaryDirectory() as temporary, spark_session("collect benchmark", master):
        folder = Path(temporary)
        few = write_news(folder / "few.jsonl", articles(0, 50))
        once, tenfold = (write_archive(folder / f"{copies}x", documents, copies) for copies in (1, COPIES))
        share = write_archive(folder / "share", documents[:scored], 1)

        def collecting(archive: Path) -> Cost:
            return measure(lambda: collect([str(archive)], folder / uuid4().hex, SETTINGS))

        def scoring(archive: Path) -> Cost:
            return measure(lambda: score([str(archive)], str(folder / uuid4().hex), ScoreSettings()))

        _, fixed, small, large = map(collecting, (few, few, once, tenfold))
        _, score_fixed, score_whole = map(scoring, (few, few, share))

    count, scored = len(documents), len(documents[:scored])
    rows = {
        "collect": (count, small, fixed),
        f"collect, {COPIES} times": (COPIES * count, large, fixed),
        "score": (scored, score_whole, score_fixed),
    }
    rates = {}
    print(f"{'':<18}{'articles':>9}{'seconds':>9}{'fixed':>7}{'a second':>10}{'a CPU second':>14}{'worker MB':>11}")
    for name, (size, whole, start) in rows.items():
        net = whole.less(start)
        wall, cpu = rates[name] = size / net.seconds, size / net.cpu_seconds
        times = f"{whole.seconds:>9.1f}{start.seconds:>7.1f}"
        print(f"{name:<18}{size:>9,}{times}{wall:>10,.0f}{cpu:>14,.0f}{whole.worker_mb:>11}")
    for name in list(rows)[:2]:
        wall, cpu = (ours / theirs for ours, theirs in zip(rates[name], rates["score"], strict=True))
        print(f"{name}: {wall:.1f} times the speed of score, {cpu:.1f} by CPU time")
    print(
        f"{COPIES} times the archive: {large.seconds / small.seconds:.1f} times as long, "
        f"{large.less(fixed).seconds / small.less(fixed).seconds:.1f} without the fixed cost; "
        f"worker memory {large.worker_mb / small.worker_mb:.2f} times. Load {os.getloadavg()[0]:.1f}."
    )


if __name__ == "__main__":
    typer.run(main)
