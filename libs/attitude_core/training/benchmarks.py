"""Measure a model on the public benchmarks' held-out parts, through the layers and arithmetic that scoring uses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch

from attitude_core.devices import training_device
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.extractor import Extractor
from attitude_core.models.loading import load_predictor
from attitude_core.models.model import Model
from attitude_core.models.pipeline import Pipeline
from attitude_core.models.prediction import Predictor
from attitude_core.models.reranker import CLEAR
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.nn.labels import Example, join_labels
from attitude_core.nn.terms import join
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentne import TARGET, TONES, read_rusentne
from attitude_core.sources.corpora.rusentrel import Synonyms, read_rusentrel
from attitude_core.splits import RUSENTREL_SPLITS, original, training_documents
from attitude_core.supervision.pairs import PairList
from attitude_core.training.thresholds import Labelled, above_threshold, likelier, named_pairs, rusentne_labels

_Pairs = dict[tuple[str, str], Labelled]


class Figures(NamedTuple):
    f1: float
    f1_at_scoring_threshold: float


def evaluate_rusentrel(
    folders: Sequence[Path], predictions: Path | None, scale: int, background: bool = False, own_names: bool = False
) -> Figures:
    """Each model is scored on the documents that its split held out; several models give their mean.

    With `background`, the known pairs are those of the split's training documents.
    """
    models = [load_predictor(folder, training_device().type, torch.get_num_threads()) for folder in folders]
    splits = [bundle.read_manifest(folder)["training"]["split"] for folder in folders]
    if len(splits) > 1 and ("test" in splits or len(set(splits)) < len(splits)):
        raise AttitudesError(f"The models' splits overlap ({', '.join(splits)}). Give one model, or one for each fold.")
    for folder in folders if background else ():
        bundle.check_takes_background(folder)
    corpus = {int(document.id): document for document in read_rusentrel()}
    best: list[float] = []
    default: list[float] = []
    for model, split in zip(models, splits, strict=True):
        documents = [corpus[number] for number in RUSENTREL_SPLITS[split]]
        known = (
            known_pairs((original(n), corpus[n].attitudes) for n in training_documents(split)) if background else None
        )
        loose = model.thresholds.attitude
        if isinstance(model, Model):
            loose = model.reranker.background_benchmark_threshold if background else model.benchmark_thresholds.attitude
        outputs = _with_own_names(model, documents) if own_names else _with_given_names(model, documents, known)
        found, reported = [], []
        with progress(f"{split}: reading", len(documents)) as advance:
            for ranked, priors in outputs:
                found.append(above_threshold(ranked, loose if scale == 3 else 0))
                reported.append(above_threshold(priors, CLEAR) | above_threshold(ranked, model.thresholds.attitude))
                advance(1)
        for scores, answers in ((best, found), (default, reported)):
            scores.append(attitude_f1(list(zip((d.attitudes for d in documents), answers, strict=True)), scale))
        if predictions:
            predictions.mkdir(parents=True, exist_ok=True)
            for document, pairs in zip(documents, found, strict=True):
                lines = (f"{subject}, {target}, {label}, current\n" for (subject, target), label in pairs.items())
                (predictions / f"{document.id}.opin.txt").write_text("".join(lines), "utf-8")
    return Figures(fmean(best), fmean(default))


def evaluate_rusentne(folder: Path, predictions: Path | None) -> Figures:
    device, is_ours = training_device(), "kind" not in bundle.read_manifest(folder)
    model = TorchModel.load(folder).for_scoring(device) if is_ours else load_predictor(folder, device.type)
    documents = list(read_rusentne("validation"))
    # A row whose target cleaning removes, as it does a teaser, gets the answer "neutral".
    rows = [row for row in _featurized(model, documents).values() if len(row.labels.tones)]
    scored = model.predict(join([row.terms for row in rows])).sentiments[join_labels(rows).tones["entity"]]

    def answers(found: Iterable[Labelled], threshold: float) -> list[str]:
        passed = above_threshold(dict(zip((row.id for row in rows), found, strict=True)), threshold)
        return [passed.get(document.id, "neu") for document in documents]

    gold = [document.sentiments[TARGET] for document in documents]
    best = default = answers(map(likelier, scored), model.thresholds.sentiment)
    if isinstance(model, TorchModel):
        best = answers(rusentne_labels(model, rows)[1], model.benchmark_thresholds.sentiment)
    if predictions:
        numbers: dict[str, str] = {tone: number for number, tone in TONES.items()}
        predictions.parent.mkdir(parents=True, exist_ok=True)
        predictions.write_text("".join(f"{numbers[tone]}\n" for tone in best), "utf-8")
    return Figures(sentiment_f1(gold, best), sentiment_f1(gold, default))


def _featurized(model: Predictor, documents: Sequence[LabelledDocument]) -> dict[str, Example]:
    return {own.id: own for own in examples(feature_table("", documents, Pipeline()), not model.syntax)}


def _with_given_names(
    model: Predictor, documents: Sequence[LabelledDocument], known: PairList | None
) -> Iterator[tuple[_Pairs, _Pairs]]:
    """For each document, the ranking of its pairs, and what background implies."""
    found_examples = _featurized(model, documents)
    for example in (found_examples[document.id] for document in documents):
        background = partial(listed_signs, known, corpus_entities(example.names)) if known else None
        terms = example.terms
        found = model.predict_implied(terms, background)[1] if isinstance(model, Model) else model.predict(terms)
        priors = {} if found.priors is None else named_pairs(example, found, found.priors)
        yield named_pairs(example, found, found.attitudes), priors


def _with_own_names(model: Predictor, documents: Sequence[LabelledDocument]) -> Iterator[tuple[_Pairs, _Pairs]]:
    """From the bare text, as `extract` reads it. The protocol ignores a name that its list of synonyms lacks."""
    if isinstance(model, Model):
        thresholds, reranker = model.thresholds.model_copy(update={"attitude": 0}), model.reranker
        model = replace(model, thresholds=thresholds, reranker=reranker.model_copy(update={"reports_implied": True}))
    extractor, synonyms = Extractor(model), Synonyms()
    for document in documents:
        [result] = extractor.extract([Article(text="\n".join(sentence.text for sentence in document.sentences))])
        pairs: _Pairs = {}
        for attitude in result["attitudes"]:  # The surest come first.
            subject, target = synonyms.entity(attitude["subject"]), synonyms.entity(attitude["object"])
            if subject and target and subject != target:
                pairs.setdefault((subject, target), (attitude["label"], attitude["confidence"]))
        yield pairs, {}
