"""How the first paper's models learn: what an epoch holds, its bags, and when to stop."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from attitude_core.arrays import ranges
from attitude_core.errors import AttitudesError
from attitude_core.metrics.f1 import LABELS, attitude_f1
from attitude_core.papers.batches import make_batch, rounded
from attitude_core.papers.classifier import Classifier, bag_loss, pair_probabilities
from attitude_core.papers.corpus import ContextCorpus, Pair
from attitude_core.papers.settings import AttitudeSettings
from attitude_core.papers.vocabulary import shorten
from attitude_core.records import CLASSES
from attitude_core.training.machine import Machine
from attitude_core.training.trainer import like_length_batches


class AttitudeObjective:
    def __init__(
        self, corpus: ContextCorpus, documents: Sequence[int], settings: AttitudeSettings, machine: Machine
    ) -> None:
        self._corpus, self._documents, self._settings = corpus, documents, settings
        vectors = shorten(corpus.vectors, corpus.axes, settings.word_size)
        self._vectors = torch.from_numpy(vectors).to(machine.device, machine.number_type(settings))
        own = np.array([pair for number in documents for pair in corpus.documents[number].pairs.values()], int)
        labels = corpus.table.pairs["label"]
        self._signed, self._neutral = own[labels[own] > 0], own[labels[own] == 0]
        distant = labels[corpus.first_distant :] if settings.mode == "ds" else labels[:0]
        self._distant = {name: np.flatnonzero(distant == n) + corpus.first_distant for n, name in enumerate(CLASSES)}
        if not len(self._signed):
            raise AttitudesError(f"No attitude of the training documents has ends within {settings.most_apart} terms.")

    def build(self) -> Classifier:
        return Classifier(self._settings, self._vectors.shape[1])

    def plan(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        """A bag is up to `bag_size` contexts of one pair in one document, in the form of a pair record."""
        table, size = self._corpus.table, self._settings.bag_size
        pairs = table.pairs[self._draw(epoch, random)]
        counts = -(-pairs["count"] // size)
        bags, skipped = pairs.repeat(counts), size * ranges(np.zeros_like(counts), counts)
        bags["first"] += skipped
        bags["count"] = np.minimum(bags["count"] - skipped, size)
        lengths = table.contexts["length"][ranges(bags["first"], bags["count"])]
        longest = np.maximum.reduceat(lengths, bags["count"].cumsum() - bags["count"])
        return [bags[places] for places in like_length_batches(longest, self._settings.batch_size, random)]

    def loss(self, network: nn.Module, batch: np.ndarray) -> tuple[torch.Tensor, int]:
        contexts = ranges(batch["first"], batch["count"])
        filled = np.resize(contexts, rounded(len(contexts)))
        logits = network(make_batch(self._corpus.table, self._vectors, filled))[0][: len(contexts)]
        labels = batch["label"].astype(np.int64) - (len(CLASSES) - self._settings.scale)
        owners = np.repeat(np.arange(len(batch)), batch["count"])
        return bag_loss(logits, *(torch.from_numpy(a).to(logits.device) for a in (labels, owners))), len(contexts)

    def validate(self, network: Classifier, epoch: int) -> tuple[dict[str, float], bool]:
        if epoch % self._settings.check_every:
            return {}, False
        # Against the answers that have a context: the others would keep the F1 under 0.85 for ever.
        documents = [self._corpus.documents[number] for number in self._documents]
        reachable = [{pair: label for pair, label in d.answers.items() if pair in d.pairs} for d in documents]
        found = self.predict(network, self._documents)
        f1 = attitude_f1(list(zip(reachable, found, strict=True)), self._settings.scale)
        return {"training_f1": f1}, f1 > self._settings.stop_at_f1

    def predict(self, network: Classifier, documents: Sequence[int]) -> list[dict[Pair, str]]:
        """The attitudes of each document. At 2-scale every pair gets a sign."""
        pairs = [(at, *item) for at, n in enumerate(documents) for item in self._corpus.documents[n].pairs.items()]
        records = self._corpus.table.pairs[[number for _, _, number in pairs]]
        probabilities, _ = pair_probabilities(network, self._corpus.table, self._vectors, records)
        found: list[dict[Pair, str]] = [{} for _ in documents]
        for (at, pair, _), (positive, negative) in zip(pairs, probabilities.tolist(), strict=True):
            if self._settings.scale == 2 or max(positive, negative) >= self._settings.threshold:
                found[at][pair] = "pos" if positive > negative else "neg"
        return found

    def _draw(self, epoch: int, random: np.random.Generator) -> np.ndarray:
        settings = self._settings
        share = 2 * (1 - (epoch + 1) / settings.epochs) if settings.distant_fades else 1
        wanted = [
            (self._distant[sign], share * (settings.distant_pairs or len(self._distant[sign]))) for sign in LABELS
        ]
        if settings.scale == 3:
            wanted.append((self._neutral, settings.neutral_share * len(self._neutral)))
            wanted.append((self._distant["neu"], share * settings.distant_neutral_pairs))
        drawn = [random.choice(pairs, min(round(count), len(pairs)), replace=False) for pairs, count in wanted]
        return np.concatenate([self._signed, *drawn])
