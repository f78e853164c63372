"""Measure a model on the benchmarks' held-out parts, through the layers and entity types that scoring uses."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from attitude_core import bundle
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.featurizer import feature_rows
from attitude_core.models.model import Guess, Model, guess_examples
from attitude_core.models.tagger import Tagger
from attitude_core.models.thresholds import passing
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentne import TARGET, TONES, read_rusentne
from attitude_core.sources.corpora.rusentrel import read_rusentrel
from attitude_core.splits import RUSENTREL_SPLITS

_Guesses = tuple[dict[tuple[str, str], Guess], dict[str, Guess]]


class Figures(NamedTuple):
    f1: float
    f1_at_scoring_threshold: float


def evaluate_rusentrel(folders: Sequence[Path], predictions: Path | None, scale: int) -> Figures:
    """Each model is scored on the documents that its split held out; several models give their mean."""
    splits = [bundle.read_manifest(folder)["training"]["split"] for folder in folders]
    if len(splits) > 1 and ("test" in splits or len(set(splits)) < len(splits)):
        raise AttitudesError(f"The models' splits overlap ({', '.join(splits)}). Give one model, or one for each fold.")
    corpus = list(read_rusentrel())
    best: list[float] = []
    default: list[float] = []
    for folder, split in zip(folders, splits, strict=True):
        model = Model.load(folder)
        documents = [document for document in corpus if int(document.id) in RUSENTREL_SPLITS[split]]
        guesses = [pairs for pairs, _ in _guess(model, documents)]
        for scores, thresholds in ((default, model.thresholds), (best, model.benchmark_thresholds)):
            found = [passing(pairs, thresholds.attitude if scale == 3 else 0) for pairs in guesses]
            scores.append(attitude_f1(list(zip((d.attitudes for d in documents), found, strict=True)), scale))
        if predictions:
            predictions.mkdir(parents=True, exist_ok=True)
            for document, pairs in zip(documents, found, strict=True):
                lines = (f"{subject}, {target}, {label}, current\n" for (subject, target), label in pairs.items())
                (predictions / f"{document.id}.opin.txt").write_text("".join(lines), "utf-8")
    return Figures(fmean(best), fmean(default))


def evaluate_rusentne(folder: Path, predictions: Path | None) -> Figures:
    model, documents = Model.load(folder), list(read_rusentne("validation"))
    gold = [document.sentiments[TARGET] for document in documents]
    guesses = [tones for _, tones in _guess(model, documents)]
    best, default = (
        [passing(tones, thresholds.sentiment).get(TARGET, "neu") for tones in guesses]
        for thresholds in (model.benchmark_thresholds, model.thresholds)
    )
    if predictions:
        numbers: dict[str, str] = {tone: number for number, tone in TONES.items()}
        predictions.parent.mkdir(parents=True, exist_ok=True)
        predictions.write_text("".join(f"{numbers[tone]}\n" for tone in best), "utf-8")
    return Figures(sentiment_f1(gold, best), sentiment_f1(gold, default))


def _guess(model: Model, documents: Sequence[LabelledDocument]) -> list[_Guesses]:
    found = examples(feature_rows("", documents, Tagger()))
    by_id: dict[str, _Guesses] = {}
    for example, (pairs, tones) in zip(found, guess_examples(model.network, found), strict=True):
        names = example.names
        by_id[example.document] = (
            {(names[subject], names[target]): guess for (subject, target), guess in pairs.items()},
            {names[entity]: guess for entity, guess in tones.items()},
        )
    return [by_id.get(document.id, ({}, {})) for document in documents]
