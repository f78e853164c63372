"""Tune a trained model on a user's labels, and measure what it gains there and loses elsewhere."""

import hashlib
import math
import random
import sys
from collections.abc import Callable, Sequence
from copy import copy
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat

from attitude_core.config import CorpusMix, Member, NetworkSchedule, Strict
from attitude_core.devices import training_device
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.features.table import read_corpus, read_manifest
from attitude_core.metrics.f1 import sentiment_f1
from attitude_core.models.pipeline import Pipeline
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.nn.labels import SURE, Example
from attitude_core.nn.network import Network
from attitude_core.records import LABELS
from attitude_core.sources.corpora.answers import article_of, is_answers, read_answers
from attitude_core.sources.corpora.catalogue import NEWS, PUBLIC
from attitude_core.sources.corpora.news import NewsCorpus
from attitude_core.sources.corpora.rusentne import read_rusentne
from attitude_core.training.benchmarks import evaluate_rusentne, evaluate_rusentrel
from attitude_core.training.machine import Machine
from attitude_core.training.objective import DocumentObjective
from attitude_core.training.thresholds import RUSENTNE, RUSENTREL, above_threshold, likelier, named_pairs
from attitude_core.training.trainer import fit

_OWN = "own labels"
_BATCH_TERMS = 800
_FEWEST_EXAMPLES, _FEWEST_STEPS = 20, 20
_REHEARSED_DOCUMENTS = 2000
_RESAMPLES = 500
_BENCHMARKS: dict[str, Callable[[Path], float]] = {
    RUSENTNE: lambda folder: evaluate_rusentne(folder, None).f1,
    RUSENTREL: lambda folder: evaluate_rusentrel([folder], None, 3).f1,
}


class AdaptConfig(Strict):
    kind: Literal["adapt"] = "adapt"
    name: str = Field("adapted", pattern=r"^[\w.-]+$")
    features: Path  # or the corpus of answers itself
    out: Path
    corpora: tuple[str, ...] = ()  # by default, all but the public ones
    start_from: str | None = None
    held_out: float = Field(0.2, gt=0, lt=1)
    epochs: PositiveFloat = 8
    learning_rate: PositiveFloat = 0.001
    rehearse: bool = True
    # The share of the starting weights in the result. It trades gain on the new labels for memory of the old.
    keep: float = Field(0.5, ge=0, lt=1)
    benchmarks: bool = True
    seed: int = Field(0, ge=0)


class Change(NamedTuple):
    before: float
    after: float
    rows: int = 0
    interval: tuple[float, float] | None = None  # of the gain, at 95%


class Adapted(NamedTuple):
    own: dict[str, Change]
    public: dict[str, Change]
    losses: list[float]


def adapt(config: AdaptConfig, start: Path) -> Adapted:
    """Writes the model to `config.out`. Its thresholds stay, so the held-out labels choose nothing."""
    _check_target(config.out, start)
    model, facts = TorchModel.load(start), bundle.read_manifest(start)["training"]
    training, held_out = split(_own_examples(config, model), config.held_out)
    if len(training) < _FEWEST_EXAMPLES or not held_out:
        raise AttitudesError(
            f"{config.features} gives {len(training)} examples to train on and {len(held_out)} to hold out. "
            f"Label more, from more articles: it takes {_FEWEST_EXAMPLES} and 1 at least, and hundreds to gain much."
        )
    data = {_OWN: training} | (_rehearsal(model) if config.rehearse else {})
    tuned = [_tune(network, data, config) for network in model.networks]
    adapted, losses = copy(model), tuned[0][1]
    adapted.networks = [network for network, _ in tuned]
    history = {"from": bundle.model_id(start), "examples": len(training), "rehearsed": list(data)[1:]}
    history |= config.model_dump(mode="json", exclude={"features", "out", "start_from"})
    adapted.save(config.out, config.name, facts | {"adaptations": [*facts.get("adaptations", ()), history]})
    own = compare(model, TorchModel.load(config.out), held_out)
    return Adapted(own, _public_changes(start, config.out) if config.benchmarks else {}, losses)


def split(found: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """By a hash of the article, so that what was held out stays so when labels are added, whatever the seed."""
    training: list[Example] = []
    held_out: list[Example] = []
    for example in found:
        lot = int.from_bytes(hashlib.sha256(article_of(example.id).encode()).digest()[:4]) / 2**32
        (held_out if lot < share else training).append(example)
    return training, held_out


def compare(before: TorchModel, after: TorchModel, held_out: Sequence[Example]) -> dict[str, Change]:
    """F1 over labels, at the thresholds that scoring uses. The interval comes from resampling whole articles."""
    changes, old, new = {}, _outcomes(before, held_out), _outcomes(after, held_out)
    for task in filter(old.get, old):
        articles, gold, first = np.array(old[task]).T
        second = np.array(new[task])[:, 2]
        groups = [np.flatnonzero(articles == article) for article in np.unique(articles)]
        draws = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
        samples = (np.concatenate([groups[number] for number in draw]) for draw in draws)
        gains = [_f1(gold[rows], second[rows]) - _f1(gold[rows], first[rows]) for rows in samples]
        low, high = np.percentile(gains, [2.5, 97.5]).tolist()
        changes[task] = Change(_f1(gold, first), _f1(gold, second), len(gold), (low, high))
    return changes


def _f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    return sentiment_f1(gold.tolist(), predicted.tolist())


def _outcomes(model: TorchModel, found: Sequence[Example]) -> dict[str, list[tuple[str, str, str]]]:
    """The article, the label and the prediction of each labelled entity and each ordered pair. Doubts are left out."""
    rows: dict[str, list[tuple[str, str, str]]] = {"sentiment": [], "attitude": []}
    for example in found:
        article, predicted, names = article_of(example.id), model.predict(example.terms), example.names
        sentiments = above_threshold(dict(enumerate(map(likelier, predicted.sentiments))), model.thresholds.sentiment)
        for entity, status, _, polar in example.labels.tones.tolist():
            if status == SURE:
                rows["sentiment"].append(
                    (article, LABELS[polar.argmax()] if polar.any() else "neu", sentiments.get(entity, "neu"))
                )
        attitudes = above_threshold(named_pairs(example, predicted, predicted.attitudes), model.thresholds.attitude)
        said = np.sort(example.labels.statements, order="status")[::-1][
            ["subject", "object", "label", "status"]
        ].tolist()
        labels = {(subject, target): LABELS[label] if status == SURE else "" for subject, target, label, status in said}
        for subject, target in permutations(range(len(names)), 2):
            if label := labels.get((subject, target), "neu"):
                rows["attitude"].append((article, label, attitudes.get((names[subject], names[target]), "neu")))
    return rows


def _check_target(out: Path, start: Path) -> None:
    if out.resolve() in (start.resolve(), bundle.DEFAULT_MODEL.resolve(), bundle.ACCURATE_MODEL.resolve()):
        raise AttitudesError(f"{out} is the model to start from, or a bundled one. Set `out` to a new folder.")
    bundle.check_writable(out)


def _own_examples(config: AdaptConfig, model: TorchModel) -> list[Example]:
    if is_answers(config.features):
        return examples(feature_table("", list(read_answers(config.features)), Pipeline()), not model.syntax)
    stored = read_manifest(config.features)["corpora"]
    names = config.corpora or [name for name in stored if name not in PUBLIC and not name.startswith(f"{NEWS}-")]
    if not names:
        raise AttitudesError(
            f"{config.features} has only public corpora: {', '.join(stored)}. Featurize what `label aggregate` wrote."
        )
    if judged := set(names) & set(_BENCHMARKS):
        raise AttitudesError(f"Take {min(judged)} out of `corpora`: it is a benchmark.")
    return [example for name in names for example in examples(read_corpus(config.features, name), not model.syntax)]


def _rehearsal(model: TorchModel) -> dict[str, list[Example]]:
    """What the model is reminded of while it learns, as far as those corpora are at hand."""
    readers: dict[str, Callable[[], list]] = {NEWS: lambda: NewsCorpus.open().read("train")}
    if all(RUSENTNE in network.heads for network in model.networks):
        readers[RUSENTNE] = lambda: list(read_rusentne())
    data = {}
    for name, read in readers.items():
        try:
            documents = read()
        except AttitudesError as error:
            _say(f"Not rehearsing {name}: {error}")
            continue
        _say(f"Preparing to rehearse {name}.")
        sample = random.Random(0).sample(documents, min(len(documents), _REHEARSED_DOCUMENTS))
        data[name] = examples(feature_table(name, sample, Pipeline()), not model.syntax)
    return {name: found for name, found in data.items() if found}


def _tune(start: Network, data: dict[str, list[Example]], config: AdaptConfig) -> tuple[Network, list[float]]:
    """Each epoch rehearses as many terms of each other corpus as the own labels have."""
    sizes = {name: sum(len(example.terms.codes) for example in found) for name, found in data.items()}
    epochs = max(math.ceil(config.epochs), math.ceil(_FEWEST_STEPS * _BATCH_TERMS / sizes[_OWN]))
    corpora = {name: CorpusMix(passes=sizes[_OWN] / size) for name, size in sizes.items()}
    if RUSENTNE in corpora:
        corpora[RUSENTNE] = corpora[RUSENTNE].model_copy(update={"heads": (RUSENTNE,)})
    schedule = NetworkSchedule(
        seed=config.seed, epochs=epochs, learning_rate=config.learning_rate, batch_size=_BATCH_TERMS
    )
    objective = DocumentObjective(Member(network=start.config, schedule=schedule, corpora=corpora), data, start=start)
    with TemporaryDirectory() as scratch:
        network, history = fit(objective, schedule, Machine(training_device()), Path(scratch, "checkpoint"), "adapting")
    old, new = start.state_dict(), network.cpu().state_dict()
    network.load_state_dict(new | {k: new[k].lerp(old[k], config.keep) for k in new if new[k].is_floating_point()})
    return network, [loss for _, loss in history.curves["loss"]]


def _public_changes(before: Path, after: Path) -> dict[str, Change]:
    changes = {}
    for name, evaluate in _BENCHMARKS.items():
        try:
            changes[name] = Change(evaluate(before), evaluate(after))
        except AttitudesError as error:
            _say(f"Skipped the public benchmark {name}: {error}")
    return changes


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
