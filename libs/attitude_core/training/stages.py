"""The stages that all splits share. They meet neither RuSentRel nor the rows of RuSentNE that set a threshold."""

import copy
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from attitude_core.config import Stage, TeacherConfig, Thresholds, TrainConfig, load_config
from attitude_core.devices import training_device
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import Example, examples, merge_repeats
from attitude_core.features.table import read_manifest, read_rows
from attitude_core.models.model import Model
from attitude_core.nn.accurate import AccurateNetwork
from attitude_core.nn.network import Network
from attitude_core.nn.terms import join
from attitude_core.nn.transformer import Encoder
from attitude_core.progress import progress
from attitude_core.training import distillation
from attitude_core.training.fitting import fit
from attitude_core.training.stage_cache import kept

# The corpora labelled by people, on which thresholds are chosen.
ATTITUDE_CORPUS, SENTIMENT_CORPUS = "rusentrel", "rusentne"
_WITHHELD_EVERY = 8
_CURVE_STEP = 25
_SHARED_SETTINGS = {"seed", "network", "encoder", "word_dropout", "frame_weight", "weight_decay", "pretraining"}

Curve = list[tuple[int, float]]


def withhold(rows: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """RuSentNE is split by row, as its published parts are, so a sentence can be on both sides."""
    return [row for number, row in enumerate(rows) if number % _WITHHELD_EVERY], list(rows[::_WITHHELD_EVERY])


class Stages:
    def __init__(self, config: TrainConfig, files: Sequence[Path] = ()) -> None:
        """`files` are the teachers' configs that led to this one."""
        for name, stage in (("pretraining", config.pretraining), ("distilling", config.distilling)):
            if stage and ATTITUDE_CORPUS in stage.corpora:
                raise AttitudesError(
                    f"Move {ATTITUDE_CORPUS} from {name} to tuning: parts of it must stay unseen to be judged on."
                )
        if config.pretraining and distillation.TAUGHT in config.pretraining.corpora:
            raise AttitudesError(f"Move {distillation.TAUGHT} to distilling: the pretrained model picks its sentences.")
        self.config = config
        self.curves: dict[str, Curve] = {}
        self._corpora: dict[tuple[str, bool], list[Example]] = {}
        self._pretrained: Network | None = None
        self._inputs = config.model_dump(mode="json", include=_SHARED_SETTINGS)
        self._inputs["features"] = read_manifest(config.features)["id"]
        self.teachers = _teachers(config.teacher, files) if config.teacher else []

    def corpora(self, stage: Stage) -> dict[str, list[Example]]:
        for name, diet in stage.corpora.items():
            if (key := (name, diet.by_sentence)) not in self._corpora:
                self._corpora[key] = (
                    self._taught()
                    if name == distillation.TAUGHT
                    else examples(read_rows(self.config.features, name), diet.by_sentence)
                )
        return {name: self._corpora[name, diet.by_sentence] for name, diet in stage.corpora.items()}

    def pretrained(self) -> Network:
        if self._pretrained is None:
            name = f"{self.config.name}-pretraining"
            self._pretrained = kept(self.config.checkpoints, name, self._inputs, self._pretrain, _load)
        return self._pretrained

    def base(self) -> Network:
        """What each split's tuning starts from."""
        if not (stage := self.config.distilling):
            return self.pretrained()

        def distil(folder: Path) -> None:
            _save(self._run_shared(self.pretrained(), stage, "distilling"), folder)

        return kept(self.config.checkpoints, f"{self.config.name}-distilling", self._base_inputs(), distil, _load)

    def run(
        self, start: Network, stage: Stage, data: Mapping[str, Sequence[Example]], title: str
    ) -> tuple[Network, Curve]:
        if empty := [name for name in stage.corpora if not data[name]]:
            raise AttitudesError(f"{empty[0]} has too few examples in {self.config.features} to train on.")
        data = {name: merge_repeats(own) if name == SENTIMENT_CORPUS else own for name, own in data.items()}
        losses: list[float] = []
        with progress(title, stage.steps) as advance:

            def on_step(loss: float) -> None:
                losses.append(loss)
                advance(1)

            network = fit(copy.deepcopy(start), stage, data, self.config, on_step)
        return network, [(at, fmean(losses[at : at + _CURVE_STEP])) for at in range(0, len(losses), _CURVE_STEP)]

    def _run_shared(self, start: Network, stage: Stage, title: str) -> Network:
        data = {
            name: withhold(own)[0] if name == SENTIMENT_CORPUS else own for name, own in self.corpora(stage).items()
        }
        network, self.curves[f"{title}_loss"] = self.run(start, stage, data, title)
        return network

    def _pretrain(self, folder: Path) -> None:
        config, stage = self.config, self.config.pretraining
        torch.manual_seed(config.seed)
        if not config.encoder:
            network = Network(config.network).to(training_device())
        else:
            rows = [example for own in self.corpora(stage or config.tuning).values() for example in own]
            network = AccurateNetwork(config.network, Encoder.download(config.encoder.name, config.encoder.layers))
            network.to(training_device())
            network.measure(join([example.terms for example in random.Random(0).choices(rows, k=100)]))
            network.unfreeze(config.encoder.learning_layers)
        if stage:
            network = self._run_shared(network, stage, "pretraining")
        if isinstance(network, AccurateNetwork):
            network.freeze()
        _save(network, folder)

    def _base_inputs(self) -> list[Any]:
        stage = self.config.distilling
        return [self._inputs, self._teaching_inputs(), stage.model_dump(mode="json")] if stage else [self._inputs]

    def _teaching_inputs(self) -> list[Any] | None:
        """The pupil only picks the sentences, so its other seeds and settings share the labels."""
        if not self.config.teacher:
            return None
        teachers = [part for teacher in self.teachers for part in teacher._base_inputs()]
        return [*teachers, self.config.teacher.model_dump(mode="json", exclude={"config", "seeds"})]

    def _was_taught(self) -> bool:
        return bool(self.config.distilling and distillation.TAUGHT in self.config.distilling.corpora)

    def _taught(self) -> list[Example]:
        """With what the teachers were taught themselves, which they render only in part."""
        if not (settings := self.config.teacher):
            raise AttitudesError(f"The corpus `{distillation.TAUGHT}` needs a `teacher`, and the config has none.")

        def teach(folder: Path) -> None:
            distillation.teach(settings, self.pretrained(), lambda: [own.base() for own in self.teachers], folder)

        own = kept(self.config.checkpoints, distillation.TAUGHT, self._teaching_inputs(), teach, distillation.load)
        return own + self.teachers[0]._taught() if self.teachers[0]._was_taught() else own


def _teachers(settings: TeacherConfig, files: Sequence[Path]) -> list[Stages]:
    if (file := settings.config.resolve()) in files:
        raise AttitudesError(f"{settings.config} is its own teacher, or its teacher's. Give another teacher.config.")
    config = load_config(settings.config, TrainConfig)
    return [Stages(config.model_copy(update={"seed": s}), [*files, file]) for s in settings.seeds or [config.seed]]


def _save(network: Network, folder: Path) -> None:
    Model(network, Thresholds(), Thresholds()).save(folder, "checkpoint", {})


def _load(folder: Path) -> Network:
    return Model.load(folder).network.to(training_device())
