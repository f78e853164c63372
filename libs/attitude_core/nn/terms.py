"""A document as the model sees it: a term per word or name, with every name masked."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from attitude_core.arrays import ranges
from attitude_core.entities.mentions import Mention, extents
from attitude_core.morphology.navec import UNKNOWN_ROW
from attitude_core.records import EntityType
from attitude_core.text.words import CAPITAL, MODEL_BITS, ROW_BITS, SHAPES, WORD, has, pack

ENTITY_TYPES: tuple[EntityType, ...] = get_args(EntityType)
NO_ENTITY = -1
_MASKS: dict[str, int] = {kind: pack(UNKNOWN_ROW, SHAPES - 1 - number, 0) for number, kind in enumerate(ENTITY_TYPES)}


class Terms(NamedTuple):
    codes: np.ndarray  # per term; see text.words
    bounds: np.ndarray  # sentence n is terms bounds[n] to bounds[n + 1]
    places: np.ndarray  # each mention's term, ascending
    entities: np.ndarray  # each mention's entity; NO_ENTITY is masked and no more
    words: np.ndarray | None = None  # per term, for a model that reads more than the codes


def term_starts(token_count: int, mentions: Sequence[Mention]) -> np.ndarray:
    """The first token of each term."""
    opens, (firsts, lengths) = np.ones(token_count, bool), extents(mentions)
    opens[ranges(firsts + 1, lengths - 1)] = False
    return np.flatnonzero(opens)


def mask(
    codes: np.ndarray, bounds: np.ndarray, places: np.ndarray, types: Sequence[str], cases: Sequence[int]
) -> np.ndarray:
    """Leave a mention its type and its possible cases, which tell subject from object, and nothing else."""
    masked = codes & MODEL_BITS
    # A capital in mid-sentence marks a name that the tagger missed.
    missed = has(codes, CAPITAL)
    missed[1:] &= has(codes[:-1], WORD)
    missed[bounds[:-1]] = False
    masked[missed] = masked[missed] & ~ROW_BITS | UNKNOWN_ROW
    masked[places] = np.array([_MASKS[kind] for kind in types], int) | pack(0, 0, 1) * np.array(cases, int)
    return masked


def join(documents: Sequence[Terms]) -> Terms:
    """Lay documents end to end. Their entities stay apart."""
    term_offsets = np.cumsum([0] + [len(document.codes) for document in documents])
    first_entities = entity_offsets(documents)
    words = [document.words for document in documents if document.words is not None]
    return Terms(
        np.concatenate([document.codes for document in documents]),
        np.concatenate(
            [d.bounds[:-1] + at for d, at in zip(documents, term_offsets, strict=False)] + [term_offsets[-1:]]
        ),
        np.concatenate([d.places + at for d, at in zip(documents, term_offsets, strict=False)]),
        np.concatenate(
            [
                np.where(d.entities < 0, NO_ENTITY, d.entities + at)
                for d, at in zip(documents, first_entities, strict=False)
            ]
        ),
        np.concatenate(words) if len(words) == len(documents) else None,
    )


def entity_offsets(documents: Sequence[Terms]) -> np.ndarray:
    return np.cumsum([0] + [document.entities.max(initial=NO_ENTITY) + 1 for document in documents])


def sentence_of(terms: Terms, places: np.ndarray) -> np.ndarray:
    return np.searchsorted(terms.bounds, places, side="right") - 1


def select(terms: Terms, sentences: np.ndarray) -> tuple[Terms, np.ndarray]:
    """Some sentences, in ascending order, and which mentions they hold."""
    starts, lengths = terms.bounds[sentences], np.diff(terms.bounds)[sentences]
    kept = ranges(starts, lengths)
    low, high = np.searchsorted(terms.places, [starts, starts + lengths])
    mentions = ranges(low, high - low)
    bounds = np.concatenate([[0], lengths.cumsum()])
    places, words = np.searchsorted(kept, terms.places[mentions]), None if terms.words is None else terms.words[kept]
    return Terms(terms.codes[kept], bounds, places, terms.entities[mentions], words), mentions
