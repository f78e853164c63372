"""The flat tables, a batch of documents at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.sources.news.files import readable_name
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, REJECTED, RESULT
from attitude_core.store.views.names import Entity
from attitude_core.store.views.view import View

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
TABLES = (*_OWN_COLUMNS, "pairs", "rejected")


def flat_table(
    store: Store, table: str, view: View, watch: Watch = iter, evidence: bool = True
) -> pa.RecordBatchReader:
    """Any table but `pairs`. `watch` passes the store's batches through, to show progress."""
    if table == "rejected":
        schema = pa.schema(map(REJECTED.field, _REJECTED_COLUMNS))
        return pa.RecordBatchReader.from_batches(schema, map(_rejected, watch(store.rejected())))
    columns = stored_columns(table) if table != "documents" or view.selection.entities else _DOCUMENT_COLUMNS
    batches = (flat_rows(batch, table, view, evidence) for batch in watch(store.documents(columns)))
    return pa.RecordBatchReader.from_batches(_schema(table, view.timezone), batches)


def stored_columns(table: str) -> list[str]:
    """What `flat_rows` reads."""
    return [*_DOCUMENT_COLUMNS, "entities", _findings_column(table)]


def flat_rows(documents: pa.RecordBatch, table: str, view: View, evidence: bool = True) -> pa.RecordBatch:
    """The table's rows for a batch of stored documents. With no `evidence` that column is empty, which is faster."""
    schema = _schema(table, view.timezone)
    documents = view.selection.documents(documents, view.timezone)
    if table == "documents":
        if view.selection.entities:
            names = (
                {view.changes.get(stored, stored)[0] for stored in own} for own in _entities(documents["entities"])
            )
            documents = documents.filter(pa.array((bool(own & view.wanted) for own in names), pa.bool_()))
        return documents.select(_DOCUMENT_COLUMNS).cast(schema)

    findings = documents[_findings_column(table)]
    if not evidence or table == "entities":
        findings = findings.cast(pa.list_(pa.struct(f for f in findings.type.value_type if f.name != "evidence")))
    found = zip(_entities(documents["entities"]), findings.to_pylist(), strict=True)
    lists = [_rows(table, entities, own or [], view.changes) for entities, own in found]
    nested = pa.array(lists, pa.list_(_OWN_COLUMNS[table]))
    repeated = documents.select(_DOCUMENT_COLUMNS).take(pc.list_parent_indices(nested))
    rows = pa.record_batch([*repeated.columns, *nested.flatten().flatten()], schema.names).cast(schema)
    if view.selection.entities:
        wanted = pa.array(view.wanted, pa.string())
        ends = ("subject", "object") if table == "attitudes" else ("entity", "entity")
        rows = rows.filter(pc.or_(*(pc.is_in(rows[end], wanted) for end in ends)))
    if view.selection.min_confidence:
        # A neutral entity has no confidence, and stays.
        rows = rows.filter(pc.greater_equal(rows["confidence"], view.selection.min_confidence).fill_null(True))
    return rows


def _schema(table: str, timezone: str) -> pa.Schema:
    dated = pa.field("date", pa.timestamp("us", timezone))
    fields = [dated if name == "date" else DOCUMENTS.field(name) for name in _DOCUMENT_COLUMNS]
    return pa.schema([*fields, *_OWN_COLUMNS[table]])


def _findings_column(table: str) -> str:
    return "attitudes" if table == "attitudes" else "sentiments"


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


def _rows(table: str, mentions: dict[Entity, int], findings: list[Row], changes: Mapping[Entity, Entity]) -> list[Row]:
    shown = {stored[0]: changes[stored][0] for stored in mentions if stored in changes}
    if table == "attitudes":
        merged = _merge(findings, ("subject", "object"), shown)
        return [row | {"basis": row["basis"] or "text"} for row in merged if row["subject"] != row["object"]]
    sentiments = _merge(findings, ("entity",), shown)
    if table == "sentiments":
        return sentiments

    rows: dict[str, Row] = {}
    for stored, count in mentions.items():
        name, entity_type = changes.get(stored, stored)
        if (row := rows.get(name)) is None:
            rows[name] = {"entity": name, "type": entity_type, "mentions": count, "label": "neu"}
            continue
        if count > row["mentions"]:
            row["type"] = entity_type
        row["mentions"] += count
    for sentiment in sentiments:
        rows.get(sentiment["entity"], {}).update(sentiment)
    return list(rows.values())


def _merge(findings: list[Row], ends: tuple[str, ...], shown: dict[str, str]) -> list[Row]:
    """One row for the findings that now have the same ends. The surest gives the label, and all that agree evidence."""
    if not shown:
        return findings
    groups: dict[tuple[str, ...], list[Row]] = {}
    for finding in findings:
        stored: list[str] = [finding[end] for end in ends]
        groups.setdefault(tuple(shown.get(name, name) for name in stored), []).append(finding)
    rows = []
    for names, group in groups.items():
        group.sort(key=lambda finding: (finding.get("basis") == "background", -finding["confidence"]))
        agreeing = (finding for finding in group if finding["label"] == group[0]["label"])
        spans = (span for finding in agreeing for span in finding.get("evidence", ()))
        evidence = {(span["field"], span["start"], span["end"]): span for span in spans}
        rows.append(group[0] | dict(zip(ends, names, strict=True)) | {"evidence": list(evidence.values())})
    return rows
