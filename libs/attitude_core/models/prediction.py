"""What a model of any kind says of some documents."""

from typing import NamedTuple

import numpy as np

from attitude_core.nn.pooling import Bags


class Prediction(NamedTuple):
    """Probabilities of (pos, neg)."""

    bags: Bags
    attitudes: np.ndarray  # per bag
    subjects: np.ndarray  # mention numbers, per ordered pair
    objects: np.ndarray
    pairs: np.ndarray
    mentions: np.ndarray
    reputed: np.ndarray | None = None  # per bag: what background implies, and zero where it implies nothing
