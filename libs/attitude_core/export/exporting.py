"""From a store to a file."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.export.aliases import read_aliases
from attitude_core.export.files import check_target, write_table
from attitude_core.export.names import Names, settle_names
from attitude_core.export.tables import TABLES, TABLES_WITH_NAMES, flat_table
from attitude_core.progress import progress
from attitude_core.sources.news.options import DEFAULT_TIMEZONE, find_zone
from attitude_core.store import Store
from attitude_core.store.location import Location

_QUIET_BELOW = 10_000


class Exported(NamedTuple):
    rows: int
    unused_aliases: list[str]


def export_table(
    store_uri: str | Path,
    table: str,
    to: str | Path,
    aliases: Path | None = None,
    timezone: str | None = None,
    semicolons: bool = False,
) -> Exported:
    """Whatever can be wrong with the arguments is found before the store is read."""
    if table not in TABLES:
        raise AttitudesError(f"There is no table {table!r}. The tables are: {', '.join(TABLES)}.")
    store, target = Store.open(store_uri), Location.parse(to)
    check_target(target)
    if target.path.startswith((store.root / "chunks").path + "/"):
        raise AttitudesError(f"{to} is among the store's own files. Write the table somewhere else.")
    if aliases and target.path == Location.parse(aliases).path:
        raise AttitudesError(f"{to} is the alias file. Write the table somewhere else.")
    rules = read_aliases(aliases) if aliases else None
    zone = _zone(store, timezone)

    total = sum(part.rows for _, part in store.parts("rejected")) if table == "rejected" else sum(store.models.values())
    names = Names({}, [])
    if table in TABLES_WITH_NAMES:
        names = settle_names(_with_progress("Joining names", total, store.documents(["entities"])), rules)
    rows = flat_table(store, table, names.changes, zone, partial(_with_progress, f"Exporting {table}", total))
    return Exported(write_table(rows, target, semicolons), names.unused)


def _zone(store: Store, given: str | None) -> str:
    """In another zone than it was read in, a date with no time would show as the day before or after."""
    if given is None:
        runs = [run for run in store.runs() if run.scored]
        given = runs[-1].options.get("timezone", DEFAULT_TIMEZONE) if runs else DEFAULT_TIMEZONE
    try:
        return find_zone(given).key
    except ValueError as error:
        raise AttitudesError(str(error)) from None


def _with_progress(title: str, total: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with progress(title, total) as advance:
        for batch in batches:
            yield batch
            if total >= _QUIET_BELOW:
                advance(len(batch))
