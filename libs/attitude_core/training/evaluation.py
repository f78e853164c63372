"""Measure a model on labelled news, from the raw text, exactly as `extract` reads it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from attitude_core.devices import training_device
from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.io.batching import batched_by_size
from attitude_core.metrics.news import Scores, Verdict, judge_result, scores
from attitude_core.models.extractor import Extractor
from attitude_core.progress import progress
from attitude_core.records import KINDS, Split
from attitude_core.sources.corpora.news import WAYS, NewsCorpus

_CHARS_AT_ONCE = 100_000
_TENTHS = [tenth / 10 for tenth in range(2, 10)]


class NewsEvaluation(NamedTuple):
    documents: int
    attitudes: list[Verdict]
    sentiments: list[Verdict]
    attitude_threshold: float
    sentiment_threshold: float

    def lines(self) -> Iterator[str]:
        threshold = self.attitude_threshold
        yield f"{self.documents:,} documents, at thresholds of {threshold} and {self.sentiment_threshold}."
        yield f"\n{'':<16}{'precision':>10}{'recall':>8}{'F1':>7}{'reported':>10}{'labelled':>10}"
        yield _line("attitudes", scores(self.attitudes, threshold))
        yield _line("sentiments", scores(self.sentiments, self.sentiment_threshold))
        for title, groups in (("By kind", KINDS), ("By the way of the less direct end", WAYS)):
            yield f"\n{title}:"
            yield from (_line(f"  {group}", scores(self.attitudes, threshold, group)) for group in groups)
        yield "\nAttitudes from other confidences, and the precision within each tenth:"
        for least in _TENTHS:
            most = 1 if least == _TENTHS[-1] else least + 0.0995
            tenth = scores([v for v in self.attitudes if v.confidence is not None and v.confidence <= most], least)
            yield f"{_line(f'  {least}', scores(self.attitudes, least))}{tenth.precision:>8.2f} of {tenth.reported:,}"
        right = [v for v in self.attitudes if v.right and v.credits and (v.confidence or 0) >= threshold]
        kinds, evidence = sum(v.kind_right for v in right), sum(v.evidence_right for v in right)
        yield f"\nOf {len(right):,} right attitudes, {kinds:,} have the right kind and {evidence:,} the right sentence."


def evaluate_news(folder: Path, corpus: NewsCorpus, split: Split, predictions: Path | None) -> NewsEvaluation:
    if not (documents := corpus.read(split)):
        raise AttitudesError(f"{corpus.file(split)} holds no labelled document. Choose another --split.")
    extractor, lines = Extractor.load(folder, device=training_device().type), []
    evaluation = NewsEvaluation(len(documents), [], [], extractor.thresholds.attitude, extractor.thresholds.sentiment)
    with progress("reading", len(documents)) as advance:
        for batch in batched_by_size(documents, lambda own: len(own.article.text), _CHARS_AT_ONCE):
            for own, result in zip(batch, extractor.extract([own.article for own in batch], weak=True), strict=True):
                attitudes, sentiments = judge_result(own, result)
                evaluation.attitudes.extend(attitudes)
                evaluation.sentiments.extend(sentiments)
                lines.append(orjson.dumps({"id": own.id, **result}) + b"\n")
            advance(len(batch))
    if predictions:
        with atomic_file(predictions) as file:
            file.write_bytes(b"".join(lines))
    return evaluation


def _line(name: str, own: Scores) -> str:
    return f"{name:<16}{own.precision:>10.3f}{own.recall:>8.3f}{own.f1:>7.3f}{own.reported:>10,}{own.wanted:>10,}"
