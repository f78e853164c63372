"""A trained network with its thresholds: loading, saving and prediction."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from attitude_core.config import NetworkConfig, Weighing
from attitude_core.config import Thresholds as Thresholds
from attitude_core.devices import mixed_precision
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import Example
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import conclude
from attitude_core.nn import bundle
from attitude_core.nn.accurate import AccurateNetwork
from attitude_core.nn.network import Network, Scores
from attitude_core.nn.pooling import make_bags, pool, with_neutral
from attitude_core.nn.terms import Terms, entity_offsets, join, select, sentence_of
from attitude_core.nn.transformer import Encoder
from attitude_core.records import CLASSES, Label

_CHUNK_TERMS = 12_000  # enough for words to repeat, and few enough for the states to stay in the cache
_EXAMPLES_AT_ONCE = 256
_ENCODER = "encoder."  # before the names of its tensors

Guess = tuple[Label, float]  # the likelier of pos and neg, and its probability


class Model(NamedTuple):
    network: Network
    thresholds: Thresholds  # for scoring, where a false finding costs more than a missed one
    benchmark_thresholds: Thresholds  # for the best F1
    weighing: Weighing = Weighing()

    @classmethod
    def load(cls, folder: Path) -> "Model":
        manifest = bundle.read_manifest(folder)
        if "kind" in manifest:
            raise AttitudesError(f"{folder} holds a {manifest['kind']} model. This needs one of the default kind.")
        try:
            sizes, weights = NetworkConfig(**manifest["network"]), load_file(folder / bundle.WEIGHTS)
            if "encoder" in manifest:
                own = {key.removeprefix(_ENCODER): weights.pop(key) for key in [*weights] if key.startswith(_ENCODER)}
                network: Network = AccurateNetwork(sizes, Encoder.restore(manifest["encoder"], own))
            else:
                network = Network(sizes)
            network.load_state_dict(weights)
            scoring, benchmark = Thresholds(**manifest["thresholds"]), Thresholds(**manifest["benchmark_thresholds"])
            return cls(network.eval(), scoring, benchmark, Weighing(**manifest.get("weighing", {})))
        except (KeyError, TypeError, ValueError, SafetensorError, RuntimeError) as error:
            raise AttitudesError(f"The model in {folder} is damaged: {error}") from error

    def save(self, folder: Path, name: str, training: dict[str, Any]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = {key: value.half().cpu() for key, value in self.network.state_dict().items()}
        extra = {}
        if isinstance(self.network, AccurateNetwork):
            extra["encoder"], tensors = self.network.encoder.stored()
            weights |= {_ENCODER + key: value for key, value in tensors.items()}
        (folder / bundle.WEIGHTS).write_bytes(save(weights))  # `save_file` would let only its owner read it
        bundle.write_manifest(
            folder,
            name,
            network=self.network.config.model_dump(),
            thresholds=self.thresholds.model_dump(),
            benchmark_thresholds=self.benchmark_thresholds.model_dump(),
            weighing=self.weighing.model_dump(),
            training=training,
            **extra,
        )


@torch.inference_mode()
def predict(network: Network, terms: Terms, frozen: Callable[[Terms], Scores] | None = None) -> Prediction:
    """`frozen` is `inference.freeze(network)`, for a network that no longer learns."""
    subjects, objects = [np.zeros(0, int)], [np.zeros(0, int)]
    pairs, mentions = [torch.zeros(0, 2)], [torch.zeros(0, 2)]
    sentences = np.unique(sentence_of(terms, terms.places))  # the others have nothing to score
    chunk_numbers = np.diff(terms.bounds)[sentences].cumsum() // _CHUNK_TERMS
    for chunk in np.split(sentences, np.flatnonzero(np.diff(chunk_numbers)) + 1) if len(sentences) else ():
        chunk_terms, numbers = select(terms, chunk)
        with mixed_precision(network.device):
            scores = (frozen or network)(chunk_terms)
        subjects.append(numbers[scores.subjects])
        objects.append(numbers[scores.objects])
        pairs.append(scores.pairs[:, 0].cpu())
        mentions.append(scores.mentions.cpu())
    subject, target, logits = np.concatenate(subjects), np.concatenate(objects), torch.cat(pairs)
    bags = make_bags(terms.entities[subject], terms.entities[target])
    pooled = pool(logits, bags, network.config.repetition)
    return Prediction(bags, _chances(pooled), subject, target, _chances(logits), _chances(torch.cat(mentions)))


def guess(chances: Sequence[float]) -> Guess:
    return ("pos", chances[0]) if chances[0] > chances[1] else ("neg", chances[1])


def guess_examples(
    network: Network,
    examples: Sequence[Example],
    weighing: Weighing | None = None,
    frozen: Callable[[Terms], Scores] | None = None,
) -> Iterator[tuple[dict[tuple[int, int], Guess], dict[int, Guess]]]:
    """For each example, a guess at every pair and at every entity."""
    for start in range(0, len(examples), _EXAMPLES_AT_ONCE):
        documents = [example.terms for example in examples[start : start + _EXAMPLES_AT_ONCE]]
        terms, offsets = join(documents), entity_offsets(documents).tolist()
        found = predict(network, terms, frozen)
        if weighing:
            found = conclude(found, terms, np.array(offsets), weighing)
        tones = pool_sentiments(found.mentions, terms.entities, offsets[-1]).tolist()
        edges = np.searchsorted(found.bags.subjects, offsets).tolist()
        bags = list(
            zip(found.bags.subjects.tolist(), found.bags.objects.tolist(), found.attitudes.tolist(), strict=True)
        )
        for number, first in enumerate(offsets[:-1]):
            yield (
                {(s - first, o - first): guess(chances) for s, o, chances in bags[edges[number] : edges[number + 1]]},
                dict(enumerate(map(guess, tones[first : offsets[number + 1]]))),
            )


def pool_sentiments(chances: np.ndarray, entities: np.ndarray, count: int) -> np.ndarray:
    """Each entity's strongest mention of each sign, less what its mentions of the other sign take away."""
    named = entities >= 0
    best, mass = np.zeros((count, len(CLASSES) - 1)), np.zeros((count, len(CLASSES) - 1))
    np.maximum.at(best, entities[named], chances[named])
    # Cubes let a few clear mentions outweigh many faint ones, and leave a lone mention as it is.
    np.add.at(mass, entities[named], chances[named] ** 3)
    strongest = np.maximum(mass.max(axis=1, keepdims=True), 1e-12)
    pooled: np.ndarray = best * mass / strongest
    return pooled


def _chances(logits: torch.Tensor) -> np.ndarray:
    return with_neutral(logits).softmax(dim=1)[:, 1:].numpy()
