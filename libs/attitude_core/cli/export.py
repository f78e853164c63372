"""`attitudes export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from attitude_core.errors import AttitudesError

UNUSED_ALIASES_SHOWN = 10


class Table(StrEnum):
    documents = "documents"
    attitudes = "attitudes"
    sentiments = "sentiments"
    entities = "entities"
    rejected = "rejected"


def export(
    store: Annotated[str, typer.Argument(metavar="STORE", help="The folder that `score` wrote.")],
    table: Annotated[Table, typer.Option(help="What a row stands for.")],
    to: Annotated[str, typer.Option(metavar="FILE", help="A .csv, .jsonl or .parquet file.")],
    aliases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of rows such as: Кремль,Россия")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="The time zone to write dates in. By default the one that `score` used.")
    ] = None,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="CSV for Excel with Russian settings: semicolons and decimal commas.")
    ] = False,
) -> None:
    """Write one flat table from a store, with one name for each entity."""
    from attitude_core.export import export_table

    if semicolons and not to.lower().endswith(".csv"):
        raise AttitudesError(f"--semicolons is for CSV, and {to} does not end in .csv.")
    rows, unused = export_table(store, table.value, to, aliases=aliases, timezone=timezone, semicolons=semicolons)
    for alias in unused[:UNUSED_ALIASES_SHOWN]:
        typer.echo(f"attitudes: no entity matches {aliases}, {alias}", err=True)
    if len(unused) > UNUSED_ALIASES_SHOWN:
        typer.echo(f"attitudes: and {len(unused) - UNUSED_ALIASES_SHOWN:,} more aliases match none", err=True)
    typer.echo(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {to}")
