"""Time every command on a small and a large input, start-up included, and print a Markdown table.

python -m benchmarks.commands NEWS [--against CHECKOUT] [--only night --only report]

`collect` and `featurize` need ATTITUDES_DATA. What a chosen row needs, such as a store, is made without being printed.
"""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any, NamedTuple

import typer

from attitude_core.sources.news import Document, ReadOptions, read_documents
from attitude_core.store import Store
from benchmarks.processes import BIN, CHECKOUT, ON_SPARK, Measured, measure
from benchmarks.samples import spread, write_sample

SENTENCE = "Франция осудила Турцию."  # invented


class Input(NamedTuple):
    path: Path
    documents: int


@dataclass(frozen=True)
class Bench:
    """One checkout with one size of input. Each method gives a timed run, and the documents that it dealt with."""

    checkout: Path
    scratch: Path
    news: Input
    sample: Input  # for the rows that would take too long on all of the news
    few: Input  # for the accurate model
    titled: Input  # for `collect`, which finds no usable title in a night's news
    night: Input

    def run(self, *command: str | Path, **options: Any) -> Measured:
        paths = os.pathsep.join(filter(None, [str(self.checkout / "libs"), os.environ.get("PYTHONPATH")]))
        return measure(command, env={"PYTHONPATH": paths}, cwd=self.checkout, **options)

    def attitudes(self, *arguments: str | Path, **options: Any) -> Measured:
        return self.run(BIN / "attitudes", *arguments, **options)

    def new_path(self, name: str = "out") -> Path:
        return Path(mkdtemp(dir=self.scratch), name)

    def score(self, news: Input, store: Path, *options: str, submit: Sequence[str] | None = None) -> "Timed":
        """`submit` has the options of spark-submit, for a run that goes through it."""
        command = ["attitudes", "score"] if submit is None else ["spark-submit", *submit, "jobs/score.py"]
        run = self.run(BIN / command[0], *command[1:], news.path, "--out", store, *options)
        return run, Store.open(store).runs()[-1].scored

    @cached_property
    def scored(self) -> tuple[Path, "Timed"]:
        return (store := self.new_path()), self.score(self.news, store)

    @cached_property
    def collected(self) -> tuple[Path, "Timed"]:
        corpus = self.new_path("collected")
        return corpus, (self.attitudes("collect", self.titled.path, "--out", corpus), self.titled.documents)

    def copy_of_store(self) -> Path:
        return shutil.copytree(self.scored[0], self.new_path())

    def on_store(self, command: str, *arguments: str | Path, store: Path | None = None) -> "Timed":
        store = store or self.scored[0]
        return self.attitudes(command, store, *arguments), sum(Store.open(store).models.values())

    def call(self, name: str) -> "Timed":
        return self.run(sys.executable, "-m", "benchmarks.calls", name, self.sample.path), self.sample.documents

    def extract(self) -> "Timed":
        with self.sample.path.open("rb") as lines:
            return self.attitudes("extract", "-", stdin=lines), self.sample.documents

    def featurize(self) -> "Timed":
        """Its input is what `collect` kept of the news."""
        return self.attitudes("featurize", self.collected[0], "--out", self.new_path()), self.titled.documents

    def delete(self) -> "Timed":
        doc_id = Store.open(self.scored[0]).documents(["doc_id"]).read_next_batch()["doc_id"][0].as_py()
        return self.on_store("delete", "--id", doc_id, store=self.copy_of_store())

    def compact(self) -> "Timed":
        self.score(self.night, store := self.copy_of_store())  # a store of one chunk would be left as it is
        return self.on_store("compact", store=store)


Timed = tuple[Measured, int]


class Row(NamedTuple):
    title: str
    time: Callable[[Bench], Timed]
    compared: bool = False  # with the other checkout
    sizes: int = 2


ROWS = {
    "score": Row("`score`", lambda bench: bench.scored[1]),
    "submit": Row("`spark-submit jobs/score.py`", lambda bench: bench.score(bench.news, bench.new_path(), submit=[])),
    "night": Row("A night added by `score`", lambda bench: bench.score(bench.night, bench.copy_of_store()), True),
    "night-submit": Row(
        "A night added by `spark-submit`",
        lambda bench: bench.score(bench.night, bench.copy_of_store(), submit=[]),
        True,
    ),
    "accurate": Row(
        "`score --model accurate`, on Spark",
        lambda bench: bench.score(bench.few, bench.new_path(), "--model", "accurate", submit=ON_SPARK),
    ),
    "udf": Row("The UDF", lambda bench: bench.call("udf")),
    "python": Row("`attitude_core.extract`", lambda bench: bench.call("python")),
    "extract": Row("`extract -`", Bench.extract),
    "sentence": Row("`extract` on one sentence", lambda bench: (bench.attitudes("extract", SENTENCE), 1), True, 1),
    "collect": Row("`collect`", lambda bench: bench.collected[1]),
    "featurize": Row("`featurize`, of what `collect` kept", Bench.featurize),
    "export": Row(
        "`export --table attitudes`",
        lambda bench: bench.on_store("export", "--table", "attitudes", "--to", bench.new_path("table.csv")),
    ),
    "report": Row("`report`", lambda bench: bench.on_store("report", "--to", bench.new_path("page.html")), True),
    "digest": Row("`digest`", lambda bench: bench.on_store("digest")),
    "delete": Row("`delete`, of one document", Bench.delete),
    "verify": Row("`verify`", lambda bench: bench.on_store("verify")),
    "compact": Row("`compact`", Bench.compact),
}


def main(
    news: Path,
    small: Annotated[
        int, typer.Option(help="Documents in the small input and the night. `collect` gets 5 times that.")
    ] = 1000,
    large: Annotated[int | None, typer.Option(help="Documents in the large input. By default NEWS as it is.")] = None,
    sample: Annotated[int, typer.Option(help="The most for the UDF, the Python call and `extract -`.")] = 20_000,
    accurate: Annotated[int, typer.Option(help="The most for the accurate model. A tenth is its small input.")] = 200,
    night: Annotated[Path | None, typer.Option(help="Another archive to take the night from.")] = None,
    only: Annotated[list[str] | None, typer.Option(help=f"A row: {', '.join(ROWS)}. May be repeated.")] = None,
    against: Annotated[
        Path | None, typer.Option(help="A checkout to compare the night, report and sentence with.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="Turns that the two checkouts take. The median is given.")] = 1,
) -> None:
    if unknown := set(only or ()) - ROWS.keys():
        raise typer.BadParameter(f"There is no row {', '.join(unknown)}. The rows are {', '.join(ROWS)}.")
    with TemporaryDirectory() as folder:
        benches = _benches(Path(folder), news, night, small, large, sample, accurate)
        others = [replace(bench, checkout=against.resolve()) for bench in benches] if against else []
        print("| Command | Small: documents | Seconds | Large: documents | Seconds | A second | Largest process, MB |")
        print("| --- " * 7 + "|", flush=True)
        for row in (row for name, row in ROWS.items() if not only or name in only):
            if against and row.compared:
                turns = [(_times(row, benches), _times(row, others)) for _ in range(rounds)]
                ours, theirs = (_medians(side) for side in zip(*turns, strict=True))
                print(
                    _line(row.title, ours, theirs), _line(f"The same in {against.name}", theirs), sep="\n", flush=True
                )
            else:
                print(_line(row.title, _times(row, benches)), flush=True)


def _benches(
    folder: Path, news: Path, night: Path | None, small: int, large: int | None, sample: int, accurate: int
) -> list[Bench]:
    documents = list(read_documents(str(news), ReadOptions()))

    def written(name: str, count: int, archive: Sequence[Document] = documents, start: float = 0) -> Input:
        chosen = spread(archive, count, start)
        return Input(write_sample(chosen, folder / f"{name}.jsonl"), len(chosen))

    tonight = written("night", small, list(read_documents(str(night), ReadOptions())) if night else documents, 0.5)
    little = written("small", small)
    whole = written("large", large) if large else Input(news.resolve(), len(documents))
    part = written("sample", min(sample, whole.documents))
    return [
        Bench(
            CHECKOUT,
            folder,
            little,
            little,
            written("fewest", max(accurate // 10, 1)),
            written("titled", 5 * small),
            tonight,
        ),
        Bench(CHECKOUT, folder, whole, part, written("few", accurate), whole, tonight),
    ]


def _times(row: Row, benches: Sequence[Bench]) -> list[Timed | None]:
    def time(bench: Bench) -> Timed | None:
        try:
            return row.time(bench)
        except RuntimeError as error:  # the other rows are still worth having
            print(error, file=sys.stderr)
            return None

    return list(map(time, benches[: row.sizes]))


def _medians(rounds: Sequence[list[Timed | None]]) -> list[Timed | None]:
    done = (sorted(filter(None, size), key=lambda timed: timed[0].seconds) for size in zip(*rounds, strict=True))
    return [runs[len(runs) // 2] if runs else None for runs in done]


def _line(title: str, sizes: Sequence[Timed | None], others: Sequence[Timed | None] = (None, None)) -> str:
    cells = []
    for timed, other in zip(sizes, others, strict=False):
        share = f" ({timed[0].seconds / other[0].seconds:.0%})" if timed and other else ""
        cells += [f"{timed[1]:,}", f"{timed[0].seconds:.1f}{share}"] if timed else ["", "failed"]
    if sizes[1:] and (last := sizes[1]):
        cells += [f"{last[1] / last[0].seconds:,.1f}", f"{max(last[0].peak_mb.values(), default=0):,}"]
    return f"| {' | '.join([title, *cells, *[''] * (6 - len(cells))])} |"


if __name__ == "__main__":
    typer.run(main)
