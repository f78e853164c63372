"""`attitudes collect`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from attitude_core.cli.reading import with_read_options
from attitude_core.cli.score import NEEDS_ATTENTION, PROBLEMS_SHOWN
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.options import ReadOptions


class RuleName(StrEnum):
    both = "both"
    frames = "frames"
    pairs = "pairs"


@with_read_options
def collect(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs.")],
    *,
    out: Annotated[str, typer.Option(metavar="CORPUS", help="A new folder, or a corpus to replace.")],
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV file of rows such as Франция,Греция,pos. By default it is mined."),
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of rows such as: Кремль,Россия")
    ] = None,
    rule: Annotated[
        RuleName | None,
        typer.Option(help="Keep the titles on which both rules agree, or trust one. A small archive gets `frames`."),
    ] = None,
    paper_rule: Annotated[
        bool, typer.Option("--paper-rule", help="The frame rule exactly as published, with no parse and no guards.")
    ] = False,
    skip_guard: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Turn one guard off. May be repeated.")
    ] = None,
    min_stories: Annotated[int, typer.Option(min=1, help="The stories that must give a mined pair its label.")] = 3,
    min_share: Annotated[
        float, typer.Option(min=0.5, max=1, help="The share of a mined pair's stories that must agree.")
    ] = 0.8,
    master: Annotated[str | None, typer.Option(help="The Spark cluster. By default all of this machine.")] = None,
    reading: ReadOptions,
) -> None:
    """Build a training corpus from raw news by distant supervision, on Spark.

    It needs RuSentiFrames in the folder that ATTITUDES_DATA names.
    """
    from attitude_core.sources.corpora.collected import PAIRS
    from attitude_core.spark import collect as job
    from attitude_core.supervision.guards import GUARDS, REPLACED_GUARDS, check_names
    from attitude_core.supervision.labelling import Rule
    from attitude_core.supervision.summary import summarize

    check_names(skip_guard or ())
    for name in sorted(set(skip_guard or ()).intersection(REPLACED_GUARDS)):
        typer.echo(f"attitudes: the parse does the work of the guard {name}, so there is none to skip.", err=True)
    guards = tuple(name for name in GUARDS if not paper_rule and name not in (skip_guard or ()))
    settings = job.CollectSettings(
        reading, pairs, aliases, Rule(rule) if rule else None, guards, min_stories, min_share, master, paper_rule
    )
    result = job.collect(inputs, out, settings)

    typer.echo(summarize(result.counts))
    typer.echo(f"The corpus was made by --rule {result.rule}.")
    if not rule and result.rule is Rule.FRAMES:
        typer.echo("The archive is too small to mine a useful pair list from, so the frame rule was trusted alone.")
    if not pairs:
        mined = f"{without_secrets(out).rstrip('/')}/{PAIRS}"
        typer.echo(f"The mined list is {mined}. To use it after editing, give it as --pairs.")
    unmet = [f"no searched title has {pairs}, line {p.line} ({p.subject} → {p.object})" for p in result.unmet_pairs]
    for notes in (unmet if pairs else [], result.unreadable):
        for note in notes[:PROBLEMS_SHOWN]:
            typer.echo(f"attitudes: {note}", err=True)
        if len(notes) > PROBLEMS_SHOWN:
            typer.echo(f"attitudes: and {len(notes) - PROBLEMS_SHOWN:,} more", err=True)
    if result.unreadable:
        raise typer.Exit(NEEDS_ATTENTION)
