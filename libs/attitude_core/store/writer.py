"""Adding to a store. There are no locks: a chunk takes the next number by a rename, which only one writer can win."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import UNFINISHED_PREFIX, atomic_write, publish
from attitude_core.io.location import Location
from attitude_core.store.format import MANIFEST, MARKER, TABLES, VERSION, Chunk, Marker, Part, Run, TableName
from attitude_core.store.store import Store, chunk_folder, format_version, is_store, last_chunk_number

_FOUND_IN_EMPTY_FOLDERS = (UNFINISHED_PREFIX, "lost+found", ".DS_Store")


class OvertakenError(AttitudesError):
    def __init__(self, root: Location) -> None:
        super().__init__(
            f"Another run wrote to {root} while this one was working, so this one stopped. "
            "The store is whole. Run the same command again when the other has finished."
        )


def open_or_create(root: Location) -> Store:
    if root.is_file():
        raise AttitudesError(f"{root} is a file, and a store is a folder. Give a new folder, an empty one or a store.")
    names = [name for name in root.names() if not name.startswith(_FOUND_IN_EMPTY_FOLDERS)]
    if not names:
        _write_marker(root)
    elif not is_store(root):
        raise AttitudesError(
            f"{root} is not a store and holds something else, such as {names[0]}. "
            "Give a new folder, an empty one or a store."
        )
    return Store.open(root)


def _write_marker(root: Location) -> None:
    atomic_write(root / MARKER, Marker(format_version=VERSION).model_dump_json().encode())


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid4().hex[:8]}"


def save_run(root: Location, run: Run) -> None:
    """Bring the record up to now and write it over its earlier state."""
    run.seconds = round((datetime.now(UTC) - run.started).total_seconds(), 2)
    if run.scored + run.rescored:
        run.share_with_attitudes = round(run.with_attitudes / (run.scored + run.rescored), 4)
    atomic_write(root / "runs" / f"{run.id}.json", run.model_dump_json(indent=2).encode())


def write_part(scratch: Location, table: TableName, groups: Iterable[pa.Table]) -> Part:
    """Write under a name of its own, so that a task that is run twice can't touch the other attempt's file."""
    name, rows, days = f"{uuid4().hex}.parquet", 0, []
    schema = TABLES[table]
    with (scratch / name).parquet_writer(schema) as writer:
        for group in (group for group in groups if len(group)):
            writer.write_table(group.select(schema.names).cast(schema))
            rows += len(group)
            if "day" in schema.names:
                days += [day for day in pc.min_max(group["day"]).as_py().values() if day]
    return Part(table=table, name=name, rows=rows, days=(min(days), max(days)) if days else None)


class Writer:
    """Parts are written to `scratch`, and only those that a published chunk lists become part of the store."""

    def __init__(self, store: Store, run: str) -> None:
        self.store = store
        self.run = run
        self.scratch = store.root / "_staging" / run

    def new_chunk(self, model: str) -> Chunk:
        return Chunk(number=self.store.last_number + 1, run=self.run, model=model, models=self.store.models)

    def is_overtaken(self) -> bool:
        return last_chunk_number(self.store.root) != self.store.last_number

    def publish(self, chunk: Chunk) -> None:
        root = self.store.root
        if chunk.compacted or chunk.number == 1:
            # Other programs find the tables by a glob, which must match a file even when a table is empty.
            chunk.parts += [write_part(self.scratch, table, []) for table in ("documents", "rejected")]
        staged = (self.scratch / f"chunk-{chunk.number}").create()
        for order, part in enumerate(chunk.parts):
            written, part.name = self.scratch / part.name, f"part-{order:05d}.parquet"
            written.move((staged / part.table).create() / part.name)
        (staged / MANIFEST).write_bytes(chunk.model_dump_json().encode())
        if format_version(root) < VERSION:
            _write_marker(root)  # first, or an earlier release could compact the new fields away
        # Whoever has a scratch folder by now has opened the store before this chunk, and so can never publish.
        rivals = [name for name in self.scratch.parent.names() if name != self.run]
        if self.is_overtaken() or not publish(staged, chunk_folder(root, chunk.number), MANIFEST):
            raise OvertakenError(root)
        self.store = Store(root, (chunk,) if chunk.compacted else (*self.store.chunks, chunk))
        for name in rivals:
            with suppress(OSError):  # a rival that is still writing; it clears up after itself
                (self.scratch.parent / name).delete()


@contextmanager
def writing(store: Store, run: str) -> Iterator[Writer]:
    writer = Writer(store, run)
    writer.scratch.create()
    try:
        yield writer
    except Exception as error:
        # The winner deletes the loser's scratch folder, which the loser meets as some file gone missing.
        if not isinstance(error, OvertakenError) and writer.is_overtaken():
            raise OvertakenError(store.root) from error
        raise
    finally:
        with suppress(OSError):
            writer.scratch.delete()
