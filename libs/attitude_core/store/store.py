"""Reading a store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ValidationError

from attitude_core.errors import AttitudesError
from attitude_core.io.checksums import CheckedFile, DamageError, unsealed
from attitude_core.io.location import Location
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.news.privacy import without_personal_details
from attitude_core.store.format import MANIFEST, MARKER, TABLES, VERSION, Chunk, Marker, Part, Run, TableName

Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True)
class Store:
    """The store as it was when it was opened. Chunks that are published later are not seen."""

    root: Location
    chunks: tuple[Chunk, ...]

    @classmethod
    def open(cls, uri: str | Path | Location) -> "Store":
        root = uri if isinstance(uri, Location) else Location.parse(uri)
        if not is_store(root):
            raise AttitudesError(f"{root} is not a store: it has no {MARKER}. `attitudes score --out` writes stores.")
        marker = read_record(root / MARKER, Marker)
        if (version := marker.format_version) > VERSION:
            raise AttitudesError(
                f"{root} has store format {version}, and this release reads up to format {VERSION}. Upgrade attitudes."
            )
        chunks = []
        for number in range(max(last_chunk_number(root), marker.last_chunk), 0, -1):
            chunks.append(read_record(chunk_folder(root, number) / MANIFEST, Chunk))
            if chunks[-1].compacted:
                break
        return cls(root, tuple(reversed(chunks)))

    @property
    def last_number(self) -> int:
        return self.chunks[-1].number if self.chunks else 0

    @property
    def models(self) -> dict[str, int]:
        """How many documents each model scored, counting the newest version of each."""
        return self.chunks[-1].models if self.chunks else {}

    def documents(self, columns: Sequence[str] | None = None) -> pa.RecordBatchReader:
        """The newest version of each document, with the columns of `format.DOCUMENTS`."""
        schema = table_schema("documents", columns)

        def batches() -> Iterator[pa.RecordBatch]:
            for file, replaced in self.document_files():
                for group in row_groups(file, list({*schema.names, "doc_id"})):
                    if len(replaced):
                        group = group.filter(pc.invert(pc.is_in(group["doc_id"], replaced)))
                    yield from _public(conformed(group, schema)).to_batches(max_chunksize=1024)

        return pa.RecordBatchReader.from_batches(schema, batches())

    def rejected(self) -> pa.RecordBatchReader:
        def batches() -> Iterator[pa.RecordBatch]:
            withdrawn = self.table("withdrawn")["key"]
            for group in self.scan("rejected"):
                yield from group.filter(pc.invert(pc.is_in(group["key"], withdrawn))).to_batches(max_chunksize=1024)

        return pa.RecordBatchReader.from_batches(TABLES["rejected"], batches())

    def runs(self) -> list[Run]:
        """The records of all runs, oldest first."""
        folder = self.root / "runs"
        runs = [read_record(folder / name, Run) for name in folder.names() if name.endswith(".json")]
        return sorted(runs, key=lambda run: run.started)

    def parts(self, table: TableName) -> Iterator[tuple[Location, Part]]:
        """The table's files that hold rows, oldest first."""
        for chunk in self.chunks:
            yield from self._parts(chunk, table)

    def scan(self, table: TableName, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """All rows, those that were replaced too, a row group at a time."""
        for file, part in self.parts(table):
            for group in row_groups(file, columns):
                group = conformed(group, table_schema(table, columns))
                yield group if part.checksums else _public(group)

    def table(self, table: TableName, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.concat_tables([table_schema(table, columns).empty_table(), *self.scan(table, columns)])

    def all_files(self) -> list[CheckedFile]:
        """The files of all tables, oldest first."""
        return [self._file(chunk, part) for chunk in self.chunks for part in chunk.parts]

    def document_files(self) -> Iterator[tuple[Location, pa.Array]]:
        """Each file of documents, with the ids in its chunk that later chunks have replaced."""
        replaced: defaultdict[int, list[pa.Array]] = defaultdict(list)
        for chunk in (chunk for chunk in self.chunks if chunk.replaced):
            for file, _ in self._parts(chunk, "index"):
                for group in row_groups(file, ["doc_id", "replaces"]):
                    for number in pc.unique(group["replaces"].drop_null()).to_pylist():
                        ids = group["doc_id"].filter(pc.equal(group["replaces"], number))
                        # Rows keep their chunk's number when they move into a compacted chunk.
                        replaced[max(number, self.chunks[0].number)] += ids.chunks
        for chunk in self.chunks:
            ids = pa.chunked_array(replaced.pop(chunk.number, []), pa.string()).combine_chunks()
            for file, _ in self._parts(chunk, "documents"):
                yield file, ids

    def _parts(self, chunk: Chunk, table: TableName) -> Iterator[tuple[Location, Part]]:
        for part in chunk.parts:
            if part.table == table and part.rows:
                yield self._file(chunk, part), part

    def _file(self, chunk: Chunk, part: Part) -> CheckedFile:
        file = chunk_folder(self.root, chunk.number) / part.path
        return CheckedFile(file.filesystem, file.path, part.rows, part.size, part.checksums)


def is_store(root: Location) -> bool:
    return not root.is_file() and (root / MARKER).exists()


def format_version(root: Location) -> int:
    return read_record(root / MARKER, Marker).format_version


def chunk_folder(root: Location, number: int) -> Location:
    return root / "chunks" / f"{number:08d}"


def last_chunk_number(root: Location) -> int:
    number = max((int(name) for name in (root / "chunks").names() if name.isdecimal()), default=0)
    is_half_moved = number and not root.renames_folders and not (chunk_folder(root, number) / MANIFEST).exists()
    return number - 1 if is_half_moved else number


def row_groups(file: Location, columns: Sequence[str] | None = None, groups: Sequence[int] = ()) -> Iterator[pa.Table]:
    """All of them, or those with the numbers given."""
    try:
        with file.parquet() as parquet:
            for group in groups or range(parquet.num_row_groups):
                yield parquet.read_row_group(group, columns, use_threads=False)
    except (pa.ArrowInvalid, OSError) as error:
        # Arrow reports a page that it can't decode as an OSError with no number.
        if isinstance(error, OSError) and (error.errno or not file.renames_folders):
            raise OSError(f"Can't read {file}: {error}") from error
        raise DamageError(file) from error


def table_schema(table: TableName, columns: Sequence[str] | None = None) -> pa.Schema:
    return pa.schema(map(TABLES[table].field, columns or TABLES[table].names))


def conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """The schema's columns, with nulls for what the rows lack."""
    for field in (field for field in schema if field.name not in rows.column_names):
        rows = rows.append_column(field, pa.nulls(len(rows), field.type))
    return rows.select(schema.names).cast(schema)


def read_record(file: Location, kind: type[Record]) -> Record:
    try:
        return kind.model_validate_json(unsealed(file.read_bytes(), file))
    except (FileNotFoundError, ValidationError) as error:
        raise DamageError(file, missing=isinstance(error, FileNotFoundError)) from error


def _public(rows: pa.Table) -> pa.Table:
    """Format 1 stored URIs and rejected records as they were given."""
    for name, clean in {"file": without_secrets, "detail": without_secrets, "record": without_personal_details}.items():
        if name in rows.column_names:
            values = pc.unique(rows[name].drop_null())
            cleaned = pa.array(map(clean, values.to_pylist()), pa.string()).take(pc.index_in(rows[name], values))
            rows = rows.set_column(rows.column_names.index(name), name, cleaned)
    return rows
