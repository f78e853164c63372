"""Linear layers that only score. In 8-bit integers they are three times as fast as in floats."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from attitude_core.runtime import open_session, wants_float32

GRAPH = Path(__file__).parents[1] / "data" / "dense.onnx"
# Seven bits: a processor without VNNI adds two products of bytes in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63


class Dense:
    """`inputs @ weight.T + bias`, for inputs that seldom pass `limits`, one for each channel.

    Limits that come from a network's own weights need no sample of text, and give the same result in any batch.
    `convolve` takes `cast(inputs * scale + zero)`, so that a caller can fold that into an earlier step.
    """

    def __init__(self, weight: np.ndarray, bias: np.ndarray, limits: np.ndarray, zero: int = 128) -> None:
        self.exact = wants_float32()
        self.scale = (255 - zero) / limits.clip(1e-6)
        self.zero = zero if self.exact else zero + 0.5  # The half makes the cast round to the nearest.
        weight = (weight / np.tile(self.scale, weight.shape[1] // len(limits))).T
        steps = abs(weight).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
        weight = weight if self.exact else (weight / steps).round().astype(np.int8, order="C")
        self._layer = {"zero": np.array(zero, np.uint8), "weight": weight, "steps": steps, "bias": bias}

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.convolve(self.cast(inputs * self.scale + self.zero), np.arange(len(inputs))[:, None])

    def cast(self, scaled: np.ndarray, rectify: bool = False) -> np.ndarray:
        least, number = self.zero if rectify else 0, scaled.dtype.type
        if self.exact:
            return np.maximum(scaled, least) if rectify else scaled
        return scaled.clip(number(least), number(255)).astype(np.uint8)

    def convolve(self, states: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """Each row of `windows` numbers the rows of `states` that make one input, side by side."""
        if self.exact:
            return (states[windows].reshape(len(windows), -1) - self.zero) @ self._layer["weight"] + self._layer["bias"]
        return _session().run(None, {"states": states, "windows": windows} | self._layer)[0]


@cache
def _session() -> Any:
    return open_session(GRAPH.read_bytes())
