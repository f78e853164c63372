"""The first paper's Table 3: what distant supervision and attention add, with intervals over documents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from attitude_core.experiments.comparison import FOLDS
from attitude_core.experiments.grid import Trial
from attitude_core.experiments.results import Record
from attitude_core.metrics.shares import f1_of_shares

WITH_ATTENTION = {"cnn": "att-cnn", "pcnn": "att-pcnn", "bilstm": "att-blstm"}
FORMATS = {"cv": FOLDS, "test": ["test"]}
_RESAMPLES = 2000


def gain(better: Sequence[Record], base: Sequence[Record]) -> tuple[float, float, float]:
    """`better / base - 1` of the mean F1 over some splits, and its 95% interval.

    The bootstrap is paired: both sides get the same documents, drawn within each split.
    """
    random = np.random.default_rng(0)
    sums = np.zeros((2, 1 + _RESAMPLES))
    for sides in zip(better, base, strict=True):
        numbers = sorted(sides[0].documents)
        drawn = np.vstack([np.arange(len(numbers)), random.integers(len(numbers), size=(_RESAMPLES, len(numbers)))])
        sums += [f1_of_shares(np.array([side.documents[n] for n in numbers])[drawn]) for side in sides]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = sums[0] / sums[1] - 1
        low, high = np.percentile(ratios[1:], [2.5, 97.5])
    return float(ratios[0]), float(low), float(high)


def ratio_table(trials: Sequence[Trial], records: Mapping[str, Record]) -> pd.DataFrame:
    """E_DS is a plain encoder with distant supervision over the same without; E_DSA adds attention to the former."""
    groups: dict[tuple, dict[tuple[str, str, str], Record]] = defaultdict(dict)
    for trial in trials:
        if trial.name in records:
            others = tuple((key, value) for key, value in trial.axes.items() if key not in ("encoder", "mode", "split"))
            groups[others][trial.settings.encoder, trial.settings.mode, trial.settings.split] = records[trial.name]
    contests = [("E_DS", plain, (plain, "ds"), (plain, "sl")) for plain in WITH_ATTENTION]
    contests += [("E_DSA", plain, (attentive, "ds"), (plain, "ds")) for plain, attentive in WITH_ATTENTION.items()]
    rows = []
    for others, runs in groups.items():
        for ratio, encoder, *sides in contests:
            for name, splits in FORMATS.items():
                if all((*side, split) in runs for side in sides for split in splits):
                    value, low, high = gain(*([runs[(*side, split)] for split in splits] for side in sides))
                    row = {"ratio": ratio, "encoder": encoder, **dict(others), "format": name}
                    rows.append(row | {"value": value, "low": low, "high": high})
    return pd.DataFrame(rows)
