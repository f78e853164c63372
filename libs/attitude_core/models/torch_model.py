"""A model whose networks are in torch: for training, for a GPU, and for those that have no ONNX form."""

from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from attitude_core.config import NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.models.model import Model
from attitude_core.nn import bundle
from attitude_core.nn.migration import from_format_1
from attitude_core.nn.network import Network


class TorchModel(Model[Network]):
    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = bundle.read_manifest(folder)
        if "kind" in manifest:
            raise AttitudesError(f"{folder} holds a model of the kind {manifest['kind']}. This needs the default kind.")
        try:
            weights = load_file(folder / bundle.WEIGHTS)
            if manifest["format_version"] == 1:
                manifest, weights = from_format_1(manifest, weights)
            networks = [Network(NetworkConfig(**config)).eval() for config in manifest["networks"]]
            nn.ModuleList(networks).load_state_dict(weights)
            return cls.from_manifest(networks, manifest)
        except (KeyError, TypeError, ValueError, SafetensorError, RuntimeError) as error:
            raise AttitudesError(f"The model in {folder} is damaged: {error}") from error

    def save(self, folder: Path, name: str, training: dict[str, Any]) -> None:
        tensors = nn.ModuleList(self.networks).state_dict().items()
        weights = save({key: (value.half() if value.is_floating_point() else value).cpu() for key, value in tensors})
        settings = {key: value.model_dump() for key, value in vars(self).items() if key != "networks"}
        networks = [network.config.model_dump(mode="json") for network in self.networks]
        bundle.write(folder, weights, name, networks=networks, **settings, training=training)

    def for_scoring(self, device: torch.device, threads: int | None = None) -> Self:
        for network in self.networks:
            network.to(device).threads = threads
        return self
