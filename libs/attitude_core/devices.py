"""Choices that depend on the processor."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from attitude_core.errors import AttitudesError


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Torch has one setting for the whole process, so the caller's is put back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def scoring_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise AttitudesError(
            f"Scoring was given {name}, and torch {torch.__version__} sees {count} GPUs. "
            "Install torch's CUDA build and a driver on every worker, or give tasks no gpu resource."
        )
    return device


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if os.environ.get("ATTITUDES_FLOAT32"):
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _processor_has("avx512_bf16", "amx_bf16")


def has_int8() -> bool:
    wanted = not os.environ.get("ATTITUDES_FLOAT32") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    return wanted and _processor_has("avx2")


def _processor_has(*any_of: str) -> bool:
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # only recent torch can tell
    return any(map(capabilities.get, any_of))


def precision(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def padded_size(size: int) -> int:
    """One of a few sizes, at most an eighth larger: oneDNN takes a millisecond to compile a kernel for each new one."""
    step = max(32, 1 << max(size.bit_length() - 4, 0))
    return (size // step + 1) * step


def padded(rows: np.ndarray, value: int = 0) -> np.ndarray:
    """Filled up to `padded_size`."""
    longer = np.full((padded_size(len(rows)), *rows.shape[1:]), value, rows.dtype)
    longer[: len(rows)] = rows
    return longer
