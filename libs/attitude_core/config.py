"""Experiment settings. An unknown key is an error."""

from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from attitude_core.errors import AttitudesError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(Strict):
    seed: NonNegativeInt = 0
    optimizer: Literal["adadelta", "adam"] = "adadelta"
    learning_rate: PositiveFloat = 1.0
    decay: Literal["none", "linear"] = "none"
    l2: float = Field(default=0.0, ge=0)
    epochs: PositiveInt = 150
    batch_size: PositiveInt = 2  # bags, or IAN's examples
    # "mixed" is 16 bits on CUDA, and on a processor that has bfloat16.
    precision: Literal["mixed", "float32"] = "mixed"


class NetworkConfig(Strict):
    width: PositiveInt = 128
    dilations: tuple[PositiveInt, ...] = (1, 2, 4, 1)
    dropout: float = Field(default=0.15, ge=0, lt=1)
    vector_dropout: float = Field(default=0.2, ge=0, lt=1)
    # 0 takes a pair's best sentence; 1 takes the log-sum-exp of all of them, so repetition counts.
    repetition: float = Field(default=0.5, ge=0, le=1)


class Thresholds(Strict):
    attitude: float = Field(default=0.5, ge=0, le=1)
    sentiment: float = Field(default=0.5, ge=0, le=1)


class Calibration(Strict):
    """A line over the log odds of an attitude."""

    slope: PositiveFloat = 1.0
    shift: float = 0.0


class Weighing(Strict):
    """From a network's chances to an attitude's confidence. The weights, by cue, are learnt on RuSentRel."""

    calibration: Calibration = Calibration()
    text: dict[str, float] = {}
    background: dict[str, float] = {}
    background_benchmark_threshold: float = 0.5


class Diet(Strict):
    """What a training step takes from one corpus."""

    terms: PositiveInt
    weight: PositiveFloat = 1.0
    # Noisy labels go to the "distant" layer: they shape the encoder, and scoring never reads them.
    layer: Literal["main", "distant"] = "main"
    by_sentence: bool = False
    # The loss of a neutral example, against 1 for the others.
    neutral_weight: PositiveFloat = 1.0
    # Added to the logits, for a corpus that also labels what a text only implies. The model then learns to rank such
    # cases above neutral ones while it keeps high confidence for what is stated.
    leniency: float = 0.0


class Stage(Strict):
    steps: PositiveInt
    learning_rate: PositiveFloat
    corpora: dict[str, Diet] = Field(min_length=1)


class TeacherConfig(Strict):
    """The model of another config, before its tuning, labels `news`. That makes the corpus `taught`."""

    config: Path
    seeds: tuple[NonNegativeInt, ...] = ()  # a model for each, whose chances are averaged; by default the config's own
    news: str  # a file, folder or glob; $ATTITUDES_DATA stands for the corpora's folder
    articles: PositiveInt = 5000
    sentences: PositiveInt = 30_000


class EncoderConfig(Strict):
    """The transformer of an accurate model."""

    name: str  # on Hugging Face, or a folder
    layers: PositiveInt = 8  # the ones above are left out
    learning_layers: int = Field(default=4, ge=0)  # the last ones, in pretraining
    learning_rate: PositiveFloat = 0.0001

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.learning_layers > self.layers:
            raise ValueError("learning_layers is more than layers")
        return self


class TrainConfig(Strict):
    kind: Literal["default"] = "default"
    name: str = Field(pattern=r"^[\w.-]+$")
    features: Path
    out: Path
    checkpoints: Path | None = None
    seed: int = Field(default=0, ge=0)
    splits: tuple[Literal["test", "fold1", "fold2", "fold3"], ...] = Field(("test",), min_length=1)
    network: NetworkConfig = NetworkConfig()
    word_dropout: float = Field(default=0.1, ge=0, lt=1)
    frame_weight: float = Field(default=0.5, ge=0)
    weight_decay: float = Field(default=0.05, ge=0)
    encoder: EncoderConfig | None = None
    teacher: TeacherConfig | None = None
    pretraining: Stage | None = None
    distilling: Stage | None = None
    tuning: Stage
    # The benchmarks' thresholds come from this many extra tuning runs, each judged on training data that it left out.
    threshold_folds: int = Field(default=3, ge=2)
    # What `score` and `extract` report. The benchmarks' thresholds, which give the best F1, are far looser.
    scoring_thresholds: Thresholds = Thresholds()
    calibration: Calibration = Calibration()


Config = TypeVar("Config", bound=BaseModel)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise AttitudesError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(settings, dict):
        raise AttitudesError(f"{path} holds no settings. It needs lines such as `name: trial`; see conf/default.yaml.")
    return settings


def load_config(path: Path, kind: type[Config]) -> Config:
    try:
        return kind.model_validate(read_settings(path))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in error.errors())
        raise AttitudesError(f"{path}: {'; '.join(faults)}") from error
