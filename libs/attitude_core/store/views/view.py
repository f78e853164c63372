"""How a store is to be read. `export` and `report` both read through a view, which is why their counts agree."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.export.selection import Selection
from attitude_core.io.location import Location
from attitude_core.sources.options import DEFAULT_TIMEZONE, find_zone
from attitude_core.store import Store
from attitude_core.store.views.names import Entity


@dataclass(frozen=True)
class View:
    """`changes` and `wanted` come from `resolve_names`."""

    timezone: str
    selection: Selection
    changes: Mapping[Entity, Entity]
    wanted: frozenset[str]


def view_timezone(store: Store, given: str | None) -> str:
    """In another zone than it was read in, a date with no time would show as the day before or after."""
    if given is None:
        runs = [run for run in store.runs() if run.scored]
        given = runs[-1].options.get("timezone", DEFAULT_TIMEZONE) if runs else DEFAULT_TIMEZONE
    try:
        return find_zone(given).key
    except ValueError as error:
        raise AttitudesError(str(error)) from None


def refuse_to_overwrite_inputs(target: Location, store: Store, aliases: Path | None) -> None:
    if target.path.startswith((store.root / "chunks").path + "/"):
        raise AttitudesError(f"{target} is among the store's own files. Write somewhere else.")
    if aliases and target.path == Location.parse(aliases).path:
        raise AttitudesError(f"{target} is the alias file. Write somewhere else.")
    if target.exists() and not target.is_file():
        raise AttitudesError(f"{target} is a folder. Give the name of a file.")
