"""The name under which each stored entity is shown: joined across documents, and then aliased."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.export.aliases import Aliases, entity_key
from attitude_core.text.joining import join_names
from attitude_core.text.known import known_name

Entity = tuple[str, str]  # name and type


class Names(NamedTuple):
    """`changes` leaves out the entities that are shown as they are stored. `unused` explains aliases that met none."""

    changes: dict[Entity, Entity]
    unused: list[str]


def settle_names(documents: Iterable[pa.RecordBatch], aliases: Aliases | None = None) -> Names:
    """Reads the `entities` column of all the documents, and keeps one count for each distinct name."""
    counts: Counter[Entity] = Counter()
    for batch in documents:
        entities = pc.list_flatten(batch["entities"])
        counts.update(zip(entities.field("name").to_pylist(), entities.field("type").to_pylist(), strict=True))
    joined = join_names(counts)
    shown = {entity: (joined.get(entity, entity[0]), entity[1]) for entity in counts}
    unused = []
    if aliases is not None:
        unused = _unused(aliases, shown)
        shown = _apply(aliases, shown, counts)
    return Names({stored: entity for stored, entity in shown.items() if entity != stored}, unused)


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
