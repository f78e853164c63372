"""What a head learns from, and what it predicts. Both are flat record arrays, numbered as their `Terms` are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attitude_core.nn.terms import Terms, concatenate

ABSENT = -1  # A field has this value where it does not apply, such as the word for a subject that is left out.
UNLABELLED = -2  # The corpus does not say.

# An alternative is a party that the guide accepts in place of the labelled one, such as an official's country.
SURE, DOUBTFUL, ALTERNATIVE = range(3)

# One sentence's attitude. `label` and `kind` number records.LABELS and records.KINDS. The cue and the two ends' words
# are terms. A corpus that labels whole documents leaves them UNLABELLED. The labels of one attitude in a document
# share the number `attitude`.
STATEMENT = np.dtype(
    [(name, "i8") for name in ("subject", "object", "label", "kind", "status")]
    + [(name, "i8") for name in ("cue_start", "cue_stop", "subject_term", "object_term", "attitude")]
    + [("probability", "f4")]
)
# An entity's probabilities of (pos, neg), with a term of the sentence that shows it.
TONE = np.dtype([("entity", "i8"), ("status", "i8"), ("term", "i8"), ("probabilities", "f4", 2)])


class Labels(NamedTuple):
    statements: np.ndarray  # Every other pair of entities is neutral.
    tones: np.ndarray  # Every other entity is unlabelled.


class Example(NamedTuple):
    """A document to learn from."""

    id: str
    terms: Terms
    names: Sequence[str]  # The entities' names, by number.
    labels: Labels


def join_labels(examples: Sequence[Example]) -> Labels:
    """They are numbered as `terms.join` numbers the examples' terms and entities."""
    first_terms = np.cumsum([0] + [len(example.terms.codes) for example in examples[:-1]])
    first_entities = np.cumsum([0] + [example.terms.entity_offsets[-1] for example in examples[:-1]])
    joined = []
    for parts in zip(*(example.labels for example in examples), strict=True):
        counts = [len(part) for part in parts]
        joined.append(renumber(concatenate(parts), np.repeat(first_terms, counts), np.repeat(first_entities, counts)))
    return Labels(*joined)


def renumber(records: np.ndarray, terms: np.ndarray | int, entities: np.ndarray | int) -> np.ndarray:
    """Adds to the numbers of terms and entities in STATEMENT or TONE records, in place."""
    for name in records.dtype.names or ():
        if name in ("subject", "object", "entity"):
            records[name] += np.where(records[name] < 0, 0, entities)
        elif name.startswith("cue_") or name.endswith("term"):
            records[name] += np.where(records[name] < 0, 0, terms)
    return records


def statement_records(count: int, **fields: np.ndarray | float) -> np.ndarray:
    """Sure statements. A field that is not given is ABSENT."""
    records = np.empty(count, STATEMENT)
    for name in STATEMENT.names or ():
        records[name] = fields.get(name, SURE if name == "status" else ABSENT)
    return records


def pair_statements(terms: Terms, ends: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Two records, pos and then neg, for each row of `ends`, which numbers a subject's and an object's mention."""
    subjects, objects = terms.mentions[ends.repeat(2, axis=0).T]
    return statement_records(
        2 * len(ends),
        subject=subjects["entity"],
        object=objects["entity"],
        label=np.tile([0, 1], len(ends)),
        subject_term=subjects["term"],
        object_term=objects["term"],
        probability=probabilities.ravel(),
    )
