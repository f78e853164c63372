"""The flat tables, a batch of documents at a time."""

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.sources.news.files import readable_name
from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, REJECTED, RESULT
from attitude_core.store.views.corrections import Row
from attitude_core.store.views.findings import BETWEEN_NAMES, find_rows, finding_columns, merge_alike, shown_findings
from attitude_core.store.views.names import count_names, entity_columns, entity_rows
from attitude_core.store.views.reading import Watch, read_columns
from attitude_core.store.views.view import View, with_columns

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
    """Any table but `pairs` and `names`."""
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
        own = ["entities.mentions.start", *tone_columns(view)]
    else:
        own = finding_columns(view, table)
    return [*_DOCUMENT_COLUMNS, *view.filter_columns, *own]


def flat_rows(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    """The table's rows for a batch of stored documents."""
    schema = _schema(table, view.timezone)
    documents = view.documents(documents)
    if table == "documents":
        if view.entities is not None:
            documents = documents.take(pc.unique(_wanted(entity_rows(documents, view.level), view)["row"]))
        return documents.select(schema.names).cast(schema)
    if table == "entities":
        entities = entity_rows(documents, view.level)
        mentions = pc.list_value_length(documents["entities"].flatten().field("mentions"))
        entities = _wanted(with_columns(entities, mentions=mentions, stored_entity=entities["name"]), view)
        rows = _with_tones(merge_alike(entities, ["entity"], _merged_entity), documents, view)
    else:
        rows = shown_findings(documents, table, view)
        rows = with_columns(rows, country=rows["entity_country"]) if table == "sentiments" else rows
    rows = with_columns(rows, **{name: documents[name].take(rows["row"]) for name in _DOCUMENT_COLUMNS})
    return rows.select(schema.names).cast(schema)


def tone_columns(view: View) -> list[str]:
    """The columns that `entity_tones` reads."""
    return finding_columns(view, "sentiments", ["label", "confidence"])


def entity_tones(documents: pa.RecordBatch, view: View) -> pa.RecordBatch:
    """The `row`, `entity`, `label` and `confidence` of the table `entities`, for documents that the view has taken."""
    entities = _wanted(entity_rows(documents, view.level), view).select(["row", "entity"])
    return _with_tones(entities.take(pc.unique(find_rows(entities, ["entity"], entities))), documents, view)


def _with_tones(entities: pa.RecordBatch, documents: pa.RecordBatch, view: View) -> pa.RecordBatch:
    """A sentiment that is less sure than the view asks for is neutral, as one below the model's threshold is."""
    tones = shown_findings(documents, "sentiments", view)
    at = find_rows(tones, ["entity"], entities)
    return with_columns(
        entities, label=tones["label"].take(at).fill_null("neu"), confidence=tones["confidence"].take(at)
    )


def _schema(table: str, timezone: str) -> pa.Schema:
    dated = pa.field("date", pa.timestamp("us", timezone))
    fields = [dated if name == "date" else DOCUMENTS.field(name) for name in _DOCUMENT_COLUMNS]
    return pa.schema([*fields, *_OWN_COLUMNS[table]])


def _rejected(batch: pa.RecordBatch) -> pa.RecordBatch:
    files = pa.array(map(readable_name, batch["file"].to_pylist()), pa.string())
    return batch.select(_REJECTED_COLUMNS).set_column(0, "file", files)


def _wanted(entities: pa.RecordBatch, view: View) -> pa.RecordBatch:
    entities = view.shown_rows(entities)
    if view.entities is None:
        return entities
    return entities.filter(pc.is_in(entities["entity"], pa.array(view.entities, pa.string())))


def _merged_entity(entities: list[Row]) -> Row:
    """Of entities that are shown alike, the one with the most mentions gives the type."""
    row = dict(entities[0])
    for own in entities[1:]:
        row["type"] = own["type"] if own["mentions"] > row["mentions"] else row["type"]
        row["mentions"] += own["mentions"]
        row["country"] = row["country"] or own["country"]
        row["stored_entity"] += BETWEEN_NAMES + own["stored_entity"]
    return row
