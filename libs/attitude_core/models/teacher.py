"""A transformer that learns the sentiment toward an entity, in order to label raw news for the default model."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from attitude_core.config import TeacherConfig
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import CLASSES
from attitude_core.models.hardware import mixed_precision, precision, training_device
from attitude_core.progress import progress

_MOST_TOKENS = 128
_TRAINING_BATCH, _LABELLING_BATCH = 16, 48


class Question(NamedTuple):
    text: str
    targets: list[tuple[int, int]]  # characters


class _Batch(NamedTuple):
    questions: list[int]
    states: Tensor  # sentences, tokens, width: after the frozen layers
    real: Tensor  # sentences, tokens
    sentences: Tensor  # per target
    shares: Tensor  # targets, tokens: each token's share of the target


def question(terms: Sequence[str], places: Iterable[int]) -> Question:
    starts = [0, *accumulate(len(term) + 1 for term in terms)]
    return Question(" ".join(terms), [(starts[place], starts[place + 1] - 1) for place in places])


class Teacher:
    """It reads a sentence once for all its targets. The lower layers are frozen, so training runs them only once."""

    def __init__(self, config: TeacherConfig) -> None:
        try:
            from transformers import AutoModel, AutoTokenizer
        except ImportError as error:
            raise AttitudesError("A teacher needs the transformers package: pip install transformers") from error
        self._config, self._device = config, training_device()
        self._tokenizer = AutoTokenizer.from_pretrained(config.encoder)
        encoder = AutoModel.from_pretrained(config.encoder, use_safetensors=True).eval().to(self._device)
        self._embeddings, layers = encoder.embeddings, encoder.encoder.layer
        self._frozen = layers[: config.frozen_layers].to(precision(self._device))
        self._tuned = layers[config.frozen_layers :]
        width = encoder.config.hidden_size
        self._head = nn.Sequential(nn.Linear(3 * width, 256), nn.GELU(), nn.Linear(256, len(CLASSES))).to(self._device)

    def learn(self, rows: Iterable[dict[str, Any]], seed: int) -> None:
        """From the feature rows of a corpus with sentiments."""
        labelled: dict[str, dict[tuple[int, int], int]] = defaultdict(dict)
        for row in rows:
            tones = {tone["entity"]: CLASSES.index(tone["label"]) for tone in row["sentiments"]}
            for mention in (mention for mention in row["mentions"] if mention["entity"] in tones):
                text, [target] = question(row["terms"], [mention["term"]])
                labelled[text][target] = tones[mention["entity"]]
        questions = [Question(text, sorted(labelled[text])) for text in sorted(labelled)]
        batches = list(self._read(questions, _TRAINING_BATCH, "teacher: reading"))

        rate, steps = self._config.learning_rate, self._config.epochs * len(batches)
        groups = [{"params": self._tuned.parameters()}, {"params": self._head.parameters(), "lr": 5 * rate}]
        optimizer = torch.optim.AdamW(groups, rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 40, 1 - step / steps))
        weights, shuffler = torch.tensor([self._config.neutral_weight, 1, 1], device=self._device), random.Random(seed)
        with progress("teacher: learning", steps) as advance:
            for batch in (b for _ in range(self._config.epochs) for b in shuffler.sample(batches, len(batches))):
                wanted = [
                    labelled[questions[n].text][target] for n in batch.questions for target in questions[n].targets
                ]
                optimizer.zero_grad()
                logits = self._logits(batch._replace(states=batch.states.float()))
                functional.cross_entropy(logits, torch.tensor(wanted, device=self._device), weights).backward()
                nn.utils.clip_grad_norm_(self._tuned.parameters(), 1.0)
                optimizer.step()
                schedule.step()
                advance(1)
        self._tuned.to(precision(self._device))

    @torch.inference_mode()
    def answer(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """For each question, (targets, classes) probabilities."""
        answers: dict[int, Tensor] = {}
        for batch in self._read(questions, _LABELLING_BATCH, "teacher: labelling"):
            chances = self._logits(batch).softmax(dim=1).cpu()
            answers |= zip(
                batch.questions, chances.split([len(questions[n].targets) for n in batch.questions]), strict=True
            )
        return [answers[number].numpy() for number in range(len(questions))]

    def _read(self, questions: Sequence[Question], size: int, title: str) -> Iterator[_Batch]:
        texts = [text for text, _ in questions]
        options: dict[str, Any] = {"truncation": True, "max_length": _MOST_TOKENS}
        order = np.argsort([len(ids) for ids in self._tokenizer(texts, **options)["input_ids"]], kind="stable").tolist()
        options |= {"padding": True, "pad_to_multiple_of": 4, "return_offsets_mapping": True, "return_tensors": "pt"}
        with progress(title, len(order)) as advance:
            for start in range(0, len(order), size):
                numbers = order[start : start + size]
                tokens = self._tokenizer([texts[number] for number in numbers], **options).to(self._device)
                targets = [(row, *target) for row, n in enumerate(numbers) for target in questions[n].targets]
                sentences, starts, ends = torch.tensor(targets, device=self._device).T
                offsets, real = tokens["offset_mapping"][sentences], tokens["attention_mask"].bool()
                inside = (offsets[..., 1] > starts[:, None]) & (offsets[..., 0] < ends[:, None])
                with torch.no_grad():
                    embedded = self._embeddings(tokens["input_ids"]).to(precision(self._device))
                    states = _through(self._frozen, embedded, real)
                yield _Batch(numbers, states, real, sentences, inside / inside.sum(1, keepdim=True).clamp(min=1))
                advance(len(numbers))

    def _logits(self, batch: _Batch) -> Tensor:
        with mixed_precision(self._device):
            states = _through(self._tuned, batch.states, batch.real).float()
        targets = (batch.shares[..., None] * states[batch.sentences]).sum(1)
        wholes = ((states * batch.real[..., None]).sum(1) / batch.real.sum(1, keepdim=True))[batch.sentences]
        # An encoder of paraphrases makes a sentence's tokens alike, so what sets the target apart is enlarged.
        logits: Tensor = self._head(torch.cat([targets, wholes, 3 * (targets - wholes)], dim=1))
        return logits


def _through(layers: nn.ModuleList, states: Tensor, real: Tensor) -> Tensor:
    for layer in layers:
        states = layer(states, attention_mask=real[:, None, None, :])
    return states
