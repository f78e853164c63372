"""Rewriting a store as one chunk of large files, without what was replaced or deleted."""

from collections.abc import Iterator
from itertools import chain, islice

import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.io.batching import batched_by_size
from attitude_core.store.format import TableName
from attitude_core.store.store import Store
from attitude_core.store.verification import check_count, verify
from attitude_core.store.writer import caught_up, new_run_id, rewrite_runs, write_part, writing

GROUP_BYTES = 8 * 2**20
# A run picks files of stories by their dates, so those stay small.
GROUPS_IN_FILE: dict[TableName, int] = {
    "documents": 64,
    "rejected": 64,
    "withdrawn": 16,
    "index": 16,
    "stories": 1,
    "inputs": 16,
}


def compact(store: Store) -> Store:
    store = caught_up(store)
    if len(store.chunks) > 1 or any(file.checksums is None for file in store.all_files()):
        check_count(store)
        with writing(store, new_run_id()) as writer:
            chunk = writer.new_chunk()
            chunk.compacted = True
            for table, groups_in_file in GROUPS_IN_FILE.items():
                batches = batched_by_size(_rows(store, table), lambda rows: rows.nbytes, GROUP_BYTES)
                groups = map(pa.concat_tables, batches)
                for first in groups:
                    in_file = chain([first], islice(groups, groups_in_file - 1))
                    chunk.parts.append(write_part(writer.scratch, table, in_file))
            writer.publish(chunk)
        store = writer.store
    # This also finishes a compaction that was killed after it had published.
    if problems := verify(store):
        raise AttitudesError(f"{problems[0]} Nothing was deleted.")
    rewrite_runs(store)
    folder = store.root / "chunks"
    # Oldest first, so that a glob never finds a deleted document without the row that hides it.
    for name in folder.names():
        if store.chunks and name.isdecimal() and int(name) < store.chunks[0].number:
            (folder / name).delete()
    return store


def _rows(store: Store, table: TableName) -> Iterator[pa.Table]:
    if table in ("documents", "rejected"):
        return (pa.Table.from_batches([batch]) for batch in getattr(store, table)())
    return store.scan(table)
