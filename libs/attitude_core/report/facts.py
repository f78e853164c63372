"""Attitudes and sentiments as numbers that Spark can count and a page can filter.

A *topic* is an ordered pair of entities, or one entity, written as the pair of it with itself. A *facet* is where the
page's filters find a document's finding: a period, a source and a level of confidence. Facets sort by period.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.store.views.tables import flat_rows
from attitude_core.store.views.view import Period, View, period_starts

LABELS = ("pos", "neg", "neu")
LEVELS = (0, 0.5, 0.6, 0.7, 0.8, 0.9)
MAX_SOURCES = 20
# After the named sources come all the others as one, and then no source.
SOURCE_SLOTS = MAX_SOURCES + 2
UNDATED = date.max.toordinal() + 1
TOPIC_BITS = 32
STORY_BUCKETS = 2**22

FACTS = pa.schema(
    {
        "topic": pa.int64(),
        "label": pa.int8(),
        "facet": pa.int32(),
        "confidence": pa.float64(),
        "story": pa.string(),  # null where the story surely has no other document
        "doc_id": pa.string(),
        "reprint": pa.bool_(),
    }
)


@dataclass(frozen=True)
class Codebook:
    """How a report numbers entities and facets.

    `reprinted` is true at the CRC of each story that has several documents. Only those need the slow way of counting,
    and a story that merely shares a bucket with one is still counted right.
    """

    view: View
    numbers: Mapping[str, int]
    by: Period
    sources: tuple[str, ...]
    reprinted: np.ndarray

    def facts(self, documents: pa.RecordBatch) -> Iterator[pa.Table]:
        """The rows of `export`'s tables `attitudes` and `entities`, for a batch of stored documents."""
        buckets = [crc32(story.encode()) % STORY_BUCKETS for story in documents["story"].to_pylist()]
        stories = pc.if_else(pa.array(self.reprinted[buckets]), documents["story"], None)
        documents = documents.set_column(documents.schema.get_field_index("story"), "story", stories)
        for table in ("attitudes", "entities"):
            rows = flat_rows(documents, table, self.view, evidence=False)
            own = {"topic": self.topics(rows), "label": label_numbers(rows), "facet": self.facets(rows)}
            yield pa.table({name: own[name] if name in own else rows[name] for name in FACTS.names})

    def topics(self, rows: pa.RecordBatch) -> np.ndarray:
        def numbers(column: str) -> np.ndarray:
            return np.array([self.numbers[name] for name in rows[column].to_pylist()], np.int64)

        if "entity" in rows.column_names:
            return numbers("entity") * (1 << TOPIC_BITS | 1)
        return numbers("subject") << TOPIC_BITS | numbers("object")

    def facets(self, rows: pa.RecordBatch) -> np.ndarray:
        """A row with no confidence is at the top level, so that no filter hides it."""
        starts = period_starts(rows["date"], self.by, self.view.timezone).cast(pa.int32())
        periods = pc.add(starts, date(1970, 1, 1).toordinal()).fill_null(UNDATED).to_numpy()
        named = pc.index_in(rows["source"], pa.array(self.sources, pa.string())).fill_null(MAX_SOURCES)
        sources = pc.if_else(rows["source"].is_null(), MAX_SOURCES + 1, named).to_numpy()
        sure = rows["confidence"].fill_null(1).to_numpy() if "confidence" in rows.column_names else 1
        levels = np.searchsorted(LEVELS, sure, side="right") - 1
        return np.asarray((periods * SOURCE_SLOTS + sources) * len(LEVELS) + levels, np.int32)


def label_numbers(rows: pa.RecordBatch) -> np.ndarray:
    return np.asarray(pc.index_in(rows["label"], pa.array(LABELS)), np.int8)


def split_topics(topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return topics >> TOPIC_BITS, topics & (1 << TOPIC_BITS) - 1


def split_facets(facets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The period's first day as an ordinal, the source's slot, and the level."""
    places, levels = np.divmod(facets, len(LEVELS))
    periods, sources = np.divmod(places, SOURCE_SLOTS)
    return periods, sources, levels


def fitting_period(first: date | None, last: date | None) -> Period:
    """The finest period that leaves a timeline readable."""
    if first is None or last is None:
        return "month"
    days = (last - first).days
    return "day" if days <= 62 else "week" if days <= 150 else "month"
