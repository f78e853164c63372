"""`attitudes extract`, and the benchmark of its speed."""

import sys
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from attitude_core.errors import AttitudesError
from attitude_core.records import Article, failure
from attitude_core.sources.lines import Request, line_batches, parse_request, without_surrogates

if TYPE_CHECKING:
    from attitude_core.models.extractor import Extractor

ModelOption = Annotated[str | None, typer.Option(help="A folder or an MLflow URI. By default the bundled model.")]


def extract(
    text: Annotated[str, typer.Argument(help="A text, or - for JSON Lines on standard input.")],
    model: ModelOption = None,
    threads: Annotated[int, typer.Option(min=1, help="Cores to use. For an archive, `score` uses them better.")] = 1,
) -> None:
    """Print the entities, attitudes and sentiments of a text, or of each input line, as a line of JSON."""
    extractor = _load(model, threads)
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
    from attitude_core.sources.news import Document, ReadOptions, list_files, read_file

    records = (record for file in list_files([archive]) for record in read_file(file, ReadOptions()))
    documents = islice((record for record in records if isinstance(record, Document)), articles)
    lines = [orjson.dumps({"title": document.title, "text": document.text}) for document in documents]
    if len(lines) < articles:
        raise AttitudesError(f"{archive} has only {len(lines):,} articles. Lower --articles.")
    extractor = _load(model, threads=1)
    extractor.extract([Article(text="Франция осудила Турцию.")])  # loads the dictionaries
    began = time.perf_counter()
    for start in range(0, len(lines), 80):
        _answer(extractor, [parse_request(line) for line in lines[start : start + 80]])
    typer.echo(f"{len(lines) / (time.perf_counter() - began):.2f}")


def _load(model: str | None, threads: int) -> "Extractor":
    from attitude_core.tracking.registry import resolve_model

    folder = resolve_model(model)
    from attitude_core.models.extractor import Extractor

    return Extractor.load(folder, threads)


def _answer(extractor: "Extractor", requests: list[Request]) -> bytes:
    results = extractor.extract([request.article for request in requests])
    return b"".join(
        orjson.dumps({"id": orjson.Fragment(request.id), **(failure(request.error) if request.error else result)})
        + b"\n"
        for request, result in zip(requests, results, strict=True)
    )
