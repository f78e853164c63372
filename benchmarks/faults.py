"""Kill the score job at seeded points, run it again, and compare the export with that of a clean run.

python -m benchmarks.faults [--points 20] [--seed 0]
"""

import random
import shutil
import time
from collections.abc import Iterator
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
VICTIMS = ("all", "all", "driver", "jvm", "worker")


class Point(NamedTuple):
    """Kill `victim` when a path that matches `sign` appears in the store, or else after a share of a clean run."""

    victim: str
    sign: str | None = None
    share: float = 0


class Trial:
    def __init__(self, folder: Path) -> None:
        self.news, self.before, self.store = folder / "news", folder / "before", folder / "store"
        write_news(self.news / "1.jsonl", [*articles(0, 200), "{broken"])
        measure(self.command(self.before))
        edits = [article(number) | {"title": "Греция поддержала Кипр"} for number in range(50)]
        write_news(self.news / "1.jsonl", [*articles(200, 300), "{broken too"], "a")
        write_news(self.news / "2.jsonl", [*edits, *articles(280, 700), article(600) | {"text": "Исправлено."}])
        shutil.copytree(self.before, self.store)
        self.seconds = measure(self.command(self.store)).seconds
        self.clean = exported(self.store)

    def command(self, store: Path) -> list[str | Path]:
        return [BIN / "attitudes", "score", self.news, "--out", store, "--chunk-size", "200", "--master", "local[2]"]

    def run(self, point: Point) -> tuple[str, list[str]]:
        """What the kill left behind, and what was wrong then or after the rerun."""
        # On a busy machine the job can be over before the point is noticed.
        for attempt in range(ATTEMPTS):
            shutil.rmtree(self.store)
            shutil.copytree(self.before, self.store)
            if (status := self._interrupt(point._replace(share=point.share * 0.85**attempt))) is not None:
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

    def _interrupt(self, point: Point) -> int | None:
        with TemporaryFile() as log:
            process = launch(self.command(self.store), log, env={"SPARK_LOCAL_DIRS": str(self.store.parent)})
            members: list[tuple[str, psutil.Process]] = []
            deadline, next_look = time.monotonic() + point.share * self.seconds, 0.0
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


def seeded_points(count: int, seed: int) -> Iterator[Point]:
    rng = random.Random(seed)
    publishing = PUBLISHING[: (2 * count + 4) // 5]
    yield from (Point("all", sign) for sign in publishing)
    timed = count - len(publishing)
    for step in range(timed):
        yield Point(rng.choice(VICTIMS), share=round(0.85 * (step + rng.random()) / timed, 2))


def main(points: int = 20, seed: int = 0) -> None:
    failures = 0
    with TemporaryDirectory() as folder:
        trial = Trial(Path(folder))
        for point in seeded_points(points, seed):
            left, faults = trial.run(point)
            failures += bool(faults)
            when = point.sign or f"{point.share:.0%} of the way"
            print(f"{point.victim:<6} at {when:<30} {left:<24} {faults[0] if faults else 'same export'}", flush=True)
    print(f"{points - failures} of {points} reruns export what a clean run does")
    raise typer.Exit(bool(failures))


if __name__ == "__main__":
    typer.run(main)
