"""Where an attentive encoder looks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from attitude_core.errors import AttitudesError
from attitude_core.papers.batches import padded_terms
from attitude_core.papers.classifier import read_contexts
from attitude_core.papers.contexts import Contexts
from attitude_core.papers.saved import Saved


class Attended(NamedTuple):
    places: np.ndarray  # among the contexts asked for
    terms: np.ndarray  # contexts, terms: TERM records, masked for the pair
    weights: np.ndarray  # contexts, terms: zero for padding


def attend(model: Saved, table: Contexts, numbers: np.ndarray) -> Iterator[Attended]:
    for places, _, weights in read_contexts(model.network, table, model.vectors(table.words), numbers):
        if weights is None:
            raise AttitudesError(f"The {model.network.sizes.encoder} encoder has no attention to show.")
        yield Attended(places, padded_terms(table, numbers[places])[0], weights)
