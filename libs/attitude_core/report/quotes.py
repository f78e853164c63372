"""The sentences behind a count, cut into pieces here so that the page needs no offsets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.records import Span
from attitude_core.report import facts
from attitude_core.store.views.names import stored_entities
from attitude_core.store.views.tables import flat_rows
from attitude_core.store.views.view import period_starts

PLAIN, SUBJECT, OBJECT = range(3)
Piece = tuple[int, str]  # a role and its text

MAX_SENTENCE_CHARS = 700
MAX_NAME_CHARS = 200
MAX_URL_CHARS = 2000
CONTEXT_CHARS = 110

QUOTES = pa.schema(
    {
        "rank": pa.int32(),
        "topic": pa.int64(),
        "label": pa.int8(),
        "facet": pa.int32(),
        "confidence": pa.float64(),
        "basis": pa.string(),
        "kind": pa.string(),
        "day": pa.date32(),
        **dict.fromkeys(("story", "doc_id", "url", "title", "source"), pa.string()),
        "roles": pa.list_(pa.int8()),
        "pieces": pa.list_(pa.string()),
    }
)


def quote(documents: pa.RecordBatch, codebook: facts.Codebook, ranks: Mapping[tuple[str, int], int]) -> pa.Table:
    """A row for each (doc_id, topic) in `ranks` that is among the `documents`, which have their `text`."""
    stored = {document["doc_id"]: document for document in documents.to_pylist()}
    for document, entities in zip(stored.values(), stored_entities(documents, codebook.view.level), strict=True):
        document["shown"] = {entity[0]: codebook.view.shown(entity)[0] for entity in entities}
    quotes = []
    for table in ("attitudes", "sentiments", "entities"):
        rows = flat_rows(documents, table, codebook.view)
        if table == "entities":
            rows = rows.filter(pc.equal(rows["label"], "neu"))
        days = period_starts(rows["date"], "day", codebook.view.timezone).to_pylist()
        codes = codebook.topics(rows).tolist(), facts.label_numbers(rows).tolist(), codebook.facets(rows).tolist()
        for row, day, topic, label, facet in zip(rows.drop_columns("date").to_pylist(), days, *codes, strict=True):
            if (rank := ranks.get((row["doc_id"], topic))) is None:
                continue
            pieces = _pieces(row, stored[row["doc_id"]])
            coded = {"rank": rank, "topic": topic, "label": label, "facet": facet, "day": day}
            texts = {name: row[name] and clip(row[name]) for name in ("title", "source")}
            texts["url"] = row["url"] if len(row["url"] or "") <= MAX_URL_CHARS else None
            cut = {"roles": [role for role, _ in pieces], "pieces": [text for _, text in pieces]}
            quotes.append(row | coded | texts | cut)
    return pa.Table.from_pylist(quotes, QUOTES)


def highlight(sentence: Span, subjects: Iterable[Span], objects: Iterable[Span]) -> list[Piece]:
    """The pieces join up to the sentence. A mention that is outside it, or overlaps an earlier one, is not marked."""
    marks = [(span, role) for role, spans in ((SUBJECT, subjects), (OBJECT, objects)) for span in spans]
    text, done, pieces = sentence["text"], 0, []
    for span, role in sorted(marks, key=lambda mark: mark[0]["start"]):
        start, end = span["start"] - sentence["start"], span["end"] - sentence["start"]
        if span["field"] == sentence["field"] and done <= start < end <= len(text):
            pieces += [(PLAIN, text[done:start]), (role, text[start:end])]
            done = end
    return [piece for piece in (*pieces, (PLAIN, text[done:])) if piece[1]]


def shorten(pieces: Sequence[Piece]) -> list[Piece]:
    """Cuts a very long sentence to the first mention of each end and the words around them."""
    if sum(len(text) for _, text in pieces) <= MAX_SENTENCE_CHARS:
        return list(pieces)
    merged: list[Piece] = []
    for role, text in pieces:
        if role and all(role != earlier for earlier, _ in merged):
            merged.append((role, clip(text)))
        elif merged and merged[-1][0] == PLAIN:
            merged[-1] = PLAIN, merged[-1][1] + text
        else:
            merged.append((PLAIN, text))
    return [
        (role, text if role or len(text) <= 3 * CONTEXT_CHARS else f"{text[:CONTEXT_CHARS]} … {text[-CONTEXT_CHARS:]}")
        for role, text in merged
    ]


def clip(text: str) -> str:
    return text if len(text) <= MAX_NAME_CHARS else f"{text[:MAX_NAME_CHARS]}…"


def _pieces(row: dict[str, Any], document: dict[str, Any]) -> list[Piece]:
    def mentions(end: str) -> list[Span]:
        """The words that stand for this end, such as a pronoun, and then the entity's names."""
        entities = (entity for entity in document["entities"] if document["shown"][entity["name"]] == row.get(end))
        return [*filter(None, [row.get(f"{end}_words")]), *(span for entity in entities for span in entity["mentions"])]

    subjects, objects = mentions("subject"), mentions("object") or mentions("entity")
    if row.get("evidence"):
        return shorten(highlight(row["evidence"][0], subjects, objects))
    # A neutral entity has no evidence, so the words around its first mention stand for it.
    return _surroundings(objects[0], document[objects[0]["field"]] or "") if objects else []


def _surroundings(mention: Span, field: str) -> list[Piece]:
    start, end = mention["start"], mention["end"]
    before, after = field[max(0, start - CONTEXT_CHARS) : start], field[end : end + CONTEXT_CHARS]
    if start > CONTEXT_CHARS:
        before = re.sub(r"^\S*", "…", before, count=1)
    if end + CONTEXT_CHARS < len(field):
        after = re.sub(r"\S*\Z", "…", after, count=1)
    return [(PLAIN, before), (OBJECT, clip(mention["text"])), (PLAIN, after)]
