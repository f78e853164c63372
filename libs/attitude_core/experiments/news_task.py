"""One run of a network like the default model's, on some labelled news with or without a collected corpus."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from attitude_core.config import ATTITUDES, CorpusMix, Member, NetworkSchedule
from attitude_core.errors import AttitudesError
from attitude_core.experiments.grid import Grid, NewsSettings, Trial
from attitude_core.experiments.results import MODEL, Outcome
from attitude_core.features.examples import examples
from attitude_core.features.table import read_corpus
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn.labels import Example
from attitude_core.records import Article
from attitude_core.sources.corpora.near_copies import NearCopies
from attitude_core.training.machine import Machine
from attitude_core.training.objective import DocumentObjective
from attitude_core.training.trainer import fit
from attitude_core.training.validation import calibrated


class NewsTask:
    def __init__(self, grid: Grid, trials: Sequence[Trial], machine: Machine) -> None:
        self._machine = machine
        self._read = cache(lambda name, syntax: examples(read_corpus(grid.features, name), not syntax))
        self._held_out = cache(lambda *corpus: NearCopies(map(_article, self._read(*corpus))))

    def fingerprint(self, trial: Trial) -> str:
        """It covers only what the run reads, so a new collected corpus leaves the runs without one finished."""
        digest, settings = hashlib.sha256(), trial.settings
        for corpus in (*self._corpora(settings).values(), self._read(settings.validation, settings.network.syntax)):
            for _, terms, _, labels in corpus:
                for column in (terms.codes, terms.arcs, terms.mentions, *labels):
                    digest.update(column.tobytes())
        return digest.hexdigest()[:16]

    def run(self, trial: Trial, folder: Path, checkpoint: Path) -> Outcome | None:
        settings, machine, corpora = trial.settings, self._machine, self._corpora(trial.settings)
        distant = CorpusMix(heads=(ATTITUDES,), passes=settings.distant_passes, weight=settings.distant_weight)
        member = Member(
            network=settings.network,
            schedule=NetworkSchedule(**settings.model_dump(include=set(NetworkSchedule.model_fields))),
            corpora={name: CorpusMix() if name == settings.corpus else distant for name in corpora},
        )
        validation = self._read(settings.validation, settings.network.syntax)
        objective = DocumentObjective(member, corpora, validation if settings.patience else ())
        network, history = fit(objective, settings, machine, checkpoint, trial.name)
        if not machine.leads:
            return None
        model = TorchModel([network])
        model.calibration, figures = calibrated(model, validation)
        # No network learns from RuSentRel, so its `test` split is held out.
        model.save(folder / MODEL, trial.name, {"split": "test", "config": settings.model_dump(mode="json")})
        metrics = {"validation_attitude_best_f1": figures["attitude_best_f1"], **history.metrics(machine)}
        return Outcome(metrics=metrics, curves=history.curves)

    def _corpora(self, settings: NewsSettings) -> dict[str, list[Example]]:
        """The seed draws the labelled documents, so a run and its twin with the collected corpus get the same."""
        syntax, found = settings.network.syntax, {}
        if settings.documents != 0:
            labelled = self._read(settings.corpus, syntax)
            if len(labelled) < (settings.documents or 1):
                raise AttitudesError(f"{settings.corpus} has only {len(labelled):,} documents. Lower `documents`.")
            drawn = np.random.default_rng(settings.seed).permutation(len(labelled))[: settings.documents]
            found[settings.corpus] = [labelled[number] for number in drawn]
        if settings.mode == "ds":
            # The archive that was collected may hold the validation documents too.
            name, held_out = settings.distant_corpus, self._held_out(settings.validation, syntax)
            found[name] = [own for own in self._read(name, syntax) if _article(own) not in held_out]
            if not found[name]:
                raise AttitudesError(f"Every document of {name} is also in {settings.validation}. Collect other news.")
        return found


def _article(example: Example) -> Article:
    return Article(text=" ".join(example.terms.words))
