"""What a night costs with a large archive and store, against empty ones.

python -m benchmarks.nightly FOLDER [--documents 1000000] [--repeats 3]

The first call builds the archive and the store in FOLDER. Later calls reuse them, and each repeat adds a night.
"""

import os
import shutil
from pathlib import Path
from statistics import median

import typer

from attitude_core.store import Store
from benchmarks.processes import BIN, JOB, Measured, measure
from benchmarks.synthetic import articles, write_news

NIGHT = 1_000


def score(folder: Path) -> Measured:
    # The store may be older than the bundled model.
    return measure([BIN / "spark-submit", JOB, folder / "news", "--out", folder / "store", "--mix-models"])


def add_night(folder: Path, night: int) -> None:
    write_news(folder / "news" / f"{night:05d}.jsonl", articles(night * NIGHT, (night + 1) * NIGHT))


def main(folder: Path, documents: int = 1_000_000, repeats: int = 3) -> None:
    large, empty = folder / "large", folder / "empty"
    nights = len(list(large.glob("news/*.jsonl")))
    for night in range(nights, documents // NIGHT):
        add_night(large, night)
    nights = max(nights, documents // NIGHT)
    built = score(large)
    stored = sum(Store.open(large / "store").models.values())
    print(f"Up to date with {stored:,} documents in {built.seconds:.1f} s, peak MB {built.peak_mb}", flush=True)

    seconds: dict[Path, list[float]] = {empty: [], large: []}
    for night in range(nights, nights + repeats):
        shutil.rmtree(empty, ignore_errors=True)
        for side in (empty, large):
            add_night(side, night)
            run = score(side)
            scored = Store.open(side / "store").runs()[-1].scored
            seconds[side].append(run.seconds)
            load = os.getloadavg()[0]
            print(f"{side.name}: {scored:,} in {run.seconds:.1f} s, peak MB {run.peak_mb}, load {load:.1f}", flush=True)
    if repeats:
        print(f"large / empty: {median(seconds[large]) / median(seconds[empty]):.2f}")


if __name__ == "__main__":
    typer.run(main)
