"""Finding rows by their keys, in a store's files and in tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.store.format import TableName
from attitude_core.store.store import Store, conformed, row_groups, table_schema


def stored_rows(
    store: Store, table: TableName, wanted: Mapping[str, pa.ChunkedArray], columns: Sequence[str] | None = None
) -> pa.Table:
    """The rows that have a wanted value in any of those columns. Of other row groups only those columns are read."""
    schema = table_schema(table, columns)
    wanted = {name: pc.unique(values.drop_null()) for name, values in wanted.items() if values.null_count < len(values)}
    found = [schema.empty_table()]
    for file, _ in store.parts(table) if wanted else ():
        for number, keys in enumerate(row_groups(file, list(wanted))):
            hits = reduce(pc.or_, (pc.is_in(keys[name], values) for name, values in wanted.items()))
            if pc.any(hits).as_py():
                [rows] = row_groups(file, schema.names, [number])
                found.append(conformed(rows.filter(hits), schema))
    return pa.concat_tables(found)


def latest(index: pa.Table) -> pa.Table:
    """The last row of each document."""
    return first_of_each(index.sort_by([("chunk", "descending")]), ["doc_id"])


def stored_documents(store: Store, index: pa.Table, columns: Sequence[str]) -> pa.Table:
    """The row of `documents` that each of these rows of the index stands for, or nulls if the document is gone."""
    # Rows keep their chunk's number when they move into a compacted chunk.
    numbers = {max(number, store.chunks[0].number) for number in pc.unique(index["chunk"]).to_pylist()}
    holders = Store(store.root, tuple(chunk for chunk in store.chunks if chunk.number in numbers))
    rows = stored_rows(holders, "documents", {"doc_id": index["doc_id"]}, list({"doc_id", "chunk", *columns}))
    return matching(index, rows, ["doc_id", "chunk"]).select(columns)


def matching(rows: pa.Table, others: pa.Table, by: Sequence[str]) -> pa.Table:
    """For each row, the first of the others that is equal to it in those columns, or nulls."""
    return others.take(_places(rows, others, by))


def among(rows: pa.Table, others: pa.Table, by: Sequence[str]) -> pa.ChunkedArray:
    return _places(rows, others, by).is_valid()


def lacking(rows: pa.Table, others: pa.Table, by: Sequence[str]) -> pa.Table:
    """The rows that are equal to none of the others in those columns."""
    return rows.filter(_places(rows, others, by).is_null())


def first_of_each(rows: pa.Table, by: Sequence[str]) -> pa.Table:
    return rows.take(pc.unique(_places(rows, rows, by)))


def _places(rows: pa.Table, others: pa.Table, by: Sequence[str]) -> pa.ChunkedArray:
    # Arrow's join loses the order of the rows, and refuses columns of lists.
    def keys(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(column.cast(pa.string()) for column in columns), "\0")

    own, other = (keys(table.select(by).columns) if by[1:] else table[by[0]] for table in (rows, others))
    return pc.index_in(own, other.combine_chunks(), skip_nulls=True)
