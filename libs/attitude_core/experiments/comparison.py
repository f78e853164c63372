"""Runs side by side, whatever trained them."""

import re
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
# These are measured in one way for models of every kind: on the dev part of the labelled news, and on RuSentRel.
BENCHMARKS = ("news_f1", "rusentrel_f1")
SHIPPED = "shipped"


class ComparedRun(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def parameters(self) -> Mapping[str, Any]: ...
    @property
    def metrics(self) -> Mapping[str, float]: ...


def row_name(run: ComparedRun) -> str:
    """The run's name without its split and its seed."""
    return re.sub(r"-seed\d+(?=-|$)", "", run.name.removesuffix(f"-{run.parameters.get('split')}"))


def matches(run: ComparedRun, pattern: str) -> bool:
    """The shipped model is the row to beat, so it is in every comparison."""
    return run.name == SHIPPED or any(fnmatchcase(name, pattern) for name in (run.name, row_name(run)))


def compare(runs: Iterable[ComparedRun], pattern: str = "*", metrics: Sequence[str] = ()) -> list[pd.DataFrame]:
    """A table for each set of runs that have the same metrics. Of runs with one name and seed, the last counts.

    Runs that differ only in their split and seed share a row for each metric, where `cv` is the mean of all three
    folds. A figure is the mean over the seeds, and a column that ends in `_sd` has their standard deviation.
    """
    chosen = {(run.name, _seed(run)): run for run in runs if matches(run, pattern)}
    if all(name == SHIPPED for name, _ in chosen) and not (chosen and fnmatchcase(SHIPPED, pattern)):
        raise AttitudesError(f"No finished run has a name like {pattern!r}. `attitudes train` and `log` add runs.")
    known = sorted({name for run in chosen.values() for name in run.metrics})
    if unknown := [name for name in metrics if name not in known]:
        raise AttitudesError(f"No run has the metric {unknown[0]!r}. They have: {', '.join(known)}.")
    groups: dict[tuple, dict[tuple[str, ...], dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for (_, seed), run in sorted(chosen.items()):
        shown = {key: run.metrics[key] for key in metrics or sorted(run.metrics) if key in run.metrics}
        shown = {key: value for key, value in shown.items() if metrics or key not in COSTS}
        split, own = run.parameters.get("split"), {key: value for key, value in shown.items() if key not in BENCHMARKS}
        # Every model's benchmarks go in one table, beside the shipped model's.
        for key in (key for key in BENCHMARKS if key in shown):
            groups[True, *BENCHMARKS][seed, row_name(run), key][split or "test"] = shown[key]
        if split in RUSENTREL_SPLITS:
            for key, value in own.items():
                groups[True, *own][seed, row_name(run), key][split] = value
        elif own or not (shown or metrics):
            groups[False, *own][seed, row_name(run)] = own
    return [_frame(rows, by_split) for (by_split, *_), rows in groups.items()]


def with_cv(by_split: pd.DataFrame) -> pd.DataFrame:
    """The other columns, then `cv` and every split."""
    others = [column for column in by_split.columns if column not in RUSENTREL_SPLITS]
    found = by_split.reindex(columns=[*others, "cv", "test", *FOLDS])
    return found.assign(cv=found[FOLDS].mean(axis=1, skipna=False))


def _seed(run: ComparedRun) -> str:
    """An ensemble has one for each member."""
    return " ".join(str(value) for key, value in sorted(run.parameters.items()) if key.rpartition(".")[2] == "seed")


def _frame(rows: Mapping[tuple[str, ...], Mapping[str, float]], by_split: bool) -> pd.DataFrame:
    keys = ["run", "metric"] if by_split else ["run"]
    frame = pd.DataFrame([dict(zip(keys, key[1:], strict=True)) | dict(row) for key, row in rows.items()])
    seeds = (with_cv(frame) if by_split else frame).groupby(keys, sort=False)
    table = seeds.mean()
    if seeds.size().max() > 1:
        spread = seeds.std()[["cv", "test"]] if by_split else seeds.std()
        table = table.join(spread.add_suffix("_sd")).assign(seeds=seeds.size())
    return table.reset_index()
