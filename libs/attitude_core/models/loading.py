"""From a model's folder to something that predicts, in ONNX Runtime where it can."""

from importlib import import_module
from pathlib import Path

from attitude_core.config import NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.models.model import Model
from attitude_core.models.prediction import Predictor
from attitude_core.nn import bundle
from attitude_core.nn.onnx_network import OnnxNetwork
from attitude_core.runtime import wants_float32

# A model of another kind brings its own module, with a function `load(folder, device, threads)`.
_OTHER_KINDS = {"pairwise": "attitude_core.papers.scoring"}


def load_predictor(folder: Path, device: str, threads: int = 1) -> Predictor:
    manifest = bundle.read_manifest(folder)
    if device == "cpu" and not wants_float32() and bundle.has_graphs(folder):
        try:
            [config] = manifest["networks"]
            return Model.from_manifest([OnnxNetwork(folder, NetworkConfig(**config), threads)], manifest)
        except (KeyError, TypeError, ValueError) as error:
            raise AttitudesError(f"The model in {folder} is damaged: {error}") from error

    from attitude_core.devices import scoring_device
    from attitude_core.models.torch_model import TorchModel

    if module := _OTHER_KINDS.get(manifest.get("kind", "")):
        predictor: Predictor = import_module(module).load(folder, scoring_device(device), threads)
        return predictor
    return TorchModel.load(folder).for_scoring(scoring_device(device), threads)
