"""Train the models of a config: the shared stages once, then a tuning for each split without its held-out documents."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attitude_core.config import TrainConfig, Weighing
from attitude_core.features.examples import Example
from attitude_core.models.model import Model, Thresholds, guess_examples, predict
from attitude_core.nn import bundle
from attitude_core.nn.accurate import AccurateNetwork
from attitude_core.nn.network import Network
from attitude_core.splits import original, training_documents
from attitude_core.training.stages import ATTITUDE_CORPUS, SENTIMENT_CORPUS, Curve, Stages, withhold
from attitude_core.training.thresholds import choose_weighing, sentiment_threshold


class Run(NamedTuple):
    split: str
    folder: Path
    metrics: dict[str, float]
    curves: dict[str, Curve]


def train(config: TrainConfig) -> Iterator[Run]:
    """Yields each split's run as soon as its model is written."""
    folders = {split: config.out / split if len(config.splits) > 1 else config.out for split in config.splits}
    for folder in folders.values():
        bundle.check_writable(folder)
    stages = Stages(config)
    everything = stages.corpora(config.tuning)  # first, so that a missing corpus is reported before any waiting
    base = stages.base()
    if isinstance(base, AccurateNetwork):
        base.encoder.kept = {}

    for split, folder in folders.items():
        began = time.monotonic()
        allowed = {str(number) for number in training_documents(split)}
        data = {
            name: [example for example in found if name != ATTITUDE_CORPUS or example.document in allowed]
            for name, found in everything.items()
        }
        best, weighing, metrics = _choose_on_unseen(stages, base, data, split)
        network, curve = stages.run(base, config.tuning, data, f"{split}: tuning")
        facts: dict[str, Any] = {
            "split": split,
            "rusentrel_documents": sorted({int(example.document) for example in data.get(ATTITUDE_CORPUS, ())}),
            "config": config.model_dump(mode="json", exclude={"features", "out", "checkpoints"}),
        }
        Model(network, config.scoring_thresholds, best, weighing).save(folder, config.name, facts)
        metrics["tuning_seconds"] = time.monotonic() - began
        yield Run(split, folder, metrics, stages.curves | {"tuning_loss": curve})


def _choose_on_unseen(
    stages: Stages, base: Network, data: Mapping[str, Sequence[Example]], split: str
) -> tuple[Thresholds, Weighing, dict[str, float]]:
    config, count = stages.config, stages.config.threshold_folds
    articles = _folds(data.get(ATTITUDE_CORPUS, ()), count)
    seen_rows, unseen_rows = withhold(data.get(SENTIMENT_CORPUS, ()))
    attitudes, sentiments = [], []
    for fold in range(count if any(articles) else bool(unseen_rows)):
        seen = [example for number, part in enumerate(articles) if number != fold for example in part]
        parts = {ATTITUDE_CORPUS: seen, SENTIMENT_CORPUS: seen_rows}
        network, _ = stages.run(base, config.tuning, {**data, **parts}, f"{split}: thresholds {fold + 1}")
        attitudes += [(example, predict(network, example.terms)) for example in articles[fold]]
        guesses = guess_examples(network, unseen_rows)
        sentiments += [(row.sentiments, tones) for row, (_, tones) in zip(unseen_rows, guesses, strict=True)]

    thresholds, weighing = {}, Weighing(calibration=config.calibration)
    metrics: dict[str, float] = {}
    if attitudes:
        weighing, thresholds["attitude"], metrics = choose_weighing(attitudes, config.calibration)
    if sentiments:
        thresholds["sentiment"], metrics["inner_sentiment_f1"] = sentiment_threshold(sentiments)
    return Thresholds(**thresholds), weighing, metrics


def _folds(articles: Sequence[Example], count: int) -> list[list[Example]]:
    """Twins share a fold."""
    keys = [original(int(example.document)) for example in articles]
    folds = {key: number % count for number, key in enumerate(dict.fromkeys(keys))}
    return [[e for e, key in zip(articles, keys, strict=True) if folds[key] == fold] for fold in range(count)]
