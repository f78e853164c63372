"""The sentences behind a count, cut into pieces here so that the page needs no offsets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.caches import cached
from attitude_core.morphology.known import entity_key, name_key
from attitude_core.records import Span
from attitude_core.report.facts import Codebook, split_topics
from attitude_core.store.views.findings import BETWEEN_NAMES, find_rows, finding_columns, shown_findings
from attitude_core.store.views.names import entity_rows
from attitude_core.store.views.view import View, period_starts, with_columns

PLAIN, SUBJECT, OBJECT, CUE = range(4)
Piece = tuple[int, str]  # a role and its text
Mentions = Mapping[tuple[int, str], list[Span]]  # by the row of their document and the shown name

MAX_SENTENCE_CHARS = 700
MAX_NAME_CHARS = 200
MAX_URL_CHARS = 2000
CONTEXT_CHARS = 110
_SAME_START = 3  # letters, by which a name is known in any case
_SAME_ROLE = re.compile(rb"\x00+|\x01+|\x02+|\x03+")
_CUT_WORD = re.compile(r"\S*")
_ENDS = "subject", "object"

QUOTES = pa.schema(
    {
        "rank": pa.int32(),
        "topic": pa.int64(),
        "facet": pa.int64(),
        "confidence": pa.float64(),
        "day": pa.date32(),
        "story": pa.uint64(),
        **dict.fromkeys(("doc_id", "url", "title", "source"), pa.string()),
        "subject_name": pa.string(),  # whom the marked words stand for, where they are not a name
        "object_name": pa.string(),
        "roles": pa.list_(pa.int8()),
        "pieces": pa.list_(pa.string()),
    }
)


def quote_columns(view: View) -> list[str]:
    """The columns that `quote` reads."""
    findings = (column for table in ("attitudes", "sentiments") for column in finding_columns(view, table))
    mentions = (f"entities.mentions.{field}" for field in ("field", "start", "end"))
    return ["doc_id", "url", "title", "text", *view.filter_columns, *findings, *mentions]


def quote(documents: pa.RecordBatch, codebook: Codebook, sample: pa.RecordBatch) -> pa.RecordBatch:
    """`QUOTES` for sampled facts, whose documents are among these."""
    view = codebook.view
    documents = view.documents(documents.filter(pc.is_in(documents["doc_id"], sample["doc_id"])))
    subjects, objects = map(codebook.name_array.take, split_topics(sample["topic"].to_numpy()))
    places = pc.index_in(sample["doc_id"], documents["doc_id"]).cast(pa.int64())
    is_tone = pc.equal(subjects, objects)
    wanted = pa.record_batch(
        {"row": places, "subject": subjects, "object": objects, "entity": pc.if_else(is_tone, objects, None)}
    )

    attitudes, tones = (shown_findings(documents, table, view) for table in ("attitudes", "sentiments"))
    attitudes = attitudes.take(find_rows(attitudes, _ENDS, wanted))
    evidence = pc.coalesce(attitudes["evidence"], tones["evidence"].take(find_rows(tones, ["entity"], wanted)))
    sentences = pc.list_slice(evidence, 0, 1, return_fixed_size_list=True)
    rows = with_columns(
        attitudes.select(["cue", "subject_words", "object_words", "stored_subject", "stored_object"]),
        row=places,
        subject=pc.if_else(is_tone, None, subjects),
        object=objects,
        sentence=pc.list_element(sentences, 0),
    ).to_pylist()
    mentions = _mentions(documents, view, wanted)
    pieces = [_pieces(row, mentions, documents) for row in rows]
    own = documents.select(["url", "title", "source", "date"]).take(places)
    columns = {
        **{name: [text and clip(text) for text in own[name].to_pylist()] for name in ("title", "source")},
        **{f"{end}_name": [stands_for(row, end) for row in rows] for end in _ENDS},
        "url": pc.if_else(pc.less_equal(pc.utf8_length(own["url"]), MAX_URL_CHARS), own["url"], None),
        "day": period_starts(own["date"], "day", view.timezone),
        "roles": [[role for role, _ in cut] for cut in pieces],
        "pieces": [[text for _, text in cut] for cut in pieces],
    }
    return pa.record_batch({name: sample[name] for name in sample.column_names} | columns, QUOTES)


def stands_for(attitude: Mapping[str, Any], end: str) -> str | None:
    """Says whom a pronoun or a title stands for, or who is meant where the sentence has no word for an end."""
    if not attitude["cue"]:
        return None
    name, words = clip(attitude[f"stored_{end}"].split(BETWEEN_NAMES)[0]), attitude[f"{end}_words"]
    if not words:
        return f"the {end} is {name}"
    return None if _is_name(words["text"], name) else f"“{clip(words['text'])}” is {name}"


@cached
def _is_name(words: str, name: str) -> bool:
    starts, own = ({word[:_SAME_START] for word in name_key(text).split()} for text in (words, name))
    return not starts.isdisjoint(own) or entity_key(words) == entity_key(name)


def highlight(
    sentence: Span, subjects: Iterable[Span], objects: Iterable[Span], cues: Iterable[Span] = ()
) -> list[Piece]:
    """The pieces join up to the sentence. Where marks overlap, a subject beats an object, and both beat a cue."""
    text = sentence["text"]
    roles = bytearray([PLAIN]) * len(text)
    for role, spans in ((SUBJECT, subjects), (OBJECT, objects), (CUE, cues)):
        for span in spans:
            start, end = span["start"] - sentence["start"], span["end"] - sentence["start"]
            is_inside = span["field"] == sentence["field"] and 0 <= start < end <= len(text)
            if is_inside and (role == CUE or not any(roles[start:end])):
                roles[start:end] = roles[start:end].replace(bytes([PLAIN]), bytes([role]))
    return [(run[0][0], text[run.start() : run.end()]) for run in _SAME_ROLE.finditer(roles)]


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


def _mentions(documents: pa.RecordBatch, view: View, wanted: pa.RecordBatch) -> Mentions:
    entities = view.shown_rows(entity_rows(documents, view.level))
    entities = with_columns(entities, spans=documents["entities"].flatten().field("mentions"))
    ends = pa.concat_batches([wanted.select(["row", end]).rename_columns(["row", "entity"]) for end in _ENDS])
    needed = entities.filter(find_rows(ends, ["entity"], entities).is_valid()).select(["row", "entity", "spans"])
    mentions: defaultdict[tuple[int, str], list[Span]] = defaultdict(list)
    for row, name, spans in zip(*needed.to_pydict().values(), strict=True):
        mentions[row, name] += spans
    return mentions


def _pieces(row: dict[str, Any], mentions: Mentions, documents: pa.RecordBatch) -> list[Piece]:
    # The words that stand for an end, such as a pronoun, come before the entity's names.
    subjects, objects = (
        [*filter(None, [row[f"{end}_words"]]), *mentions.get((row["row"], row[end]), ())] for end in _ENDS
    )
    if row["sentence"]:
        return shorten(highlight(row["sentence"], subjects, objects, filter(None, [row["cue"]])))
    # A neutral entity has no evidence, so the words around its first mention stand for it.
    return _surroundings(objects[0], documents[objects[0]["field"]][row["row"]].as_py() or "") if objects else []


def _surroundings(mention: Span, field: str) -> list[Piece]:
    start, end = mention["start"], mention["end"]
    before, after = field[max(0, start - CONTEXT_CHARS) : start], field[end : end + CONTEXT_CHARS]
    if start > CONTEXT_CHARS:
        before = _CUT_WORD.sub("…", before, 1)
    if end + CONTEXT_CHARS < len(field):
        after = _CUT_WORD.sub("…", after[::-1], 1)[::-1]
    return [(PLAIN, before), (OBJECT, clip(field[start:end])), (PLAIN, after)]
