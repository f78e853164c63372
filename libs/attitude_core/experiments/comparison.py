"""Runs side by side, whatever trained them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol

import pandas as pd

from attitude_core.errors import AttitudesError
from attitude_core.splits import RUSENTREL_SPLITS

FOLDS = [split for split in RUSENTREL_SPLITS if split != "test"]
# What a run took, not how good it is.
COSTS = ("epochs", "contexts_per_second", "training_seconds", "tuning_seconds")


class ComparedRun(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def parameters(self) -> Mapping[str, Any]: ...
    @property
    def metrics(self) -> Mapping[str, float]: ...


def compare(runs: Iterable[ComparedRun], pattern: str = "*", metrics: Sequence[str] = ()) -> list[pd.DataFrame]:
    """A table for each set of runs that have the same metrics. Of runs with one name, the last counts.

    Runs that differ only in their split share a row for each metric, where `cv` is the mean of all three folds.
    """
    chosen = {run.name: run for run in runs if fnmatchcase(run.name, pattern)}
    if not chosen:
        raise AttitudesError(f"No finished run has a name like {pattern!r}. `attitudes train` and `log` add runs.")
    known = sorted({name for run in chosen.values() for name in run.metrics})
    if unknown := [name for name in metrics if name not in known]:
        raise AttitudesError(f"No run has the metric {unknown[0]!r}. They have: {', '.join(known)}.")
    groups: dict[tuple, dict[tuple[str, ...], dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for name, run in sorted(chosen.items()):
        shown = {key: run.metrics[key] for key in metrics or sorted(run.metrics) if key in run.metrics}
        shown = {key: value for key, value in shown.items() if metrics or key not in COSTS}
        if (split := run.parameters.get("split")) in RUSENTREL_SPLITS and shown:
            for key, value in shown.items():
                groups[True, *shown][name.removesuffix(f"-{split}"), key][split] = value
        elif shown or not metrics:
            groups[False, *shown][(name,)] = shown
    return [_frame(rows, by_split) for (by_split, *_), rows in groups.items()]


def with_cv(by_split: pd.DataFrame) -> pd.DataFrame:
    """The other columns, then `cv` and every split."""
    others = [column for column in by_split.columns if column not in RUSENTREL_SPLITS]
    found = by_split.reindex(columns=[*others, "cv", "test", *FOLDS])
    return found.assign(cv=found[FOLDS].mean(axis=1, skipna=False))


def _frame(rows: Mapping[tuple[str, ...], Mapping[str, float]], by_split: bool) -> pd.DataFrame:
    frame = pd.DataFrame([dict(zip(("run", "metric"), key, strict=False)) | dict(row) for key, row in rows.items()])
    return with_cv(frame) if by_split else frame
