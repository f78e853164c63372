"""One run of the second paper: IAN or a baseline, on one corpus."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from attitude_core.experiments.aspect_corpora import read_aspect_corpus
from attitude_core.experiments.grid import Grid, Trial
from attitude_core.experiments.results import MODEL, PREDICTIONS, Outcome
from attitude_core.metrics.aspects import aspect_scores, author_scores
from attitude_core.papers import baselines
from attitude_core.papers.aspect_examples import AspectExamples, aspect_examples
from attitude_core.papers.ian_objective import IanObjective
from attitude_core.papers.settings import SentimentSettings
from attitude_core.papers.word_states import WordStates, word_states
from attitude_core.sources.corpora.rusentne import TONES
from attitude_core.training.machine import Machine
from attitude_core.training.trainer import fit

# RuSentNE's numbers, so that its scorer reads the predictions.
_NUMBERS = {str(tone): number for number, tone in TONES.items()} | {"both": "2"}


class SentimentTask:
    def __init__(self, grid: Grid, trials: Sequence[Trial], machine: Machine) -> None:
        self._vectors, self._machine = grid.out / "vectors", machine
        self._corpora = {name: read_aspect_corpus(name) for name in {trial.settings.corpus for trial in trials}}
        self._examples: dict[str, AspectExamples] = {}

    def fingerprint(self, trial: Trial) -> str:
        return hashlib.sha256(orjson.dumps(self._corpora[trial.settings.corpus], default=list)).hexdigest()[:16]

    def run(self, trial: Trial, folder: Path, checkpoint: Path) -> Outcome | None:
        settings, machine = trial.settings, self._machine
        train, test, authors = self._corpora[settings.corpus]
        if settings.corpus not in self._examples:
            self._examples[settings.corpus] = aspect_examples([*train, *test, *authors])
        sentences, examples = self._examples[settings.corpus]
        learned, asked = examples[: len(train)], examples[len(train) :]
        train_labels = [aspect.label for aspect in train]
        classes, outcome = sorted({*train_labels, "pos", "neg"}), Outcome(metrics={})

        if settings.model == "ian":
            numbers = np.searchsorted(classes, train_labels)
            objective = IanObjective(self._states(settings), learned, numbers, classes, settings, machine)
            network, history = fit(objective, settings, machine, checkpoint, trial.name)
            if not machine.leads:
                return None
            with machine.autocast(settings):
                probabilities = objective.predict(network, asked)
            objective.save(network, folder / MODEL, trial.name)
            outcome = Outcome(metrics=history.metrics(machine), curves=history.curves)
        elif machine.leads:
            labels = self._baseline(settings, train_labels, sentences, learned, asked)
            probabilities = np.eye(len(classes))[np.searchsorted(classes, labels)]
        else:
            return None

        predicted = [classes[number] for number in probabilities[: len(test)].argmax(axis=1)]
        (folder / PREDICTIONS).mkdir(exist_ok=True)
        (folder / PREDICTIONS / "labels.txt").write_text("".join(f"{_NUMBERS[label]}\n" for label in predicted))
        outcome.metrics |= aspect_scores(train, test, predicted)
        if authors:
            outcome.metrics |= author_scores(authors, probabilities[len(test) :], classes)
        return outcome

    def _states(self, settings: SentimentSettings) -> WordStates:
        return word_states(self._examples[settings.corpus].sentences, settings.vectors, self._vectors, self._machine)

    def _baseline(
        self,
        settings: SentimentSettings,
        train_labels: list[str],
        sentences: list[list[str]],
        learned: np.ndarray,
        asked: np.ndarray,
    ) -> list[str]:
        match settings.model:
            case "random":
                return baselines.random_labels(train_labels, len(asked), settings.seed)
            case "majority":
                return baselines.majority_labels(train_labels, len(asked))
            case "lexicon":
                return baselines.lexicon_labels(train_labels, [sentences[number] for number in asked["sentence"]])
        return baselines.automl_labels(train_labels, self._states(settings), learned, asked, settings)
