"""What a page knows of a store, and the form that assets/counts.js and quotes.js read it in."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.records import KINDS
from attitude_core.report.facts import LEVELS, MAX_SOURCES, UNDATED, Codebook, split_facets, split_topics
from attitude_core.report.quotes import clip
from attitude_core.store.views.names import ShownEntity, StoredEntity
from attitude_core.store.views.search import ENDING, listed_forms

_MAX_FORMS = 40


@dataclass(frozen=True)
class Summary:
    """A store at one level. `cells` says how many `stories` have a `topic` at exactly these `facets`.

    Most stories are at one facet. Keeping all the facets of one that was reprinted is what lets the page count it once
    under any filter. Topics and quotes have a `rank`, and the lowest are the last to be left out.
    """

    codebook: Codebook
    types: Mapping[str, str]  # of every entity
    shown: Mapping[StoredEntity, ShownEntity]
    documents: pa.Table  # facet, documents
    stories: pa.Table  # facets, stories: the cells of all documents
    cells: pa.Table  # rank, topic, facets, stories, in the order of topics and facets
    quotes: pa.Table  # as `quotes.QUOTES`
    about: dict[str, Any]  # what the page only prints


def counts_for_page(summary: Summary, cells: pa.Table) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
    """Columns of small numbers, which pack well and are quick to scan, and the topics and facets that they number."""
    topics, sizes = np.unique(cells["topic"].to_numpy(), return_counts=True)
    # The cells of all stories follow those of the topics.
    lists, stories = ([table[name] for table in (cells, summary.stories)] for name in ("facets", "stories"))
    facets = np.concatenate([pc.list_flatten(own).to_numpy() for own in lists])
    known = np.unique(facets)
    parts = split_facets(known)
    dated, used_slots = np.unique(parts["period"][parts["period"] != UNDATED]), np.unique(parts["source"])
    named = dict(enumerate(map(clip, summary.codebook.sources)))
    named |= {MAX_SOURCES: "Other sources", MAX_SOURCES + 1: "No source"}
    subjects, objects = split_topics(topics)
    numbers = np.union1d(subjects, objects)
    forms = _other_forms([summary.codebook.names[number] for number in numbers.tolist()], summary.shown)
    counts = {
        "about": summary.about,
        "by": summary.codebook.by,
        "periods": [date.fromordinal(start).isoformat() for start in dated.tolist()],
        "sources": [named[slot] for slot in used_slots.tolist()],
        "levels": LEVELS,
        "kinds": list(KINDS),
        "ending": ENDING,
        "entities": [[clip(name), summary.types[name], *own] for name, own in forms.items()],
        # An undated facet has the period after the last.
        "facets": parts
        | {"period": dated.searchsorted(parts["period"]), "source": used_slots.searchsorted(parts["source"])},
        "volume": {
            "facet": known.searchsorted(summary.documents["facet"].to_numpy()),
            "documents": summary.documents["documents"].to_numpy(),
        },
        "topics": {"subject": numbers.searchsorted(subjects), "object": numbers.searchsorted(objects), "cells": sizes},
        "cells": {
            "stories": np.concatenate([own.to_numpy() for own in stories]),
            "facets": np.concatenate([pc.list_value_length(own).to_numpy() for own in lists]),
        },
        "facetSteps": np.diff(known.searchsorted(facets), prepend=0),
    }
    return counts, topics, known


def _other_forms(names: list[str], shown: Mapping[StoredEntity, ShownEntity]) -> dict[str, list[str]]:
    """What else the page's search knows each name by."""
    stored = defaultdict(list)
    for entity, (name, _) in shown.items():
        if entity[0] != name:
            stored[name].append(entity[0])
    forms = {name: [*listed_forms(name), *sorted(stored[name], key=lambda own: (len(own), own))] for name in names}
    return {
        name: [clip(form) for form in dict.fromkeys(own) if form != name][:_MAX_FORMS] for name, own in forms.items()
    }


def quotes_for_page(quotes: pa.Table, topic_codes: np.ndarray, known_facets: np.ndarray) -> dict[str, Any]:
    """Quotes lie by source, day and document, where those that share a sentence or its subject pack into little."""
    quotes = quotes.sort_by([(name, "ascending") for name in ("source", "day", "doc_id", "rank")])
    documents = _numbered(quotes["doc_id"])
    listed = quotes.select(["day", "url", "title", "source"]).filter(np.diff(documents, prepend=-1) > 0)
    return {
        "documents": listed.to_pydict(),
        "story": _numbered(quotes["story"]),
        "document": documents,
        "topic": topic_codes.searchsorted(quotes["topic"].to_numpy()),
        "facet": known_facets.searchsorted(quotes["facet"].to_numpy()),
        # Rounded down, so that what shows as 90% passes the filter for 90%.
        "percent": [None if sure is None else int(sure * 100 + 1e-9) for sure in quotes["confidence"].to_pylist()],
        **{name: quotes[name].to_pylist() for name in ("roles", "pieces", "subject_name", "object_name")},
    }


def _numbered(values: pa.ChunkedArray) -> np.ndarray:
    """Each value's number, in the order in which they first come."""
    return np.asarray(values.combine_chunks().dictionary_encode().indices)
