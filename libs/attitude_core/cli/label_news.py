"""The commands of `attitudes label` for whole documents."""

from pathlib import Path
from typing import Annotated

import typer

from attitude_core.records import Split

CorpusOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="What `label import` wrote. By default the project's own labels.")
]
NewsArgument = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines with id, title and text.")]


def show(news: NewsArgument) -> None:
    """Print documents with numbered sentences, for a reader to label."""
    from attitude_core.labelling.news_files import read_articles
    from attitude_core.labelling.notation import numbered

    for name, article in read_articles(news).items():
        typer.echo(numbered(name, article))


def import_labels(
    news: NewsArgument,
    labels: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="In the notation of docs/guide.md.")],
    out: Annotated[Path, typer.Option(metavar="CORPUS", help="A new folder, or such a corpus to add to.")],
    split: Annotated[Split, typer.Option(help="What the documents are for.")] = "train",
) -> None:
    """Check a reader's labels of whole documents, and add them to a corpus for `featurize` and `evaluate news`."""
    from attitude_core.labelling import news_files

    added = news_files.import_labels(news, labels, out, split)
    statements = sum(len(own.statements) for own in added)
    typer.echo(f"Wrote {len(added):,} documents with {statements:,} statements to {out}. Their texts stay in {news}.")


def export_labels(
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write SPLIT.jsonl and SPLIT.gold.")],
    split: Split = "dev",
    corpus: CorpusOption = None,
) -> None:
    """Write a corpus's texts, and its labels in the readers' notation."""
    from attitude_core.labelling import news_files

    typer.echo(f"Wrote {news_files.export_labels(corpus, split, to):,} documents to {to}.")
