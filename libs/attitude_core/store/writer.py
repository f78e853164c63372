"""Adding to a store.

There are no locks. A chunk takes the next number by a rename or a conditional write, which only one writer can win.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import UNFINISHED_PREFIX, atomic_write, publish
from attitude_core.io.checksums import measure, sealed
from attitude_core.io.conditional import create_once
from attitude_core.io.location import Location
from attitude_core.store.format import CLAIM, MANIFEST, MARKER, TABLES, VERSION, Chunk, Marker, Part, Run, TableName
from attitude_core.store.store import (
    Store,
    chunk_folder,
    conformed,
    format_version,
    is_store,
    last_chunk_number,
    read_record,
)

_FOUND_IN_EMPTY_FOLDERS = (UNFINISHED_PREFIX, "lost+found", ".DS_Store")
_REPEATED = ["source", "file", "model", "reason", "run"]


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
    return caught_up(Store.open(root))


def caught_up(store: Store) -> Store:
    """The store for a writer to start from: with the chunk that an earlier one claimed before it was killed."""
    if store.root.renames_folders or not (chunk_folder(store.root, store.last_number + 1) / CLAIM).exists():
        return store
    _finish_claimed(store.root, store.last_number + 1)
    return Store.open(store.root)


def _finish_claimed(root: Location, number: int) -> str:
    """Copy into place the staged chunk that the claim names, and give its run. Several writers may do so at once."""
    folder = chunk_folder(root, number)
    run = (folder / CLAIM).read_bytes().decode()
    staged = _staged(root, run, number)
    try:
        paths = [part.path for part in read_record(staged / MANIFEST, Chunk).parts]
        for stray in set(folder.files()) - {*paths, CLAIM, MANIFEST}:  # format 1 left these when it was killed
            root.filesystem.delete_file((folder / stray).path)
        for path in (*paths, MANIFEST):
            root.filesystem.copy_file((staged / path).path, (folder / path).path)
    except (OSError, AttitudesError):
        if not (folder / MANIFEST).exists():  # or else another has finished, and cleared up
            raise
    return run


def _staged(root: Location, run: str, number: int) -> Location:
    return root / "_staging" / run / f"chunk-{number}"


def _write_marker(root: Location, last_chunk: int = 0) -> None:
    atomic_write(root / MARKER, Marker(format_version=VERSION, last_chunk=last_chunk).model_dump_json().encode())


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid4().hex[:8]}"


def save_run(root: Location, run: Run) -> None:
    """Bring the record up to now and write it over its earlier state."""
    run.seconds = round((datetime.now(UTC) - run.started).total_seconds(), 2)
    if run.scored + run.rescored:
        run.share_with_attitudes = round(run.with_attitudes / (run.scored + run.rescored), 4)
    _write_run(root, Run.model_validate(run.model_dump()))  # validation drops any secret


def rewrite_runs(store: Store) -> None:
    """Give the records of format 1 a checksum, and drop their secrets."""
    for run in store.runs():
        if "sources" not in run.model_fields_set:
            _write_run(store.root, run)


def _write_run(root: Location, run: Run) -> None:
    atomic_write(root / "runs" / f"{run.id}.json", sealed(run.model_dump_json(indent=2)))


def write_part(scratch: Location, table: TableName, groups: Iterable[pa.Table]) -> Part:
    """Write under a name of its own, so that a task that is run twice can't touch the other attempt's file."""
    name, rows, days = f"{uuid4().hex}.parquet", 0, []
    schema = TABLES[table]
    # Dictionaries and statistics of texts and findings take a third of the time, and spare a reader nothing.
    described = [field.name for field in schema if field.name != "text" and not pa.types.is_nested(field.type)]
    with (scratch / name).parquet_writer(schema, use_dictionary=_REPEATED, write_statistics=described) as writer:
        for group in (group for group in groups if len(group)):
            writer.write_table(conformed(group, schema))
            rows += len(group)
            if "day" in group.column_names:
                days += [day for day in pc.min_max(group["day"]).as_py().values() if day]
    size, checksums = measure(scratch / name)
    span = (min(days), max(days)) if days else None
    return Part(table=table, name=name, rows=rows, days=span, size=size, checksums=checksums)


class Writer:
    """Parts are written to `scratch`, and only those that a published chunk lists become part of the store."""

    def __init__(self, store: Store, run: str) -> None:
        self.store = store
        self.run = run
        self.scratch = store.root / "_staging" / run
        self.may_hold_claim = False  # then the next writer needs the scratch folder

    def new_chunk(self, model: str | None = None) -> Chunk:
        """A chunk that scores nothing has the model of the one before it."""
        model = model or self.store.chunks[-1].model
        return Chunk(number=self.store.last_number + 1, run=self.run, model=model, models=self.store.models)

    def is_overtaken(self) -> bool:
        return last_chunk_number(self.store.root) != self.store.last_number

    def publish(self, chunk: Chunk) -> None:
        root = self.store.root
        if chunk.compacted or chunk.number == 1:
            # Other programs find the tables by a glob, which must match a file even when a table is empty.
            chunk.parts += [write_part(self.scratch, table, []) for table in ("documents", "rejected")]
        staged = _staged(root, self.run, chunk.number).create()
        for order, part in enumerate(chunk.parts):
            written, part.name = self.scratch / part.name, f"part-{order:05d}.parquet"
            (staged / part.path).parent.create()
            written.move(staged / part.path)
        (staged / MANIFEST).write_bytes(sealed(chunk.model_dump_json()))
        if format_version(root) < VERSION:
            _write_marker(root)  # first, or an earlier release could compact the new fields away
        # Whoever has a scratch folder by now has opened the store before this chunk, and so can never publish.
        rivals = [name for name in self.scratch.parent.names() if name != self.run]
        if self.is_overtaken() or not self._take_number(staged, chunk.number):
            raise OvertakenError(root)
        self.store = Store(root, (chunk,) if chunk.compacted else (*self.store.chunks, chunk))
        _write_marker(root, chunk.number)
        for name in rivals:
            with suppress(OSError):  # a rival that is still writing; it clears up after itself
                (self.scratch.parent / name).delete()

    def _take_number(self, staged: Location, number: int) -> bool:
        root = self.store.root
        if root.renames_folders:
            return publish(staged, chunk_folder(root, number), MANIFEST)
        self.may_hold_claim = True
        create_once(chunk_folder(root, number) / CLAIM, self.run.encode())
        winner = _finish_claimed(root, number)
        self.may_hold_claim = False
        return winner == self.run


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
            if not writer.may_hold_claim:
                writer.scratch.delete()
