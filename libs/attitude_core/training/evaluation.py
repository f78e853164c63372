"""Measure a model on the benchmarks' held-out parts, through the layers and arithmetic that scoring uses."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from attitude_core.devices import training_device
from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_rows
from attitude_core.metrics.f1 import attitude_f1, sentiment_f1
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.extractor import Extractor
from attitude_core.models.model import Guess, Model, guess, guess_examples, predict
from attitude_core.models.reranker import CLEAR, conclude
from attitude_core.models.scorer import OnePassScorer
from attitude_core.nn import bundle
from attitude_core.nn.inference import freeze
from attitude_core.nn.terms import entity_offsets
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentne import TARGET, TONES, read_rusentne
from attitude_core.sources.corpora.rusentrel import Synonyms, read_rusentrel
from attitude_core.splits import RUSENTREL_SPLITS, original, training_documents
from attitude_core.supervision.pairs import PairList
from attitude_core.training.thresholds import passing

_Guesses = dict[tuple[str, str], Guess]


class Figures(NamedTuple):
    f1: float
    f1_at_scoring_threshold: float


def evaluate_rusentrel(
    folders: Sequence[Path], predictions: Path | None, scale: int, background: bool = False, own_names: bool = False
) -> Figures:
    """Each model is scored on the documents that its split held out; several models give their mean.

    With `background`, the known pairs are those of the split's training documents.
    """
    splits = [bundle.read_manifest(folder)["training"]["split"] for folder in folders]
    if len(splits) > 1 and ("test" in splits or len(set(splits)) < len(splits)):
        raise AttitudesError(f"The models' splits overlap ({', '.join(splits)}). Give one model, or one for each fold.")
    for folder in folders if background else ():
        bundle.check_takes_background(folder)
    corpus = {int(document.id): document for document in read_rusentrel()}
    best: list[float] = []
    default: list[float] = []
    for folder, split in zip(folders, splits, strict=True):
        model, documents = _load(folder), [corpus[number] for number in RUSENTREL_SPLITS[split]]
        known = (
            known_pairs((original(n), corpus[n].attitudes) for n in training_documents(split)) if background else None
        )
        loose = model.weighing.background_benchmark_threshold if background else model.benchmark_thresholds.attitude
        guesses = _with_own_names(model, documents) if own_names else _with_given_names(model, documents, known)
        found, reported = [], []
        with progress(f"{split}: reading", len(documents)) as advance:
            for ranked, reputed in guesses:
                found.append(passing(ranked, loose if scale == 3 else 0))
                reported.append(passing(reputed, CLEAR) | passing(ranked, model.thresholds.attitude))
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
    model, documents = _load(folder), list(read_rusentne("validation"))
    gold, found = (
        [document.sentiments[TARGET] for document in documents],
        examples(feature_rows("", documents, Tagger())),
    )
    guesses = {}
    with progress("reading", len(found)) as advance:
        guessed = guess_examples(model.network, found, frozen=freeze(model.network))
        for example, (_, tones) in zip(found, guessed, strict=True):
            guesses[example.document] = tones[example.names.index(TARGET)]
            advance(1)
    best, default = (
        [passed.get(document.id, "neu") for document in documents]
        for passed in (passing(guesses, limit.sentiment) for limit in (model.benchmark_thresholds, model.thresholds))
    )
    if predictions:
        numbers: dict[str, str] = {tone: number for number, tone in TONES.items()}
        predictions.parent.mkdir(parents=True, exist_ok=True)
        predictions.write_text("".join(f"{numbers[tone]}\n" for tone in best), "utf-8")
    return Figures(sentiment_f1(gold, best), sentiment_f1(gold, default))


def _load(folder: Path) -> Model:
    model = Model.load(folder)
    model.network.to(training_device())
    return model


def _with_given_names(
    model: Model, documents: Sequence[LabelledDocument], known: PairList | None
) -> Iterator[tuple[_Guesses, _Guesses]]:
    """For each document, a guess at every pair, and what background implies."""
    tagger, frozen = Tagger(), freeze(model.network)
    for document in documents:
        [example] = examples(feature_rows("", [document], tagger))
        found, names = predict(model.network, example.terms, frozen), example.names
        listed = listed_signs(known, found.bags, corpus_entities(names)) if known else None
        found = conclude(found, example.terms, entity_offsets([example.terms]), model.weighing, listed)
        pairs = [(names[s], names[o]) for s, o in zip(found.bags.subjects, found.bags.objects, strict=True)]
        reputed = [] if found.reputed is None else found.reputed.tolist()
        yield (
            dict(zip(pairs, map(guess, found.attitudes.tolist()), strict=True)),
            dict(zip(pairs, map(guess, reputed), strict=False)),
        )


def _with_own_names(model: Model, documents: Sequence[LabelledDocument]) -> Iterator[tuple[_Guesses, _Guesses]]:
    """From the bare text, as `extract` reads it. The protocol ignores a name that its list of synonyms lacks."""
    everything = model._replace(thresholds=model.thresholds.model_copy(update={"attitude": 0}))
    extractor, synonyms = Extractor(OnePassScorer(everything, model.network.device)), Synonyms()
    for document in documents:
        [result] = extractor.extract([Article(text="\n".join(sentence.text for sentence in document.sentences))])
        guesses: _Guesses = {}
        for attitude in result["attitudes"]:  # the surest come first
            subject, target = synonyms.entity(attitude["subject"]), synonyms.entity(attitude["object"])
            if subject and target and subject != target:
                guesses.setdefault((subject, target), (attitude["label"], attitude["confidence"]))
        yield guesses, {}
