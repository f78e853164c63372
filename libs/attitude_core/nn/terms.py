"""The network's input: documents laid end to end as terms. A term is a word, a mark, or a whole masked mention."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, get_args
from zlib import crc32

import numpy as np

from attitude_core.entities.linking import MentionForm
from attitude_core.morphology.navec import UNKNOWN_ROW
from attitude_core.records import EntityType
from attitude_core.text.words import CAPITAL, MODEL_BITS, ROW_BITS, SHAPES, WORD, has, pack

ENTITY_TYPES: tuple[EntityType, ...] = get_args(EntityType)
# A corpus may also mark a description, such as "террористы". That is read as a word, as it is in scoring.
DESCRIPTION = "description"
FORMS: tuple[str, ...] = (DESCRIPTION, *get_args(MentionForm))
NO_ENTITY = -1

# `type` and `form` number the lists above. `cases` and `genders` are bits, and `country` is a hash, or 0 for none.
MENTION = np.dtype(
    [
        ("term", "i8"),
        ("entity", "i8"),
        ("type", "i1"),
        ("form", "i1"),
        ("cases", "i1"),
        ("genders", "i1"),
        ("country", "i8"),
    ]
)
# `parent` is the distance to the term's head in the dependency parse. A root, or a term with no parse, has 0.
ARC = np.dtype([("parent", "i4"), ("relation", "i1")])


class Terms(NamedTuple):
    codes: np.ndarray  # For each term; text/words.py explains them.
    arcs: np.ndarray  # An ARC for each term.
    words: np.ndarray  # Each term's first word, for an encoder that reads more than the codes.
    mentions: np.ndarray  # MENTION records, in text order.
    sentence_offsets: np.ndarray  # Sentence n runs from term sentence_offsets[n] to the next offset.
    document_offsets: np.ndarray  # Each document's first sentence, and then the number of sentences.
    entity_offsets: np.ndarray  # Each document's first entity, and then the number of entities.

    def sentence_of(self, terms: np.ndarray) -> np.ndarray:
        return self.sentence_offsets.searchsorted(terms, side="right") - 1

    def excerpt(self, first: int, stop: int) -> tuple["Terms", int]:
        """A range of sentences, and the number of its first entity. Its entities are numbered from that one."""
        start, end = self.sentence_offsets[[first, stop]]
        places = self.mentions["term"]  # NumPy's own search would first copy this whole column.
        mentions = self.mentions[bisect_left(places, start) : bisect_left(places, end)].copy()
        low, high = self.document_offsets.searchsorted(first, "right") - 1, self.document_offsets.searchsorted(stop)
        first_entity = int(self.entity_offsets[low])
        _renumber(mentions, -start, -first_entity)
        columns = self.codes[start:end], self.arcs[start:end], self.words[start:end], mentions
        documents = self.document_offsets[low : high + 1].clip(first, stop) - first
        sentences, entities = self.sentence_offsets[first : stop + 1] - start, self.entity_offsets[low : high + 1]
        return Terms(*columns, sentences, documents, entities - first_entity), first_entity


def country_hash(name: str | None) -> int:
    """The network only compares countries, so it never learns which is which."""
    return crc32(name.encode()) + 1 if name else 0


def mask_names(codes: np.ndarray, sentence_offsets: np.ndarray, mentions: np.ndarray) -> np.ndarray:
    """A mention keeps its type and its possible cases, which tell a subject from an object, and nothing else."""
    masked = codes & MODEL_BITS
    # A capital in mid-sentence marks a name that the tagger missed.
    missed = has(codes, CAPITAL)
    missed[1:] &= has(codes[:-1], WORD)
    missed[sentence_offsets[:-1]] = False
    missed[mentions["term"]] = False
    masked[missed] = masked[missed] & ~ROW_BITS | UNKNOWN_ROW
    named = mentions[mentions["form"] != FORMS.index(DESCRIPTION)]
    shapes, cases = SHAPES - 1 - named["type"].astype(int), named["cases"].astype(int)
    masked[named["term"]] = UNKNOWN_ROW | pack(0, 1, 0) * shapes | pack(0, 0, 1) * cases
    return masked


def join(parts: Sequence[Terms]) -> Terms:
    """Lay documents end to end. Their entities stay apart."""

    def offsets(name: str) -> tuple[np.ndarray, np.ndarray]:
        own = [getattr(part, name) for part in parts]
        firsts = np.cumsum([0] + [offsets[-1] for offsets in own])
        shifts = np.repeat(firsts[:-1], [len(offsets) - 1 for offsets in own])
        return np.append(np.concatenate([offsets[:-1] for offsets in own]) + shifts, firsts[-1]), firsts[:-1]

    (sentences, first_terms), (entities, first_entities) = offsets("sentence_offsets"), offsets("entity_offsets")
    codes, words = (np.concatenate([getattr(part, name) for part in parts]) for name in ("codes", "words"))
    arcs, mentions = concatenate([p.arcs for p in parts]), concatenate([p.mentions for p in parts])
    counts = [len(part.mentions) for part in parts]
    _renumber(mentions, np.repeat(first_terms, counts), np.repeat(first_entities, counts))
    return Terms(codes, arcs, words, mentions, sentences, offsets("document_offsets")[0], entities)


def concatenate(records: Sequence[np.ndarray]) -> np.ndarray:
    """For record arrays of one type. `np.concatenate` would compare their fields, which takes ten times as long."""
    return np.frombuffer(bytearray().join([part.tobytes() for part in records]), records[0].dtype)


def _renumber(mentions: np.ndarray, terms: np.ndarray | int, entities: np.ndarray | int) -> None:
    mentions["term"] += terms
    mentions["entity"] += np.where(mentions["entity"] == NO_ENTITY, 0, entities)
