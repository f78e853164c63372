"""The store's format. Stores outlive releases: nothing here may change its meaning, the hashes included.

Format 2 only added fields to `documents`. A part that format 1 wrote is read with nulls in their place.
"""

from datetime import date, datetime
from hashlib import blake2b
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import pyarrow as pa
from pydantic import BaseModel

from attitude_core.records import Result

VERSION = 2
MARKER = "attitudes-store.json"
MANIFEST = "chunk.json"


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
# A row for each time that a document was scored, so that a run can plan without opening `documents`.
INDEX = pa.schema(
    {
        "key": pa.int64(),
        "doc_id": pa.string(),
        "version": pa.int64(),
        "versions": pa.list_(pa.int64()),  # every version that the run read, those that lost included
        "file": pa.string(),
        "model": pa.string(),
        "chunk": pa.int32(),
        "replaces": pa.int32(),  # the chunk of the row that this one hides
    }
)
# The first document of each story.
STORIES = pa.schema({"story": pa.string(), "doc_id": pa.string(), "day": pa.date32(), "signature": pa.binary()})
# `state` stands for the file's size, its time and the reading options. It is null for a file that was not read whole.
INPUTS = pa.schema({"file": pa.string(), "key": pa.int64(), "state": pa.int64()})

TableName = Literal["documents", "rejected", "index", "stories", "inputs"]
TABLES: dict[TableName, pa.Schema] = {
    "documents": DOCUMENTS,
    "rejected": REJECTED,
    "index": INDEX,
    "stories": STORIES,
    "inputs": INPUTS,
}


class Marker(BaseModel):
    format_version: int


class Part(BaseModel):
    """One Parquet file of a chunk."""

    table: TableName
    name: str
    rows: int
    days: tuple[date, date] | None = None


class Chunk(BaseModel):
    """What was published by one rename. `models` counts the current documents of the whole store, up to this chunk."""

    number: int
    run: str
    model: str
    models: dict[str, int]
    compacted: bool = False  # it stands for all earlier chunks
    replaced: int = 0
    parts: list[Part] = []


class Run(BaseModel):
    """What a run did. `read` is the sum of `scored`, `already_stored`, `repeats` and `rejected`."""

    id: str
    status: Literal["unfinished", "ok", "needs attention", "failed"] = "unfinished"
    started: datetime
    seconds: float = 0
    release: str
    inputs: list[str]
    options: dict[str, str] = {}
    model: str
    model_given_as: str | None = None
    files_read: int = 0
    files_unchanged: int = 0
    files_unreadable: int = 0
    read: int = 0
    scored: int = 0
    already_stored: int = 0
    repeats: int = 0
    rejected: dict[str, int] = {}
    edited: int = 0
    reprints: int = 0
    rescored: int = 0
    rescore_failed: int = 0
    attitudes: int = 0
    with_attitudes: int = 0
    share_with_attitudes: float | None = None
    chunks: list[int] = []
    problems: list[str] = []


def fingerprint(*values: str | int | None) -> int:
    """A 64-bit hash that is the same on every machine."""
    content = "\0".join("" if value is None else str(value) for value in values)
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest(), "big", signed=True)
