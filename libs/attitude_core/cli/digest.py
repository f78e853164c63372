"""`attitudes digest`."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from attitude_core.cli import export
from attitude_core.cli.score import DAY_FORMATS, StoreArgument
from attitude_core.errors import AttitudesError
from attitude_core.garbage import gc_frozen

_FORMATS = {".md": "markdown", ".txt": "markdown", ".html": "html", ".htm": "html"}


def digest(
    store: StoreArgument,
    since: Annotated[
        str | None, typer.Option(metavar="DAY", help="A day, `yesterday` or `7d`. By default what the last run added.")
    ] = None,
    until: export.Until = None,
    entity: export.Entities = None,
    watch: Annotated[Path | None, typer.Option(metavar="FILE", help="Only these entities, one on each line.")] = None,
    source: export.Sources = None,
    kind: export.Kinds = None,
    contains: export.Contains = None,
    column: export.Columns = None,
    min_confidence: export.MinConfidence = None,
    level: export.Level = export.LevelChoice.entity,
    aliases: export.AliasFile = None,
    corrections: export.Corrections = None,
    timezone: export.Timezone = None,
    limit: Annotated[int, typer.Option(min=1, help="The most pairs under each heading.")] = 10,
    past: Annotated[int, typer.Option(min=1, help="How many earlier documents to compare with.")] = 100_000,
    to: Annotated[str, typer.Option(metavar="FILE", help="A .md or .html file, or - for standard output.")] = "-",
    format: Annotated[
        Literal["markdown", "html"] | None, typer.Option(help="By default Markdown, or what the file's name says.")
    ] = None,
) -> None:
    """Say what is new: new pairs, changes of sign and spikes, with their best sentences."""
    from attitude_core.digest.digesting import make_digest
    from attitude_core.digest.text import as_html
    from attitude_core.io.atomic import atomic_write
    from attitude_core.io.location import Location
    from attitude_core.store import Store
    from attitude_core.store.views.view import refuse_to_overwrite_inputs, view_timezone

    opened, target = Store.open(store), None if to == "-" else Location.parse(to)
    chosen = format or (_FORMATS.get(Path(to).suffix.lower()) if target else "markdown")
    if not chosen:
        raise AttitudesError(f"Can't tell the format of {to}. End its name in .md or .html, or give --format.")
    if target:
        refuse_to_overwrite_inputs(target, opened, aliases, corrections, watch)
    zone = view_timezone(opened, timezone)
    selection = export.select(None, until, source, entity, kind, contains, column, min_confidence, level, corrections)
    if since is not None:
        selection = replace(selection, since=_day(since, zone))
    with gc_frozen():
        markdown, unused = make_digest(opened, selection, zone, aliases, watch, limit, past)
    export.warn_of_unmatched(aliases, unused, [])
    text = (as_html(markdown) if chosen == "html" else markdown).encode()
    if target:
        atomic_write(target, text)
    else:
        typer.echo(text, nl=False)


def _day(text: str, timezone: str) -> date:
    from attitude_core.digest.digesting import days_ago

    for pattern in DAY_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, pattern).date()
    if day := days_ago(text, timezone):
        return day
    raise AttitudesError(f"--since can't be {text!r}. Give a day as in 2024-05-12, or today, yesterday, 7d or 2w.")
