"""The flat tables, a batch of documents at a time."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.sources.news.files import readable_name
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, REJECTED, RESULT
from attitude_core.store.views.names import StoredEntity, entity_columns, stored_entities
from attitude_core.store.views.view import View

Row = dict[str, Any]
Watch = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]

_DOCUMENT_COLUMNS = ["doc_id", "url", "title", "date", "source", "model", "story", "reprint"]
_REJECTED_COLUMNS = ["file", "position", "reason", "detail", "record"]


def _texts(*names: str) -> list[pa.Field]:
    return [pa.field(name, pa.string()) for name in names]


# A finding's ends are the fields that name an entity.
_ENDS = {"attitudes": ("subject", "object"), "sentiments": ("entity",)}
_OWN_COLUMNS = {
    "documents": pa.struct([]),
    "attitudes": pa.struct(
        [
            *RESULT.field("attitudes").type.value_type,
            *_texts("subject_country", "object_country", "stored_subject", "stored_object"),
        ]
    ),
    "sentiments": pa.struct([*RESULT.field("sentiments").type.value_type, *_texts("country", "stored_entity")]),
    "entities": pa.struct(
        [
            *_texts("entity", "type"),
            ("mentions", pa.int64()),
            ("label", pa.string()),
            ("confidence", pa.float64()),
            *_texts("country", "stored_entity"),
        ]
    ),
}
_COUNTRY_COLUMNS = {"subject": "subject_country", "object": "object_country", "entity": "country"}
_BETWEEN_NAMES = "; "
_SPAN_FIELDS = {"evidence", "cue", "subject_words", "object_words"}
TABLES = (*_OWN_COLUMNS, "pairs", "rejected")


def flat_table(
    store: Store, table: str, view: View, watch: Watch = iter, evidence: bool = True
) -> pa.RecordBatchReader:
    """Any table but `pairs`. `watch` passes the store's batches through, to show progress."""
    if table == "rejected":
        schema = pa.schema(map(REJECTED.field, _REJECTED_COLUMNS))
        return pa.RecordBatchReader.from_batches(schema, map(_rejected, watch(store.rejected())))
    columns = stored_columns(view, table) if table != "documents" or view.entities is not None else _DOCUMENT_COLUMNS
    batches = (flat_rows(batch, table, view, evidence) for batch in watch(store.documents(columns)))
    return pa.RecordBatchReader.from_batches(_schema(table, view.timezone), batches)


def stored_columns(view: View, *tables: str) -> list[str]:
    """The columns that `flat_rows` reads for these tables."""
    findings = [_findings_column(table) for table in tables]
    weak = [f"weak_{name}" for name in findings if view.min_confidence is not None]
    return list(dict.fromkeys([*_DOCUMENT_COLUMNS, *entity_columns(view.level), *findings, *weak]))


def flat_rows(documents: pa.RecordBatch, table: str, view: View, evidence: bool = True) -> pa.RecordBatch:
    """The table's rows for a batch of stored documents. With no `evidence` all spans are left out, which is faster."""
    schema = _schema(table, view.timezone)
    documents = view.documents(documents)
    if table == "documents":
        if view.entities is not None:
            names = ({view.shown(entity)[0] for entity in own} for own in stored_entities(documents, view.level))
            documents = documents.filter(pa.array((bool(own & view.entities) for own in names), pa.bool_()))
        return documents.select(_DOCUMENT_COLUMNS).cast(schema)

    column = _findings_column(table)
    findings = _findings(documents, column, view.min_confidence, evidence and table != "entities")
    lists = []
    for entities, own in zip(stored_entities(documents, view.level), findings, strict=True):
        merged = _merge(own, _ENDS[column], entities, view) if own else []
        lists.append(_entity_rows(entities, merged, view) if table == "entities" else merged)
    nested = pa.array(lists, pa.list_(_OWN_COLUMNS[table]))
    repeated = documents.select(_DOCUMENT_COLUMNS).take(pc.list_parent_indices(nested))
    rows = pa.record_batch([*repeated.columns, *nested.flatten().flatten()], schema.names).cast(schema)
    if view.entities is not None:
        wanted = pa.array(view.entities, pa.string())
        rows = rows.filter(reduce(pc.or_, (pc.is_in(rows[end], wanted) for end in _ENDS[column])))
    if view.min_confidence:
        # A neutral entity has no confidence, and stays.
        rows = rows.filter(pc.greater_equal(rows["confidence"], view.min_confidence).fill_null(True))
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


def _findings(documents: pa.RecordBatch, column: str, min_confidence: float | None, spans: bool) -> list[list[Row]]:
    """Each document's findings, with the weak ones that reach `min_confidence`."""

    def read(lists: pa.ListArray) -> list[list[Row]]:
        if not spans:
            lists = lists.cast(pa.list_(pa.struct(f for f in lists.type.value_type if f.name not in _SPAN_FIELDS)))
        return [own or [] for own in lists.to_pylist()]

    findings = read(documents[column])
    if min_confidence is not None:
        for own, weak in zip(findings, read(documents[f"weak_{column}"]), strict=True):
            own += [finding | {"weak": True} for finding in weak if finding["confidence"] >= min_confidence]
    return findings


def _merge(findings: list[Row], ends: tuple[str, ...], entities: Collection[StoredEntity], view: View) -> list[Row]:
    """One row for the findings whose ends are shown alike. The surest gives the label, and all that agree evidence."""
    shown, countries = {e[0]: view.shown(e)[0] for e in entities}, {name: country for name, _, country in entities}
    groups: dict[tuple[str, ...], list[Row]] = {}
    for finding in findings:
        stored: list[str] = [finding[end] for end in ends]
        groups.setdefault(tuple(shown.get(name, name) for name in stored), []).append(finding)
    rows = []
    for names, group in groups.items():
        if len(set(names)) < len(names):
            continue
        group.sort(key=lambda one: ("weak" in one, one.get("basis") == "background", -one["confidence"]))
        agreeing = [finding for finding in group if finding["label"] == group[0]["label"]]
        spans = (span for finding in agreeing for span in finding.get("evidence", ()))
        evidence = {(span["field"], span["start"], span["end"]): span for span in spans}
        row = group[0] | {"evidence": list(evidence.values()), "basis": group[0].get("basis") or "text"}
        for end, name in zip(ends, names, strict=True):
            stored = list(dict.fromkeys(finding[end] for finding in agreeing))
            row[end], row[f"stored_{end}"] = name, _BETWEEN_NAMES.join(stored)
            row[_COUNTRY_COLUMNS[end]] = next(filter(None, map(countries.get, stored)), None)
        rows.append(row)
    return rows


def _entity_rows(mentions: Mapping[StoredEntity, int], sentiments: list[Row], view: View) -> list[Row]:
    """Of entities that are shown alike, the one with the most mentions gives the type."""
    rows: dict[str, Row] = {}
    for stored, count in mentions.items():
        name, entity_type = view.shown(stored)
        own = {"entity": name, "type": entity_type, "mentions": count, "country": stored[2], "stored_entity": stored[0]}
        if (row := rows.setdefault(name, own)) is not own:
            row["type"] = entity_type if count > row["mentions"] else row["type"]
            row["mentions"] += count
            row["country"] = row["country"] or stored[2]
            row["stored_entity"] += _BETWEEN_NAMES + stored[0]
    tones = {sentiment["entity"]: sentiment for sentiment in sentiments}
    return [tones.get(name, {"label": "neu"}) | row for name, row in rows.items()]
