"""From a prediction to each document's result, with spans of its text as the evidence."""

from collections.abc import Iterator, Sequence

import numpy as np

from attitude_core.config import Thresholds
from attitude_core.entities.mentions import extents
from attitude_core.models.doc import Doc
from attitude_core.models.prediction import Prediction, by_label
from attitude_core.models.reranker import CLEAR
from attitude_core.nn.terms import Terms
from attitude_core.records import KINDS, LABELS, Attitude, Basis, Entity, Result, Sentiment, Span

WEAKEST = 0.2  # The least confidence of a weak finding.
_MOST_EVIDENCE = 3
_LONGEST_EVIDENCE = 150  # In tokens.
_MARGIN = 20  # Tokens that are kept around the ends and the cue in a longer sentence.
_KINDS = list(KINDS)


def results(docs: Sequence[Doc], terms: Terms, found: Prediction, thresholds: Thresholds, weak: bool) -> list[Result]:
    """`terms` are the documents' own, joined. With `weak`, the findings below the thresholds are given apart."""
    texts, made = _Texts(docs, terms), [_empty(doc, weak) for doc in docs]
    statements, bags, threshold = found.statements, found.bags, thresholds.attitude
    # Background speaks only of the pairs that the text leaves open.
    priors = np.zeros_like(found.attitudes) if found.priors is None else found.priors
    priors = priors * (found.attitudes.max(axis=1, keepdims=True) < threshold)
    stated = found.attitudes * ~priors.any(axis=1, keepdims=True)
    rankings: list[tuple[Basis, np.ndarray, float, float]] = [
        ("text", stated, threshold, min(WEAKEST, threshold) if weak else threshold),
        ("background", priors, CLEAR, CLEAR),
    ]
    for basis, pooled, threshold, least in rankings:
        for bag, label, confidence, rows in _ranked(pooled, bags.of_row, by_label(statements), threshold, least):
            result = made[texts.owners[bags.subjects[bag]]]
            attitude = texts.attitude(statements[rows], label, confidence, basis)
            (result["attitudes"] if confidence >= threshold else result["weak_attitudes"]).append(attitude)

    tones, threshold = found.tones, thresholds.sentiment
    least = min(WEAKEST, threshold) if weak else threshold
    for entity, label, confidence, rows in _ranked(
        found.sentiments, tones["entity"], tones["probabilities"], threshold, least
    ):
        result, evidence = made[texts.owners[entity]], texts.evidence(entity, tones["term"][rows, None])
        sentiment: Sentiment = {
            "entity": texts.names[entity],
            "label": LABELS[label],
            "confidence": confidence,
            "evidence": evidence,
        }
        (result["sentiments"] if confidence >= threshold else result["weak_sentiments"]).append(sentiment)
    return made


def _ranked(
    pooled: np.ndarray, groups: np.ndarray, probabilities: np.ndarray, threshold: float, least: float
) -> Iterator[tuple[int, int, float, np.ndarray]]:
    """Each group from `least` up, surest first: its label, its confidence, its best row and those past `threshold`."""
    confidence, labels = pooled.max(axis=1), (pooled[:, 1] >= pooled[:, 0]).astype(int)
    members = np.flatnonzero(confidence[groups] >= least)
    strengths = probabilities[members, labels[groups[members]]]
    order = np.lexsort((-strengths, groups[members]))
    members, strengths = members[order], strengths[order]
    passed, starts, sizes = np.unique(groups[members], return_index=True, return_counts=True)
    for at in np.argsort(-confidence[passed].round(3), kind="stable").tolist():
        group, start = passed.item(at), starts[at]
        strong = max(1, np.count_nonzero(strengths[start : start + sizes[at]] >= max(threshold, 1e-6)))
        # Rounding must not lift a weak finding to the threshold.
        rounded = round(min(confidence.item(group), 1 if confidence[group] >= threshold else threshold - 0.001), 3)
        yield group, labels.item(group), rounded, members[start : start + strong]


class _Texts:
    """Turns the numbers of the joined terms and entities back into names and spans."""

    def __init__(self, docs: Sequence[Doc], terms: Terms) -> None:
        self._docs, self._first_terms = docs, terms.sentence_offsets[terms.document_offsets].tolist()
        self.names = [entity.name for doc in docs for entity in doc.entities]
        self.owners = np.repeat(np.arange(len(docs)), np.diff(terms.entity_offsets)).tolist()

    def attitude(self, statements: np.ndarray, label: int, confidence: float, basis: Basis) -> Attitude:
        best, subject = statements[0], statements["subject"].item(0)
        columns = [statements[name] for name in ("subject_term", "object_term", "cue_start")]
        has_cue = basis == "text" and best["cue_start"] >= 0 and best["label"] == label

        def words(start: int, stop: int) -> Span | None:
            return self._span(subject, start, stop) if has_cue and start >= 0 else None

        return {
            "subject": self.names[subject],
            "object": self.names[best["object"]],
            "label": LABELS[label],
            "confidence": confidence,
            "evidence": self.evidence(subject, np.stack(columns, axis=1)),
            "basis": basis,
            "kind": _KINDS[best["kind"]] if has_cue else None,
            "cue": words(best["cue_start"], best["cue_stop"]),
            "subject_words": words(best["subject_term"], best["subject_term"] + 1),
            "object_words": words(best["object_term"], best["object_term"] + 1),
        }

    def evidence(self, entity: int, groups: np.ndarray) -> list[Span]:
        """The sentence of each row of terms, without repeats. A negative number stands for no term."""
        tokens = self._docs[self.owners[entity]].tokens
        spans: dict[str, Span] = {}
        for group in groups.tolist():
            first, stop = self._tokens(entity, min(term for term in group if term >= 0), max(group) + 1)
            sentence = tokens.bounds.searchsorted(first, side="right")
            start, end = tokens.bounds[sentence - 1 : sentence + 1].tolist()
            if end - start > _LONGEST_EVIDENCE:
                start, end = max(start, first - _MARGIN), min(end, stop + _MARGIN)
            span = tokens.span(start, end)
            spans.setdefault(span["text"], span)
            if len(spans) == _MOST_EVIDENCE:
                break
        return list(spans.values())

    def _span(self, entity: int, start: int, stop: int) -> Span:
        return self._docs[self.owners[entity]].tokens.span(*self._tokens(entity, start, stop))

    def _tokens(self, entity: int, start: int, stop: int) -> tuple[int, int]:
        owner = self.owners[entity]
        offsets, first = self._docs[owner].term_offsets, self._first_terms[owner]
        return offsets.item(start - first), offsets.item(stop - first)


def _empty(doc: Doc, weak: bool) -> Result:
    entities: list[Entity] = [
        {"name": name, "type": kind, "country": country, "mentions": []} for name, kind, country in doc.entities
    ]
    firsts, lengths = extents([link.mention for link in doc.links])
    for link, span in zip(doc.links, doc.tokens.spans(firsts, firsts + lengths), strict=True):
        entities[doc.entities[link.entity]]["mentions"].append(span)
    result: Result = {"entities": entities, "attitudes": [], "sentiments": []}
    if weak:
        result["weak_attitudes"], result["weak_sentiments"] = [], []
    if doc.error:
        result["error"] = doc.error
    return result
