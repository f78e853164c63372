"""Most sentences of an article state nothing. Of those, a network with a first look reads little but the mentions."""

import numpy as np

from attitude_core.config import FirstLookConfig
from attitude_core.nn.terms import Terms

_LEAD = 2  # So many of a document's first sentences are always read.


def worth_reading(expected: np.ndarray, terms: Terms, config: FirstLookConfig) -> np.ndarray:
    """For each sentence, from the first look's output."""
    least, documents = np.array([config.thresholds.attitude, config.thresholds.sentiment]), terms.document_offsets
    places = np.arange(len(expected)) - documents[:-1].repeat(np.diff(documents))
    read: np.ndarray = (expected >= least).any(axis=1) | (places < _LEAD)
    return read


class Skim:
    """`terms` has the sentences that are read, whole. The others keep their mentions, the terms within `reach` of
    those, and their last term, with no parse. So sentences, mentions and entities keep their numbers.
    """

    def __init__(self, whole: Terms, read: np.ndarray, reach: int) -> None:
        offsets, at = whole.sentence_offsets, whole.mentions["term"]
        self._read = read.repeat(np.diff(offsets))
        kept, sentences = self._read.copy(), whole.sentence_of(at)
        kept[offsets[1:] - 1] = True
        for step in range(-reach, reach + 1):
            kept[(at + step).clip(offsets[sentences], offsets[sentences + 1] - 1)] = True
        self._origins, self._places = np.flatnonzero(kept), np.append(0, kept.cumsum())
        arcs, mentions = whole.arcs.take(self._origins), whole.mentions.copy()
        arcs[~self._read[self._origins]], mentions["term"] = 0, self._places[at]
        columns = whole.codes[self._origins], arcs, whole.words[self._origins], mentions, self._places[offsets]
        self.terms = Terms(*columns, whole.document_offsets, whole.entity_offsets)

    def inward(self, records: np.ndarray) -> np.ndarray:
        """STATEMENT or TONE records, from the whole terms' numbers to these."""
        return _renumbered(self._of_read_sentences(records), self._places)

    def outward(self, records: np.ndarray) -> np.ndarray:
        return self._of_read_sentences(_renumbered(records, self._origins))

    def _of_read_sentences(self, records: np.ndarray) -> np.ndarray:
        if "cue_start" not in (records.dtype.names or ()):
            return records
        return records[(records["cue_start"] < 0) | self._read[records["cue_start"].clip(0)]]


def _renumbered(records: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    records = records.copy()
    for name in records.dtype.names or ():
        if name.startswith("cue_") or name.endswith("term"):
            terms, past = records[name], name == "cue_stop"
            terms[terms >= 0] = numbers[terms[terms >= 0] - past] + past
    return records
