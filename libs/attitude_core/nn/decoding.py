"""From the heads' outputs to STATEMENT and TONE records, whether torch or ONNX Runtime gave them."""

from typing import Generic, NamedTuple

import numpy as np

from attitude_core.nn.indices import Array
from attitude_core.nn.labels import TONE, statement_records
from attitude_core.nn.terms import Terms

_LEAST_PROBABILITY = 0.02


class CueOutputs(NamedTuple, Generic[Array]):
    """For each of C cues, with its K likeliest subjects and K likeliest objects."""

    probabilities: Array  # C, K, K, labels
    kinds: Array  # C, labels
    starts: Array  # C
    stops: Array  # C
    entities: Array  # C, roles, K
    words: Array  # C, roles, K: the terms that stand for them.


def cue_statements(outputs: CueOutputs[np.ndarray], terms: Terms) -> np.ndarray:
    rows, subjects, objects, labels = places = (outputs.probabilities >= _LEAST_PROBABILITY).nonzero()
    fields = {"label": labels, "probability": outputs.probabilities[places], "kind": outputs.kinds[rows, labels]}
    for role, (name, ranks) in enumerate((("subject", subjects), ("object", objects))):
        fields[name], fields[f"{name}_term"] = outputs.entities[rows, role, ranks], outputs.words[rows, role, ranks]
    found = statement_records(len(rows), cue_start=outputs.starts[rows], cue_stop=outputs.stops[rows], **fields)
    return surest_of_each_sentence(found, terms.sentence_of(found["cue_start"]))[0]


def surest_of_each_sentence(statements: np.ndarray, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One record for each sentence, pair and label, and the sum of the probabilities of those that it stands for."""
    keys = np.stack([statements["label"], statements["object"], statements["subject"], sentences])
    order = np.lexsort((-statements["probability"], *keys))
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    return statements[order[firsts]], np.add.reduceat(statements["probability"][order], firsts)


def mention_tones(probabilities: np.ndarray, terms: Terms) -> np.ndarray:
    tones = np.zeros(len(probabilities), TONE)
    tones["entity"], tones["term"], tones["probabilities"] = (
        terms.mentions["entity"],
        terms.mentions["term"],
        probabilities,
    )
    return tones


def surest_of_each_bag(probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
    """From (rows, 2) and each row's pair or entity to (count, 2)."""
    pooled = np.zeros((count, 2), np.float32)
    np.maximum.at(pooled, bags, probabilities)
    return pooled
