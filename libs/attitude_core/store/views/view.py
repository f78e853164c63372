"""How a store is to be read. `export`, `report` and `digest` all read through a view, so their counts agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.options import DEFAULT_TIMEZONE, find_zone
from attitude_core.store import Store
from attitude_core.store.views.aliases import Aliases
from attitude_core.store.views.corrections import Correction
from attitude_core.store.views.names import ENTITY_FIELDS, Level, ShownEntity, StoredEntity, entity_keys, shown_source
from attitude_core.store.views.officials import Tenures

Period = Literal["day", "week", "month", "quarter", "year"]

# Some crawlers put a site's address before a link that already had it.
_DOUBLED_HOST = r"^https?://[^/?#]*?/?(https?://)"


@dataclass(frozen=True)
class View:
    """Filters and names, resolved for one store. `sources` and `entities` are shown names, and None takes all."""

    timezone: str
    level: Level
    aliases: Aliases
    changes: Mapping[StoredEntity, ShownEntity]
    tenures: Tenures
    since: date | None
    until: date | None
    sources: frozenset[str] | None
    entities: frozenset[str] | None
    min_confidence: float | None
    kinds: tuple[str, ...]
    words: str | None  # a pattern that the title or the text must have
    columns: Mapping[str, str]  # a pattern for each of the archive's own columns
    corrections: Mapping[str, Sequence[Correction]]  # by story, so that they reach reprints too

    @property
    def filter_columns(self) -> list[str]:
        """The columns that `documents` reads."""
        return ["date", "source", *(["title", "text"] if self.words else []), *(["columns"] if self.columns else [])]

    def shown(self, entity: StoredEntity) -> ShownEntity:
        return self.changes.get(entity, entity[:2])

    def shown_rows(self, entities: pa.RecordBatch) -> pa.RecordBatch:
        """The same for rows of `entity_rows`. They get the shown name as `entity`, and the shown `type`."""
        keys, names, types = self._changed
        at = pc.index_in(entity_keys(entities), keys)
        name, kind = pc.coalesce(names.take(at), entities["name"]), pc.coalesce(types.take(at), entities["type"])
        return with_columns(entities, entity=name, type=kind)

    @cached_property
    def _changed(self) -> tuple[pa.Array, ...]:
        stored = {
            field: pa.array([own[at] for own in self.changes], pa.string()) for at, field in enumerate(ENTITY_FIELDS)
        }
        shown = (pa.array([own[at] for own in self.changes.values()], pa.string()) for at in (0, 1))
        return entity_keys(pa.record_batch(stored)), *shown

    def documents(self, batch: pa.RecordBatch, any_day: bool = False) -> pa.RecordBatch:
        """Those that the filters take, with their sources' shown names and their links mended."""
        stored = batch["source"].dictionary_encode()
        shown = pa.array([shown_source(name, self.aliases) for name in stored.dictionary.to_pylist()], pa.string())
        batch = with_columns(batch, source=shown.take(stored.indices))
        if "url" in batch.column_names:
            batch = with_columns(batch, url=mended_links(batch["url"]))
        conditions = [] if any_day else self._in_days(batch)
        if self.sources is not None:
            conditions.append(pc.is_in(batch["source"], pa.array(self.sources, pa.string())))
        for name, pattern in self.columns.items():
            conditions.append(pc.match_substring_regex(pc.map_lookup(batch["columns"], name, "first"), pattern))
        batch = batch.filter(reduce(pc.and_, conditions)) if conditions else batch
        if self.words:
            found = (pc.match_substring_regex(batch[field], self.words) for field in ("title", "text"))
            batch = batch.filter(pc.or_kleene(*found))
        return batch

    def takes(self, findings: pa.RecordBatch) -> pa.Array:
        """Whether each finding is of the wanted days, confidence and kinds. A sentiment has no kind to fail by."""
        conditions = [pc.greater_equal(findings["confidence"], self.min_confidence or 0), *self._in_days(findings)]
        if self.kinds and "kind" in findings.column_names:
            conditions.append(pc.is_in(findings["kind"], pa.array(self.kinds)))
        return reduce(pc.and_, conditions).fill_null(False)

    def _in_days(self, rows: pa.RecordBatch) -> list[pa.Array]:
        """An undated row is in no range."""
        limits = ((pc.greater_equal, self.since), (pc.less_equal, self.until))
        return [compare(period_starts(rows["date"], "day", self.timezone), day) for compare, day in limits if day]


def with_columns(batch: pa.RecordBatch, **columns: pa.Array) -> pa.RecordBatch:
    """The batch with these columns replaced or added."""
    return pa.record_batch(dict(zip(batch.column_names, batch.columns, strict=True)) | columns)


def mended_links(urls: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(urls, _DOUBLED_HOST, r"\1")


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


def refuse_to_overwrite_inputs(target: Location, store: Store, *files: Path | None) -> None:
    """`files` are the alias file, the corrections file and the watch list, as far as the command has them."""
    if target.path.startswith((store.root / "chunks").path + "/"):
        raise AttitudesError(f"{target} is among the store's own files. Write somewhere else.")
    for name, file in zip(("alias file", "corrections file", "watch list"), files, strict=False):
        if file and target.path == Location.parse(file).path:
            raise AttitudesError(f"{target} is the {name}. Write somewhere else.")
    if target.exists() and not target.is_file():
        raise AttitudesError(f"{target} is a folder. Give the name of a file.")
