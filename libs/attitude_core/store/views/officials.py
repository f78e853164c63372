"""When a store shows each well-known official in office.

The model reports nothing between an official and his country. But a famous one often goes without his title, and then
only the store's other documents can tell.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.entities.joining import WELL_KNOWN
from attitude_core.store import Store
from attitude_core.store.views.names import ShownEntity, StoredEntity, entity_columns, entity_rows
from attitude_core.store.views.reading import read_columns

# For each stored name and country, the first and the last date on which a document gives him such a title.
Tenures = Mapping[tuple[str, str], tuple[datetime, datetime]]


def tenures(store: Store, shown: Mapping[StoredEntity, ShownEntity]) -> Tenures:
    untitled = {name: own[0] for (name, kind, country), own in shown.items() if kind == "PER" and not country}
    dates: defaultdict[tuple[str, str], list[datetime]] = defaultdict(list)
    counts: defaultdict[tuple[str, str], int] = defaultdict(int)
    has_officials = any(kind == "PER" and country for _, kind, country in shown)
    for name, country, first, last, count in _titled(store) if has_officials else ():
        official = untitled.get(name, name), country
        dates[official] = [min([first, *dates[official]]), max([last, *dates[official]])]
        counts[official] += count
    spellings = defaultdict(list)
    for name, person in untitled.items():
        spellings[person].append(name)
    return {
        (name, country): (first, last)
        for (person, country), (first, last) in dates.items()
        if counts[person, country] >= WELL_KNOWN
        for name in spellings[person]
    }


def toward_own_country(attitudes: pa.RecordBatch, known: Tenures) -> pa.Array:
    """Before and after his time in office, what he says of his country is news like any other."""
    keys = pc.binary_join_element_wise(attitudes["stored_subject"], attitudes["stored_object"], "\0")
    at, dates = pc.index_in(keys, pa.array(map("\0".join, known), pa.string())), attitudes["date"]
    first, last = (pa.array(own, dates.type).take(at) for own in zip(*known.values(), strict=True))
    return pc.and_(pc.greater_equal(dates, first), pc.less_equal(dates, last)).fill_null(False)


def _titled(store: Store) -> Iterator[tuple[str, str, datetime, datetime, int]]:
    for batch in read_columns(store, ["date", *entity_columns("entity")]):
        rows = pa.table(entity_rows(batch, "entity"))
        rows = rows.append_column("date", batch["date"].take(rows["row"].combine_chunks()))
        wanted = (pc.field("type") == "PER") & pc.field("country").is_valid() & pc.field("date").is_valid()
        groups = rows.filter(wanted).group_by(["name", "country"])
        found = groups.aggregate([("date", "min"), ("date", "max"), ("date", "count")])
        yield from zip(*found.to_pydict().values(), strict=True)
