"""Articles in; entities, attitudes and sentiments out, with their evidence."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from attitude_core.devices import scoring_device
from attitude_core.entities.mentions import extents
from attitude_core.entities.tagger import Tagger
from attitude_core.garbage import gc_paused
from attitude_core.models.model import guess, pool_sentiments
from attitude_core.models.pipeline import Analysis, analyse, batches
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import CLEAR
from attitude_core.models.scorer import Scorer, load_scorer
from attitude_core.nn.bundle import DEFAULT_MODEL
from attitude_core.nn.terms import entity_offsets
from attitude_core.records import Article, Basis, Entity, Result, Span, failure
from attitude_core.supervision.pairs import Names, Pair, PairList

_MOST_EVIDENCE = 3
_LONGEST_EVIDENCE = 150  # tokens
_MARGIN = 20  # tokens kept around the mentions of a longer sentence


class Extractor:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._tagger = scorer, Tagger()

    @classmethod
    def load(
        cls, folder: Path = DEFAULT_MODEL, threads: int = 1, device: str = "cpu", background: Sequence[Pair] = ()
    ) -> "Extractor":
        """`device` is for the attitude model, such as "cuda:0". Names are always found on the CPU."""
        torch.set_num_threads(threads)
        return cls(load_scorer(folder, scoring_device(device), PairList(background, Names()) if background else None))

    def extract(self, articles: Sequence[Article], weak: bool = False) -> list[Result]:
        """A result for each article, in order. One that can't be scored gets an `error`."""
        with gc_paused():
            results = [result for batch in batches(articles) for result in self._extract_safely(batch)]
        for result in results if weak else ():
            result["weak_attitudes"], result["weak_sentiments"] = [], []
        return results

    def _extract_safely(self, articles: Sequence[Article]) -> list[Result]:
        try:
            analyses = analyse(self._tagger, articles)
            scored = iter(self._score([analysis for analysis in analyses if isinstance(analysis, Analysis)]))
            return [failure(analysis) if isinstance(analysis, str) else next(scored) for analysis in analyses]
        except (ArithmeticError, LookupError, ValueError, TypeError) as error:
            # A fault of ours on one strange text must not cost the archive. Faults of the machine still propagate.
            if len(articles) > 1:
                return [result for article in articles for result in self._extract_safely([article])]
            return [failure(f"internal error: {error!r}")]

    def _score(self, documents: list[Analysis]) -> list[Result]:
        if not documents:
            return []
        offsets = entity_offsets([document.terms for document in documents])
        entities = np.concatenate([d.terms.entities + at for d, at in zip(documents, offsets, strict=False)])
        found, thresholds = self._scorer.predict(documents), self._scorer.thresholds
        results: list[Result] = [{"entities": _entities(d), "attitudes": [], "sentiments": []} for d in documents]
        names = [entity.name for document in documents for entity in document.entities]
        owners = np.repeat(np.arange(len(documents)), np.diff(offsets)).tolist()
        first_mentions = np.cumsum([0] + [len(document.mentions) for document in documents]).tolist()

        for basis, chances, bag, pairs in _attitudes(found, thresholds.attitude):
            subject, target = found.bags.subjects[bag], found.bags.objects[bag]
            owner = owners[subject]
            ends = np.stack([found.subjects[pairs], found.objects[pairs]], axis=1) - first_mentions[owner]
            label, confidence = guess(chances.tolist())
            results[owner]["attitudes"].append(
                {
                    "subject": names[subject],
                    "object": names[target],
                    "label": label,
                    "confidence": round(confidence, 3),
                    "evidence": _evidence(documents[owner], ends.tolist()),
                    "basis": basis,
                    "kind": None,
                    "cue": None,
                    "subject_words": None,
                    "object_words": None,
                }
            )

        tones = pool_sentiments(found.mentions, entities, len(names))
        for entity, mentions in _findings(tones, entities, found.mentions, thresholds.sentiment):
            owner = owners[entity]
            label, confidence = guess(tones[entity].tolist())
            evidence = _evidence(documents[owner], (mentions[:, None] - first_mentions[owner]).tolist())
            results[owner]["sentiments"].append(
                {"entity": names[entity], "label": label, "confidence": round(confidence, 3), "evidence": evidence}
            )
        return results


def _attitudes(found: Prediction, threshold: float) -> Iterator[tuple[Basis, np.ndarray, int, np.ndarray]]:
    """What the text states, and then what background implies of the other pairs."""
    for bag, pairs in _findings(found.attitudes, found.bags.of_pair, found.pairs, threshold):
        yield "text", found.attitudes[bag], bag, pairs
    if found.reputed is not None:
        reputed = found.reputed * (found.attitudes.max(axis=1, keepdims=True) < threshold)
        for bag, pairs in _findings(reputed, found.bags.of_pair, found.pairs, CLEAR):
            yield "background", reputed[bag], bag, pairs


def _findings(
    pooled: np.ndarray, groups: np.ndarray, chances: np.ndarray, threshold: float
) -> Iterator[tuple[int, np.ndarray]]:
    """Each group past the threshold, surest first, with its best member and the others that pass on their own."""
    confidence = pooled.max(axis=1)
    members = np.flatnonzero(confidence[groups] >= threshold)
    strengths = chances[members, (pooled[:, 1] >= pooled[:, 0]).astype(int)[groups[members]]]
    order = np.lexsort((-strengths, groups[members]))
    members, strengths = members[order], strengths[order]
    passed, starts, sizes = np.unique(groups[members], return_index=True, return_counts=True)
    for at in np.argsort(-confidence[passed].round(3), kind="stable").tolist():
        start = starts[at]
        strong = max(1, np.count_nonzero(strengths[start : start + sizes[at]] >= threshold))
        yield passed[at], members[start : start + strong]


def _entities(document: Analysis) -> list[Entity]:
    entities: list[Entity] = [
        {"name": name, "type": kind, "country": country, "mentions": []} for name, kind, country in document.entities
    ]
    firsts, lengths = extents(document.mentions)
    for span, entity in zip(
        document.tokens.spans(firsts, firsts + lengths), document.terms.entities.tolist(), strict=True
    ):
        entities[entity]["mentions"].append(span)
    return entities


def _evidence(document: Analysis, groups: list[list[int]]) -> list[Span]:
    """The sentence of each group of mentions, without repeats."""
    spans: dict[str, Span] = {}
    for group in groups:
        first, stop = document.mentions[min(group)].first, document.mentions[max(group)].stop
        sentence = document.tokens.bounds.searchsorted(first, side="right")
        start, end = document.tokens.bounds[sentence - 1 : sentence + 1].tolist()
        if end - start > _LONGEST_EVIDENCE:
            start, end = max(start, first - _MARGIN), min(end, stop + _MARGIN)
        span = document.tokens.span(start, end)
        spans.setdefault(span["text"], span)
        if len(spans) == _MOST_EVIDENCE:
            break
    return list(spans.values())
