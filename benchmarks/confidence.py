"""Precision and recall by threshold on real news, and the calibration that a config should have.

python -m benchmarks.confidence RT_5_FILE [--model FOLDER]

labels/rt-5.jsonl holds model-labelled attitudes for sentences of the file's first 600 articles: all those in which
some model saw an attitude, and a random tenth of the others that have two names, which count ten times.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import torch
import typer

from attitude_core.config import Calibration, Thresholds, Weighing
from attitude_core.models.extractor import Extractor
from attitude_core.models.model import Model
from attitude_core.models.reranker import expit, logistic_regression, logit
from attitude_core.models.scorer import OnePassScorer
from attitude_core.nn.bundle import DEFAULT_MODEL
from attitude_core.records import Article, Result
from attitude_core.sources.news import ReadOptions, read_documents

LABELS = Path(__file__).with_name("labels") / "rt-5.jsonl"
ARTICLES = 600
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
_LEAST = 0.3  # of the network's own chances


class Finding(NamedTuple):
    chance: float
    right: bool  # stated by its first sentence of evidence
    weight: int  # of that sentence; 0 if it has no labels
    statements: int  # the weight of all the labelled sentences that state it


def main(news: str, model: Path = DEFAULT_MODEL) -> None:
    trained = Model.load(model)
    report(read(trained, news), trained.weighing.calibration)


def read(model: Model, news: str) -> list[Result]:
    bare = model._replace(weighing=Weighing(), thresholds=Thresholds(attitude=_LEAST))
    articles = [Article(d.title, d.text) for d in islice(read_documents(news, ReadOptions()), ARTICLES)]
    return Extractor(OnePassScorer(bare, torch.device("cpu"))).extract(articles)


def precision_of_surest(results: list[Result], per_article: float) -> float:
    surest = sorted(_findings(results), key=lambda finding: -finding.chance)[: round(per_article * len(results))]
    return float(np.average([finding.right for finding in surest], weights=[finding.weight for finding in surest]))


def report(results: list[Result], calibration: Calibration) -> None:
    chances, right, weights, statements = np.array([*_findings(results)], float).T
    stated = sum(sentence["weight"] * len(sentence["attitudes"]) for sentence in _sentences())
    odds = logit(chances.clip(max=0.9995))
    confidence = expit(calibration.slope * odds + calibration.shift)
    print("| Threshold | Attitudes an article | Mean confidence | Precision | Recall |")
    for threshold in THRESHOLDS:
        if weights[passed := confidence >= threshold].sum():
            means = (np.average(values[passed], weights=weights[passed]) for values in (confidence, right))
            cells = (passed.sum() / len(results), *means, statements[passed].sum() / stated)
            print(f"| {threshold} |", *(f"{cell:.2f} |" for cell in cells))
    slope, shift = logistic_regression(np.column_stack([odds, np.ones_like(odds)]), right, weights)
    print(f"calibration: {{slope: {slope:.2f}, shift: {shift:.2f}}}")


def _sentences() -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in LABELS.read_bytes().splitlines()]


def _findings(results: list[Result]) -> Iterator[Finding]:
    sentences = _sentences()
    for number, result in enumerate(results):
        own = {(s["field"], s["start"]): s for s in sentences if s["article"] == number}
        for attitude in result["attitudes"]:
            claim, first = [attitude["subject"], attitude["object"], attitude["label"]], attitude["evidence"][0]
            shown = own.get((first["field"], first["start"]), {"weight": 0, "attitudes": []})
            statements = sum(sentence["weight"] for sentence in own.values() if claim in sentence["attitudes"])
            yield Finding(attitude["confidence"], claim in shown["attitudes"], shown["weight"], statements)


if __name__ == "__main__":
    typer.run(main)
