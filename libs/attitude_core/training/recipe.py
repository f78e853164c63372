"""From a config to a model: train each network, calibrate them together, and write a model for each split."""

import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from attitude_core.config import Member, TrainConfig
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.table import read_corpus, read_manifest
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.nn.labels import Example
from attitude_core.training import thresholds
from attitude_core.training.distillation import pseudo_labelled
from attitude_core.training.machine import Machine, open_machine
from attitude_core.training.objective import DocumentObjective
from attitude_core.training.trainer import Curve, fit
from attitude_core.training.validation import calibrated


class TrainedSplit(NamedTuple):
    split: str
    folder: Path
    metrics: dict[str, float]
    curves: dict[str, Curve]


def train(config: TrainConfig) -> Iterator[TrainedSplit]:
    """Yields each split's run as soon as its model is written. Under `torchrun`, only the leading process yields."""
    folders: dict[str, Path] = {s: config.out / s if len(config.splits) > 1 else config.out for s in config.splits}
    for folder in folders.values():
        bundle.check_writable(folder)
    with open_machine() as machine, TemporaryDirectory() as scratch:
        began, data = time.monotonic(), _Data(config, config.checkpoints or Path(scratch))
        trained = [_train(member, data, machine, f"network {n}") for n, member in enumerate(config.members, 1)]
    if not machine.leads:
        return
    model = TorchModel([network for network, _ in trained], config.scoring_thresholds)
    prefixes = [f"network{n}_" if len(trained) > 1 else "" for n in range(1, len(trained) + 1)]
    curves = {p + name: curve for p, (_, own) in zip(prefixes, trained, strict=True) for name, curve in own.items()}
    metrics = {"training_seconds": time.monotonic() - began}
    if config.validation:
        model.calibration, figures = calibrated(model, data.read(config.validation))
        metrics |= {f"validation_{name}": value for name, value in figures.items()}
    settings = config.model_dump(mode="json", exclude={"features", "out", "checkpoints"})
    for fitted in thresholds.fit_benchmarks(model, data.read, data.names, config.splits):
        facts = {"split": fitted.split, **fitted.facts, "config": settings}
        final = replace(model, reranker=fitted.reranker, benchmark_thresholds=fitted.thresholds)
        final.save(folders[fitted.split], config.name, facts)
        yield TrainedSplit(fitted.split, folders[fitted.split], metrics | fitted.metrics, curves)


class _Data:
    """A config's corpora, each read once. A fault in them is reported here, before any waiting."""

    def __init__(self, config: TrainConfig, checkpoints: Path) -> None:
        self.checkpoints, self._validation, manifest = checkpoints, config.validation, read_manifest(config.features)
        self.names, self._id = list(manifest["corpora"]), manifest.get("id")
        names_only = not config.members[0].network.syntax
        self.read = cache(lambda name: examples(read_corpus(config.features, name), names_only))
        mixes = [(name, mix) for member in config.members for name, mix in member.corpora.items()]
        self._teachers = {mix.teacher: bundle.model_folder(mix.teacher) for _, mix in mixes if mix.teacher}
        self._teacher_ids = {name: bundle.model_id(folder) for name, folder in self._teachers.items()}
        self.validation = self.read(config.validation) if config.validation else []
        for name, _ in mixes:
            if not thresholds.training_part(name, self.read(name)):
                raise AttitudesError(f"{name} has too few examples in {config.features} to train on.")

    def corpora(self, member: Member) -> dict[str, list[Example]]:
        found = {name: thresholds.training_part(name, self.read(name)) for name in member.corpora}
        for name, mix in member.corpora.items():
            if mix.teacher:
                kept = self.file("soft-labels", ".npz", name, self._teacher_ids[mix.teacher])
                found[name] = pseudo_labelled(self._teachers[mix.teacher], found[name], kept)
        return found

    def checkpoint(self, member: Member) -> Path:
        teachers = [self._teacher_ids[mix.teacher] for mix in member.corpora.values() if mix.teacher]
        return self.file("network", ".safetensors", member.model_dump(mode="json"), teachers, self._validation)

    def file(self, kind: str, suffix: str, *inputs: Any) -> Path:
        """Its name is a hash of all that it depends on, so that after any change the work starts anew."""
        digest = hashlib.sha256(json.dumps([self._id, *inputs], sort_keys=True).encode()).hexdigest()[:12]
        return self.checkpoints / f"{kind}-{digest}{suffix}"


def _train(member: Member, data: _Data, machine: Machine, title: str) -> tuple[Any, dict[str, Curve]]:
    objective = DocumentObjective(member, data.corpora(member), data.validation)
    network, history = fit(objective, member.schedule, machine, data.checkpoint(member), title)
    return network, history.curves
