"""A network in ONNX Runtime, from the two graphs that training/exporting.py makes of the torch one."""

from pathlib import Path

import numpy as np

from attitude_core.config import SENTIMENT, NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.morphology.word_cache import WordCache
from attitude_core.nn import bundle
from attitude_core.nn.decoding import CueOutputs, cue_statements, mention_tones, surest_of_each_bag
from attitude_core.nn.indices import indices
from attitude_core.nn.terms import Terms
from attitude_core.runtime import open_session
from attitude_core.text.words import ROW_BITS

SOURCE = "weights"  # Under this key a graph's metadata has the hash of the weights that it was made from.


class OnnxNetwork:
    terms_at_once = 2000  # The states of so many stay in the processor's cache.

    def __init__(self, folder: Path, config: NetworkConfig, threads: int = 1) -> None:
        repair = f"Make them again with `attitudes optimize {folder}`."
        try:
            words, self._session = (open_session((folder / name).read_bytes(), threads) for name in bundle.GRAPHS)
        except Exception as error:  # Its errors share no other base class.
            if isinstance(error, ImportError):
                raise
            raise AttitudesError(f"The ONNX files in {folder} are damaged. {repair}") from error
        sources = {session.get_modelmeta().custom_metadata_map.get(SOURCE) for session in (words, self._session)}
        if sources != {bundle.weights_hash(folder)}:
            raise AttitudesError(f"The ONNX files in {folder} were made from other weights, or are damaged. {repair}")
        self.config, self._words = config, WordCache(lambda vectors: words.run(None, {"vectors": vectors})[0])

    def predict(self, terms: Terms, sentiment: str) -> tuple[np.ndarray, np.ndarray]:
        assert sentiment == SENTIMENT
        slots = self._words.slots(np.append(terms.codes & ROW_BITS, 0))
        *cues, tones = self._session.run(None, network_inputs(terms, self._words.table.take(slots, axis=0)))
        return cue_statements(CueOutputs(*cues), terms), mention_tones(tones, terms)

    def pool(self, head: str, probabilities: np.ndarray, bags: np.ndarray, count: int) -> np.ndarray:
        return surest_of_each_bag(probabilities, bags, count)


def network_inputs(terms: Terms, words: np.ndarray) -> dict[str, np.ndarray]:
    """`words` has a row for each term, and one for the padding."""
    return {"words": words} | vars(indices(terms, len(words)))
