"""The network: embeddings, a stack of encoders, and named heads."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor, nn

from attitude_core.config import ATTITUDES, LayerConfig, NetworkConfig, describe_faults
from attitude_core.devices import mixed_precision, using_threads
from attitude_core.errors import AttitudesError
from attitude_core.nn.batch import Batch
from attitude_core.nn.embeddings import Embeddings
from attitude_core.nn.encoders import ENCODERS
from attitude_core.nn.heads import HEADS
from attitude_core.nn.heads.base import Head
from attitude_core.nn.labels import Labels
from attitude_core.nn.terms import Terms

Layer = TypeVar("Layer", bound=nn.Module)
# On a CPU this is enough terms for words to repeat, and few enough for the states to stay in the cache.
_TERMS_AT_ONCE = {"cpu": 8000, "cuda": 100_000}


class Network(nn.Module):
    threads: int | None = None  # For `predict`. By default they are the process's.

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, self.embeddings = config, Embeddings(config)
        self.encoders = nn.ModuleList(_build(ENCODERS, part, config) for part in config.encoders)
        self.norm = nn.LayerNorm(config.width)
        self.heads = nn.ModuleDict({name: _build(HEADS, part, config) for name, part in config.heads.items()})

    def forward(self, terms: Terms, heads: Iterable[str], labels: Labels | None = None) -> dict[str, Any]:
        """Each head's predictions or, given labels, its loss. The terms must hold a mention."""
        batch = Batch.of(terms, self.device)
        states = self.states(self.embeddings.word_states(batch), batch)
        # The heads are small, and their logits need more digits than 16 bits have.
        with torch.autocast(batch.device.type, enabled=False):
            if labels is None:
                return {name: self.head(name).predict(states, batch) for name in heads}
            return {name: self.head(name).loss(states, batch, labels) for name in heads}

    def states(self, words: Tensor, batch: Batch) -> Tensor:
        states = self.embeddings(words, batch)
        for encoder in self.encoders:
            states = encoder(states, batch)
        normed: Tensor = self.norm(states.float())
        return normed

    @property
    def device(self) -> torch.device:
        return self.norm.weight.device

    @property
    def terms_at_once(self) -> int:
        return _TERMS_AT_ONCE[self.device.type]

    def predict(self, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
        with (
            torch.inference_mode(),
            using_threads(self.threads or torch.get_num_threads()),
            mixed_precision(self.device),
        ):
            found = self(terms, (ATTITUDES, sentiment))
        return found[ATTITUDES], found[sentiment]

    def pool(self, head: str, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        return self.head(head).pool(probabilities, bags, count)

    def head(self, name: str) -> Head:
        head = self.heads[name]
        assert isinstance(head, Head)
        return head


def _build(choices: Mapping[str, Callable[..., Layer]], part: LayerConfig, config: NetworkConfig) -> Layer:
    if part.type not in choices:
        raise AttitudesError(f"A network has no part of type {part.type!r} here. The choices: {', '.join(choices)}.")
    try:
        return choices[part.type](config.width, config.dropout, **(part.model_extra or {}))
    except ValidationError as error:
        raise AttitudesError(f"The settings of the network's {part.type}: {describe_faults(error)}") from error
