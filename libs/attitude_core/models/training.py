"""Train the models of a config: pretrain once, then tune for each split without its held-out documents."""

import copy
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

from attitude_core import bundle
from attitude_core.config import Stage, TrainConfig
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import Example, examples
from attitude_core.features.table import read_rows
from attitude_core.models.distillation import TAUGHT, taught_examples
from attitude_core.models.fitting import fit
from attitude_core.models.hardware import training_device
from attitude_core.models.model import Model, Thresholds, guess_examples
from attitude_core.models.network import Network
from attitude_core.models.thresholds import attitude_threshold, sentiment_threshold
from attitude_core.progress import progress
from attitude_core.splits import original, training_documents

# The corpora labelled by people, on which thresholds are chosen.
ATTITUDE_CORPUS, SENTIMENT_CORPUS = "rusentrel", "rusentne"
_CURVE_STEP = 25


class Run(NamedTuple):
    split: str
    folder: Path
    metrics: dict[str, float]
    curves: dict[str, list[tuple[int, float]]]


def train(config: TrainConfig) -> Iterator[Run]:
    """Yields each split's run as soon as its model is written."""
    folders = {split: config.out / split if len(config.splits) > 1 else config.out for split in config.splits}
    for folder in folders.values():
        bundle.check_writable(folder)
    if config.pretraining and (judged := {ATTITUDE_CORPUS, SENTIMENT_CORPUS} & set(config.pretraining.corpora)):
        raise AttitudesError(
            f"Move {min(judged)} from pretraining to tuning: parts of it must stay unseen to be judged on."
        )

    @cache
    def load(corpus: str, by_sentence: bool) -> list[Example]:
        return (
            taught_examples(config) if corpus == TAUGHT else examples(read_rows(config.features, corpus), by_sentence)
        )

    def corpora(stage: Stage) -> dict[str, list[Example]]:
        return {name: load(name, diet.by_sentence) for name, diet in stage.corpora.items()}

    everything = corpora(config.tuning)  # first, so that a missing corpus is reported before any waiting
    torch.manual_seed(config.seed)
    base = Network(config.network).to(training_device())
    curves = {}
    if config.pretraining:
        base, curves["pretraining_loss"] = _run_stage(
            base, config.pretraining, corpora(config.pretraining), config, "pretraining"
        )

    for split, folder in folders.items():
        began = time.monotonic()
        allowed = {str(number) for number in training_documents(split)}
        data = {
            name: [example for example in found if name != ATTITUDE_CORPUS or example.document in allowed]
            for name, found in everything.items()
        }
        best, metrics = _choose_thresholds(base, data, config, split)
        network, curve = _run_stage(base, config.tuning, data, config, f"{split}: tuning")
        facts: dict[str, Any] = {
            "split": split,
            "rusentrel_documents": sorted({int(example.document) for example in data.get(ATTITUDE_CORPUS, ())}),
            "config": config.model_dump(mode="json", exclude={"features", "out"}),
        }
        Model(network, config.scoring_thresholds, best).save(folder, config.name, facts)
        yield Run(
            split, folder, metrics | {"tuning_seconds": time.monotonic() - began}, curves | {"tuning_loss": curve}
        )


def _run_stage(
    start: Network, stage: Stage, data: Mapping[str, Sequence[Example]], config: TrainConfig, title: str
) -> tuple[Network, list[tuple[int, float]]]:
    if empty := [name for name in stage.corpora if not data[name]]:
        raise AttitudesError(f"{empty[0]} has too few examples in {config.features} to train on.")
    losses: list[float] = []
    with progress(title, stage.steps) as advance:

        def on_step(loss: float) -> None:
            losses.append(loss)
            advance(1)

        network = fit(copy.deepcopy(start), stage, data, config, on_step)
    return network, [(step, fmean(losses[step : step + _CURVE_STEP])) for step in range(0, len(losses), _CURVE_STEP)]


def _choose_thresholds(
    base: Network, data: Mapping[str, Sequence[Example]], config: TrainConfig, split: str
) -> tuple[Thresholds, dict[str, float]]:
    judged = {
        name: _folds(name, data[name], config.threshold_folds)
        for name in (ATTITUDE_CORPUS, SENTIMENT_CORPUS)
        if name in data
    }
    attitudes, sentiments = [], []
    for fold in range(config.threshold_folds if judged else 0):
        seen = {
            name: [example for n, part in enumerate(parts) if n != fold for example in part]
            for name, parts in judged.items()
        }
        network, _ = _run_stage(base, config.tuning, {**data, **seen}, config, f"{split}: thresholds {fold + 1}")
        for name, parts in judged.items():
            for example, (pairs, tones) in zip(parts[fold], guess_examples(network, parts[fold]), strict=True):
                if name == ATTITUDE_CORPUS:
                    attitudes.append((example.attitudes, pairs))
                else:
                    sentiments.append((example.sentiments, tones))

    thresholds, metrics = {}, {}
    if attitudes:
        thresholds["attitude"], metrics["inner_attitude_f1"] = attitude_threshold(attitudes)
    if sentiments:
        thresholds["sentiment"], metrics["inner_sentiment_f1"] = sentiment_threshold(sentiments)
    return Thresholds(**thresholds), metrics


def _folds(corpus: str, found: Sequence[Example], count: int) -> list[list[Example]]:
    """Twins share a fold. RuSentNE is split by row, as its published parts are, so a sentence can be on both sides."""
    keys = [
        str(original(int(example.document))) if corpus == ATTITUDE_CORPUS else example.document for example in found
    ]
    numbers = {key: number % count for number, key in enumerate(dict.fromkeys(keys))}
    return [
        [example for example, key in zip(found, keys, strict=True) if numbers[key] == fold] for fold in range(count)
    ]
