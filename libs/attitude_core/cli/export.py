"""`attitudes export`, and the options that `report` shares with it."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from attitude_core.cli.score import DAY_FORMATS
from attitude_core.errors import AttitudesError
from attitude_core.io.secrets import without_secrets

if TYPE_CHECKING:
    from attitude_core.export.selection import Selection

UNUSED_ALIASES_SHOWN = 10


class ExportTable(StrEnum):
    documents = "documents"
    attitudes = "attitudes"
    sentiments = "sentiments"
    entities = "entities"
    pairs = "pairs"
    rejected = "rejected"
    ruattitudes = "ruattitudes"
    opennre = "opennre"


class By(StrEnum):
    day = "day"
    week = "week"
    month = "month"


class LevelChoice(StrEnum):
    entity = "entity"
    country = "country"


AliasFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV file of rows such as: Кремль,Россия")]
Timezone = Annotated[str | None, typer.Option(help="The time zone of dates. By default the one that `score` used.")]
Since = Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, metavar="DAY", help="The first day to take.")]
Until = Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, metavar="DAY", help="The last day to take.")]
Sources = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this source. It may be repeated.")]
Entities = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this entity. It may be repeated.")]
MinConfidence = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="The least confidence to show. By default the model's threshold; it may be lower."),
]
Level = Annotated[LevelChoice, typer.Option(help="With `country`, a party that acts for a country is shown as it.")]


def export(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="What `score` wrote, or a corpus for ruattitudes and opennre.")
    ],
    table: Annotated[ExportTable, typer.Option(help="What a row stands for.")],
    to: Annotated[
        str, typer.Option(metavar="FILE", help="A .csv, .jsonl or .parquet file. For pairs, also .gexf or .graphml.")
    ],
    by: Annotated[By | None, typer.Option(help="The period that pairs are counted by. By default a month.")] = None,
    since: Since = None,
    until: Until = None,
    source: Sources = None,
    entity: Entities = None,
    min_confidence: MinConfidence = None,
    level: Level = LevelChoice.entity,
    aliases: AliasFile = None,
    timezone: Timezone = None,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="CSV for Excel with Russian settings: semicolons and decimal commas.")
    ] = False,
) -> None:
    """Write one flat table or a graph from a store, with one name for each entity."""
    if table in (ExportTable.ruattitudes, ExportTable.opennre):
        if any((by, since, until, source, entity, min_confidence, aliases, timezone, semicolons, level != "entity")):
            raise AttitudesError(f"--table {table} writes a whole corpus, and takes no option but --to.")
        from attitude_core.export.corpus import export_corpus

        rows = export_corpus(store, table.value, to)
    else:
        from attitude_core.export import export_table

        if semicolons and not to.lower().endswith(".csv"):
            raise AttitudesError(f"--semicolons is for CSV, and {to} does not end in .csv.")
        selection = select(since, until, source, entity, min_confidence, level)
        period = cast(Literal["day", "week", "month"], by.value) if by else None
        rows, unused, unmatched = export_table(store, table.value, to, aliases, timezone, semicolons, selection, period)
        warn_of_unmatched(aliases, unused, unmatched)
    typer.echo(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {without_secrets(to)}")


def select(
    since: Since, until: Until, sources: Sources, entities: Entities, min_confidence: MinConfidence, level: Level
) -> "Selection":
    from attitude_core.export.selection import Selection

    first, last = (moment.date() if moment else None for moment in (since, until))
    return Selection(first, last, tuple(sources or ()), tuple(entities or ()), min_confidence, level.value)


def warn_of_unmatched(aliases: Path | None, unused: Sequence[str], unmatched: Sequence[str]) -> None:
    for alias in unused[:UNUSED_ALIASES_SHOWN]:
        typer.echo(f"attitudes: no entity or source matches {aliases}, {alias}", err=True)
    if len(unused) > UNUSED_ALIASES_SHOWN:
        typer.echo(f"attitudes: and {len(unused) - UNUSED_ALIASES_SHOWN:,} more aliases match none", err=True)
    for message in unmatched:
        typer.echo(f"attitudes: {message}", err=True)
