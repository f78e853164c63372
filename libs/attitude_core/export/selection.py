"""What a user asks of a store, and the view that answers it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, get_args

from attitude_core.errors import AttitudesError
from attitude_core.store.views.aliases import Aliases
from attitude_core.store.views.names import Level, StoredEntity, find_entities, resolve_names, shown_source, usual_types
from attitude_core.store.views.view import View

_SOURCES_LISTED = 20


class Resolved(NamedTuple):
    view: View
    types: dict[str, str]  # the usual type of each shown name, the most frequent name first
    unused_aliases: list[str]  # explains the aliases that met no entity and no source
    unmatched: list[str]  # explains the entities and sources that were asked for in vain


@dataclass(frozen=True)
class Selection:
    """A row must meet every condition that is given, and any one of several sources or entities.

    Findings below the model's own threshold are shown only if `min_confidence` is given and they reach it.
    """

    since: date | None = None
    until: date | None = None
    sources: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    min_confidence: float | None = None
    level: Level = "entity"

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise AttitudesError(f"--since {self.since} is after --until {self.until}.")
        if self.level not in get_args(Level):
            raise AttitudesError(f"There is no level {self.level!r}. The levels are: {', '.join(get_args(Level))}.")

    def resolve(
        self, counts: Mapping[StoredEntity, int], sources: Collection[str], aliases: Aliases, timezone: str
    ) -> Resolved:
        """`counts` and `sources` must cover the whole store, so that a name is the same under every filter."""
        shown, unused = resolve_names(counts, sources, aliases, self.level)
        entities = find_entities(self.entities, shown)
        unmatched = [f"no document has the entity {name!r}" for name, found in entities.items() if not found]

        known = sorted({shown_source(source, aliases) for source in sources})
        asked = {name: shown_source(name, aliases).lower() for name in self.sources}
        wanted = {source for source in known if source.lower() in asked.values()}
        choices = ", ".join(known[:_SOURCES_LISTED]) + (" and more" if known[_SOURCES_LISTED:] else "") or "none"
        unmatched += [
            f"no document has the source {name!r}. The store has: {choices}"
            for name, key in asked.items()
            if key not in map(str.lower, wanted)
        ]
        view = View(
            timezone=timezone,
            level=self.level,
            aliases=aliases,
            changes={stored: entity for stored, entity in shown.items() if entity != stored[:2]},
            since=self.since,
            until=self.until,
            sources=frozenset(wanted) if self.sources else None,
            entities=frozenset().union(*entities.values()) if self.entities else None,
            min_confidence=self.min_confidence,
        )
        return Resolved(view, usual_types(shown, counts), unused, unmatched)
