"""The sentences behind a count, cut into pieces here so that the page needs no offsets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.morphology.known import entity_key, name_key
from attitude_core.records import Span
from attitude_core.report import facts
from attitude_core.store.views.findings import BETWEEN_NAMES
from attitude_core.store.views.names import entity_rows
from attitude_core.store.views.tables import flat_rows
from attitude_core.store.views.view import period_starts

PLAIN, SUBJECT, OBJECT, CUE = range(4)
Piece = tuple[int, str]  # a role and its text

MAX_SENTENCE_CHARS = 700
MAX_NAME_CHARS = 200
MAX_URL_CHARS = 2000
CONTEXT_CHARS = 110
_SAME_START = 3  # letters, by which a name is known in any case

QUOTES = pa.schema(
    {
        "rank": pa.int32(),
        "topic": pa.int64(),
        "facet": pa.int64(),
        "confidence": pa.float64(),
        "day": pa.date32(),
        **dict.fromkeys(("story", "doc_id", "url", "title", "source"), pa.string()),
        "subject_name": pa.string(),  # whom the marked words stand for, where they are not a name
        "object_name": pa.string(),
        "roles": pa.list_(pa.int8()),
        "pieces": pa.list_(pa.string()),
    }
)


def quote(
    documents: pa.RecordBatch, codebook: facts.Codebook, wanted: Mapping[tuple[str, int], tuple[int, str]]
) -> pa.Table:
    """A row for each (doc_id, topic) that is `wanted`, with its rank and unit. The `documents` have their `text`."""
    stored = documents.select(["doc_id", "title", "text", "entities"]).to_pylist()
    entities = entity_rows(documents, codebook.view.level)
    shown = iter(codebook.view.shown_names(entities).to_pylist())
    for entity in (entity for document in stored for entity in document["entities"] or ()):
        entity["shown"] = next(shown)
    by_id = {document["doc_id"]: document for document in stored}
    quotes = []
    for table in ("attitudes", "sentiments", "entities"):
        rows = flat_rows(documents, table, codebook.view)
        if table == "entities":
            rows = rows.filter(pc.equal(rows["label"], "neu"))
        days = period_starts(rows["date"], "day", codebook.view.timezone).to_pylist()
        codes = codebook.topics(rows).tolist(), codebook.facets(rows).tolist()
        for row, day, topic, facet in zip(rows.drop_columns("date").to_pylist(), days, *codes, strict=True):
            if (row["doc_id"], topic) not in wanted:
                continue
            rank, unit = wanted[row["doc_id"], topic]
            pieces = _pieces(row, by_id[row["doc_id"]])
            coded = {"rank": rank, "story": unit, "topic": topic, "facet": facet, "day": day}
            texts = {name: row[name] and clip(row[name]) for name in ("title", "source")}
            texts |= {f"{end}_name": stands_for(row, end) for end in ("subject", "object")}
            texts["url"] = row["url"] if len(row["url"] or "") <= MAX_URL_CHARS else None
            cut = {"roles": [role for role, _ in pieces], "pieces": [text for _, text in pieces]}
            quotes.append(row | coded | texts | cut)
    return pa.Table.from_pylist(quotes, QUOTES)


def stands_for(attitude: Mapping[str, Any], end: str) -> str | None:
    """Says whom a pronoun or a title stands for, or who is meant where the sentence has no word for an end."""
    if not attitude.get("cue"):
        return None
    name, words = clip(attitude[f"stored_{end}"].split(BETWEEN_NAMES)[0]), attitude[f"{end}_words"]
    if not words:
        return f"the {end} is {name}"
    starts = {word[:_SAME_START] for word in name_key(words["text"]).split()}
    is_named = not starts.isdisjoint(word[:_SAME_START] for word in name_key(name).split())
    return None if is_named or entity_key(words["text"]) == entity_key(name) else f"“{clip(words['text'])}” is {name}"


def highlight(
    sentence: Span, subjects: Iterable[Span], objects: Iterable[Span], cues: Iterable[Span] = ()
) -> list[Piece]:
    """The pieces join up to the sentence. Where marks overlap, a subject beats an object, and both beat a cue."""
    text = sentence["text"]
    roles = [PLAIN] * len(text)
    for role, spans in ((SUBJECT, subjects), (OBJECT, objects), (CUE, cues)):
        for span in spans:
            start, end = span["start"] - sentence["start"], span["end"] - sentence["start"]
            is_inside = span["field"] == sentence["field"] and 0 <= start < end <= len(text)
            if is_inside and (role == CUE or not any(roles[start:end])):
                roles[start:end] = [own or role for own in roles[start:end]]
    runs = groupby(zip(roles, text, strict=True), itemgetter(0))
    return [(role, "".join(letter for _, letter in run)) for role, run in runs]


def shorten(pieces: Sequence[Piece]) -> list[Piece]:
    """Cuts a very long sentence to the first mention of each end, the cue and the words around them."""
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


def clip(text: str, most: int = MAX_NAME_CHARS) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _pieces(row: dict[str, Any], document: dict[str, Any]) -> list[Piece]:
    def mentions(end: str) -> list[Span]:
        """The words that stand for this end, such as a pronoun, and then the entity's names."""
        entities = (entity for entity in document["entities"] if entity["shown"] == row.get(end))
        return [*filter(None, [row.get(f"{end}_words")]), *(span for entity in entities for span in entity["mentions"])]

    subjects, objects = mentions("subject"), mentions("object") or mentions("entity")
    if row.get("evidence"):
        return shorten(highlight(row["evidence"][0], subjects, objects, filter(None, [row.get("cue")])))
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
