"""Attitudes and sentiments as numbers that DuckDB can count and a page can filter.

A *topic* is an ordered pair of entities, or one entity, written as the pair of it with itself. A *facet* is all that
the page's filters ask of a finding: its period, source, label, kind and level of confidence. Facets sort by period.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.records import KINDS
from attitude_core.store.views.counting import COUNTABLE, countable, countable_columns
from attitude_core.store.views.tables import entity_tones, tone_columns
from attitude_core.store.views.view import Period, View, period_starts, with_columns

# An attitude that background implies has a label of its own, this much further on.
LABELS, IMPLIED = ("pos", "neg", "neu"), 3
LEVELS = (0, 0.5, 0.6, 0.7, 0.8, 0.9)
MAX_SOURCES = 20
# After the kinds of attitude come an attitude with no kind, and then a tone.
NO_KIND, TONE = len(KINDS), len(KINDS) + 1
UNDATED = date.max.toordinal() + 1
TOPIC_BITS = 32
# After the named sources come all the others as one, and then no source.
FACET_SHAPE = {
    "period": UNDATED + 1,
    "source": MAX_SOURCES + 2,
    "label": IMPLIED + 2,
    "kind": TONE + 1,
    "level": len(LEVELS),
}

DOCUMENT_FACTS = pa.schema({"facet": pa.int64(), "story": pa.string(), "doc_id": pa.string()})
FACTS = pa.schema(
    {
        "topic": pa.int64(),
        "facet": pa.int64(),
        "confidence": pa.float64(),
        "story": pa.string(),
        "doc_id": pa.string(),
        "reprint": pa.bool_(),
    }
)
ATTITUDE_FACTS = pa.schema([*FACTS, *(field for field in COUNTABLE if field.name not in [*FACTS.names, "date"])])


@dataclass(frozen=True)
class Codebook:
    """How a report numbers entities and facets."""

    view: View
    names: Sequence[str]  # of all entities, in the order of their numbers
    by: Period
    sources: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        """What its facts are made from."""
        return ["doc_id", "reprint", *countable_columns(self.view), *tone_columns(self.view)]

    @cached_property
    def name_array(self) -> pa.Array:
        return pa.array(self.names, pa.string())

    def documents(self, documents: pa.RecordBatch) -> pa.RecordBatch:
        """`DOCUMENT_FACTS`."""
        documents = self.view.documents(documents)
        return with_columns(documents, facet=pa.array(self._facets(documents)))

    def attitudes(self, documents: pa.RecordBatch) -> pa.RecordBatch:
        """`ATTITUDE_FACTS`: the rows that `export` counts its pairs from."""
        return self._coded(countable(documents, self.view, ["doc_id", "reprint"]), ["subject", "object"])

    def tones(self, documents: pa.RecordBatch) -> pa.RecordBatch:
        """`FACTS`: the rows of `export`'s table `entities`."""
        documents = self.view.documents(documents)
        rows = entity_tones(documents, self.view)
        own = {name: documents[name].take(rows["row"]) for name in ("date", "source", "story", "doc_id", "reprint")}
        return self._coded(with_columns(rows, **own), ["entity"])

    def _coded(self, rows: pa.RecordBatch, ends: Sequence[str]) -> pa.RecordBatch:
        names = pa.concat_arrays([rows[end] for end in ends])
        numbers = pc.index_in(names, self.name_array).cast(pa.int64()).to_numpy().reshape(len(ends), -1)
        topics = numbers[0] << TOPIC_BITS | numbers[-1]
        return with_columns(rows, topic=pa.array(topics), facet=pa.array(self._facets(rows)))

    def _facets(self, rows: pa.RecordBatch) -> np.ndarray:
        """A document has the facet of a neutral tone, which only its period and its source can hide."""
        starts = period_starts(rows["date"], self.by, self.view.timezone).cast(pa.int32())
        periods = pc.add(starts, date(1970, 1, 1).toordinal()).fill_null(UNDATED).to_numpy()
        named = pc.index_in(rows["source"], pa.array(self.sources, pa.string())).fill_null(MAX_SOURCES)
        sources = pc.if_else(rows["source"].is_null(), MAX_SOURCES + 1, named).to_numpy()
        labels, kinds, levels = np.array(LABELS.index("neu")), np.array(TONE), np.array(len(LEVELS) - 1)
        if "label" in rows.column_names:
            labels = pc.index_in(rows["label"], pa.array(LABELS)).to_numpy()
            levels = np.searchsorted(LEVELS, rows["confidence"].fill_null(1).to_numpy(), side="right") - 1
        if "kind" in rows.column_names:
            kinds = pc.index_in(rows["kind"], pa.array(list(KINDS))).fill_null(NO_KIND).to_numpy()
            labels = labels + IMPLIED * rows["implied"].to_numpy(zero_copy_only=False)
        return np.asarray(np.ravel_multi_index((periods, sources, labels, kinds, levels), [*FACET_SHAPE.values()]))


def split_topics(topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return topics >> TOPIC_BITS, topics & (1 << TOPIC_BITS) - 1


def split_facets(facets: np.ndarray) -> dict[str, np.ndarray]:
    """A period is its first day as an ordinal, and a source its slot."""
    parts = np.unravel_index(facets, [*FACET_SHAPE.values()])
    return dict(zip(FACET_SHAPE, map(np.ascontiguousarray, parts), strict=True))


def fitting_period(first: date | None, last: date | None) -> Period:
    """The finest period that leaves a timeline readable."""
    if first is None or last is None:
        return "month"
    days = (last - first).days
    return "day" if days <= 62 else "week" if days <= 150 else "month"
