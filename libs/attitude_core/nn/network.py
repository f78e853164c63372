"""The network: embeddings, a stack of encoders, and named heads."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor, nn

from attitude_core.config import ATTITUDES, FIRST_LOOK, LayerConfig, NetworkConfig, describe_faults
from attitude_core.devices import mixed_precision, using_threads
from attitude_core.errors import AttitudesError
from attitude_core.nn.batch import Batch
from attitude_core.nn.embeddings import Embeddings
from attitude_core.nn.encoders import ENCODERS
from attitude_core.nn.first_look import FirstLook
from attitude_core.nn.heads import HEADS
from attitude_core.nn.heads.base import Head
from attitude_core.nn.labels import Labels
from attitude_core.nn.skimming import Skim, worth_reading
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
        self.first_look = FirstLook(config.width, config.first_look) if config.first_look else None

    def forward(self, terms: Terms, heads: Collection[str], labels: Labels | None = None) -> dict[str, Any]:
        """Each head's predictions or, given labels, its loss. The terms must hold a mention.

        In training the first look skims the terms here. In scoring it has done so already, before the parser.
        """
        outputs: dict[str, Any] = {}
        if labels is not None and self.first_look and self.config.first_look:
            words, batch = self._fixed_words(terms)
            if FIRST_LOOK in heads:
                outputs[FIRST_LOOK] = self.first_look.loss(words, batch, labels)
            read = worth_reading(self.first_look(words, batch).detach().cpu().numpy(), terms, self.config.first_look)
            skim = Skim(terms, read, self.config.first_look.reach)
            terms, labels = skim.terms, Labels(*map(skim.inward, labels))
        if heads := [name for name in heads if name != FIRST_LOOK]:
            batch = Batch.of(terms, self.device)
            states = self.states(self.embeddings.word_states(batch), batch)
            # The heads are small, and their logits need more digits than 16 bits have.
            with torch.autocast(batch.device.type, enabled=False):
                for name, head in zip(heads, map(self.head, heads), strict=True):
                    outputs[name] = head.predict(states, batch) if labels is None else head.loss(states, batch, labels)
        return outputs

    def _fixed_words(self, terms: Terms) -> tuple[Tensor, Batch]:
        batch = Batch.of(terms, self.device)
        with torch.no_grad():  # The words' layers serve the heads, and the first look must not bend them.
            return self.embeddings.word_states(batch), batch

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

    def look(self, terms: Terms) -> np.ndarray:
        assert self.first_look
        with self._scoring():
            return self.first_look.forward(*self._fixed_words(terms)).cpu().numpy()

    def predict(self, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
        with self._scoring():
            found = self(terms, (ATTITUDES, sentiment))
        return found[ATTITUDES], found[sentiment]

    @contextmanager
    def _scoring(self) -> Iterator[None]:
        with (
            torch.inference_mode(),
            using_threads(self.threads or torch.get_num_threads()),
            mixed_precision(self.device),
        ):
            yield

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
