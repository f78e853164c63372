"""Tune a trained model on a user's labels, and measure what it gains there and loses elsewhere."""

import copy
import hashlib
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat

from attitude_core.config import Diet, Stage, Strict, TrainConfig
from attitude_core.devices import training_device
from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import Example, examples
from attitude_core.features.featurizer import feature_rows
from attitude_core.features.table import read_manifest, read_rows
from attitude_core.metrics.f1 import sentiment_f1
from attitude_core.models.model import Model, guess_examples
from attitude_core.nn import bundle
from attitude_core.progress import progress
from attitude_core.records import CLASSES
from attitude_core.sources.corpora.answers import article_of, is_answers, read_answers
from attitude_core.sources.corpora.catalogue import NAMED
from attitude_core.sources.corpora.generated import read_generated
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentne import read_rusentne
from attitude_core.sources.corpora.rusentrel import read_rusentrel
from attitude_core.sources.corpora.written import read_written
from attitude_core.splits import training_documents
from attitude_core.training.evaluation import evaluate_rusentne, evaluate_rusentrel
from attitude_core.training.fitting import fit
from attitude_core.training.thresholds import passing

_OWN = "own labels"
_OWN_TERMS = 800  # in a step
_FEWEST_EXAMPLES, _FEWEST_STEPS = 20, 20
_RESAMPLES = 500
# What a model is reminded of while it learns, and its terms in a step. `written` comes with the package.
_REHEARSAL: dict[str, tuple[Callable[[], Iterable[LabelledDocument]], int]] = {
    "written": (read_written, 400),
    "generated": (lambda: read_generated(3000), 300),
    "rusentne": (read_rusentne, 800),
    "rusentrel": (read_rusentrel, 300),
}
_BENCHMARKS: dict[str, Callable[[Path], float]] = {
    "rusentne": lambda folder: evaluate_rusentne(folder, None).f1,
    "rusentrel": lambda folder: evaluate_rusentrel([folder], None, 3).f1,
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


class Outcome(NamedTuple):
    own: dict[str, Change]
    public: dict[str, Change]
    losses: list[float]


def adapt(config: AdaptConfig, start: Path) -> Outcome:
    """Writes the model to `config.out`. Its thresholds stay, so the held-out labels choose nothing."""
    _check_target(config.out, start)
    model, facts = Model.load(start), bundle.read_manifest(start)["training"]
    training, held_out = split(_own_examples(config), config.held_out)
    if len(training) < _FEWEST_EXAMPLES or not held_out:
        raise AttitudesError(
            f"{config.features} gives {len(training)} examples to train on and {len(held_out)} to hold out. "
            f"Label more, from more articles: it takes {_FEWEST_EXAMPLES} and 1 at least, and hundreds to gain much."
        )
    data = {_OWN: training} | (_rehearsal(facts["split"]) if config.rehearse else {})
    adapted, losses = _tune(model, data, _diets(data, facts), config)
    history = {"from": bundle.model_id(start), "examples": len(training), "rehearsed": list(data)[1:]}
    history |= config.model_dump(mode="json", exclude={"features", "out", "start_from"})
    adapted.save(config.out, config.name, facts | {"adaptations": [*facts.get("adaptations", ()), history]})
    own = compare(model, Model.load(config.out), held_out)
    return Outcome(own, _public_changes(start, config.out) if config.benchmarks else {}, losses)


def split(found: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """By a hash of the article, so that what was held out stays so when labels are added, whatever the seed."""
    training: list[Example] = []
    held_out: list[Example] = []
    for example in found:
        lot = int.from_bytes(hashlib.sha256(article_of(example.document).encode()).digest()[:4]) / 2**32
        (held_out if lot < share else training).append(example)
    return training, held_out


def compare(before: Model, after: Model, held_out: Sequence[Example]) -> dict[str, Change]:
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


def featurized(documents: Iterable[LabelledDocument]) -> list[Example]:
    return examples(feature_rows("", list(documents), Tagger()))


def _f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    return sentiment_f1(gold.tolist(), predicted.tolist())


def _outcomes(model: Model, found: Sequence[Example]) -> dict[str, list[tuple[str, str, str]]]:
    """The article, the label and the prediction of each labelled entity and each ordered pair."""
    rows: dict[str, list[tuple[str, str, str]]] = {"sentiment": [], "attitude": []}
    for example, (pairs, tones) in zip(found, guess_examples(model.network, found, model.weighing), strict=True):
        article = article_of(example.document)
        sentiments, attitudes = passing(tones, model.thresholds.sentiment), passing(pairs, model.thresholds.attitude)
        for entity, number in example.sentiments.items():
            rows["sentiment"].append((article, CLASSES[number], sentiments.get(entity, "neu")))
        for subject, target in permutations(range(len(example.names)), 2):
            label = CLASSES[example.attitudes.get((subject, target), 0)]
            rows["attitude"].append((article, label, attitudes.get((subject, target), "neu")))
    return rows


def _check_target(out: Path, start: Path) -> None:
    if out.resolve() in (start.resolve(), bundle.DEFAULT_MODEL.resolve()):
        raise AttitudesError(f"{out} is the model to start from, or the bundled one. Set `out` to a new folder.")
    bundle.check_writable(out)


def _own_examples(config: AdaptConfig) -> list[Example]:
    if is_answers(config.features):
        return featurized(read_answers(config.features))
    stored = read_manifest(config.features)["corpora"]
    names = config.corpora or [name for name in stored if name not in NAMED and name not in _REHEARSAL]
    if not names:
        raise AttitudesError(
            f"{config.features} has only public corpora: {', '.join(stored)}. Featurize what `label aggregate` wrote."
        )
    if judged := set(names) & set(_BENCHMARKS):
        raise AttitudesError(f"Take {min(judged)} out of `corpora`: it is a benchmark, and is rehearsed in any case.")
    return [example for name in names for example in examples(read_rows(config.features, name))]


def _rehearsal(rusentrel_split: str) -> dict[str, list[Example]]:
    """Of RuSentRel, only what the model was trained on: it is judged on the rest."""
    allowed, data = set(map(str, training_documents(rusentrel_split))), {}
    for name, (read, _) in _REHEARSAL.items():
        try:
            documents = [document for document in read() if name != "rusentrel" or document.id in allowed]
        except AttitudesError as error:
            _say(f"Not rehearsing {name}: {error}")
            continue
        if documents:
            _say(f"Preparing to rehearse {name}.")
            data[name] = featurized(documents)
    return data


def _diets(names: Iterable[str], facts: Mapping[str, Any]) -> dict[str, Diet]:
    """A corpus is rehearsed with the weights that the model learnt it with, or it would pull the model elsewhere."""
    learnt = facts.get("config", {}).get("tuning", {}).get("corpora", {})
    return {
        name: Diet(terms=_OWN_TERMS)
        if name == _OWN
        else Diet.model_validate(learnt.get(name, {}) | {"terms": _REHEARSAL[name][1]})
        for name in names
    }


def _tune(
    model: Model, data: Mapping[str, list[Example]], diets: dict[str, Diet], config: AdaptConfig
) -> tuple[Model, list[float]]:
    terms = sum(len(example.terms.codes) for example in data[_OWN])
    stage = Stage(
        steps=max(_FEWEST_STEPS, math.ceil(config.epochs * terms / _OWN_TERMS)),
        learning_rate=config.learning_rate,
        corpora=diets,
    )
    # The side task needs RuSentiFrames, which a user may not have.
    shared = config.model_dump(include={"name", "features", "out", "seed"})
    settings = TrainConfig.model_validate(shared | {"tuning": stage, "frame_weight": 0})
    losses: list[float] = []
    with progress("adapting", stage.steps) as advance:

        def on_step(loss: float) -> None:
            if not math.isfinite(loss):
                raise AttitudesError(f"Training diverged. Lower learning_rate from {config.learning_rate}.")
            losses.append(loss)
            advance(1)

        network = fit(copy.deepcopy(model.network).to(training_device()), stage, data, settings, on_step).cpu()
    old, new = model.network.state_dict(), network.state_dict()
    blend = {name: new[name].lerp(old[name], config.keep) for name in new if new[name].is_floating_point()}
    network.load_state_dict(new | blend)
    return model._replace(network=network), losses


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
