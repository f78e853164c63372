"""The time and memory that spark-submit takes to score an archive into a new store.

python -m benchmarks.archive NEWS
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.processes import BIN, JOB, measure


def main(news: Path, master: str = "local[*]") -> None:
    with TemporaryDirectory() as store:
        run = measure([BIN / "spark-submit", "--master", master, JOB, news, "--out", store])
        size = sum(file.stat().st_size for file in Path(store).rglob("*.parquet"))
    print(run.output[run.output.index("files read") :], end="")
    print(f"{run.seconds:.0f} s, peak MB {run.peak_mb}, store {size / 2**20:.0f} MB, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    typer.run(main)
