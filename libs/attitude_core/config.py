"""Experiment settings. An unknown key is an error."""

from pathlib import Path
from typing import Any, Literal, Self, TypeVar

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

ATTITUDES, SENTIMENT = "attitudes", "sentiment"  # These are the heads that scoring reads.


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Schedule(Strict):
    """How the trainer optimises. The defaults are the first paper's."""

    seed: NonNegativeInt = 0
    optimizer: Literal["adadelta", "adam", "adamw"] = "adadelta"
    learning_rate: PositiveFloat = 1.0
    warmup: float = Field(default=0.0, ge=0, lt=1)  # The share of training in which the rate rises from zero.
    decay: Literal["none", "linear"] = "none"
    l2: float = Field(default=0.0, ge=0)
    clip: PositiveFloat | None = None  # The largest norm of a gradient.
    epochs: PositiveInt = 150
    patience: PositiveInt | None = None  # Training stops after so many epochs with no better validation F1.
    batch_size: PositiveInt = 2  # It counts terms for our networks, and bags or examples for the papers'.
    # "mixed" is 16 bits on CUDA, and on a processor that has bfloat16.
    precision: Literal["mixed", "float32"] = "mixed"


class NetworkSchedule(Schedule):
    optimizer: Literal["adadelta", "adam", "adamw"] = "adamw"
    learning_rate: PositiveFloat = 0.003
    warmup: float = Field(default=0.05, ge=0, lt=1)
    decay: Literal["none", "linear"] = "linear"
    l2: float = Field(default=0.05, ge=0)
    clip: PositiveFloat | None = 1.0
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 8000
    word_dropout: float = Field(default=0.05, ge=0, lt=1)


class LayerConfig(BaseModel):
    """An encoder or a head. Its other keys are the arguments of its class, which checks them."""

    model_config = ConfigDict(extra="allow", frozen=True)
    type: str


class NetworkConfig(Strict):
    width: PositiveInt = 128
    word_layer: PositiveInt | None = None  # The hidden layer over word vectors. By default it is twice the width.
    dropout: float = Field(default=0.15, ge=0, lt=1)
    vector_dropout: float = Field(default=0.2, ge=0, lt=1)
    syntax: bool = True  # Without it a network reads no parse, and takes adjectives for ordinary words.
    encoders: tuple[LayerConfig, ...] = tuple(
        LayerConfig(type=name) for name in ("convolutions", "arcs", "context", "arcs")
    )
    heads: dict[str, LayerConfig] = {ATTITUDES: LayerConfig(type="cues"), SENTIMENT: LayerConfig(type="tones")}

    @model_validator(mode="after")
    def _can_score(self) -> Self:
        if not {ATTITUDES, SENTIMENT} <= self.heads.keys():
            raise ValueError(f"scoring needs heads named {ATTITUDES} and {SENTIMENT}")
        return self


class Thresholds(Strict):
    attitude: float = Field(default=0.5, ge=0, le=1)
    sentiment: float = Field(default=0.5, ge=0, le=1)


class Calibration(Strict):
    """The weights of two logistic regressions, by the features in models/calibration.py. Empty ones change nothing."""

    attitude: dict[str, float] = {}
    sentiment: dict[str, float] = {}


class Reranker(Strict):
    """The weights, by the features in models/reranker.py, for what an article implies but does not clearly state."""

    text: dict[str, float] = {}
    background: dict[str, float] = {}
    background_benchmark_threshold: float = 0.5
    reports_implied: bool = False  # Whether scoring reports those pairs, at thresholds below one half.


class CorpusMix(Strict):
    """What each epoch takes from one corpus."""

    heads: tuple[str, ...] = Field(default=(ATTITUDES, SENTIMENT), min_length=1)
    passes: PositiveFloat = 1.0  # Below 1, each epoch draws another part of it.
    weight: PositiveFloat = 1.0
    teacher: str | None = None  # A model whose predictions stand in for the corpus's labels.


class Member(Strict):
    """One network of a model, and how it learns."""

    network: NetworkConfig = NetworkConfig()
    schedule: NetworkSchedule = NetworkSchedule()
    corpora: dict[str, CorpusMix] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_the_heads(self) -> Self:
        if unknown := {head for mix in self.corpora.values() for head in mix.heads} - self.network.heads.keys():
            raise ValueError(
                f"a corpus trains the head {min(unknown)}, and the network has {', '.join(self.network.heads)}"
            )
        return self


class TrainConfig(Strict):
    kind: Literal["default"] = "default"
    name: str = Field(pattern=r"^[\w.-]+$")
    features: Path
    out: Path
    checkpoints: Path | None = None
    members: tuple[Member, ...] = Field(min_length=1)  # Several make an ensemble, whose probabilities are averaged.
    validation: str | None = None  # The corpus that measures each epoch and calibrates the confidence.
    splits: tuple[Literal["test", "fold1", "fold2", "fold3"], ...] = Field(("test",), min_length=1)
    scoring_thresholds: Thresholds = Thresholds()

    @model_validator(mode="before")
    @classmethod
    def _has_no_stages(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and "tuning" in settings:
            raise ValueError("the stages of release 0.1 have given way to `members`. CHANGELOG.md has the upgrade step")
        return settings

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if any(self.validation in member.corpora for member in self.members):
            raise ValueError(f"{self.validation} is for validation, so it can't be among the corpora")
        if len({(member.network.syntax, member.network.heads[ATTITUDES].type) for member in self.members}) > 1:
            raise ValueError(f"the members must agree in `syntax` and in the type of their {ATTITUDES} head")
        return self


Config = TypeVar("Config", bound=BaseModel)


def read_settings(path: Path) -> dict[str, Any]:
    import yaml  # Scoring reads none.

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
        raise AttitudesError(f"{path}: {describe_faults(error)}") from error


def describe_faults(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in error.errors())
