"""Terms as the arrays of numbers that a network reads, whether torch or ONNX Runtime runs it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from attitude_core.nn.terms import Terms
from attitude_core.text.words import unpack

Array = TypeVar("Array")


@dataclass
class Indices(Generic[Array]):
    """Each array for the terms ends in padding, which makes one more sentence. All hold 64-bit integers."""

    # For each term:
    shapes: Array
    endings: Array
    parents: Array  # A root is its own parent.
    relations: Array
    sentences: Array
    behind: Array  # The terms before it in its sentence.
    ahead: Array  # And those after it.
    mentions_before: Array  # In the whole batch.
    # For each mention:
    mention_terms: Array
    entity_slots: Array  # Its entity plus one, so that the mentions with no entity share slot 0.
    types: Array
    forms: Array
    genders: Array
    countries: Array
    # For each entity slot:
    mention_counts: Array
    # For each sentence, and then for the padding:
    places: Array  # The sentences before it in its document.
    places_left: Array  # And those after it.
    first_mentions: Array  # Its document's mentions run from this one
    stop_mentions: Array  # to this.


def indices(terms: Terms, size: int) -> Indices[np.ndarray]:
    """`size` counts the terms and the padding, of which there must be some."""
    count, mentions, offsets, documents = (
        len(terms.codes),
        terms.mentions,
        terms.sentence_offsets,
        terms.document_offsets,
    )

    def padded(values: np.ndarray, value: int = 0) -> np.ndarray:
        longer = np.full(size, value, np.int64)
        longer[:count] = values
        return longer

    columns = [mentions[name].astype(np.int64) for name in ("term", "entity", "type", "form", "genders", "country")]
    at, slots, *traits = columns[0], columns[1] + 1, *columns[2:]
    _, shapes, endings = unpack(padded(terms.codes))
    lengths, numbers, sizes = np.diff(offsets), np.arange(len(offsets) - 1), np.diff(documents)
    behind, edges = np.arange(count) - offsets[:-1].repeat(lengths), at.searchsorted(offsets[documents])
    places = numbers - documents[:-1].repeat(sizes)
    of_sentences = places, sizes.repeat(sizes) - places - 1, edges[:-1].repeat(sizes), edges[1:].repeat(sizes)
    arrays = (
        shapes,
        endings,
        np.arange(size) + padded(terms.arcs["parent"]),
        padded(terms.arcs["relation"]),
        padded(numbers.repeat(lengths), len(lengths)),
        padded(behind),
        padded(lengths.repeat(lengths) - behind - 1),
        np.arange(len(at) + 1).repeat(np.diff(at, prepend=-1, append=size - 1)),
        at,
        slots,
        *traits,
        np.bincount(slots, minlength=terms.entity_offsets[-1] + 1),
        *(np.append(values, 0) for values in of_sentences),
    )
    return Indices(*arrays)
