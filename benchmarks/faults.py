"""Kill the score job at seeded points, run it again, and compare the export with that of a clean run.

python -m benchmarks.faults [--points 20] [--seed 0] [--no-spark]
"""

import random
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
import typer

from attitude_core.store import Store
from benchmarks.processes import BIN, differences, exported, family, kill, launch, measure
from benchmarks.synthetic import article, articles, write_news

# The store starts with one chunk, and the run under test adds chunks 2 to 4.
PUBLISHING = (
    "_staging/*/chunk-2",
    "_staging/*/chunk-4/chunk.json",
    "chunks/00000002",
    "_staging/*/chunk-3/chunk.json",
    "chunks/00000004",
    "_staging/*/chunk-4",
    "_staging/*/chunk-2/chunk.json",
    "chunks/00000003",
)
WHOLE_COUNTS = (200, 350, 550, 700)
ATTEMPTS = 5
VICTIMS = ("all", "all", "driver", "worker", "jvm")


class Point(NamedTuple):
    """Kill `victim` when a path that matches `sign` appears in the store, or else after some seconds."""

    victim: str
    sign: str | None = None
    seconds: float = 0


class Trial:
    """The run that is killed may be on Spark. The others are in local processes, as their input is small."""

    def __init__(self, folder: Path) -> None:
        self.news, self.before, self.store = folder / "news", folder / "before", folder / "store"
        write_news(self.news / "1.jsonl", [*articles(0, 200), "{broken"])
        measure(self.command(self.before))
        edits = [article(number) | {"title": "Греция поддержала Кипр"} for number in range(50)]
        write_news(self.news / "1.jsonl", [*articles(200, 300), "{broken too"], "a")
        write_news(self.news / "2.jsonl", [*edits, *articles(280, 700), article(600) | {"text": "Исправлено."}])
        shutil.copytree(self.before, self.store)
        measure(self.command(self.store))
        self.clean = exported(self.store)

    def command(self, store: Path) -> list[str | Path]:
        return [BIN / "attitudes", "score", self.news, "--out", store, "--chunk-size", "200", "--master", "local[2]"]

    def clean_seconds(self, spark: bool) -> float:
        self._reset()
        return measure(self.command(self.store), env=self._environment(spark)).seconds

    def run(self, point: Point, spark: bool) -> tuple[str, list[str]]:
        """What the kill left behind, and what was wrong then or after the rerun."""
        # On a busy machine the job can be over before the point is noticed.
        for attempt in range(ATTEMPTS):
            self._reset()
            if (status := self._interrupt(point._replace(seconds=point.seconds * 0.85**attempt), spark)) is not None:
                break
        else:
            return "not killed", ["the job ended before the point"]
        left = Store.open(self.store)
        count = left.documents(["doc_id"]).read_all().num_rows
        faults = [] if count == WHOLE_COUNTS[left.last_number - 1] else [f"a reader saw {count} documents"]
        measure(self.command(self.store))
        return f"exit {status}, {left.last_number - 1} of 3 chunks", faults + differences(
            exported(self.store), self.clean
        )

    def _reset(self) -> None:
        shutil.rmtree(self.store)
        shutil.copytree(self.before, self.store)

    def _environment(self, spark: bool) -> dict[str, str]:
        return {"SPARK_LOCAL_DIRS": str(self.store.parent), "PYSPARK_SUBMIT_ARGS": "pyspark-shell"} if spark else {}

    def _interrupt(self, point: Point, spark: bool) -> int | None:
        with TemporaryFile() as log:
            process = launch(self.command(self.store), log, env=self._environment(spark))
            members: list[tuple[str, psutil.Process]] = []
            deadline, next_look = time.monotonic() + point.seconds, 0.0
            while process.poll() is None:
                # Listing processes takes longer than publishing does, so it is done beforehand.
                if time.monotonic() > next_look:
                    members, next_look = family(process), time.monotonic() + 0.2
                victims = [member for role, member in members if point.victim in (role, "all")]
                if victims and (_exists(self.store, point.sign) if point.sign else time.monotonic() > deadline):
                    kill(victims)
                    return process.wait()
                time.sleep(0.001)
        return None


def _exists(store: Path, pattern: str) -> bool:
    try:
        return any(store.glob(pattern))
    except FileNotFoundError:  # renamed while it was being listed
        return True


def seeded_points(count: int, seed: int, seconds: float, victims: Sequence[str]) -> Iterator[Point]:
    rng = random.Random(seed)
    publishing = PUBLISHING[: (2 * count + 4) // 5]
    yield from (Point("all", sign) for sign in publishing)
    timed = count - len(publishing)
    for step in range(timed):
        yield Point(rng.choice(victims), seconds=0.85 * seconds * (step + rng.random()) / timed)


def main(points: int = 20, seed: int = 0, spark: bool = True) -> None:
    failures = 0
    with TemporaryDirectory() as folder:
        trial = Trial(Path(folder))
        for point in seeded_points(points, seed, trial.clean_seconds(spark), VICTIMS if spark else VICTIMS[:-1]):
            left, faults = trial.run(point, spark)
            failures += bool(faults)
            when = point.sign or f"{point.seconds:.1f} s"
            print(f"{point.victim:<6} at {when:<30} {left:<24} {faults[0] if faults else 'same export'}", flush=True)
    print(f"{points - failures} of {points} reruns export what a clean run does")
    raise typer.Exit(bool(failures))


if __name__ == "__main__":
    typer.run(main)
