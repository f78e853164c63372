"""`attitudes export`, and the options that `report` and `digest` share with it."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from attitude_core.cli.score import DAY_FORMATS
from attitude_core.errors import AttitudesError
from attitude_core.garbage import gc_frozen
from attitude_core.io.secrets import without_secrets
from attitude_core.records import KINDS

if TYPE_CHECKING:
    from attitude_core.export.selection import Selection

UNUSED_ALIASES_SHOWN = 10


class ExportTable(StrEnum):
    documents = "documents"
    attitudes = "attitudes"
    sentiments = "sentiments"
    entities = "entities"
    pairs = "pairs"
    names = "names"
    rejected = "rejected"
    ruattitudes = "ruattitudes"
    opennre = "opennre"


class By(StrEnum):
    day = "day"
    week = "week"
    month = "month"
    quarter = "quarter"
    year = "year"
    source = "source"
    kind = "kind"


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
Kinds = Annotated[
    list[str] | None,
    typer.Option(
        "--kind", metavar="KIND", help=f"Only attitudes of this kind: {', '.join(KINDS)}. It may be repeated."
    ),
]
Contains = Annotated[
    list[str] | None,
    typer.Option(metavar="WORD", help="Only documents with this word or phrase, in any form. It may be repeated."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Only documents that had this in the archive, as in topic=Спорт."),
]
Corrections = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A CSV file of rows such as: LINK,Франция,Турция,none")
]


def export(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="What `score` wrote, or a corpus for ruattitudes and opennre.")
    ],
    table: Annotated[ExportTable, typer.Option(help="What a row stands for.")],
    to: Annotated[
        str,
        typer.Option(
            metavar="FILE",
            help="A .csv, .xlsx, .jsonl or .parquet file, or - for standard output. For pairs, also .gexf or .graphml.",
        ),
    ],
    by: Annotated[
        list[By] | None, typer.Option(help="What pairs are counted by. It may be repeated. By default a month.")
    ] = None,
    since: Since = None,
    until: Until = None,
    source: Sources = None,
    entity: Entities = None,
    kind: Kinds = None,
    contains: Contains = None,
    column: Columns = None,
    min_confidence: MinConfidence = None,
    level: Level = LevelChoice.entity,
    aliases: AliasFile = None,
    corrections: Corrections = None,
    timezone: Timezone = None,
    format: Annotated[Literal["csv", "jsonl"] | None, typer.Option(help="For standard output. By default CSV.")] = None,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="CSV for Excel with Russian settings: semicolons and decimal commas.")
    ] = False,
) -> None:
    """Write one flat table or a graph from a store, with one name for each entity."""
    if table in (ExportTable.ruattitudes, ExportTable.opennre):
        filters = since, until, source, entity, kind, contains, column, min_confidence, level != "entity"
        if any((*filters, by, aliases, corrections, timezone, format, semicolons)):
            raise AttitudesError(f"--table {table} writes a whole corpus, and takes no option but --to.")
        from attitude_core.export.corpus import export_corpus

        rows = export_corpus(store, table.value, to)
    else:
        from attitude_core.export import export_table

        selection = select(since, until, source, entity, kind, contains, column, min_confidence, level, corrections)
        keys = [key.value for key in by or ()]
        with gc_frozen():
            made = export_table(store, table.value, to, aliases, timezone, semicolons, selection, keys, format)
        rows = made.rows
        warn_of_unmatched(aliases, made.unused_aliases, made.unmatched)
    if to != "-":
        typer.echo(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {without_secrets(to)}")


def select(
    since: Since,
    until: Until,
    sources: Sources,
    entities: Entities,
    kinds: Kinds,
    contains: Contains,
    columns: Columns,
    min_confidence: MinConfidence,
    level: Level,
    corrections: Corrections,
) -> "Selection":
    from attitude_core.export.selection import Selection

    values = [(name.strip(), value.strip()) for name, _, value in (own.partition("=") for own in columns or ())]
    if not all(map(all, values)):
        raise AttitudesError("--column needs a name and a value, as in --column topic=Спорт.")
    return Selection(
        since=since.date() if since else None,
        until=until.date() if until else None,
        sources=tuple(sources or ()),
        entities=tuple(entities or ()),
        min_confidence=min_confidence,
        level=level.value,
        kinds=tuple(kind.lower() for kind in kinds or ()),
        contains=tuple(contains or ()),
        columns=tuple(values),
        corrections=corrections,
    )


def warn_of_unmatched(aliases: Path | None, unused: Sequence[str], unmatched: Sequence[str]) -> None:
    for alias in unused[:UNUSED_ALIASES_SHOWN]:
        typer.echo(f"attitudes: no entity or source matches {aliases}, {alias}", err=True)
    if len(unused) > UNUSED_ALIASES_SHOWN:
        typer.echo(f"attitudes: and {len(unused) - UNUSED_ALIASES_SHOWN:,} more aliases match none", err=True)
    for message in unmatched:
        typer.echo(f"attitudes: {message}", err=True)
