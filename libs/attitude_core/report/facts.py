"""Attitudes and sentiments as numbers that Spark can count and a page can filter.

A *topic* is an ordered pair of entities, or one entity, written as the pair of it with itself. A *facet* is all that
the page's filters ask of a finding: its period, source, label, kind and level of confidence. Facets sort by period.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.records import KINDS
from attitude_core.store.views.counting import COUNTABLE, countable
from attitude_core.store.views.tables import flat_rows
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
    numbers: Mapping[str, int]
    by: Period
    sources: tuple[str, ...]

    def attitudes(self, documents: pa.RecordBatch) -> pa.RecordBatch:
        """`ATTITUDE_FACTS`: the rows that `export` counts its pairs from."""
        return self._coded(countable(documents, self.view, ["doc_id", "reprint"]))

    def tones(self, documents: pa.RecordBatch) -> pa.RecordBatch:
        """`FACTS`: the rows of `export`'s table `entities`."""
        return self._coded(flat_rows(documents, "entities", self.view))

    def topics(self, rows: pa.RecordBatch) -> np.ndarray:
        def numbers(column: str) -> np.ndarray:
            return np.array([self.numbers[name] for name in rows[column].to_pylist()], np.int64)

        if "entity" in rows.column_names:
            return numbers("entity") * (1 << TOPIC_BITS | 1)
        return numbers("subject") << TOPIC_BITS | numbers("object")

    def facets(self, rows: pa.RecordBatch) -> np.ndarray:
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
            implied = rows["implied"] if "implied" in rows.column_names else pc.equal(rows["basis"], "background")
            labels = labels + IMPLIED * implied.to_numpy(zero_copy_only=False)
        return np.asarray(np.ravel_multi_index((periods, sources, labels, kinds, levels), [*FACET_SHAPE.values()]))

    def _coded(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        return with_columns(rows, topic=pa.array(self.topics(rows)), facet=pa.array(self.facets(rows)))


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
