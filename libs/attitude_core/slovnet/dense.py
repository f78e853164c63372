"""Linear layers that only score, in the quickest arithmetic that the processor has."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from attitude_core.devices import has_int8, precision

# oneDNN takes a millisecond to compile a kernel for each number of rows, and keeps it, so only these are used.
_BLOCK_SIZES = (32, 64, 128, 192, 256, 384, 512, 640, 768, 1024, 1280, 1536)
# Seven bits: a processor without VNNI adds two products of bytes in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63


class Dense:
    """`inputs @ weight.T + bias` and an optional ReLU, in bfloat16 where the processor has it.

    `convolve` and `blocks` take `cast(inputs * scale + zero)`, so that a caller can fold that into an earlier step.
    """

    zero = 0.0

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None = None, relu: bool = False) -> None:
        self.dtype, self.scale, self._relu = precision(torch.device("cpu")), weight.new_ones(1), relu
        self._weight = weight.detach().to(self.dtype).contiguous()
        self._bias = (weight.new_zeros(len(weight)) if bias is None else bias.detach()).to(self.dtype)

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        return self._whole(inputs.to(self.dtype))

    def cast(self, scaled: torch.Tensor, rectify: bool = False) -> torch.Tensor:
        """It may overwrite `scaled`."""
        return (scaled.relu_() if rectify else scaled).to(self.dtype)

    def convolve(self, states: torch.Tensor, windows: np.ndarray) -> torch.Tensor:
        """Each row of `windows` numbers the rows of `states` that make one input, side by side."""
        blocks = [outputs for _, outputs in self.blocks(states, windows)] or [self._bias.expand(0, -1)]
        return blocks[0] if len(blocks) == 1 else torch.cat(blocks)

    def blocks(self, states: torch.Tensor, windows: np.ndarray) -> Iterator[tuple[slice, torch.Tensor]]:
        """`convolve` in parts that fit the processor's cache, each with the rows that it is for."""
        for start in range(0, len(windows), _BLOCK_SIZES[-1]):
            count = min(len(windows) - start, _BLOCK_SIZES[-1])
            rows = np.zeros((_BLOCK_SIZES[bisect_left(_BLOCK_SIZES, count)], windows.shape[1]), np.int64)
            rows[:count] = windows[start : start + count]
            inputs = states.index_select(0, torch.from_numpy(rows.ravel())).view(len(rows), -1)
            yield slice(start, start + count), self._multiply(inputs)[:count]

    def _whole(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.convolve(inputs, np.arange(len(inputs))[:, None])

    def _multiply(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs = functional.linear(inputs, self._weight, self._bias)
        return outputs.relu_() if self._relu else outputs


class ByteDense(Dense):
    """The same in 8-bit integers, twice as fast."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, limits: torch.Tensor, zero: int, relu: bool) -> None:
        self.dtype, self.scale, self._relu = torch.uint8, (255 - zero) / limits.detach().clamp(min=1e-6), relu
        self.zero = zero + 0.5  # the half makes the cast round to the nearest
        weight = weight.detach() / self.scale.repeat(weight.shape[1] // len(limits))
        self._steps = weight.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
        self._weight = (weight / self._steps[:, None]).round().to(torch.int8).contiguous()
        self._bias = bias.detach() - zero * self._steps * self._weight.sum(dim=1)
        self._packed = torch.ops.onednn.qlinear_prepack(self._weight, [_BLOCK_SIZES[-1], weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        return self._whole(self.cast((inputs * self.scale).add_(self.zero)))

    def cast(self, scaled: torch.Tensor, rectify: bool = False) -> torch.Tensor:
        clipped = scaled.float().clamp_(self.zero if rectify else 0, 255)
        return torch.from_numpy(clipped.numpy().astype(np.uint8))  # six times as fast as torch's cast

    def _multiply(self, inputs: torch.Tensor) -> torch.Tensor:
        layer = self._packed, self._steps, self._zeros, self._bias
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            inputs, 1.0, 0, *layer, 1.0, 0, torch.float32, "relu" if self._relu else "none", [], ""
        )
        return outputs


def bounded_dense(
    weight: torch.Tensor, bias: torch.Tensor, limits: torch.Tensor, zero: int = 128, relu: bool = False
) -> Dense:
    """For inputs that seldom pass `limits`, one for each channel. The byte `zero` stands for 0.

    Limits that come from a network's own weights need no sample of text, and give the same result in any batch.
    """
    return ByteDense(weight, bias, limits, zero, relu) if has_int8() else Dense(weight, bias, relu)
