"""The name under which each stored entity and source is shown: joined, gathered by country, and then aliased."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Literal, cast

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.entities.joining import join_names
from attitude_core.entities.officials import own_country
from attitude_core.entities.seats import BUILDINGS
from attitude_core.garbage import gc_paused
from attitude_core.io.batching import batched_by_size
from attitude_core.morphology.countries import seats
from attitude_core.morphology.known import entity_key, known_name
from attitude_core.records import EntityType
from attitude_core.store.views.aliases import Aliases

Level = Literal["entity", "country"]
StoredEntity = tuple[str, str, str | None]  # name, type and country
ShownEntity = tuple[str, str]  # name and type
Joins = Mapping[tuple[str, str], str]  # the name that a stored name and type is joined to, at any level

ENTITY_FIELDS = ["name", "type", "country"]
_COUNTED_AT_ONCE = 4_000_000
_NAMES_CACHED = 200_000
_MIRROR = re.compile(r"\A(?:(?:amp|m|www)\.)+(?=[\w-]+(?:\.[\w-]+)+\Z)", re.I)


def entity_columns(level: Level) -> list[str]:
    """The columns that `entity_rows` reads."""
    own = [f"entities.{field}" for field in ENTITY_FIELDS]
    return [*own, "attitudes.subject", "attitudes.object", "weak_sentiments.label"] if level == "country" else own


def entity_rows(documents: pa.RecordBatch, level: Level) -> pa.RecordBatch:
    """Each entity's name, type and country, and the `row` of its document."""
    flat = documents["entities"].flatten()
    columns = {field: flat.field(field) for field in ENTITY_FIELDS}
    rows = pc.list_parent_indices(documents["entities"])
    # Only the rows of format 1, which kept no countries, have null for their weak findings.
    if level == "country" and (is_old := documents["weak_sentiments"].is_null().take(rows)).true_count:
        old = pa.record_batch({"row": rows, **columns}).filter(is_old)
        countries = _countries_by_name(old, documents["attitudes"])
        columns["country"] = pc.replace_with_mask(columns["country"], is_old, countries)
    return pa.record_batch({"row": rows, **columns})


def entity_keys(entities: pa.RecordBatch | pa.Table) -> pa.Array:
    """One string for each name, type and country."""
    return pc.binary_join_element_wise(*(entities[field] for field in ENTITY_FIELDS), "\0", null_handling="replace")


def _countries_by_name(entities: pa.RecordBatch, attitudes: pa.ListArray) -> pa.Array:
    """A capital stands for its country only where it holds an attitude or is the target of one."""
    capitals = pa.array(seats())

    def keys(rows: pa.Array, names: pa.Array) -> pa.Array:
        return pc.add(pc.multiply(rows, len(capitals)), pc.index_in(names, capitals))

    ends = (keys(pc.list_parent_indices(attitudes), attitudes.flatten().field(end)) for end in ("subject", "object"))
    is_party = pc.is_in(keys(entities["row"], entities["name"]), pa.concat_arrays(ends), skip_nulls=True)
    asked = pc.binary_join_element_wise(is_party.cast(pa.string()), entities["type"], entities["name"], " ")
    distinct = asked.dictionary_encode()
    return pa.array(map(_country_by_name, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


@lru_cache(_NAMES_CACHED)
def _country_by_name(key: str) -> str | None:
    is_party, kind, name = key.split(" ", 2)
    if kind == "PER":
        return None
    return seats().get(name) if name in BUILDINGS or is_party == "true" else own_country(name, cast(EntityType, kind))


def count_names(documents: Iterable[pa.RecordBatch], level: Level) -> Counter[StoredEntity]:
    """How many documents hold each entity."""
    counts: Counter[StoredEntity] = Counter()
    rows = (entity_rows(batch, level).select(ENTITY_FIELDS) for batch in documents)
    for batches in batched_by_size(rows, len, _COUNTED_AT_ONCE):
        counted = pa.Table.from_batches(batches).group_by(ENTITY_FIELDS).aggregate([([], "count_all")]).to_pydict()
        counts.update(dict(zip(zip(*map(counted.get, ENTITY_FIELDS), strict=True), counted["count_all"], strict=True)))
    return counts


def stored_sources(documents: Iterable[pa.RecordBatch]) -> set[str]:
    return {source for batch in documents for source in batch["source"].unique().drop_null().to_pylist()}


def shown_source(source: str, aliases: Aliases) -> str:
    """A site's mobile and AMP mirrors are the site."""
    site = _MIRROR.sub("", source)
    chain = aliases.chain(entity_key(source)) or aliases.chain(entity_key(site))
    name = chain[-1].name if chain else site
    return source if source in aliases.kept else aliases.spelled(name)


def joined_names(counts: Mapping[StoredEntity, int], aliases: Aliases) -> Joins:
    documents: Counter[tuple[str, str]] = Counter()
    for entity, count in counts.items():
        documents[entity[:2]] += count
    with gc_paused():
        return {stored: name for stored, name in join_names(documents).items() if not aliases.undo(stored[0], name)}


def resolve_names(
    counts: Mapping[StoredEntity, int], joined: Joins, sources: Collection[str], aliases: Aliases, level: Level
) -> tuple[dict[StoredEntity, ShownEntity], list[str]]:
    """What each entity is shown as, and the aliases that met no entity and no source."""
    shown = {entity: (joined.get(entity[:2], entity[0]), entity[1]) for entity in counts}
    gathered = {entity: (entity[2], "LOC") for entity in counts if entity[2] and level == "country"}
    if not aliases.rules and not aliases.spellings:
        return shown | gathered, []
    names = {name for name, _ in (*shown.values(), *gathered.values())}
    names |= {*sources, *(_MIRROR.sub("", source) for source in sources)}
    used = {rule for key in set(map(entity_key, names)) for rule in aliases.chain(key)}
    return _apply(aliases, shown | gathered, counts), [str(rule) for rule in aliases.rules.values() if rule not in used]


def usual_types(shown: Mapping[StoredEntity, ShownEntity], counts: Mapping[StoredEntity, int]) -> dict[str, str]:
    """The most frequent type of each shown name. The most frequent name comes first."""
    rows = {
        field: pa.array([own[at] for own in shown.values()], pa.string()) for at, field in enumerate(("name", "type"))
    }
    totals = (
        pa.table(rows | {"count": pa.array(map(counts.get, shown), pa.int64())})
        .group_by(list(rows))
        .aggregate([("count", "sum")])
    )
    ranked = totals.sort_by([("count_sum", "descending"), ("name", "ascending"), ("type", "ascending")])
    types: dict[str, str] = {}
    for name, entity_type in zip(ranked["name"].to_pylist(), ranked["type"].to_pylist(), strict=True):
        types.setdefault(name, entity_type)
    return types


def _apply(
    aliases: Aliases, joined: Mapping[StoredEntity, ShownEntity], counts: Mapping[StoredEntity, int]
) -> dict[StoredEntity, ShownEntity]:
    keys = {stored: entity_key(name) for stored, (name, _) in joined.items()}
    targets = {entity_key(rule.name): rule.name for rule in reversed(aliases.rules.values())}
    in_store: defaultdict[str, Counter[ShownEntity]] = defaultdict(Counter)
    for stored in sorted((stored for stored, key in keys.items() if key in targets), key=joined.__getitem__):
        in_store[keys[stored]][joined[stored]] += counts[stored]

    shown = {}
    for stored, (name, entity_type) in joined.items():
        if chain := aliases.chain(keys[stored]):
            key = entity_key(chain[-1].name)
            # An alias takes the spelling and type that its target has in the store, however the file wrote it.
            if key in in_store:
                name, entity_type = in_store[key].most_common(1)[0][0]
            else:
                name = known_name(targets[key]) or targets[key]
        shown[stored] = aliases.spelled(name), entity_type
    return shown
