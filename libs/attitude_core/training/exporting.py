"""A trained network as ONNX graphs with 8-bit weights, which score faster and need no torch."""

import logging
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import onnx
import orjson
import torch
from torch import Tensor, nn

from attitude_core.config import ATTITUDES, SENTIMENT
from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file
from attitude_core.models.pipeline import Pipeline
from attitude_core.models.torch_model import TorchModel
from attitude_core.morphology import navec
from attitude_core.nn import bundle
from attitude_core.nn.batch import Batch
from attitude_core.nn.heads.cues import CueHead
from attitude_core.nn.heads.tones import ToneHead
from attitude_core.nn.network import Network
from attitude_core.nn.onnx_network import SOURCE, network_inputs
from attitude_core.nn.quantization import quantized
from attitude_core.nn.terms import join
from attitude_core.records import Article
from attitude_core.text.words import ROW_BITS, USED_ENDINGS

_SAMPLE = bundle.DEFAULT_MODEL.with_name("sample") / "invented-news.jsonl"
_COMMON_WORDS = 20_000
_latest: dict[str, list[bytes]] = {}  # The splits of one run share their network.


def export(folder: Path) -> None:
    """Adds the graphs to a model's folder."""
    if not bundle.can_have_graphs(folder):
        raise AttitudesError(
            f"The model in {folder} can run only in torch. ONNX takes a single network with the heads cues and tones, "
            f"and no encoders but {', '.join(bundle.GRAPH_ENCODERS)}."
        )
    if (source := bundle.graph_source(folder)) not in _latest:
        print(f"Making the ONNX files of {folder}.", file=sys.stderr, flush=True)
        _latest.clear()
        _latest[source] = list(_graphs(folder, source))
    for name, graph in zip(bundle.GRAPHS, _latest[source], strict=True):
        with atomic_file(folder / name) as file:
            file.write_bytes(graph)


def _graphs(folder: Path, source: str) -> Iterator[bytes]:
    network = TorchModel.load(folder).networks[0].requires_grad_(False)
    network.embeddings.endings.weight.data = network.embeddings.endings.weight[:USED_ENDINGS].clone()
    lines = map(orjson.loads, _SAMPLE.read_bytes().splitlines())
    docs = Pipeline(network.config.syntax)([Article(line["title"], line["text"]) for line in lines])
    terms = join([doc.terms(names_only=not network.config.syntax) for doc in docs])
    words = network.embeddings.words(torch.from_numpy(navec.vectors(np.append(terms.codes & ROW_BITS, 0))))
    vectors = navec.vectors(navec.vocabulary()[1].argsort()[-_COMMON_WORDS:])
    parts = [(network.embeddings.words, {"vectors": vectors}), (_Scorer(network), network_inputs(terms, words.numpy()))]
    for module, sample in parts:
        with _quiet():
            graph = quantized(_traced(module, sample), [sample])
        graph.metadata_props.add(key=SOURCE, value=source)
        yield graph.SerializeToString()


class _Scorer(nn.Module):
    """The network's own layers, with each of a batch's arrays as an input."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, words: Tensor, *indices: Tensor) -> tuple[Tensor, ...]:
        batch = Batch(*[*indices, None])  # type: ignore[arg-type]  # No layer that is exported reads the terms.
        states, heads = self.network.states(words, batch), self.network.heads
        cues, tones = cast(CueHead, heads[ATTITUDES]), cast(ToneHead, heads[SENTIMENT])
        return *cues.outputs(states, batch), tones.outputs(states, batch)


def _traced(module: nn.Module, sample: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    tensors, shapes = tuple(map(torch.from_numpy, sample.values())), torch.export.ShapesCollection()
    for tensor in tensors:
        shapes[tensor] = {0: torch.export.Dim.DYNAMIC}
    program = torch.onnx.export(
        module.eval(),
        tensors,
        input_names=list(sample),
        opset_version=20,
        dynamic_shapes=shapes.dynamic_shapes(module, tensors),
        dynamo=True,
        verbose=False,
    )
    assert program
    return program.model_proto


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantizer warn of much that is no concern of a user's."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
