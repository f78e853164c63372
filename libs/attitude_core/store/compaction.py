"""Rewriting a store as one chunk of large files, without the versions that were replaced."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa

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
                groups = _regroup(_rows(store, table))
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


def _regroup(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    group: list[pa.Table] = []
    size = 0
    for table in tables:
        group.append(table)
        size += table.nbytes
        if size >= GROUP_BYTES:
            yield pa.concat_tables(group)
            group, size = [], 0
    if group:
        yield pa.concat_tables(group)
