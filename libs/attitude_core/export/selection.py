"""What a user asks of a store, and the view that answers it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple, get_args

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.morphology.known import entity_key
from attitude_core.records import KINDS
from attitude_core.store import Store
from attitude_core.store.views.aliases import Aliases
from attitude_core.store.views.corrections import Correction, read_corrections
from attitude_core.store.views.findings import ENDS, by_document, finding_columns, named_findings
from attitude_core.store.views.names import (
    Joins,
    Level,
    ShownEntity,
    StoredEntity,
    joined_names,
    resolve_names,
    shown_source,
    stored_sources,
)
from attitude_core.store.views.officials import tenures
from attitude_core.store.views.reading import read_among, read_columns
from attitude_core.store.views.search import find_entities, words_pattern
from attitude_core.store.views.view import View, mended_links

_LISTED = 20


class Resolved(NamedTuple):
    view: View
    shown: Mapping[StoredEntity, ShownEntity]
    joined: Joins
    unused_aliases: list[str]  # explains the aliases that met no entity and no source
    unmatched: list[str]  # explains what was asked for in vain, and the undated documents that are left out


@dataclass(frozen=True)
class Selection:
    """A row must meet every condition that is given, and any one of several sources, entities, kinds or words.

    Findings below the model's own threshold are shown only if `min_confidence` is given and they reach it.
    """

    since: date | None = None
    until: date | None = None
    sources: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    min_confidence: float | None = None
    level: Level = "entity"
    kinds: tuple[str, ...] = ()
    contains: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()  # the name of one of the archive's own columns, and a value
    corrections: Path | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise AttitudesError(f"--since {self.since} is after --until {self.until}.")
        if self.level not in get_args(Level):
            raise AttitudesError(f"There is no level {self.level!r}. The levels are: {', '.join(get_args(Level))}.")
        for kind in (kind for kind in self.kinds if kind not in KINDS):
            raise AttitudesError(f"There is no kind {kind!r}. The kinds are: {', '.join(KINDS)}.")
        # A mistake in these should not wait until the store has been read.
        words_pattern(self.contains)
        read_corrections(self.corrections)

    def __str__(self) -> str:
        """The filters in words, or nothing."""
        parts = [
            self.since and f"from {self.since}",
            self.until and f"until {self.until}",
            self.sources and f"in {', '.join(self.sources)}",
            self.entities and f"about {listed(self.entities)}",
            self.kinds and f"of the kind {' or '.join(self.kinds)}",
            self.contains and f"with the word {' or '.join(self.contains)}",
            *(f"with the {name} {value}" for name, value in self.columns),
            self.min_confidence is not None and f"with confidence from {self.min_confidence}",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))

    def resolve(
        self,
        store: Store,
        counts: Mapping[StoredEntity, int],
        aliases: Aliases,
        timezone: str,
        part: Store | None = None,
    ) -> Resolved:
        """`counts` must not depend on the filters, so that a name is the same under all of them.

        If they are of only a `part` of the store, an alias or a correction that meets nothing in them is no mistake.
        """
        is_whole = part is None
        sources = stored_sources(read_columns(store, ["source"])) if self.sources or aliases.rules else set()
        joined = joined_names(counts, aliases)
        shown, unused = resolve_names(counts, joined, sources, aliases, self.level)
        entities = find_entities(self.entities, shown)
        documents = "document" if is_whole else "recent document"
        unmatched = [f"no {documents} has the entity {name!r}" for name, found in entities.items() if not found]
        # A name in another case may be somebody else's, as Светлова is, so the user is told.
        keys = (
            {entity_key(name) for entity, own in shown.items() for name in (entity[0], own[0])} if entities else set()
        )
        unmatched += [
            f"the name {name!r} is taken for {listed(sorted(found))}"
            for name, found in entities.items()
            if found and not name.isascii() and entity_key(name) not in keys
        ]

        known = sorted({shown_source(source, aliases) for source in sources})
        asked = {name: shown_source(name, aliases).lower() for name in self.sources}
        wanted = {source for source in known if source.lower() in asked.values()}
        unmatched += [
            f"no document has the source {name!r}. The store has: {listed(known)}"
            for name, key in asked.items()
            if key not in map(str.lower, wanted)
        ]
        columns, missing = _column_patterns(store, self.columns)
        if corrections := read_corrections(self.corrections):
            own = shown if self.level == "entity" else resolve_names(counts, joined, sources, aliases, "entity")[0]
            corrections = _with_stored_names(corrections, own)
        view = View(
            timezone=timezone,
            level=self.level,
            aliases=aliases,
            changes=_changes(shown),
            tenures=tenures(part or store, shown),
            since=self.since,
            until=self.until,
            sources=frozenset(wanted) if self.sources else None,
            entities=_all_of(entities),
            min_confidence=self.min_confidence,
            kinds=self.kinds,
            words=words_pattern(self.contains) if self.contains else None,
            columns=columns,
            corrections=_by_story(store, corrections),
        )
        used = set(_used_corrections(store, view) if is_whole else corrections)
        unmatched += [f"no finding matches {self.corrections}, {one}" for one in corrections if one not in used]
        unmatched += [*missing, *_undated(store, view), *_kindless(store, view)]
        return Resolved(view, shown, joined, unused if is_whole else [], unmatched)

    def at_level(self, level: Level, counts: Mapping[StoredEntity, int], resolved: Resolved) -> Resolved:
        """What `resolve` gave, at another level. Joins, terms of office and corrections are the same at each."""
        shown, _ = resolve_names(counts, resolved.joined, (), resolved.view.aliases, level)
        entities = _all_of(find_entities(self.entities, shown))
        view = replace(resolved.view, level=level, changes=_changes(shown), entities=entities)
        return resolved._replace(view=view, shown=shown)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED:,} more" if names[_LISTED:] else "") or "none"


def _changes(shown: Mapping[StoredEntity, ShownEntity]) -> dict[StoredEntity, ShownEntity]:
    return {stored: entity for stored, entity in shown.items() if entity != stored[:2]}


def _all_of(found: Mapping[str, set[str]]) -> frozenset[str] | None:
    return frozenset().union(*found.values()) if found else None


def _undated(store: Store, view: View) -> Iterator[str]:
    counts: Counter[str | None] = Counter()
    for batch in read_columns(store, view.filter_columns) if view.since or view.until else ():
        counts.update(view.documents(batch.filter(batch["date"].is_null()), any_day=True)["source"].to_pylist())
    if counts:
        sources = listed([f"{count:,} from {source or 'no source'}" for source, count in counts.most_common()])
        yield f"the dates leave out {counts.total():,} undated document{'s' * (counts.total() > 1)}: {sources}"


def _kindless(store: Store, view: View) -> Iterator[str]:
    batches = read_columns(store, [*view.filter_columns, "attitudes.label", "attitudes.kind"]) if view.kinds else ()
    if count := sum(view.documents(batch)["attitudes"].flatten().field("kind").null_count for batch in batches):
        yield f"--kind leaves out attitudes that have no kind, being implied or from an older model: {count:,}"


def _column_patterns(store: Store, asked: Sequence[tuple[str, str]]) -> tuple[dict[str, str], list[str]]:
    """A pattern for each stored column, which finds a wanted value alone or in a list, and what was not found."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    names: dict[str, str] = {}
    for batch in read_columns(store, ["columns"]) if asked else ():
        names |= {name.lower(): name for name in batch["columns"].keys.unique().to_pylist()}
        for name in {names[name.lower()] for name, _ in asked if name.lower() in names}:
            values[name].update(pc.map_lookup(batch["columns"], name, "first").drop_null().unique().to_pylist())
    patterns: defaultdict[str, list[str]] = defaultdict(list)
    missing = []
    for name, value in asked:
        if name.lower() not in names:
            raise AttitudesError(f"No document has the column {name!r}. The store has: {listed(sorted(names))}.")
        name, spelled = names[name.lower()], re.sub("[её]", "[её]", re.escape(value.lower()))
        patterns[name].append(pattern := rf"(?:^|[,;|])\s*{spelled}\s*(?:$|[,;|])")
        if not any(re.search(pattern, own, re.I) for own in values[name]):
            seen = sorted({item.strip() for own in values[name] for item in re.split("[,;|]", own)})
            missing.append(f"no document has the {name} {value!r}. The store has: {listed(seen)}")
    return {name: f"(?i){'|'.join(own)}" for name, own in patterns.items()}, missing


def _with_stored_names(corrections: list[Correction], shown: Mapping[StoredEntity, ShownEntity]) -> list[Correction]:
    found = find_entities([name for correction in corrections for name in correction.ends], shown)
    stored = defaultdict(set)
    for entity, (name, _) in shown.items():
        stored[name].add(entity[0])
    names = {asked: frozenset(name for one in own for name in stored[one]) for asked, own in found.items()}
    return [replace(correction, stored=tuple(names[end] for end in correction.ends)) for correction in corrections]


def _by_story(store: Store, corrections: list[Correction]) -> dict[str, list[Correction]]:
    stories: defaultdict[str, list[Correction]] = defaultdict(list)
    asked = mended_links(pa.array([correction.document for correction in corrections], pa.string()))
    for batch in read_columns(store, ["doc_id", "url", "story"]) if corrections else ():
        for names in map(mended_links, (batch["doc_id"], batch["url"])):
            named = pa.table({"name": names, "story": batch["story"]}).filter(pc.is_in(names, asked))
            for name, story in zip(*named.to_pydict().values(), strict=True):
                stories[story] += [corrections[at] for at in pc.indices_nonzero(pc.equal(asked, name)).to_pylist()]
    return dict(stories)


def _used_corrections(store: Store, view: View) -> Iterable[Correction]:
    view = replace(view, min_confidence=0)
    for table, ends in ENDS.items():
        columns = finding_columns(view, table, ["label", "confidence"])
        for batch in read_among(store, columns, "story", pa.array(view.corrections.keys(), pa.string())):
            for findings in by_document(named_findings(batch, table, view).to_pylist()):
                yield from (one for one in view.corrections[findings[0]["story"]] if one.find(findings, ends))
