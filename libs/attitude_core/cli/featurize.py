"""`attitudes featurize`."""

from typing import Annotated

import typer


def featurize(
    corpora: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS...", help="rusentrel, ruattitudes, rusentne, generated, or a file in RuAttitudes' format."
        ),
    ],
    out: Annotated[str, typer.Option(metavar="FEATURES", help="A new folder, or features to replace.")],
    master: Annotated[str | None, typer.Option(help="The Spark cluster. By default all of this machine.")] = None,
) -> None:
    """Turn labelled corpora into Parquet features, on Spark. ATTITUDES_DATA names the public corpora's folder."""
    from attitude_core.spark import featurize as job

    for corpus, sentences in job.featurize(corpora, out, master).items():
        typer.echo(f"{corpus:<14} {sentences:>9,} sentences")
