"""How our networks learn: an epoch is batches of whole documents, each batch from one corpus."""

import copy
import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from attitude_core.config import Member
from attitude_core.io.batching import batched_by_size
from attitude_core.models.model import Model
from attitude_core.morphology.navec import UNKNOWN_ROW
from attitude_core.nn.labels import Example, join_labels
from attitude_core.nn.network import Network
from attitude_core.nn.terms import join
from attitude_core.text.words import ROW_BITS
from attitude_core.training.trainer import VALIDATION_F1
from attitude_core.training.validation import best_f1, verdicts

CorpusBatch = tuple[str, list[Example], int]  # A corpus, some of its examples, and a seed.


class DocumentObjective:
    def __init__(
        self,
        member: Member,
        corpora: Mapping[str, Sequence[Example]],
        validation: Sequence[Example] = (),
        start: Network | None = None,
    ) -> None:
        self._member, self._corpora, self._validation, self._start = member, corpora, validation, start

    def build(self) -> Network:
        return copy.deepcopy(self._start) if self._start else Network(self._member.network)

    def plan(self, epoch: int, random: np.random.Generator) -> list[CorpusBatch]:
        batches = []
        for name, mix in self._member.corpora.items():
            found = self._corpora[name]
            order = np.concatenate([random.permutation(len(found)) for _ in range(math.ceil(mix.passes))])
            drawn = (found[number] for number in order[: math.ceil(mix.passes * len(found))])
            parts = batched_by_size(drawn, lambda example: len(example.terms.codes), self._member.schedule.batch_size)
            batches += [(name, part, int(random.integers(2**31))) for part in parts]
        return [batches[number] for number in random.permutation(len(batches))]

    def loss(self, network: nn.Module, batch: CorpusBatch) -> tuple[Tensor, int]:
        name, examples, seed = batch
        terms, mix = join([example.terms for example in examples]), self._member.corpora[name]
        dropped = np.random.default_rng(seed).random(len(terms.codes)) < self._member.schedule.word_dropout
        terms = terms._replace(codes=np.where(dropped, terms.codes & ~ROW_BITS | UNKNOWN_ROW, terms.codes))
        losses = network(terms, mix.heads, join_labels(examples))
        return mix.weight * torch.stack(list(losses.values())).sum(), len(examples)

    def validate(self, network: Network, epoch: int) -> tuple[dict[str, float], bool]:
        if not self._validation:
            return {}, False
        found = Model([network.eval()]).probabilities(join([example.terms for example in self._validation]))
        attitudes, sentiments = verdicts(found, join_labels(self._validation), self._validation)
        return {VALIDATION_F1: best_f1(attitudes), "validation_sentiment_f1": best_f1(sentiments)}, False
