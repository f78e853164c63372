"""Removing documents. A chunk hides them at once, and the next compaction drops their text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.location import Location
from attitude_core.sources.news import identity
from attitude_core.sources.news.files import file_uri
from attitude_core.store.format import Chunk, index_keys
from attitude_core.store.store import Store
from attitude_core.store.views.aliases import Aliases
from attitude_core.store.views.names import shown_source
from attitude_core.store.writer import caught_up, new_run_id, write_part, writing

_COLUMNS = ["doc_id", "url", "title", "day", "source", "file", "model", "chunk"]
_WORD = re.compile(r'[^\s",;|]+')


@dataclass(frozen=True)
class Selection:
    """A document must meet each kind of condition that is given. URLs and ids are one kind."""

    urls: Sequence[str] = ()
    ids: Sequence[str] = ()
    sources: Sequence[str] = ()
    files: Sequence[str] = ()
    since: date | None = None
    until: date | None = None


class Deleted(NamedTuple):
    documents: pa.Table
    rejected: int
    unknown: list[str]  # the URLs and ids that select nothing, and were not deleted earlier either


def delete(store: Store, selection: Selection, dry_run: bool = False) -> Deleted:
    store = store if dry_run else caught_up(store)
    reader = store.documents(_COLUMNS)
    documents = pa.Table.from_batches((batch.filter(_selected(batch, selection)) for batch in reader), reader.schema)
    names = {*documents["doc_id"].to_pylist(), *documents["url"].drop_null().to_pylist()}
    withdrawn = _rejected_keys(store, selection, names)
    if not dry_run and (len(documents) or withdrawn):
        with writing(store, new_run_id()) as writer:
            chunk = writer.new_chunk()
            hide(chunk, writer.scratch, documents, for_good=True)
            if withdrawn:
                chunk.parts.append(write_part(writer.scratch, "withdrawn", [pa.table({"key": withdrawn})]))
            writer.publish(chunk)
    for rows in store.scan("index", ["doc_id", "deleted"]):
        names.update(rows["doc_id"].filter(rows["deleted"]).to_pylist())
    names.update([identity.shared_id(name) for name in names])
    unknown = [name for name in (*selection.urls, *selection.ids) if names.isdisjoint((name, _page_id(name)))]
    return Deleted(documents, len(withdrawn), unknown)


def hide(chunk: Chunk, scratch: Location, documents: pa.Table, for_good: bool) -> None:
    """Have the chunk replace these documents with nothing. Reads `doc_id`, `day`, `model` and `chunk`."""
    if not (count := len(documents)):
        return
    empty = pa.table({"doc_id": documents["doc_id"], "chunk": pa.repeat(chunk.number, count)})
    index = {
        "key": index_keys(documents["doc_id"]),
        "day": documents["day"],
        "replaces": documents["chunk"],
        "deleted": pa.repeat(for_good, count),
    }
    chunk.parts.append(write_part(scratch, "tombstones", [empty]))
    chunk.parts.append(
        write_part(scratch, "index", [pa.table(index | dict(zip(empty.column_names, empty.columns, strict=True)))])
    )
    chunk.replaced += count
    chunk.models = dict(Counter(chunk.models) - Counter(documents["model"].to_pylist()))


def _selected(documents: pa.RecordBatch, selection: Selection) -> pa.Array:
    conditions = []
    if selection.urls or selection.ids:
        pages = pc.list_element(pc.split_pattern(documents["doc_id"], identity.ID_SEPARATOR), 0)
        by_url = pc.or_(_among(documents["url"], selection.urls), _among(pages, list(map(_page_id, selection.urls))))
        conditions.append(pc.or_(by_url, _among(documents["doc_id"], selection.ids)))
    if selection.sources:
        wanted, aliases = {name.casefold() for name in selection.sources}, Aliases()
        stored = pc.unique(documents["source"].drop_null()).to_pylist()
        shown = {name: {name.casefold(), (shown_source(name, aliases) or "").casefold()} for name in stored}
        conditions.append(_among(documents["source"], [name for name in stored if wanted & shown[name]]))
    if selection.files:
        conditions.append(_in_files(documents["file"], selection.files))
    if selection.since:
        conditions.append(pc.greater_equal(documents["day"], selection.since))
    if selection.until:
        conditions.append(pc.less_equal(documents["day"], selection.until))
    return reduce(pc.and_, conditions)


def _rejected_keys(store: Store, selection: Selection, names: set[str]) -> list[int]:
    """The rejected records that name a deleted document, and those that are selected by a URL or a file alone."""
    whole = not (selection.sources or selection.since or selection.until)
    by_file = whole and not (selection.urls or selection.ids)
    names = names | set(selection.urls if whole and not selection.files else ())
    keys = []
    for batch in store.rejected():
        in_files = _in_files(batch["file"], selection.files).to_pylist() if by_file else [False] * len(batch)
        for row, in_file in zip(batch.select(["key", "record"]).to_pylist(), in_files, strict=True):
            if in_file or not names.isdisjoint(_WORD.findall(row["record"].replace("\\/", "/"))):
                keys.append(row["key"])
    return keys


def _page_id(url: str) -> str | None:
    address = identity.parse_url(url.strip())
    return identity.id_from_page(address.page) if address and address.page else None


def _among(values: pa.Array, wanted: Sequence[str | None]) -> pa.Array:
    return pc.is_in(values, pa.array(wanted, pa.string()), skip_nulls=True)


def _in_files(stored: pa.Array, given: Sequence[str]) -> pa.Array:
    folders = tuple(f"{file_uri(name).partition('?')[0]}/" for name in given)
    files = pc.unique(stored.drop_null()).to_pylist()
    return _among(stored, [file for file in files if f"{file.partition('?')[0]}/".startswith(folders)])
