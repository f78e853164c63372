"""Reading no more of a store than a count needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location
from attitude_core.progress import progress
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS
from attitude_core.store.store import conformed, row_groups

# It passes a store's batches through, to show progress.
Watch = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]

_BATCH_BYTES = 16 * 2**20
_QUIET_BELOW = 10_000


@dataclass(frozen=True)
class Share(Store):
    """Some of a store's files of documents."""

    files: tuple[tuple[Location, pa.Array], ...] = ()

    def document_files(self) -> Iterator[tuple[Location, pa.Array]]:
        return iter(self.files)


def read_columns(store: Store, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """As `Store.documents`, but a column may be one field of a list, as in "entities.name".

    Spans of text are most of a store, and this leaves them on the disk.
    """
    schema = pa.schema(_pruned(pa.struct(DOCUMENTS), [column.split(".") for column in columns]))
    leaves = {column.replace(".", ".list.element.") for column in columns}

    def groups() -> Iterator[pa.Table]:
        for file, replaced in store.document_files():
            # Reading no column that a file has would give no rows.
            for group in row_groups(file, list(leaves | {"doc_id" if len(replaced) else "chunk"})):
                if len(replaced):
                    group = group.filter(pc.invert(pc.is_in(group["doc_id"], replaced)))
                yield conformed(group, schema)

    for tables in batched_by_size(groups(), lambda group: group.nbytes, _BATCH_BYTES):
        yield from pa.concat_tables(tables).combine_chunks().to_batches()


def read_among(store: Store, columns: Sequence[str], column: str, values: pa.Array) -> Iterator[pa.RecordBatch]:
    """The documents whose `column` has one of the values. Of a file that has none, only that column is read."""

    def has_any(file: tuple[Location, pa.Array]) -> bool:
        batches = read_columns(Share(store.root, store.chunks, files=(file,)), [column])
        return any(pc.is_in(batch[column], values).true_count for batch in batches)

    files = tuple(filter(has_any, store.document_files())) if len(values) else ()
    for batch in read_columns(Share(store.root, store.chunks, files=files), [*columns, column]):
        yield batch.filter(pc.is_in(batch[column], values))


def with_progress(title: str, total: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with progress(title, total) as advance:
        for batch in batches:
            yield batch
            if total >= _QUIET_BELOW:
                advance(len(batch))


def _pruned(whole: pa.DataType, paths: list[list[str]]) -> pa.DataType:
    if [] in paths:
        return whole
    if pa.types.is_list(whole):
        return pa.list_(_pruned(whole.value_type, paths))
    rests = {field: [path[1:] for path in paths if path[0] == field.name] for field in whole}
    return pa.struct({field.name: _pruned(field.type, rest) for field, rest in rests.items() if rest})
