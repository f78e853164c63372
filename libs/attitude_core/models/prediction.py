"""What a model of any kind says of some documents, and what the extractor asks of it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from attitude_core.config import Thresholds
from attitude_core.nn.bags import Bags
from attitude_core.nn.terms import Terms

# For each bag, whether a list of known pairs calls it pos, and neg.
Background = Callable[[Bags], np.ndarray]


class Prediction(NamedTuple):
    """The columns of each array of probabilities are records.LABELS."""

    statements: np.ndarray  # STATEMENT records.
    bags: Bags  # Their ordered pairs of entities.
    attitudes: np.ndarray  # bags, 2
    tones: np.ndarray  # A TONE record for each mention.
    sentiments: np.ndarray  # entities, 2
    priors: np.ndarray | None = None  # bags, 2: what background implies, or zero where it implies nothing.


class Predictor(Protocol):
    @property
    def thresholds(self) -> Thresholds: ...

    @property
    def syntax(self) -> bool:
        """Whether it reads the parse, and adjectives as mentions."""

    def predict(self, terms: Terms, background: Background | None = None) -> Prediction: ...


def by_label(statements: np.ndarray) -> np.ndarray:
    """(statements, 2): each one's probability, in the column of its label."""
    return np.eye(2, dtype=np.float32)[statements["label"]] * statements["probability"][:, None]


def reverse(bags: Bags, values: np.ndarray) -> np.ndarray:
    """For each bag, the values of the pair in the other direction, or zeros."""
    found = bags.find(bags.objects, bags.subjects)
    return values[found] * (found >= 0)[:, None]


def entity_traits(terms: Terms) -> np.ndarray:
    """A MENTION record for each entity, for its type and country."""
    named = terms.mentions[terms.mentions["entity"] >= 0]
    traits = np.zeros(terms.entity_offsets[-1], named.dtype)
    traits[named["entity"]] = named
    return traits
