"""From a store to a file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.export.files import GRAPH_SUFFIXES, check_target, write_table
from attitude_core.export.selection import Selection
from attitude_core.io.location import Location
from attitude_core.progress import progress
from attitude_core.store import Store
from attitude_core.store.views.aliases import read_aliases
from attitude_core.store.views.names import StoredEntity, count_names, entity_columns, stored_sources
from attitude_core.store.views.tables import TABLES, flat_table
from attitude_core.store.views.view import Period, refuse_to_overwrite_inputs, view_timezone

_QUIET_BELOW = 10_000
_EVERYTHING = Selection()


class Exported(NamedTuple):
    """`unmatched` explains the entities and sources that were asked for and are not in the store."""

    rows: int
    unused_aliases: list[str]
    unmatched: list[str]


def export_table(
    store_uri: str | Path,
    table: str,
    to: str | Path,
    aliases: Path | None = None,
    timezone: str | None = None,
    semicolons: bool = False,
    selection: Selection = _EVERYTHING,
    by: Period | None = None,
) -> Exported:
    """Whatever can be wrong with the arguments is found before the store is read. Pairs are by month unless told."""
    store, target = Store.open(store_uri), Location.parse(to)
    is_graph = check_target(target) in GRAPH_SUFFIXES
    _check_choices(table, is_graph, selection, by)
    refuse_to_overwrite_inputs(target, store, aliases)
    rules = read_aliases(aliases)
    zone = view_timezone(store, timezone)

    total = sum(part.rows for _, part in store.parts("rejected")) if table == "rejected" else sum(store.models.values())
    counts: Mapping[StoredEntity, int] = {}
    if has_names := bool(selection.entities) or table not in ("documents", "rejected"):
        documents = store.documents(entity_columns(selection.level))
        counts = count_names(_with_progress("Joining names", total, documents), selection.level)
    sources = stored_sources(store.documents(["source"])) if selection.sources or rules.rules else set()
    view, types, unused, unmatched = selection.resolve(counts, sources, rules, zone)
    unused = unused if has_names else []
    watch = partial(_with_progress, f"Exporting {table}", total)
    if not is_graph and table != "pairs":
        return Exported(write_table(flat_table(store, table, view, watch), target, semicolons), unused, unmatched)

    # DuckDB and NetworkX take a moment to load, and the other tables need neither.
    from attitude_core.export.graphs import write_graph
    from attitude_core.export.pairs import count_pairs

    attitudes = flat_table(store, "attitudes", view, watch, evidence=False)
    with count_pairs(attitudes, None if is_graph else by or "month", zone) as pairs:
        rows = write_graph(pairs, types, target) if is_graph else write_table(pairs, target, semicolons)
    return Exported(rows, unused, unmatched)


def _check_choices(table: str, is_graph: bool, selection: Selection, by: Period | None) -> None:
    if table not in TABLES:
        raise AttitudesError(f"There is no table {table!r}. The tables are: {', '.join(TABLES)}.")
    if is_graph and table not in ("pairs", "attitudes"):
        raise AttitudesError(f"A graph can't be made of {table}. Use --table pairs.")
    if by and is_graph:
        raise AttitudesError("A graph has one edge for a pair, so --by does not apply. Use --since and --until.")
    if by and table != "pairs":
        raise AttitudesError(f"--by is for --table pairs, and {table} is not counted by period.")
    if table == "rejected" and replace(selection, min_confidence=selection.min_confidence or None) != _EVERYTHING:
        raise AttitudesError("Rejected records have no date, source, entities or confidence. Leave the filters out.")
    if table == "documents" and selection.min_confidence:
        raise AttitudesError("Documents have no confidence. Leave out --min-confidence, or use --table attitudes.")


def _with_progress(title: str, total: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with progress(title, total) as advance:
        for batch in batches:
            yield batch
            if total >= _QUIET_BELOW:
                advance(len(batch))
