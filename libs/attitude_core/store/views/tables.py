"""The flat tables, a batch of documents at a time."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.sources.news.files import readable_name
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, REJECTED, RESULT
from attitude_core.store.views.findings import BETWEEN_NAMES, finding_columns, merged_findings
from attitude_core.store.views.names import ENTITY_FIELDS, count_names, entity_columns, entity_rows
from attitude_core.store.views.reading import read_columns
from attitude_core.store.views.view import View, with_columns

Watch = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]

_DOCUMENT_COLUMNS = ["doc_id", "url", "title", "date", "source", "model", "story", "reprint"]
_REJECTED_COLUMNS = ["file", "position", "reason", "detail", "record"]


def _texts(*names: str) -> list[pa.Field]:
    return [pa.field(name, pa.string()) for name in names]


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
TABLES = (*_OWN_COLUMNS, "pairs", "names", "rejected")


def flat_table(store: Store, table: str, view: View, watch: Watch = iter) -> pa.RecordBatchReader:
    """Any table but `pairs` and `names`. `watch` passes the store's batches through, to show progress."""
    if table == "rejected":
        schema = pa.schema(map(REJECTED.field, _REJECTED_COLUMNS))
        return pa.RecordBatchReader.from_batches(schema, map(_rejected, watch(store.rejected())))
    batches = (flat_rows(batch, table, view) for batch in watch(read_columns(store, stored_columns(view, table))))
    return pa.RecordBatchReader.from_batches(_schema(table, view.timezone), batches)


def names_table(store: Store, view: View, watch: Watch) -> pa.RecordBatchReader:
    """Each stored name with the one that it is shown as, under the headings of an alias file."""
    documents = map(view.documents, watch(read_columns(store, [*view.filter_columns, *entity_columns(view.level)])))
    counts = count_names(documents, view.level)
    rows = [
        {"alias": stored[0], "name": name, "type": stored[1], "country": stored[2], "documents": count}
        for stored, count in sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
        for name, _ in [view.shown(stored)]
        if view.entities is None or name in view.entities
    ]
    schema = pa.schema([*_texts("alias", "name", "type", "country"), ("documents", pa.int64())])
    return pa.Table.from_pylist(rows, schema).to_reader()


def stored_columns(view: View, table: str) -> list[str]:
    """The columns that `flat_rows` reads for a table."""
    if table == "documents":
        own = entity_columns(view.level) if view.entities is not None else []
    elif table == "entities":
        own = ["entities.mentions.start", *finding_columns(view, "sentiments", ["label", "confidence"])]
    else:
        own = finding_columns(view, table)
    return [*_DOCUMENT_COLUMNS, *view.filter_columns, *own]


def flat_rows(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    """The table's rows for a batch of stored documents."""
    schema = _schema(table, view.timezone)
    documents = view.documents(documents)
    if table == "documents":
        if view.entities is not None:
            documents = documents.take(pc.unique(_wanted_entities(documents, view)["row"]))
        return documents.select(schema.names).cast(schema)
    rows = _entities(documents, view) if table == "entities" else _findings(documents, table, view)
    rows = with_columns(rows, **{name: documents[name].take(rows["row"]) for name in _DOCUMENT_COLUMNS})
    return rows.select(schema.names).cast(schema)


def _schema(table: str, timezone: str) -> pa.Schema:
    dated = pa.field("date", pa.timestamp("us", timezone))
    fields = [dated if name == "date" else DOCUMENTS.field(name) for name in _DOCUMENT_COLUMNS]
    return pa.schema([*fields, *_OWN_COLUMNS[table]])


def _rejected(batch: pa.RecordBatch) -> pa.RecordBatch:
    files = pa.array(map(readable_name, batch["file"].to_pylist()), pa.string())
    return batch.select(_REJECTED_COLUMNS).set_column(0, "file", files)


def _findings(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    rows = merged_findings(documents, table, view)
    rows = rows.filter(view.takes(rows))
    return with_columns(rows, country=rows["entity_country"]) if table == "sentiments" else rows


def _wanted_entities(documents: pa.RecordBatch, view: View) -> pa.RecordBatch:
    entities = entity_rows(documents, view.level)
    entities = with_columns(entities, place=pa.array(np.arange(len(entities))))
    if view.entities is None:
        return entities
    return entities.filter(pc.is_in(view.shown_names(entities), pa.array(view.entities, pa.string())))


def _entities(documents: pa.RecordBatch, view: View) -> pa.RecordBatch:
    """Of entities that are shown alike, the one with the most mentions gives the type.

    An entity whose sentiment is less sure than the view asks for is neutral, as one below the model's threshold is.
    """
    entities = _wanted_entities(documents, view)
    mentions = pc.list_value_length(documents["entities"].flatten().field("mentions")).take(entities["place"])
    columns = (column.to_pylist() for column in (entities["row"], mentions, *entities.select(ENTITY_FIELDS).columns))
    rows: dict[tuple[int, str], dict[str, Any]] = {}
    for document, count, stored, kind, country in zip(*columns, strict=True):
        name, kind = view.shown((stored, kind, country))
        own = {"row": document, "entity": name, "type": kind, "mentions": count, "label": "neu"}
        own |= {"country": country, "stored_entity": stored}
        if (row := rows.setdefault((document, name), own)) is not own:
            row["type"] = kind if count > row["mentions"] else row["type"]
            row["mentions"] += count
            row["country"] = row["country"] or country
            row["stored_entity"] += BETWEEN_NAMES + stored
    for tone in _findings(documents, "sentiments", view).select(["row", "entity", "label", "confidence"]).to_pylist():
        rows.get((tone["row"], tone["entity"]), {}).update(tone)
    return pa.RecordBatch.from_pylist(list(rows.values()), pa.schema([("row", pa.int64()), *_OWN_COLUMNS["entities"]]))
