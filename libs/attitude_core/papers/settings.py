"""What one run of each paper's experiment is. Every default is the paper's value, where the paper gives one."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from attitude_core.config import Schedule, Strict


class Architecture(Strict):
    """What a saved attitude model needs to be built again."""

    encoder: str = "att-blstm"
    scale: Literal[2, 3] = 3
    most_terms: PositiveInt = 50
    most_apart: PositiveInt = 10
    word_size: PositiveInt | None = None  # cuts word vectors to this many principal components
    feature_size: PositiveInt = 5
    window: PositiveInt = 3
    filters: PositiveInt = 300
    attention_size: PositiveInt = 10
    lstm_size: PositiveInt = 128
    dropout: float = Field(default=0.2, ge=0, lt=1)
    # The paper does not say how a pair's contexts become one answer, or how sure it must be.
    pooling: Literal["mean", "max"] = "max"
    threshold: float = Field(default=0.5, gt=0, lt=1)

    @model_validator(mode="after")
    def _ends_fit(self) -> Self:
        if self.most_apart >= self.most_terms:
            raise ValueError("most_apart must be less than most_terms, so that a context holds both ends")
        return self


class AttitudeSettings(Schedule, Architecture):
    mode: Literal["sl", "ds"] = "sl"
    split: Literal["test", "fold1", "fold2", "fold3"] = "test"
    twins: Literal["kept", "dropped"] = "kept"
    bag_size: PositiveInt = 3
    check_every: PositiveInt = 10  # epochs between measurements of the training F1
    stop_at_f1: float = Field(default=0.85, gt=0, le=1)
    # What an epoch draws, afresh each time. The paper takes everything, and no neutral pairs from RuAttitudes.
    neutral_share: float = Field(default=1.0, gt=0, le=1)
    distant_corpus: str = "ruattitudes"
    distant_pairs: PositiveInt | None = None  # of each sign
    distant_neutral_pairs: NonNegativeInt = 0
    # From the first epoch to the last, the distant draws shrink from twice their number to nothing.
    distant_fades: bool = False


class SentimentSettings(Schedule):
    # restaurants, rusentne, or a folder with train.json and test.json in the second paper's format
    corpus: str = "restaurants"
    model: Literal["ian", "random", "majority", "lexicon", "automl"] = "ian"
    vectors: str = "navec"  # or a Hugging Face encoder, by name or folder
    optimizer: Literal["adadelta", "adam"] = "adam"
    learning_rate: PositiveFloat = 0.01
    l2: float = Field(default=0.001, ge=0)
    epochs: PositiveInt = 10  # the paper gives neither this nor the optimiser
    batch_size: PositiveInt = 4
    lstm_size: PositiveInt = 150
    dropout: float = Field(default=0.3, ge=0, lt=1)
    # A class's loss is weighed by its share of the examples to the power of minus this.
    balance: float = Field(default=0.0, ge=0, le=1)
    automl_trials: PositiveInt = 20
