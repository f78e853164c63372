"""How IAN learns, predicts and is saved."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn

from attitude_core.nn import bundle
from attitude_core.papers.batches import rounded
from attitude_core.papers.ian import IAN
from attitude_core.papers.settings import SentimentSettings
from attitude_core.papers.word_states import WordStates
from attitude_core.training.machine import Machine
from attitude_core.training.trainer import like_length_batches

_EXAMPLES_AT_ONCE = 64


class IanObjective:
    def __init__(
        self,
        states: WordStates,
        examples: np.ndarray,
        labels: np.ndarray,
        classes: Sequence[str],
        settings: SentimentSettings,
        machine: Machine,
    ) -> None:
        """`examples` are EXAMPLE records to learn from, and `labels` their places in `classes`."""
        self._states, self._examples, self._classes, self._settings = states, examples, classes, settings
        self._device, self._type = machine.device, machine.number_type(settings)
        self._lengths = np.diff(states.starts)
        self._labels = torch.from_numpy(labels).to(machine.device)
        weights = self._labels.bincount(minlength=len(classes)).clamp(min=1) ** -settings.balance
        self._weights = weights / weights[self._labels].mean()

    def build(self) -> IAN:
        return IAN(self._states.vectors.shape[1], self._settings.lstm_size, len(self._classes), self._settings.dropout)

    def plan(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        return like_length_batches(self._lengths[self._examples["sentence"]], self._settings.batch_size, random)

    def loss(self, network: nn.Module, batch: np.ndarray) -> tuple[Tensor, int]:
        labels = self._labels[batch]
        losses = nn.functional.cross_entropy(network(*self._inputs(self._examples[batch])), labels, reduction="none")
        return (losses * self._weights[labels]).mean(), len(batch)

    def validate(self, network: IAN, epoch: int) -> tuple[dict[str, float], bool]:
        return {}, False

    @torch.no_grad()
    def predict(self, network: IAN, examples: np.ndarray) -> np.ndarray:
        """The probability of each class."""
        probabilities = np.zeros((len(examples), len(self._classes)))
        order = np.argsort(self._lengths[examples["sentence"]], kind="stable")
        for start in range(0, len(order), _EXAMPLES_AT_ONCE):
            places = order[start : start + _EXAMPLES_AT_ONCE]
            probabilities[places] = network(*self._inputs(examples[places])).softmax(dim=1).cpu().numpy()
        return probabilities

    def save(self, network: IAN, folder: Path, name: str) -> None:
        weights = save({key: value.to("cpu", copy=True) for key, value in network.state_dict().items()})
        training = {"config": self._settings.model_dump()}
        bundle.write(folder, weights, name, kind="ian", classes=list(self._classes), training=training)

    def _inputs(self, examples: np.ndarray) -> tuple[Tensor, ...]:
        starts = self._states.starts[examples["sentence"]]
        context = self._padded(starts, self._lengths[examples["sentence"]])
        return *context, *self._padded(starts + examples["first"], examples["stop"] - examples["first"])

    def _padded(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        places = np.arange(rounded(int(lengths.max())))
        mask = places < lengths[:, None]
        vectors = torch.from_numpy(self._states.vectors[starts[:, None] + places * mask])
        return vectors.to(self._device, self._type), torch.from_numpy(mask).to(self._device)
