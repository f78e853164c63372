"""Experiment settings. An unknown key is an error."""

from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from attitude_core.errors import AttitudesError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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
    """A transformer that learns the sentiments of `corpus` and labels `news`, which makes the corpus `taught`."""

    encoder: str
    corpus: str
    news: str  # a file, folder or glob; $ATTITUDES_DATA stands for the corpora's folder
    articles: PositiveInt = 4000
    sentences_per_article: PositiveInt = 5
    frozen_layers: int = Field(default=7, ge=0)
    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 0.0002
    neutral_weight: PositiveFloat = 0.4


class TrainConfig(Strict):
    kind: Literal["default"] = "default"
    name: str = Field(pattern=r"^[\w.-]+$")
    features: Path
    out: Path
    seed: int = Field(default=0, ge=0)
    splits: tuple[Literal["test", "fold1", "fold2", "fold3"], ...] = Field(("test",), min_length=1)
    network: NetworkConfig = NetworkConfig()
    word_dropout: float = Field(default=0.1, ge=0, lt=1)
    frame_weight: float = Field(default=0.5, ge=0)
    weight_decay: float = Field(default=0.05, ge=0)
    teacher: TeacherConfig | None = None
    pretraining: Stage | None = None
    tuning: Stage
    # The benchmarks' thresholds come from this many extra tuning runs, each judged on training data that it left out.
    threshold_folds: int = Field(default=3, ge=2)
    # What `score` and `extract` report. The benchmarks' thresholds, which give the best F1, are far looser.
    scoring_thresholds: Thresholds = Thresholds()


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
