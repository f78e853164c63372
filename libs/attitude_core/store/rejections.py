"""Keeping each rejected record once, however often it is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh64_intdigest

from attitude_core.io.location import Location
from attitude_core.sources.news import ROUTINE_REASONS
from attitude_core.store.alarms import Flagged, tally
from attitude_core.store.format import REJECTED, Part
from attitude_core.store.lookup import lacking, stored_rows
from attitude_core.store.staging import stage
from attitude_core.store.store import Store, conformed, row_groups
from attitude_core.store.writer import write_part

_STAGED = pa.schema([*REJECTED, ("version", pa.int64()), ("source", pa.string())])


def rejection_key(file: str, reason: str, record: str, met: Counter[int]) -> int:
    """Leaves out the position, which moves when lines are added, and tells equal records apart by a count in `met`.

    Keys are stored, so this is part of the store's format. It is Spark's `xxhash64` of the three and the count.
    """
    same = reduce(lambda seed, text: xxh64_intdigest(text.encode(), seed), (file, reason, record), 42)
    met[same] += 1
    return (xxh64_intdigest(met[same].to_bytes(4, "little"), same) + 2**63) % 2**64 - 2**63


def stage_rejections(scratch: Location, rows: pa.Table, met: Counter[int]) -> Location:
    """`met` must last for as long as rows of the same file come."""
    records = zip(*rows.select(["file", "reason", "record"]).to_pydict().values(), strict=True)
    keys = pa.array([rejection_key(file, reason, record, met) for file, reason, record in records], pa.int64())
    return stage(scratch, [conformed(rows.append_column("key", keys), _STAGED)], _STAGED)


def write_new_rejections(
    store: Store, scratch: Location, run: str, files: Sequence[Location]
) -> tuple[Part, list[Flagged]]:
    """Write the staged rejections that the store lacks, and flag those that are not routine."""
    keys = {"key": pa.concat_tables(rows for file in files for rows in row_groups(file, ["key"]))["key"]}
    known = pa.concat_tables(stored_rows(store, table, keys, ["key"]) for table in ("rejected", "withdrawn"))
    flagged: list[Flagged] = []

    def new() -> Iterator[pa.Table]:
        for rows in (lacking(rows, known, ["key"]) for file in files for rows in row_groups(file)):
            unusual = rows.filter(pc.invert(pc.is_in(rows["reason"], pa.array(ROUTINE_REASONS))))
            suspects = unusual.select(["source", "file", "version"]).to_pylist()
            flagged.extend(tally(("were rejected", row["source"], row["file"], row["version"]) for row in suspects))
            yield rows.drop_columns("run").append_column("run", pa.repeat(run, len(rows)))

    return write_part(scratch, "rejected", new()), flagged
