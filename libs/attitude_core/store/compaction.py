"""Rewriting a store as one chunk of large files, without the versions that were replaced."""

from collections.abc import Iterator
from itertools import chain, islice

import pyarrow as pa

from attitude_core.io.batching import batched_by_size
from attitude_core.store.format import TABLES, TableName
from attitude_core.store.store import Store
from attitude_core.store.writer import new_run_id, write_part, writing

GROUP_BYTES = 8 * 2**20
# A run picks files of stories by their dates, so those stay small.
GROUPS_IN_FILE: dict[TableName, int] = {"documents": 64, "rejected": 64, "index": 16, "stories": 1, "inputs": 16}


def compact(store: Store) -> Store:
    if len(store.chunks) > 1:
        with writing(store, new_run_id()) as writer:
            chunk = writer.new_chunk(store.chunks[-1].model)
            chunk.compacted = True
            for table in TABLES:
                batches = batched_by_size(_rows(store, table), lambda rows: rows.nbytes, GROUP_BYTES)
                groups = map(pa.concat_tables, batches)
                for first in groups:
                    in_file = chain([first], islice(groups, GROUPS_IN_FILE[table] - 1))
                    chunk.parts.append(write_part(writer.scratch, table, in_file))
            writer.publish(chunk)
        store = writer.store
    # This also finishes a compaction that was killed after it had published.
    folder = store.root / "chunks"
    for name in folder.names():
        if store.chunks and name.isdecimal() and int(name) < store.chunks[0].number:
            (folder / name).delete()
    return store


def _rows(store: Store, table: TableName) -> Iterator[pa.Table]:
    if table == "documents":
        return (pa.Table.from_batches([batch]) for batch in store.documents())
    return store.scan(table)
