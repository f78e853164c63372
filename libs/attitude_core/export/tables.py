"""The flat tables, a batch of documents at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.export.names import Entity
from attitude_core.sources.news.files import readable_name
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, REJECTED, RESULT

Row = dict[str, Any]
Watch = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]

_DOCUMENT_COLUMNS = ["doc_id", "url", "title", "date", "source", "model", "story", "reprint"]
_REJECTED_COLUMNS = ["file", "position", "reason", "detail", "record"]
_OWN_COLUMNS = {
    "documents": pa.struct([]),
    "attitudes": RESULT.field("attitudes").type.value_type,
    "sentiments": RESULT.field("sentiments").type.value_type,
    "entities": pa.struct(
        {
            "entity": pa.string(),
            "type": pa.string(),
            "mentions": pa.int64(),
            "label": pa.string(),
            "confidence": pa.float64(),
        }
    ),
}
TABLES = (*_OWN_COLUMNS, "rejected")
TABLES_WITH_NAMES = ("attitudes", "sentiments", "entities")


def flat_table(
    store: Store, table: str, changes: Mapping[Entity, Entity], timezone: str, watch: Watch = iter
) -> pa.RecordBatchReader:
    """`changes` comes from `settle_names`. `watch` passes the store's batches through, to show progress."""
    if table == "rejected":
        schema = pa.schema(map(REJECTED.field, _REJECTED_COLUMNS))
        return pa.RecordBatchReader.from_batches(schema, map(_rejected, watch(store.rejected())))

    dated = pa.field("date", pa.timestamp("us", timezone))
    fields = [dated if name == "date" else DOCUMENTS.field(name) for name in _DOCUMENT_COLUMNS]
    schema = pa.schema([*fields, *_OWN_COLUMNS[table]])

    def batches() -> Iterator[pa.RecordBatch]:
        if table == "documents":
            yield from (batch.cast(schema) for batch in watch(store.documents(_DOCUMENT_COLUMNS)))
            return
        verdicts = "attitudes" if table == "attitudes" else "sentiments"
        for batch in watch(store.documents([*_DOCUMENT_COLUMNS, "entities", verdicts])):
            documents = zip(_entities(batch["entities"]), batch[verdicts].to_pylist(), strict=True)
            lists = [_rows(table, entities, found or [], changes) for entities, found in documents]
            nested = pa.array(lists, pa.list_(_OWN_COLUMNS[table]))
            repeated = batch.select(_DOCUMENT_COLUMNS).take(pc.list_parent_indices(nested))
            yield pa.record_batch([*repeated.columns, *nested.flatten().flatten()], schema.names).cast(schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _rejected(batch: pa.RecordBatch) -> pa.RecordBatch:
    files = pa.array(map(readable_name, batch["file"].to_pylist()), pa.string())
    return batch.select(_REJECTED_COLUMNS).set_column(0, "file", files)


def _entities(column: pa.ListArray) -> Iterator[dict[Entity, int]]:
    """Each document's entities with their counts of mentions. The mentions are most of a store, and stay in Arrow."""
    flat = column.flatten()
    names = zip(flat.field("name").to_pylist(), flat.field("type").to_pylist(), strict=True)
    counted = zip(names, pc.list_value_length(flat.field("mentions")).to_pylist(), strict=True)
    for count in pc.list_value_length(column).to_pylist():
        yield dict(next(counted) for _ in range(count or 0))


def _rows(table: str, mentions: dict[Entity, int], verdicts: list[Row], changes: Mapping[Entity, Entity]) -> list[Row]:
    shown = {stored[0]: changes[stored][0] for stored in mentions if stored in changes}
    if table == "attitudes":
        return [row for row in _merge(verdicts, ("subject", "object"), shown) if row["subject"] != row["object"]]
    sentiments = _merge(verdicts, ("entity",), shown)
    if table == "sentiments":
        return sentiments

    types: dict[str, Counter[str]] = {}
    for stored, count in mentions.items():
        name, entity_type = changes.get(stored, stored)
        types.setdefault(name, Counter())[entity_type] += count
    toward = {sentiment["entity"]: sentiment for sentiment in sentiments}
    return [
        toward.get(name, {"entity": name, "label": "neu"})
        | {"type": max(counts, key=counts.__getitem__), "mentions": counts.total()}
        for name, counts in types.items()
    ]


def _merge(verdicts: list[Row], ends: tuple[str, ...], shown: dict[str, str]) -> list[Row]:
    """One row for the verdicts that now have the same ends. The surest gives the label, and all that agree evidence."""
    if not shown:
        return verdicts
    groups: dict[tuple[str, ...], list[Row]] = {}
    for verdict in verdicts:
        stored: list[str] = [verdict[end] for end in ends]
        groups.setdefault(tuple(shown.get(name, name) for name in stored), []).append(verdict)
    rows = []
    for names, group in groups.items():
        group.sort(key=lambda verdict: -verdict["confidence"])
        spans = (span for verdict in group if verdict["label"] == group[0]["label"] for span in verdict["evidence"])
        evidence = {(span["field"], span["start"], span["end"]): span for span in spans}
        rows.append(group[0] | dict(zip(ends, names, strict=True)) | {"evidence": list(evidence.values())})
    return rows
