"""Which of the records that were read are news to the store.

The records are dealt into buckets that can be planned apart, so that no task holds more than one bucket.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.location import Location
from attitude_core.sources.news import Document
from attitude_core.store.format import ARTICLE, fingerprint
from attitude_core.store.lookup import among, first_of_each, lacking, latest, matching, stored_documents, stored_rows
from attitude_core.store.staging import OLDEST_FIRST, located, rows_at, stage, stage_oldest_first
from attitude_core.store.store import Store, row_groups
from attitude_core.store.versions import CANDIDATES, Version, assign_ids

# A file that has lost more of its documents than this was replaced, and not completed.
MAX_VANISHED = 100
# The texts of this many URLs or ids, and of this many records, are fetched at once.
FETCHED = 500
_KNOWN_BY_TEXT = "text-"
_NARROW = ["key", "kin", "doc_id", "version", "file", "position", "date", "day", "source", "chars"]
_CONTENT = pa.schema(map(ARTICLE.field, ("title", "text", "date", "day")))


class Plan(NamedTuple):
    """Of one bucket."""

    documents: int  # different ones among its records
    pending: int
    work: Location  # the pending ones, oldest first
    records: Location | None  # all, each under the `doc_id` of its own article


def kin(document: Document) -> int:
    """Equal for all records that may be one document. An id made from a text moves with the time zone of its day."""
    if document.doc_id.startswith(_KNOWN_BY_TEXT):
        return fingerprint(*document.title.split(), *document.text.split(maxsplit=20)[:20])
    return fingerprint(document.doc_id)


def deal(scratch: Location, buckets: int, staged: Sequence[Location]) -> Location:
    """The narrow rows of these files, with a row group for each bucket."""
    rows = pa.concat_tables(group for file in staged for group in located(file, _NARROW)).combine_chunks()
    own = rows["kin"].to_numpy() % buckets
    return stage(scratch, (rows.filter(own == bucket) for bucket in range(buckets)), rows.schema)


def plan(store: Store, scratch: Location, dealt: Sequence[Location], keep_records: bool, bucket: int) -> Plan:
    records = pa.concat_tables(rows for file in dealt for rows in row_groups(file, groups=[bucket]))
    by_text = records["version"].filter(_is_known_by_text(records))
    index = stored_rows(store, "index", {"key": records["key"], "version": by_text})
    records = identified(records, index, store)
    pending = pending_documents(records.drop_columns(["key", "kin"]), index)
    kept = stage(scratch, [records], records.schema) if keep_records else None
    return Plan(len(pc.unique(records["doc_id"])), len(pending), stage_oldest_first(scratch, pending), kept)


def identified(records: pa.Table, index: pa.Table, store: Store) -> pa.Table:
    """The records, each under the `doc_id` of its own article."""
    met = _scoped(_met_versions(index)).sort_by("doc_id")
    own_ids = matching(_scoped(records), met, ["scope", "version"])["doc_id"]
    records = records.append_column("own_id", own_ids)
    shared = records.filter(pc.invert(_is_known_by_text(records)))
    differing = shared.filter(pc.not_equal(shared["version"], matching(shared, shared, ["key"])["version"]))
    unmet = shared.filter(shared["own_id"].is_null())
    contested = pc.unique(unmet["key"].filter(pc.or_(among(unmet, differing, ["key"]), among(unmet, index, ["key"]))))
    rows: list[dict[str, Any]] = []
    for keys in (contested.slice(start, FETCHED) for start in range(0, len(contested), FETCHED)):
        own, stored = (table.filter(pc.is_in(table["key"], keys)) for table in (shared, index))
        rows += _assigned(own, stored, store)
    assigned = pa.Table.from_pylist(rows, records.select(["key", "version", "doc_id"]).schema)
    ids = pc.coalesce(own_ids, matching(records, assigned, ["key", "version"])["doc_id"], records["doc_id"])
    return records.drop_columns(["doc_id", "own_id"]).append_column("doc_id", ids)


def _assigned(records: pa.Table, index: pa.Table, store: Store) -> Iterator[dict[str, Any]]:
    """The `doc_id` of each version that the store has never met."""
    read_in: defaultdict[tuple[int, str | int], set[str]] = defaultdict(set)
    in_file: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for row in records.select(["key", "own_id", "version", "file"]).to_pylist():
        read_in[row["key"], row["own_id"] or row["version"]].add(row["file"])
        in_file[row["key"], row["file"]].add(row["version"])
    crowded = {key for (key, _), versions in in_file.items() if len(versions) > CANDIDATES}

    stored: defaultdict[int, list[Version]] = defaultdict(list)
    for row in _candidates(index, store):
        fields = {name: row[name] for name in ("doc_id", *_CONTENT.names) if row[name] is not None}
        files, gone, deleted = read_in[row["key"], row["doc_id"]], row["model"] is None, bool(row["deleted"])
        stored[row["key"]].append(Version(version=None, **fields, files=files, gone=gone, deleted=deleted))

    unmet = records.filter(records["own_id"].is_null()).sort_by(OLDEST_FIRST[1:])
    unmet = first_of_each(unmet, ["key", "version"]).sort_by([("key", "ascending"), *OLDEST_FIRST])
    new = (
        Version(None, row["version"], **content, files=read_in[row["key"], row["version"]])
        for rows in (unmet.slice(start, FETCHED) for start in range(0, len(unmet), FETCHED))
        for row, content in zip(rows.to_pylist(), rows_at(store.root, rows, _CONTENT).to_pylist(), strict=True)
    )
    firsts = first_of_each(unmet, ["key"])
    counts = np.unique(unmet["key"].to_numpy(), return_counts=True)[1]
    for key, shared_id, count in zip(firsts["key"].to_pylist(), firsts["doc_id"].to_pylist(), counts, strict=True):
        for version, doc_id in assign_ids(shared_id, chain(stored.pop(key, []), islice(new, count)), key in crowded):
            yield {"key": key, "version": version, "doc_id": doc_id}


def _candidates(index: pa.Table, store: Store) -> list[dict[str, Any]]:
    """The latest documents under each key, with their texts, and those that are gone. The oldest come first."""
    index = latest(index)
    current = index.filter(index["model"].is_valid())
    current = current.sort_by([("key", "ascending"), ("chunk", "descending"), ("doc_id", "ascending")])
    keys = current["key"].to_numpy()
    current = current.filter(np.arange(len(keys)) - np.searchsorted(keys, keys) < CANDIDATES)
    contents = stored_documents(store, current, _CONTENT.names).to_pylist()
    rows = [row | content for row, content in zip(current.to_pylist(), contents, strict=True)]
    rows += [dict.fromkeys(_CONTENT.names) | row for row in index.filter(index["model"].is_null()).to_pylist()]
    undated = datetime.max.replace(tzinfo=UTC)
    return sorted(rows, key=lambda row: (row["chunk"], row["date"] or undated, row["doc_id"]))


def pending_documents(records: pa.Table, index: pa.Table) -> pa.Table:
    """The version to score of each document that is new or edited, and was not deleted.

    A version that the store has never met wins, the later date first, then the later file name and place in the file.
    A version that it has met comes back only from the file that gave the stored version, and only if the stored
    version was not read too. So no old file undoes an edit, however it is renamed, packed or copied.
    """
    stored = matching(records, latest(index).drop_columns("versions"), ["doc_id"])
    is_new = pc.invert(among(records, _met_versions(index), ["doc_id", "version"]))
    stored_was_read = among(stored, records, ["doc_id", "version"])
    is_correction = pc.and_not(pc.equal(records["file"], stored["file"]).fill_null(False), stored_was_read)
    wanted = pc.and_not(pc.or_(is_new, is_correction), stored["deleted"].fill_null(False))
    added = {"is_new": is_new, "replaces": stored["chunk"], "replaced_model": stored["model"]}
    rivals = pa.table([*records.columns, *added.values()], [*records.column_names, *added]).filter(wanted)
    best_first = rivals.sort_by([(name, "descending") for name in ("is_new", "date", "file", "position")])
    pending = first_of_each(best_first, ["doc_id"]).drop_columns("is_new")

    read = first_of_each(records.select(["doc_id", "version"]), ["doc_id", "version"])
    read = read.sort_by([("doc_id", "ascending"), ("version", "ascending")])
    documents = pc.run_end_encode(read["doc_id"].combine_chunks())
    versions = pa.ListArray.from_arrays(np.r_[0, documents.run_ends].astype("i4"), read["version"].combine_chunks())
    return pending.append_column("versions", versions.take(pc.index_in(pending["doc_id"], documents.values)))


def cut_documents(store: Store, records: Sequence[Location], files: Sequence[str]) -> pa.Table:
    """The documents that were stored from these files when half written, each with the id of its `whole` version."""

    def read(*columns: str) -> Iterator[pa.Table]:
        return (rows for file in records for rows in row_groups(file, columns))

    wanted = {"file": pa.chunked_array([files], pa.string())}
    vanished = stored_rows(store, "index", wanted, ["key", "doc_id", "file", "version"])
    for rows in read("doc_id", "file", "version"):
        vanished = lacking(lacking(vanished, rows, ["doc_id"]), rows, ["file", "version"])
    counts = pc.value_counts(vanished["file"])
    few = counts.field("values").filter(pc.less_equal(counts.field("counts"), MAX_VANISHED))
    vanished = vanished.filter(pc.is_in(vanished["file"], few))
    index = latest(stored_rows(store, "index", {"key": vanished["key"]}))
    index = index.filter(pc.and_(among(index, vanished, ["doc_id"]), index["model"].is_valid()))
    stored = stored_documents(store, index, ["doc_id", "day", "model", "chunk", "file", "position", "title", "text"])

    place = ["file", "position"]
    now = pa.concat_tables(rows.filter(among(rows, stored, place)) for rows in read(*place, "doc_id", "path", "row"))
    stored = stored.filter(among(stored, now, place))
    now = matching(stored, now, place)
    pairs = zip(stored.to_pylist(), rows_at(store.root, now, _CONTENT).to_pylist(), strict=True)
    is_cut = [all(whole[name].startswith(cut[name]) for name in ("title", "text")) for cut, whole in pairs]
    cut = stored.select(["doc_id", "day", "model", "chunk"]).append_column("whole", now["doc_id"])
    return cut.filter(pa.array(is_cut, pa.bool_()))


def _met_versions(index: pa.Table) -> pa.Table:
    versions = index["versions"].combine_chunks()
    documents = index.select(["key", "doc_id"]).take(pc.list_parent_indices(versions))
    return documents.append_column("version", versions.flatten())


def _scoped(rows: pa.Table) -> pa.Table:
    """A version belongs to its URL or id. One with neither is the same under any id."""
    return rows.append_column("scope", pc.if_else(_is_known_by_text(rows), 0, rows["key"]))


def _is_known_by_text(rows: pa.Table) -> pa.ChunkedArray:
    return pc.starts_with(rows["doc_id"], _KNOWN_BY_TEXT)
