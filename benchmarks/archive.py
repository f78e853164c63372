"""`score` on all cores: against as many `extract` processes, and on an archive ten times as large.

python -m benchmarks.archive NEWS
"""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import typer

from attitude_core.sources.news import Document, ReadOptions, read_documents
from attitude_core.store import Store
from benchmarks.processes import BIN, Measured, measure


def main(news: str, copies: int = 10) -> None:
    documents, cores = list(read_documents(news, ReadOptions())), len(os.sched_getaffinity(0))
    few = documents[:cores]  # one for each worker, which costs only the start-up
    start_up, whole = (_extract(some, cores) for some in (few, documents))
    alone = (len(documents) - cores) / (whole - start_up)
    print(f"{cores} extract processes: {whole:.0f} s, {start_up:.0f} s of start-up, {alone:.0f} articles a second")

    start_up, once = _score(few, 1, cores).seconds, _score(documents, 1, cores)
    speed = (len(documents) - cores) / (once.seconds - start_up)
    print(f"score: {once.seconds:.0f} s, {start_up:.0f} s of start-up, {speed:.0f} a second, {speed / alone:.0%}")
    print(f"  peak MB {once.peak_mb}", flush=True)
    if copies > 1:
        many = _score(documents, copies, cores)
        print(f"score, {copies} copies: {many.seconds:.0f} s, {many.seconds / once.seconds:.1f} times as long")
        print(f"  peak MB {many.peak_mb}")


def _write(documents: Sequence[Document], copies: int, files: int, folder: Path) -> list[Path]:
    """Each copy has its own address and last sentence, so that none is passed over."""
    paths = [folder / f"{number}.jsonl" for number in range(copies * files)]
    for number, path in enumerate(paths):
        rows = (
            {"url": f"https://news.example/{number}/{at}", "title": d.title, "text": f"{d.text}\nВыпуск {number}."}
            for at, d in enumerate(documents[number % files :: files])
        )
        path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    return paths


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
        run = measure([BIN / "attitudes", "score", news, "--out", store])
        if (stored := sum(Store.open(store).models.values())) != copies * len(documents):
            raise RuntimeError(f"only {stored:,} documents were scored:\n{run.output}")
    return run


if __name__ == "__main__":
    typer.run(main)
