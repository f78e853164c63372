"""What a run has read, in its scratch folder.

A text is written once and stays where it is. Later steps pass on narrow rows, with the `path` and `row` of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.location import Location
from attitude_core.store.store import conformed, row_groups

OLDEST_FIRST = [("date", "ascending"), ("file", "ascending"), ("position", "ascending")]
# A reader of one text unpacks its whole row group.
GROUP_BYTES = 2**20


def stage(scratch: Location, groups: Iterable[pa.Table], schema: pa.Schema) -> Location:
    """A row group for each table, in a file with a name of its own, since a task may be run twice."""
    file = scratch / f"{uuid4().hex}.parquet"
    with file.parquet_writer(schema, "lz4", use_dictionary=False, write_statistics=False) as writer:
        for group in groups:
            writer.write_table(group, row_group_size=max(len(group), 1))
    return file


def stage_oldest_first(scratch: Location, rows: pa.Table) -> Location:
    """Then the texts of one chunk lie together in each file, in whatever order the archive had them."""
    rows = rows.combine_chunks()
    pieces = np.array_split(pc.sort_indices(rows, OLDEST_FIRST).to_numpy(), 1 + rows.nbytes // GROUP_BYTES)
    return stage(scratch, (rows.take(piece) for piece in pieces if len(piece)), rows.schema)


def merged(files: Sequence[Location]) -> Iterator[pa.Table]:
    """The rows of files that are each oldest first, oldest first. Few are held if the files cover the same dates."""
    waiting: list[pa.Table] = []
    for groups in zip_longest(*map(row_groups, files)):
        tables = waiting + [group for group in groups if group is not None]
        ends = np.cumsum([len(table) for table in tables])[len(waiting) :] - 1
        rows = pa.concat_tables(tables)
        order = pc.sort_indices(rows, OLDEST_FIRST).to_numpy()
        safe = np.isin(order, ends).argmax() + 1  # a file's next row comes after its last one
        yield rows.take(order[:safe])
        waiting = [rows.take(order[safe:])]
    yield from waiting


def located(file: Location, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The file's rows, with their `path` and `row`."""
    start = 0
    for group in row_groups(file, columns):
        rows = pa.array(np.arange(start, start + len(group)))
        yield group.append_column("path", pa.repeat(file.path, len(group))).append_column("row", rows)
        start += len(group)


def rows_at(root: Location, places: pa.Table, schema: pa.Schema) -> pa.Table:
    """What lies at each `path` and `row`, on the file system of `root`."""
    found, numbers = [schema.empty_table()], [np.arange(0)]
    paths, rows = places["path"].combine_chunks().dictionary_encode(), places["row"].to_numpy()
    for code, path in enumerate(paths.dictionary.to_pylist()):
        own = np.flatnonzero(paths.indices.to_numpy() == code)
        with Location(root.filesystem, path).parquet() as parquet:
            starts = np.cumsum([0, *(parquet.metadata.row_group(n).num_rows for n in range(parquet.num_row_groups))])
            groups = np.searchsorted(starts, rows[own], "right") - 1
            for group in np.unique(groups).tolist():
                numbers.append(inside := own[groups == group])
                whole = parquet.read_row_group(group, schema.names, use_threads=False)
                found.append(conformed(whole.take(rows[inside] - starts[group]), schema))
    return pa.concat_tables(found).take(np.argsort(np.concatenate(numbers)))


def text_lengths(articles: pa.Table) -> pa.ChunkedArray:
    return pc.add(pc.utf8_length(articles["title"]), pc.utf8_length(articles["text"]))
