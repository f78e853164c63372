"""How a store is to be read. `export` and `report` both read through a view, which is why their counts agree."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import reduce
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.options import DEFAULT_TIMEZONE, find_zone
from attitude_core.store import Store
from attitude_core.store.views.aliases import Aliases
from attitude_core.store.views.names import Level, ShownEntity, StoredEntity, shown_source

Period = Literal["day", "week", "month"]


@dataclass(frozen=True)
class View:
    """Filters and names, resolved for one store. `sources` and `entities` are shown names, and None takes all."""

    timezone: str
    level: Level
    aliases: Aliases
    changes: Mapping[StoredEntity, ShownEntity]
    since: date | None
    until: date | None
    sources: frozenset[str] | None
    entities: frozenset[str] | None
    min_confidence: float | None

    def shown(self, entity: StoredEntity) -> ShownEntity:
        return self.changes.get(entity, entity[:2])

    def documents(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Those of the wanted days and sources, with their sources' shown names. An undated one is in no range."""
        stored = batch["source"].dictionary_encode()
        shown = pa.array([shown_source(name, self.aliases) for name in stored.dictionary.to_pylist()], pa.string())
        batch = batch.set_column(batch.schema.get_field_index("source"), "source", shown.take(stored.indices))
        conditions = []
        if self.since:
            conditions.append(pc.greater_equal(period_starts(batch["date"], "day", self.timezone), self.since))
        if self.until:
            conditions.append(pc.less_equal(period_starts(batch["date"], "day", self.timezone), self.until))
        if self.sources is not None:
            conditions.append(pc.is_in(batch["source"], pa.array(self.sources, pa.string())))
        return batch.filter(reduce(pc.and_, conditions)) if conditions else batch


def period_starts(dates: pa.Array, period: Period, timezone: str) -> pa.Array:
    """The first day of each moment's period, by the clocks of `timezone`. A week starts on Monday."""
    local = pc.local_timestamp(dates.cast(pa.timestamp("us", timezone)))
    return pc.floor_temporal(local, unit=period, week_starts_monday=True).cast(pa.date32())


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
