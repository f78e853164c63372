"""Small operations on arrays of positions."""

import numpy as np


def distinct(numbers: np.ndarray) -> np.ndarray:
    """In ascending order. `np.unique` hashes, and takes ten times as long."""
    numbers = np.sort(numbers)
    kept = np.ones(len(numbers), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=kept[1:])
    return numbers[kept]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """All the numbers of several ranges, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def counts(flags: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How many flags are set from each bound to the next."""
    return np.diff(np.flatnonzero(flags).searchsorted(bounds))


def sums(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """From each bound to the next. Unlike `np.add.reduceat`, it gives zero for an empty range."""
    return np.diff(np.append(0, values.cumsum())[bounds])


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
