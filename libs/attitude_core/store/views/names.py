"""The name under which each stored entity is shown: joined across documents, and then aliased."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.entities.joining import join_names
from attitude_core.morphology.known import entity_key, known_name
from attitude_core.store.views.aliases import Aliases

Entity = tuple[str, str]  # name and type


class ShownNames(NamedTuple):
    changes: dict[Entity, Entity]  # from stored to shown, where the two differ
    types: dict[str, str]  # the usual type of each shown name, the most frequent name first
    wanted: frozenset[str]  # the shown names of the entities that were asked for
    unused: list[str]  # explains the aliases that met no entity
    unmatched: list[str]  # explains the entities that were asked for in vain


def count_names(documents: Iterable[pa.RecordBatch]) -> Counter[Entity]:
    """How many documents hold each entity, from their `entities` column."""
    counts: Counter[Entity] = Counter()
    for batch in documents:
        entities = pc.list_flatten(batch["entities"])
        counts.update(zip(entities.field("name").to_pylist(), entities.field("type").to_pylist(), strict=True))
    return counts


def resolve_names(
    counts: Mapping[Entity, int], aliases: Aliases | None = None, asked: Sequence[str] = ()
) -> ShownNames:
    """`counts` must cover the whole store, so that a name is the same under every filter."""
    joined = join_names(counts)
    shown = {entity: (joined.get(entity, entity[0]), entity[1]) for entity in counts}
    unused = []
    if aliases is not None:
        unused = _unused(aliases, shown)
        shown = _apply(aliases, shown, counts)
    totals: Counter[Entity] = Counter()
    for stored, entity in shown.items():
        totals[entity] += counts[stored]
    types: dict[str, str] = {}
    for name, entity_type in sorted(totals, key=lambda entity: (-totals[entity], entity)):
        types.setdefault(name, entity_type)
    changes = {stored: entity for stored, entity in shown.items() if entity != stored}
    found = _find(asked, shown) if asked else {}
    unmatched = [f"no document has the entity {name!r}" for name, matches in found.items() if not matches]
    return ShownNames(changes, types, frozenset().union(*found.values()), unused, unmatched)


def _find(asked: Sequence[str], shown: dict[Entity, Entity]) -> dict[str, set[str]]:
    """An entity answers to the name that is shown, and to each name that was joined or aliased to it."""
    found: dict[str, set[str]] = {entity_key(name): set() for name in asked}
    for (stored, _), (name, _) in shown.items():
        for key in {entity_key(stored), entity_key(name)} & found.keys():
            found[key].add(name)
    return {name: found[entity_key(name)] for name in asked}


def _apply(aliases: Aliases, joined: dict[Entity, Entity], counts: Mapping[Entity, int]) -> dict[Entity, Entity]:
    keys = {stored: entity_key(name) for stored, (name, _) in joined.items()}
    targets = {entity_key(rule.name): rule.name for rule in reversed(aliases.rules.values())}
    in_store: defaultdict[str, Counter[Entity]] = defaultdict(Counter)
    for stored in sorted(stored for stored, key in keys.items() if key in targets):
        in_store[keys[stored]][joined[stored]] += counts[stored]

    shown = {}
    for stored, (name, entity_type) in joined.items():
        key = keys[stored]
        if chain := aliases.chain(key):
            key = entity_key(chain[-1].name)
            # An alias takes the spelling and type that its target has in the store, however the file wrote it.
            if key in in_store:
                name, entity_type = in_store[key].most_common(1)[0][0]
            else:
                name = known_name(targets[key]) or targets[key]
        shown[stored] = (aliases.spellings[key].name if key in aliases.spellings else name, entity_type)
    return shown


def _unused(aliases: Aliases, joined: dict[Entity, Entity]) -> list[str]:
    present = {entity_key(name) for name, _ in joined.values()}
    used = {rule for key in present & aliases.rules.keys() for rule in aliases.chain(key)}
    joined_to = {entity_key(stored): name for (stored, _), (name, _) in joined.items() if name != stored}
    return [
        f"{rule}: {rule.alias} is shown as {joined_to[key]}, so write that" if key in joined_to else str(rule)
        for key, rule in aliases.rules.items()
        if rule not in used
    ]
