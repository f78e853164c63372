"""The store's format. Stores outlive releases: nothing here may change its meaning, the hashes included.

Format 2 only added columns, tables and checksums. A part that format 1 wrote is read with nulls in their place.
"""

from datetime import date, datetime
from hashlib import blake2b
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from attitude_core.io.secrets import PublicText
from attitude_core.records import Result
from attitude_core.sources.news.identity import shared_id

VERSION = 2
MARKER = "attitudes-store.json"
MANIFEST = "chunk.json"
CLAIM = "claim"


def arrow_type(annotation: Any) -> pa.DataType:
    """The type that holds one of `records`, which is the one place where a result's fields are listed."""
    if is_typeddict(annotation):
        return pa.struct({name: arrow_type(field) for name, field in get_type_hints(annotation).items()})
    if not (arguments := get_args(annotation)):
        return {str: pa.string(), int: pa.int32(), float: pa.float64()}[annotation]
    if get_origin(annotation) is list:
        return pa.list_(arrow_type(arguments[0]))
    return arrow_type(type(arguments[0]) if get_origin(annotation) is Literal else arguments[0])  # or `X | None`


_RESULT = pa.schema(arrow_type(Result))
RESULT = pa.schema(map(_RESULT.field, ("entities", "attitudes", "sentiments")))
# Findings below the model's threshold have columns of their own, so that no reader meets them unasked.
WEAK = pa.schema(map(_RESULT.field, ("weak_attitudes", "weak_sentiments")))
ARTICLE = pa.schema(
    {
        "doc_id": pa.string(),
        "url": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
        "date": pa.timestamp("us", "UTC"),
        "day": pa.date32(),  # in the archive's time zone
        "source": pa.string(),
        "file": pa.string(),
        "position": pa.int64(),
        "version": pa.int64(),
        "columns": pa.map_(pa.string(), pa.string()),  # the archive's other columns
    }
)
MARKS = pa.schema({"story": pa.string(), "reprint": pa.bool_(), "model": pa.string(), "chunk": pa.int32()})
DOCUMENTS = pa.schema([*ARTICLE, *MARKS, *RESULT, *WEAK])
REJECTED = pa.schema(
    {
        "file": pa.string(),
        "position": pa.int64(),
        "reason": pa.string(),
        "detail": pa.string(),
        "record": pa.string(),
        "run": pa.string(),
        "key": pa.int64(),
    }
)
# A row for each time that a document was scored or removed, so that a run can plan without opening `documents`.
INDEX = pa.schema(
    {
        "key": pa.int64(),  # one for all the documents that came under one URL or id
        "doc_id": pa.string(),
        "version": pa.int64(),
        "versions": pa.list_(pa.int64()),  # every version that the run read, those that lost included
        "file": pa.string(),
        "model": pa.string(),  # null for a document that is gone
        "chunk": pa.int32(),
        "replaces": pa.int32(),  # the chunk of the row that this one hides
        "deleted": pa.bool_(),  # gone at the user's wish, so it must not come back
        "day": pa.date32(),
    }
)
# The first document of each story.
STORIES = pa.schema({"story": pa.string(), "doc_id": pa.string(), "day": pa.date32(), "signature": pa.binary()})
# `state` stands for the file's size, its time and the reading options. It is null for a file that was not read whole.
INPUTS = pa.schema(
    {
        "file": pa.string(),
        "key": pa.int64(),
        "state": pa.int64(),
        "alarm": pa.string(),
        "suspects": pa.list_(pa.int64()),  # the versions of some of the records that raised the alarm
    }
)
# The rejected records that were deleted.
WITHDRAWN = pa.schema({"key": pa.int64()})

TableName = Literal["documents", "tombstones", "rejected", "withdrawn", "index", "stories", "inputs"]
TABLES: dict[TableName, pa.Schema] = {
    "documents": DOCUMENTS,
    "tombstones": DOCUMENTS,  # an empty row for each document that is gone
    "rejected": REJECTED,
    "withdrawn": WITHDRAWN,
    "index": INDEX,
    "stories": STORIES,
    "inputs": INPUTS,
}


class Marker(BaseModel):
    format_version: int
    last_chunk: int = 0  # it is written after the chunk, so the store may have later ones


class Record(BaseModel):
    """It is saved with a checksum. Format 1 saved none."""

    model_config = ConfigDict(extra="forbid")


class Part(Record):
    """One Parquet file of a chunk."""

    table: TableName
    name: str
    rows: int
    days: tuple[date, date] | None = None
    size: int | None = None
    checksums: str | None = None

    @property
    def path(self) -> str:
        """Tombstones lie among the documents, where they are the newest rows for any program that reads the store."""
        return f"{'documents' if self.table == 'tombstones' else self.table}/{self.name}"


class Chunk(Record):
    """What was published in one step. `models` counts the current documents of the whole store, up to this chunk."""

    number: int
    run: str
    model: str
    models: dict[str, int]
    compacted: bool = False  # it stands for all earlier chunks
    replaced: int = 0
    parts: list[Part] = []


class Run(Record):
    """What a run did. `read` is the sum of `scored`, `already_stored`, `repeats` and `rejected`."""

    id: str
    status: Literal["unfinished", "ok", "needs attention", "failed"] = "unfinished"
    started: datetime
    seconds: float = 0
    release: str
    inputs: list[PublicText]
    options: dict[str, str] = {}
    model: str
    model_given_as: PublicText | None = None
    files_read: int = 0
    files_unchanged: int = 0
    files_unreadable: int = 0
    passed_over: dict[str, int] = {}  # files, folders and private messages, by the reason
    passed_over_examples: dict[str, str] = {}
    read: int = 0
    scored: int = 0
    already_stored: int = 0
    repeats: int = 0
    rejected: dict[str, int] = {}
    sources: dict[str, int] = {}  # of the documents scored; those with none are under the empty name
    undated: int = 0
    edited: int = 0
    reprints: int = 0
    rescored: int = 0
    rescore_failed: int = 0
    attitudes: int = 0
    with_attitudes: int = 0
    share_with_attitudes: float | None = None
    chunks: list[int] = []
    problems: list[PublicText] = []


def index_keys(doc_ids: pa.ChunkedArray) -> pa.Array:
    return pa.array((fingerprint(shared_id(doc_id)) for doc_id in doc_ids.to_pylist()), pa.int64())


def fingerprint(*values: str | int | None) -> int:
    """A 64-bit hash that is the same on every machine."""
    content = "\0".join("" if value is None else str(value) for value in values)
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest(), "big", signed=True)
