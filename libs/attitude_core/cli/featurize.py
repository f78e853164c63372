"""`attitudes featurize` and `attitudes vectors`."""

from pathlib import Path
from typing import Annotated

import typer

from attitude_core.cli.reading import with_read_options
from attitude_core.sources.options import ReadOptions


def featurize(
    corpora: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS...",
            help="news, news-unlabelled, rusentrel, ruattitudes, rusentne, what `collect`, `label import` or "
            "`label aggregate` wrote, or a file in RuAttitudes' format.",
        ),
    ],
    out: Annotated[str, typer.Option(metavar="FEATURES", help="A new folder, or features to replace.")],
    vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="word2vec or gensim vectors for the papers' models. By default Navec."),
    ] = None,
    master: Annotated[str | None, typer.Option(help="The Spark cluster. By default all of this machine.")] = None,
) -> None:
    """Turn labelled corpora into Parquet features, on Spark. ATTITUDES_DATA names the public corpora's folder."""
    from attitude_core.spark import featurize as job

    for corpus, sentences in job.featurize(corpora, out, master, vectors).items():
        typer.echo(f"{corpus:<16} {sentences:>9,} sentences")


@with_read_options
def vectors(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs.")],
    *,
    out: Annotated[Path, typer.Option(metavar="FILE", help="word2vec's format: .bin, or .vec or .txt for text.")],
    dimensions: Annotated[int, typer.Option(min=2, help="The length of a vector.")] = 300,
    window: Annotated[int, typer.Option(min=1, help="The words of context on each side.")] = 5,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out lemmas that are rarer than this.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the archive.")] = 5,
    reading: ReadOptions,
) -> None:
    """Train word vectors on an archive, for `featurize --vectors`."""
    from attitude_core.papers.vector_training import VectorSettings, train_vectors

    counts = train_vectors(inputs, out, VectorSettings(dimensions, window, min_count, epochs), reading)
    typer.echo(
        f"Wrote {counts['lemmas']:,} lemmas to {out}, from {counts['documents']:,} documents "
        f"({counts['rejected']:,} records rejected)."
    )
