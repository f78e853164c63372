"""How torch runs on each processor."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from attitude_core.errors import AttitudesError
from attitude_core.runtime import wants_float32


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
    if wants_float32():
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()  # only recent torch can tell
    return any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def padded_size(size: int) -> int:
    """One of a few sizes, at most an eighth larger: oneDNN takes a millisecond to compile a kernel for each new one."""
    step = max(32, 1 << max(size.bit_length() - 4, 0))
    return (size // step + 1) * step
