"""A grid's results as CSV files, one for each of its tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from attitude_core.experiments.comparison import COSTS, with_cv
from attitude_core.experiments.grid import Grid
from attitude_core.experiments.ratios import ratio_table
from attitude_core.experiments.results import Record


def result_table(grid: Grid, table: str, records: Mapping[str, Record]) -> pd.DataFrame:
    """A row for each combination of the table's values, with the splits side by side."""
    rows: dict[str, dict[str, Any]] = {}
    for trial in grid.trials():
        if trial.table == table and (record := records.get(trial.name)):
            axes = {key: value for key, value in trial.axes.items() if key != "split"}
            row = rows.setdefault(repr(axes), axes)
            if grid.task == "attitudes":
                row[trial.settings.split] = record.metrics["f1"]
            else:
                row |= {name: value for name, value in record.metrics.items() if name not in COSTS}
    found = pd.DataFrame(list(rows.values()))
    return with_cv(found) if grid.task == "attitudes" else found


def write_tables(grid: Grid, records: Mapping[str, Record]) -> None:
    for table in grid.tables:
        frames = {table: result_table(grid, table, records)}
        if grid.task == "attitudes":
            frames[f"{table}-ratios"] = ratio_table([t for t in grid.trials() if t.table == table], records)
        for name, frame in frames.items():
            if len(frame):
                figures = frame.select_dtypes("float").columns.difference(list(grid.tables[table]))
                frame.round(dict.fromkeys(figures, 4)).to_csv(grid.results_folder / f"{name}.csv", index=False)
