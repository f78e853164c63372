"""A trained model: one network or an ensemble, with its calibration and thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from attitude_core.config import ATTITUDES, SENTIMENT, Calibration, NetworkConfig, Reranker, Thresholds
from attitude_core.devices import mixed_precision
from attitude_core.errors import AttitudesError
from attitude_core.models.calibration import calibrate
from attitude_core.models.prediction import Background, Prediction, by_label, entity_traits
from attitude_core.models.reranker import CLEAR, rerank
from attitude_core.nn import bundle
from attitude_core.nn.bags import make_bags, mention_pairs
from attitude_core.nn.heads.cues import surest_of_each_sentence
from attitude_core.nn.labels import STATEMENT, TONE, pair_statements, renumber
from attitude_core.nn.migration import from_format_1
from attitude_core.nn.network import Network
from attitude_core.nn.terms import ENTITY_TYPES, Terms, concatenate

# On a CPU this is enough terms for words to repeat, and few enough for the states to stay in the cache.
_TERMS_AT_ONCE = {"cpu": 8000, "cuda": 100_000}
_LONGEST_DOCUMENT = 12_000  # A longer one is read in parts.


@dataclass
class Model:
    networks: list[Network]
    thresholds: Thresholds = field(default_factory=Thresholds)  # For scoring, where a false finding costs the most.
    benchmark_thresholds: Thresholds = field(default_factory=Thresholds)  # For the best F1 on the public benchmarks.
    calibration: Calibration = field(default_factory=Calibration)
    reranker: Reranker = field(default_factory=Reranker)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        manifest = bundle.read_manifest(folder)
        if "kind" in manifest:
            raise AttitudesError(f"{folder} holds a model of the kind {manifest['kind']}. This needs the default kind.")
        try:
            weights = load_file(folder / bundle.WEIGHTS)
            if manifest["format_version"] == 1:
                manifest, weights = from_format_1(manifest, weights)
            networks = [Network(NetworkConfig(**config)).eval() for config in manifest["networks"]]
            nn.ModuleList(networks).load_state_dict(weights)
            thresholds = Thresholds(**manifest["thresholds"]), Thresholds(**manifest["benchmark_thresholds"])
            return cls(networks, *thresholds, Calibration(**manifest["calibration"]), Reranker(**manifest["reranker"]))
        except (KeyError, TypeError, ValueError, SafetensorError, RuntimeError) as error:
            raise AttitudesError(f"The model in {folder} is damaged: {error}") from error

    def save(self, folder: Path, name: str, training: dict[str, Any]) -> None:
        tensors = nn.ModuleList(self.networks).state_dict().items()
        weights = save({key: (value.half() if value.is_floating_point() else value).cpu() for key, value in tensors})
        settings = {key: value.model_dump() for key, value in vars(self).items() if key != "networks"}
        networks = [network.config.model_dump(mode="json") for network in self.networks]
        bundle.write(folder, weights, name, networks=networks, **settings, training=training)

    def for_scoring(self, device: torch.device) -> "Model":
        for network in self.networks:
            network.to(device).embeddings.keep_outputs()
        return self

    @property
    def syntax(self) -> bool:
        return self.networks[0].config.syntax

    def predict(self, terms: Terms, background: Background | None = None) -> Prediction:
        implied = self.reranker.reports_implied and self.thresholds.attitude < CLEAR
        if not background and not implied:
            return calibrate(self.probabilities(terms), self.calibration)
        stated, ranked = self.predict_implied(terms, background)
        return ranked if implied else stated._replace(priors=ranked.priors)

    def predict_implied(self, terms: Terms, background: Background | None) -> tuple[Prediction, Prediction]:
        """What the text states, and then the reranker's view of all the pairs that share a sentence."""
        raw = self.probabilities(terms, all_pairs=True)
        stated = calibrate(raw, self.calibration)
        return stated, rerank(raw, stated, terms, self.reranker, background(raw.bags) if background else None)

    @torch.inference_mode()
    def probabilities(self, terms: Terms, sentiment: str = SENTIMENT, all_pairs: bool = False) -> Prediction:
        """They are not yet calibrated. `sentiment` names the head that gives the tones."""
        outputs = [_run(network, terms, sentiment) for network in self.networks]
        statements, tones = outputs[0] if len(outputs) == 1 else _average(outputs, terms)
        if all_pairs and (statements["cue_start"] >= 0).all():
            ends = mention_pairs(terms)
            statements = concatenate([statements, pair_statements(terms, ends, np.zeros(ends.shape))])
        bags, first = make_bags(statements["subject"], statements["object"]), self.networks[0]
        attitudes = first.head(ATTITUDES).pool(by_label(statements), bags.of_row, len(bags.subjects))
        # An official who speaks for his country, or of it, tells an analyst nothing.
        subjects, objects = entity_traits(terms)[np.stack([bags.subjects, bags.objects])]
        has_place = (subjects["type"] == ENTITY_TYPES.index("LOC")) | (objects["type"] == ENTITY_TYPES.index("LOC"))
        attitudes[has_place & (subjects["country"] == objects["country"]) & (subjects["country"] > 0)] = 0
        tones = tones[tones["entity"] >= 0]
        sentiments = first.head(sentiment).pool(tones["probabilities"], tones["entity"], int(terms.entity_offsets[-1]))
        return Prediction(statements, bags, attitudes, tones, sentiments)


def _run(network: Network, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
    statements, tones = [np.zeros(0, STATEMENT)], [np.zeros(0, TONE)]
    device = network.norm.weight.device
    for first, stop in _chunks(terms, _TERMS_AT_ONCE[device.type]):
        chunk, first_entity = terms.excerpt(first, stop)
        if len(chunk.mentions):
            with mixed_precision(device):
                outputs = network(chunk, (ATTITUDES, sentiment))
            for found, name in ((statements, ATTITUDES), (tones, sentiment)):
                found.append(renumber(outputs[name], terms.sentence_offsets[first], first_entity))
    return concatenate(statements), concatenate(tones)


def _chunks(terms: Terms, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of sentences. Where a long document is cut depends on that document alone."""
    offsets, documents = terms.sentence_offsets, terms.document_offsets
    inside = offsets[:-1] - offsets[documents[:-1]].repeat(np.diff(documents))
    parts = np.flatnonzero(np.diff(inside // _LONGEST_DOCUMENT, prepend=0) > 0)
    between = documents[np.flatnonzero(np.diff(offsets[documents] // size, prepend=0))]
    return pairwise(np.unique([0, *parts, *between, documents[-1]]).tolist())


def _average(outputs: list[tuple[np.ndarray, np.ndarray]], terms: Terms) -> tuple[np.ndarray, np.ndarray]:
    """A statement that one network lacks counts as zero there, and has its cue from the surest."""
    statements, tones = concatenate([found for found, _ in outputs]), outputs[0][1]
    tones["probabilities"] = np.mean([found["probabilities"] for _, found in outputs], axis=0)
    if (statements["cue_start"] < 0).any():  # Pair heads all give the same rows.
        statements, sums = outputs[0][0], statements["probability"].reshape(len(outputs), -1).sum(axis=0)
    else:
        statements, sums = surest_of_each_sentence(statements, terms.sentence_of(statements["cue_start"]))
    statements["probability"] = sums / len(outputs)
    return statements, tones
