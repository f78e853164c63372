"""From a store to a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from attitude_core.errors import AttitudesError
from attitude_core.export.files import GRAPH_FORMATS, Target, write_table
from attitude_core.export.selection import Selection
from attitude_core.store import Store
from attitude_core.store.views.aliases import read_aliases
from attitude_core.store.views.names import StoredEntity, count_names, entity_columns, usual_types
from attitude_core.store.views.reading import read_columns, with_progress
from attitude_core.store.views.tables import TABLES, flat_table, names_table
from attitude_core.store.views.view import Period, refuse_to_overwrite_inputs, view_timezone

_EVERYTHING = Selection()
_BY = (*get_args(Period), "source", "kind")


class Exported(NamedTuple):
    """`unmatched` explains what was asked for and is not in the store, and the undated documents that were left out."""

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
    by: str | Sequence[str] | None = None,
    format: str | None = None,
) -> Exported:
    """Whatever can be wrong with the arguments is found before the store is read. Pairs are by month unless told."""
    store, target = Store.open(store_uri), Target.parse(to, format, semicolons)
    is_graph, by = target.format in GRAPH_FORMATS, [by] if isinstance(by, str) else by or []
    _check_choices(table, is_graph, selection, by)
    if target.file:
        refuse_to_overwrite_inputs(target.file, store, aliases, selection.corrections)
    rules = read_aliases(aliases)
    zone = view_timezone(store, timezone)

    total = sum(part.rows for _, part in store.parts("rejected")) if table == "rejected" else sum(store.models.values())
    counts: Mapping[StoredEntity, int] = {}
    if has_names := bool(selection.entities or selection.corrections) or table not in ("documents", "rejected"):
        documents = read_columns(store, entity_columns(selection.level))
        counts = count_names(with_progress("Joining names", total, documents), selection.level)
    view, shown, _, unused, unmatched = selection.resolve(store, counts, rules, zone)
    unused = unused if has_names else []
    watch = partial(with_progress, f"Exporting {table}", total)
    if not is_graph and table != "pairs":
        whole = names_table(store, view, watch) if table == "names" else flat_table(store, table, view, watch)
        return Exported(write_table(whole, target), unused, unmatched)

    # DuckDB and NetworkX take a moment to load, and the other tables need neither.
    from attitude_core.export.graphs import write_graph
    from attitude_core.export.pairs import count_pairs

    with count_pairs(store, view, [] if is_graph else by or ["month"], watch) as pairs:
        rows = write_graph(pairs, usual_types(shown, counts), target) if is_graph else write_table(pairs, target)
    return Exported(rows, unused, unmatched)


def _check_choices(table: str, is_graph: bool, selection: Selection, by: Sequence[str]) -> None:
    if table not in TABLES:
        raise AttitudesError(f"There is no table {table!r}. The tables are: {', '.join(TABLES)}.")
    if is_graph and table not in ("pairs", "attitudes"):
        raise AttitudesError(f"A graph can't be made of {table}. Use --table pairs.")
    if by and is_graph:
        raise AttitudesError("A graph has one edge for a pair, so --by does not apply. Use --since and --until.")
    if by and table != "pairs":
        raise AttitudesError(f"--by is for --table pairs, and {table} is not counted by period.")
    if set(by) - set(_BY) or len(set(by) & set(get_args(Period))) > 1:
        raise AttitudesError(
            f"Pairs can't be counted by {' and '.join(by)}. Give one period at most: {', '.join(_BY)}."
        )
    if table == "rejected" and replace(selection, min_confidence=selection.min_confidence or None) != _EVERYTHING:
        raise AttitudesError("Rejected records have no date, source, entities or confidence. Leave the filters out.")
    if table in ("documents", "names") and selection.min_confidence:
        raise AttitudesError(
            f"{table.title()} have no confidence. Leave out --min-confidence, or use --table attitudes."
        )
    if selection.kinds and table not in ("attitudes", "pairs"):
        raise AttitudesError(f"{table.title()} have no kind. Leave out --kind, or use --table attitudes or pairs.")
