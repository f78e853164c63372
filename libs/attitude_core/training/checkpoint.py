"""The state of a run between two epochs, in one safetensors file."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import atomic_file

FORMAT_VERSION = "1"


def save_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, facts: dict[str, Any]) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    copies = {name: value.to("cpu", copy=True) for name, value in tensors.items()}  # cuDNN's LSTM shares storage
    with atomic_file(path) as file:
        file.write_bytes(save(copies, {"format_version": FORMAT_VERSION, "facts": json.dumps(facts)}))


def load_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            if file.metadata()["format_version"] != FORMAT_VERSION:
                raise ValueError("another release wrote it")
            facts: dict[str, Any] = json.loads(file.metadata()["facts"])
            parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                owner, name = key.split("/")
                parts[owner][name] = file.get_tensor(key).clone()
        network.load_state_dict(parts.pop("network"))
    except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise AttitudesError(f"{path} can't be resumed from: {error}. Delete it to start that run again.") from error
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(n): state for n, state in parts.items()}})
    return facts
