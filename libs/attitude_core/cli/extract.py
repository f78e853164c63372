"""`attitudes extract`, and the benchmark of its speed."""

import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from attitude_core.errors import AttitudesError
from attitude_core.garbage import gc_frozen
from attitude_core.records import Article, failure
from attitude_core.sources.lines import Request, line_batches, parse_request, without_surrogates

if TYPE_CHECKING:
    from attitude_core.models.extractor import Extractor
    from attitude_core.supervision.pairs import Pair

ModelOption = Annotated[
    str | None, typer.Option(help="A folder, an MLflow URI or `accurate`. By default the bundled model.")
]
BackgroundOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Known pairs, as CSV rows such as Франция,Греция,pos. Adds what they imply."),
]


def extract(
    text: Annotated[str, typer.Argument(help="A text, or - for JSON Lines on standard input.")],
    model: ModelOption = None,
    background: BackgroundOption = None,
    threads: Annotated[int, typer.Option(min=1, help="Cores to use. For an archive, `score` uses them better.")] = 1,
) -> None:
    """Print the entities, attitudes and sentiments of a text, or of each input line, as a line of JSON."""
    extractor = _load(model, threads, background)
    if text == "-":
        batches: Iterator[list[Request]] = (
            list(map(parse_request, lines)) for lines in line_batches(sys.stdin.fileno())
        )
    else:
        batches = iter([[Request(article=Article(text=without_surrogates(text)))]])
    for requests in batches:
        sys.stdout.buffer.write(_answer(extractor, requests))
        sys.stdout.buffer.flush()


def benchmark(
    archive: Annotated[str, typer.Argument(help="A news file with different articles.")],
    articles: Annotated[int, typer.Option(min=1, help="How many to take from its start.")] = 1000,
    model: ModelOption = None,
) -> None:
    """Print the articles a second of `extract -` on one thread: JSON in to JSON out, cold caches, no start-up."""
    from attitude_core.sources.news import ReadOptions, read_documents

    documents = islice(read_documents(archive, ReadOptions()), articles)
    lines = [orjson.dumps({"title": document.title, "text": document.text}) for document in documents]
    if len(lines) < articles:
        raise AttitudesError(f"{archive} has only {len(lines):,} articles. Lower --articles.")
    extractor = _load(model, threads=1)
    extractor.extract([Article(text="Франция осудила Турцию.")])  # loads the dictionaries
    began = time.perf_counter()
    answer_all(extractor, lines)
    typer.echo(f"{len(lines) / (time.perf_counter() - began):.2f}")


@gc_frozen()
def _load(model: str | None, threads: int, background: Path | None = None) -> "Extractor":
    from attitude_core.tracking.registry import resolve_model

    folder = resolve_model(model)
    known: list[Pair] = []
    if background:
        from attitude_core.supervision.pair_files import read_pairs  # it loads pyarrow

        _, known = read_pairs(background)
    from attitude_core.models.extractor import Extractor

    return Extractor.load(folder, threads, background=known)


def answer_all(extractor: "Extractor", lines: list[bytes]) -> None:
    """Through a file, so that the batches are those of `extract -`."""
    with TemporaryFile() as file:
        file.writelines(line + b"\n" for line in lines)
        file.seek(0)
        for batch in line_batches(file.fileno()):
            _answer(extractor, list(map(parse_request, batch)))


@gc_frozen()
def _answer(extractor: "Extractor", requests: list[Request]) -> bytes:
    results = extractor.extract([request.article for request in requests])
    return b"".join(
        orjson.dumps({"id": orjson.Fragment(request.id), **(failure(request.error) if request.error else result)})
        + b"\n"
        for request, result in zip(requests, results, strict=True)
    )
