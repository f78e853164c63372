"""A network in ONNX Runtime, from the graphs that training/exporting.py makes of the torch one."""

from pathlib import Path
from typing import Any

import numpy as np

from attitude_core.config import SENTIMENT, NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.morphology.word_cache import WordCache
from attitude_core.nn import bundle
from attitude_core.nn.decoding import CueOutputs, cue_statements, mention_tones, surest_of_each_bag
from attitude_core.nn.indices import indices
from attitude_core.nn.terms import Terms
from attitude_core.runtime import load_runtime, open_session
from attitude_core.text.words import ROW_BITS

SOURCE = "source"  # Under this key a graph's metadata has `bundle.graph_source`.


class OnnxNetwork:
    terms_at_once = 4000  # With more, the states leave the processor's cache. With fewer, each call costs too much.

    def __init__(self, folder: Path, config: NetworkConfig, threads: int = 1) -> None:
        source = bundle.graph_source(folder)
        words, self._network = (_open(folder / name, source, threads) for name in bundle.GRAPHS)
        self.config, self._words = config, WordCache(lambda vectors: words.run(None, {"vectors": vectors})[0])

    def predict(self, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
        assert sentiment == SENTIMENT
        slots = self._words.slots(np.append(terms.codes & ROW_BITS, 0))
        inputs = network_inputs(terms, self._words.table.take(slots, axis=0))
        try:
            *cues, tones = self._network.run(None, inputs)
        except load_runtime().capi.onnxruntime_pybind11_state.InvalidArgument as error:
            raise ValueError(error) from error  # The extractor then gives up only the text that caused it.
        return cue_statements(CueOutputs(*cues), terms), mention_tones(tones, terms)

    def pool(self, head: str, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        return surest_of_each_bag(probabilities, bags, count)


def _open(path: Path, source: str, threads: int) -> Any:
    load_runtime()
    repair = f"Make it again with `attitudes optimize {path.parent}`."
    try:
        session = open_session(path.read_bytes(), threads)
    except Exception as error:  # ONNX Runtime's errors share no other base class.
        raise AttitudesError(f"{path} is damaged. {repair}") from error
    if session.get_modelmeta().custom_metadata_map.get(SOURCE) != source:
        raise AttitudesError(f"{path} was made from other weights or settings, or those are damaged. {repair}")
    return session


def network_inputs(terms: Terms, words: np.ndarray) -> dict[str, np.ndarray]:
    """`words` has a row for each term, and one for the padding."""
    return {"words": words} | vars(indices(terms, len(words)))
