"""What a page knows of a store, and the form that assets/counts.js and quotes.js read it in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.report.facts import LEVELS, MAX_SOURCES, UNDATED, Codebook, split_facets, split_topics
from attitude_core.report.quotes import clip


@dataclass(frozen=True)
class Summary:
    """`cells` says how many `stories` have a `topic` and `label` at exactly these `facets`.

    Most stories are at one facet. Keeping all the facets of one that was reprinted is what lets the page count it once
    under any filter. Topics and quotes have a `rank`, and the lowest are the last to be left out.
    """

    name: str
    codebook: Codebook
    types: Mapping[str, str]  # of every entity, in the order of their numbers
    volume: pa.Table  # facet, documents, reprints
    cells: pa.Table  # rank, topic, label, facets, stories
    quotes: pa.Table  # as `quotes.QUOTES`
    about: dict[str, Any]  # what the page only prints


def counts_for_page(summary: Summary, cells: pa.Table) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
    """Columns of small numbers, which pack well and are quick to scan, and the topics and facets that they number."""
    cells = cells.append_column("first", pc.list_element(cells["facets"], 0))
    cells = cells.sort_by([(name, "ascending") for name in ("topic", "label", "first")])
    facets = pc.list_flatten(cells["facets"]).to_numpy()
    known = np.union1d(facets, summary.volume["facet"].to_numpy())
    starts, slots, levels = split_facets(known)
    dated, used_slots = np.unique(starts[starts != UNDATED]), np.unique(slots)
    named = dict(enumerate(map(clip, summary.codebook.sources)))
    named |= {MAX_SOURCES: "Other sources", MAX_SOURCES + 1: "No source"}
    topics, sizes = np.unique(cells["topic"].to_numpy(), return_counts=True)
    subjects, objects = split_topics(topics)
    numbers = np.union1d(subjects, objects)
    names = list(summary.types)
    counts = {
        "name": summary.name,
        "about": summary.about,
        "by": summary.codebook.by,
        "periods": [date.fromordinal(start).isoformat() for start in dated.tolist()],
        "sources": [named[slot] for slot in used_slots.tolist()],
        "levels": LEVELS,
        "entities": [[clip(names[number]), summary.types[names[number]]] for number in numbers.tolist()],
        # An undated facet has the period after the last.
        "facets": {"period": dated.searchsorted(starts), "source": used_slots.searchsorted(slots), "level": levels},
        "volume": {
            "facet": known.searchsorted(summary.volume["facet"].to_numpy()),
            **{name: summary.volume[name].to_numpy() for name in ("documents", "reprints")},
        },
        "topics": {"subject": numbers.searchsorted(subjects), "object": numbers.searchsorted(objects), "cells": sizes},
        "cells": {
            **{name: cells[name].to_numpy() for name in ("label", "stories")},
            "facets": pc.list_value_length(cells["facets"]).to_numpy(),
        },
        "facetSteps": np.diff(known.searchsorted(facets), prepend=0),
    }
    return counts, topics, known


def quotes_for_page(quotes: pa.Table, topic_codes: np.ndarray, known_facets: np.ndarray) -> dict[str, Any]:
    """Quotes of one document lie together, so that a sentence which serves several topics packs into little."""
    quotes = quotes.sort_by([("doc_id", "ascending"), ("rank", "ascending")])
    _, firsts, documents = np.unique(quotes["doc_id"].to_numpy(), return_index=True, return_inverse=True)
    listed = quotes.take(firsts)
    return {
        "documents": {
            **{name: listed[name].to_pylist() for name in ("day", "url", "title", "source")},
            "story": np.unique(listed["story"].to_numpy(), return_inverse=True)[1],
        },
        "document": documents,
        "topic": topic_codes.searchsorted(quotes["topic"].to_numpy()),
        "facet": known_facets.searchsorted(quotes["facet"].to_numpy()),
        # Rounded down, so that what shows as 90% passes the filter for 90%.
        "percent": [None if sure is None else int(sure * 100 + 1e-9) for sure in quotes["confidence"].to_pylist()],
        "implied": [int(basis == "background") for basis in quotes["basis"].to_pylist()],
        **{name: quotes[name].to_pylist() for name in ("label", "kind", "roles", "pieces")},
    }
