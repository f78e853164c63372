"""Choices that depend on the processor."""

import torch
from torch import nn


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = getattr(torch.cpu, "get_capabilities", dict)()  # only recent releases can tell
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


class Dropout(nn.Module):
    """Draws a byte an element. On a CPU, torch's own dropout costs as much as the layer that it follows."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._cut = round(256 * share)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if not self.training or not self._cut:
            return values
        noise = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= self._cut
        return values * kept.to(values.dtype).mul_(256 / (256 - self._cut))
