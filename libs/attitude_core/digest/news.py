"""Comparing each pair's recent stories with its earlier ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.digest.window import Window
from attitude_core.export.pairs import sign
from attitude_core.store import Store
from attitude_core.store.views.counting import COUNTABLE, UNIT, countable, countable_columns
from attitude_core.store.views.database import database_of
from attitude_core.store.views.reading import read_among, read_columns
from attitude_core.store.views.tables import flat_rows, stored_columns
from attitude_core.store.views.view import View

Change = Literal["turn", "spike", "new", "usual"]

MIN_STORIES = 3  # for a spike, and for a past that has a sign
MIN_TURN_STORIES = 2
SPIKE_RATIO = 2
_STRONG = 10.83  # the G statistic for p = 0.001
_SENTENCES = 2

_ROWS = pa.schema([*COUNTABLE, ("doc_id", pa.string()), ("recent", pa.bool_())])
# A unit is recent only if all of it is, so a reprint of an old story is no news.
_QUERY = f"""
    with units as (select *, {UNIT} as unit from attitudes),
    firsts as (
        select subject, object, label, bool_and(recent) as recent, max(confidence) as confidence,
            first(doc_id order by confidence desc, doc_id) as doc_id
        from units where selected and not implied and recent is not null group by subject, object, label, unit
    )
    select subject, object,
        count(*) filter (recent and label = 'pos'), count(*) filter (recent and label = 'neg'),
        count(*) filter (not recent and label = 'pos'), count(*) filter (not recent and label = 'neg'),
        max(confidence) filter (recent),
        list((label, doc_id) order by confidence desc, doc_id) filter (recent)
    from firsts group by subject, object having bool_or(recent) order by subject, object
"""


class Counts(NamedTuple):
    pos: int
    neg: int


@dataclass
class Pair:
    subject: str
    object: str
    recent: Counts
    past: Counts
    expected: float  # the recent stories that it would have at its past share of all stories
    confidence: float
    doc_ids: list[str]  # of its best sentences
    quotes: list[dict[str, Any]] = field(default_factory=list)  # rows of the table `attitudes`


@dataclass
class News:
    """`pairs` has the leading pairs of each change, and `totals` counts them all."""

    window: Window
    sources: Counter[str | None]  # of the recent documents
    has_past: bool = False
    pairs: dict[Change, list[Pair]] = field(default_factory=dict)
    totals: Counter[Change] = field(default_factory=Counter)


def find_news(store: Store, window: Window, view: View, limit: int) -> News:
    view = replace(view, since=None)
    outline = [
        window.marked(view.documents(batch)).select(["story", "source", "chunk", "recent"])
        for batch in read_columns(store, ["story", "chunk", *view.filter_columns])
    ]
    news = News(
        window, Counter(source for own in outline for source in own["source"].filter(own["recent"]).to_pylist())
    )
    if not news.sources:
        return news
    documents = pa.Table.from_batches(outline)
    recent = documents.filter(documents["recent"])
    past = documents["story"].filter(pc.invert(documents["recent"])).unique()
    fresh = len(recent["story"].unique()) - pc.is_in(past, recent["story"].unique()).true_count
    news.has_past = bool(len(past))

    columns = [*countable_columns(view), "doc_id", "chunk"]

    def rows(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (window.marked(countable(batch, view, ["doc_id", "chunk"])) for batch in batches)

    # Only the past of the pairs that are in the news is wanted.
    latest = rows(read_among(store, columns, "chunk", recent["chunk"].unique()))
    wanted = pa.chunked_array([_pair_keys(own.filter(own["recent"])) for own in latest], pa.string()).unique()
    history = (own.filter(pc.is_in(_pair_keys(own), wanted)) for own in rows(read_columns(store, columns)))
    with database_of({"attitudes": _ROWS}, (("attitudes", own) for own in history) if len(wanted) else ()) as database:
        counted = database.sql(_QUERY).fetchall()

    scored = []
    for subject, target, pos, neg, past_pos, past_neg, confidence, best in counted:
        expected = (past_pos + past_neg) * fresh / max(len(past), 1)
        pair = Pair(subject, target, Counts(pos, neg), Counts(past_pos, past_neg), expected, confidence, _best(best))
        scored.append((*_change(pair, fresh / max(fresh + len(past), 1)), pair))
    for change, _, pair in sorted(scored, key=lambda one: (-one[1], -one[2].confidence)):
        news.totals[change] += 1
        if news.totals[change] <= limit:
            news.pairs.setdefault(change, []).append(pair)
    _add_quotes(store, view, [pair for pairs in news.pairs.values() for pair in pairs])
    return news


def _pair_keys(rows: pa.RecordBatch) -> pa.Array:
    return pc.binary_join_element_wise(rows["subject"], rows["object"], "\0")


def _best(findings: Sequence[tuple[str, str]]) -> list[str]:
    """The surest documents, and among them one of each label."""
    firsts = dict(reversed(findings))
    order = sorted(findings, key=lambda finding: firsts[finding[0]] != finding[1])
    return list(dict.fromkeys(doc_id for _, doc_id in order))[:_SENTENCES]


def _change(pair: Pair, share: float) -> tuple[Change, float]:
    """What happened to a pair, and its rank among its like. `share` is the recent part of all stories."""
    now, before = sum(pair.recent), sum(pair.past)
    if not before:
        return "new", now
    if now >= MIN_TURN_STORIES and before >= MIN_STORIES and {sign(*pair.recent), sign(*pair.past)} == {"pos", "neg"}:
        return "turn", now
    if now >= max(MIN_STORIES, SPIKE_RATIO * pair.expected) and 0 < share < 1:
        total = now + before
        surprise = 2 * (now * log(now / total / share) + before * log(before / total / (1 - share)))
        if surprise >= _STRONG:
            return "spike", surprise
    return "usual", now


def _add_quotes(store: Store, view: View, pairs: list[Pair]) -> None:
    ids = pa.array({doc_id for pair in pairs for doc_id in pair.doc_ids}, pa.string())
    batches = read_among(store, stored_columns(view, "attitudes"), "doc_id", ids)
    rows = (row for batch in batches for row in flat_rows(batch, "attitudes", view).to_pylist())
    found = {(row["doc_id"], row["subject"], row["object"]): row for row in rows}
    for pair in pairs:
        pair.quotes = [found[doc_id, pair.subject, pair.object] for doc_id in pair.doc_ids]
