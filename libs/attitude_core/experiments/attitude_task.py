"""One run of the first paper: train on a split, and score its held-out documents."""

from collections.abc import Sequence
from pathlib import Path

from attitude_core.experiments.grid import Grid, Trial
from attitude_core.experiments.results import MODEL, PREDICTIONS, Outcome
from attitude_core.metrics.f1 import attitude_f1
from attitude_core.metrics.shares import document_shares
from attitude_core.papers.attitude_objective import AttitudeObjective
from attitude_core.papers.corpus import ContextCorpus, load_corpus
from attitude_core.papers.encoders import encoder_class
from attitude_core.papers.saved import Saved
from attitude_core.papers.settings import AttitudeSettings
from attitude_core.sources.corpora.rusentiframes import read_frames
from attitude_core.splits import RUSENTREL_DOCUMENTS, RUSENTREL_SPLITS, training_documents
from attitude_core.training.machine import Machine
from attitude_core.training.trainer import fit


def learned_documents(settings: AttitudeSettings) -> list[int]:
    if settings.twins == "dropped":
        return training_documents(settings.split)
    return [number for number in RUSENTREL_DOCUMENTS if number not in RUSENTREL_SPLITS[settings.split]]


class AttitudeTask:
    def __init__(self, grid: Grid, trials: Sequence[Trial], machine: Machine) -> None:
        for trial in trials:
            encoder_class(trial.settings.encoder)
        self._grid, self._machine, self._frames = grid, machine, read_frames()
        self._distant = {trial.settings.distant_corpus for trial in trials if trial.settings.mode == "ds"}
        self._corpora: dict[tuple[int, int, str | None], ContextCorpus] = {}

    def fingerprint(self, trial: Trial) -> str:
        return self._corpus(trial.settings).fingerprints[trial.settings.mode]

    def run(self, trial: Trial, folder: Path, checkpoint: Path) -> Outcome | None:
        settings, machine = trial.settings, self._machine
        corpus, learned = self._corpus(settings), learned_documents(settings)
        objective = AttitudeObjective(corpus, learned, settings, machine)
        network, history = fit(objective, settings, machine, checkpoint, trial.name)
        if not machine.leads:
            return None
        held_out = RUSENTREL_SPLITS[settings.split]
        with machine.autocast(settings):
            found = objective.predict(network, held_out)
        (folder / PREDICTIONS).mkdir(exist_ok=True)
        for number, pairs in zip(held_out, found, strict=True):
            lines = [", ".join([*pair, label, "current\n"]) for pair, label in pairs.items()]
            (folder / PREDICTIONS / f"{number}.opin.txt").write_text("".join(lines), "utf-8")
        training = {"split": settings.split, "rusentrel_documents": learned, "config": settings.model_dump()}
        Saved(network, corpus.word_vectors, corpus.axes, self._frames).save(folder / MODEL, trial.name, training)

        judged = {n: (corpus.documents[n].answers, pairs) for n, pairs in zip(held_out, found, strict=True)}
        return Outcome(
            metrics={"f1": attitude_f1(list(judged.values()), settings.scale), **history.metrics(machine)},
            curves=history.curves,
            documents={
                number: [[round(share, 4) for share in shares] for shares in document_shares(*sides, settings.scale)]
                for number, sides in judged.items()
            },
        )

    def _corpus(self, settings: AttitudeSettings) -> ContextCorpus:
        # A supervised run shares the contexts of a distantly supervised one, and leaves the distant ones unread.
        distant = settings.distant_corpus if settings.distant_corpus in self._distant else None
        key = (settings.most_terms, settings.most_apart, distant)
        if key not in self._corpora:
            self._corpora[key] = load_corpus(self._grid.features, settings, distant, self._grid.out)
        return self._corpora[key]
