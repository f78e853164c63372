"""`attitudes report`."""

from typing import Annotated, Literal

import typer

from attitude_core.cli import export
from attitude_core.cli.score import StoreArgument
from attitude_core.garbage import gc_frozen
from attitude_core.io.secrets import without_secrets


def report(
    store: StoreArgument,
    to: Annotated[str, typer.Option(metavar="FILE", help="The .html file to write.")],
    by: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="The finest period. By default what suits the dates."),
    ] = None,
    since: export.Since = None,
    until: export.Until = None,
    source: export.Sources = None,
    entity: export.Entities = None,
    kind: export.Kinds = None,
    contains: export.Contains = None,
    column: export.Columns = None,
    min_confidence: export.MinConfidence = None,
    level: export.Level = export.LevelChoice.entity,
    aliases: export.AliasFile = None,
    corrections: export.Corrections = None,
    timezone: export.Timezone = None,
    title: Annotated[
        str | None, typer.Option(help="What the page calls the archive. By default the store's name.")
    ] = None,
    master: Annotated[str | None, typer.Option(help="It has no effect, since a report needs no cluster.")] = None,
) -> None:
    """Write one page to explore a store: who is against whom, what changed, and where it says so.

    The page opens offline and is small enough to mail. It quotes the news, so share it as you would the archive.
    """
    from attitude_core.report.reporting import ReportSettings, write_report

    selection = export.select(since, until, source, entity, kind, contains, column, min_confidence, level, corrections)
    settings = ReportSettings(selection, aliases, timezone, by, title)
    with gc_frozen():
        made = write_report(store, to, settings)
    export.warn_of_unmatched(aliases, made.unused_aliases, made.unmatched)
    pairs = f"{made.pairs:,}" if made.pairs == made.all_pairs else f"{made.pairs:,} of {made.all_pairs:,}"
    held = f"Documents: {made.documents:,}, pairs: {pairs}, sentences: {made.quotes:,}."
    typer.echo(f"Wrote {without_secrets(to)} ({made.size / 1e6:.1f} MB). {held}")
