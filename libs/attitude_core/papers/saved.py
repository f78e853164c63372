"""A trained attitude classifier as a bundle, with the frames and word vectors that it needs to read new text."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from attitude_core.errors import AttitudesError
from attitude_core.nn import bundle
from attitude_core.papers.classifier import Classifier
from attitude_core.papers.settings import Architecture
from attitude_core.papers.vectors import WordVectors, navec_vectors
from attitude_core.papers.vocabulary import embed, shorten
from attitude_core.sources.corpora.rusentiframes import Frame

KIND = "pairwise"


class Saved(NamedTuple):
    network: Classifier
    word_vectors: WordVectors
    axes: np.ndarray  # see vocabulary.principal_axes
    frames: Sequence[Frame]

    def vectors(self, words: Sequence[str]) -> torch.Tensor:
        shortened = shorten(embed(words, self.word_vectors), self.axes, self.network.sizes.word_size)
        return torch.from_numpy(shortened).to(self.network.features.device)

    def save(self, folder: Path, name: str, training: dict[str, Any]) -> None:
        sizes, vectors = self.network.sizes, self.word_vectors
        tensors = {key: value.to("cpu", copy=True) for key, value in self.network.state_dict().items()}
        tensors["axes"] = torch.from_numpy(self.axes[: 1 + (sizes.word_size or 0)].copy())
        tensors["frames"] = _packed(list(self.frames))
        if vectors.rows is not navec_vectors().rows:  # Navec is installed wherever the package is
            tensors["words"] = _packed(list(vectors.rows))
            tensors["word_vectors"] = torch.tensor(vectors.take(np.array(list(vectors.rows.values()))))
        architecture = sizes.model_dump(include=set(Architecture.model_fields))
        fields = {"kind": KIND, "network": architecture, "vectors": vectors.name, "training": training}
        bundle.write(folder, save(tensors), name, **fields)

    @classmethod
    def load(cls, folder: Path) -> "Saved":
        manifest = bundle.read_manifest(folder)
        if manifest.get("kind") != KIND:
            raise AttitudesError(f"The model in {folder} is not one of the first paper's encoders.")
        try:
            tensors, sizes = load_file(folder / bundle.WEIGHTS), Architecture(**manifest["network"])
            if "words" in tensors:
                matrix = tensors.pop("word_vectors").numpy()
                rows = {word: row for row, word in enumerate(_unpacked(tensors.pop("words")))}
                vectors = WordVectors(manifest["vectors"], matrix.shape[1], rows, matrix.__getitem__)
            else:
                vectors = navec_vectors()
            frames = [Frame(key, tuple(forms), *signs) for key, forms, *signs in _unpacked(tensors.pop("frames"))]
            axes = tensors.pop("axes").numpy()
            network = Classifier(sizes, len(axes) - 1 or vectors.dimensions)
            network.load_state_dict(tensors)
        except (KeyError, TypeError, ValueError, SafetensorError, RuntimeError) as error:
            raise AttitudesError(f"The model in {folder} is damaged: {error}") from error
        return cls(network.eval(), vectors, axes, frames)


def _packed(values: list[Any]) -> torch.Tensor:
    """Text goes in the weights file too, since a bundle's id is a hash of that file."""
    return torch.frombuffer(bytearray(json.dumps(values, ensure_ascii=False).encode()), dtype=torch.uint8)


def _unpacked(packed: torch.Tensor) -> Any:
    return json.loads(packed.numpy().tobytes())
