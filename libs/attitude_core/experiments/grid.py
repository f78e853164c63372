"""A grid's config, and the runs that it stands for."""

import re
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, ValidationError

from attitude_core.config import Strict, load_config
from attitude_core.errors import AttitudesError
from attitude_core.papers.settings import AttitudeSettings, SentimentSettings

SETTINGS: dict[str, type[Strict]] = {"attitudes": AttitudeSettings, "sentiment": SentimentSettings}
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
Axes = dict[str, Annotated[list[Any], Field(min_length=1)]]


class Trial(NamedTuple):
    name: str
    table: str
    axes: dict[str, Any]  # the settings that its table varies
    settings: Any


class Grid(Strict):
    kind: Literal["grid"]
    name: Name
    task: Literal["attitudes", "sentiment"]
    features: Path = Path("out/features")  # only the attitudes task reads them
    out: Path
    results: Path | None = None  # for the tables and the list of finished runs; by default `out`
    settings: dict[str, Any] = Field(default_factory=dict)
    tables: dict[Name, Axes] = Field(min_length=1)

    @property
    def results_folder(self) -> Path:
        return self.results or self.out

    @property
    def list_of_runs(self) -> Path:
        return self.results_folder / f"{self.name}-runs.jsonl"

    def trials(self) -> list[Trial]:
        """Every combination of each table's values. The split varies fastest, and ends the name."""
        found = []
        for table, axes in self.tables.items():
            keys = sorted(axes, key=lambda key: key == "split")
            for values in product(*(axes[key] for key in keys)):
                chosen = dict(zip(keys, values, strict=True))
                name = "-".join([table, *(_word(key, value) for key, value in chosen.items())])
                found.append(Trial(name, table, chosen, self._settings(table, chosen)))
        names = [trial.name for trial in found]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise AttitudesError(f"Two runs would be called {repeated}. Give each value once.")
        return found

    def _settings(self, table: str, chosen: dict[str, Any]) -> Strict:
        kind = SETTINGS[self.task]
        try:
            return kind.model_validate(self.settings | chosen)
        except ValidationError as error:
            fault = error.errors()[0]
            key = f"{fault['loc'][0]}: {fault['input']!r}: " if fault["loc"] else ""
            unknown = fault["type"] == "extra_forbidden"
            cause = f"no such setting. The settings: {', '.join(kind.model_fields)}" if unknown else fault["msg"]
            raise AttitudesError(f"table {table}: {key}{cause}.") from error


def load_grid(path: Path, features: Path | None = None, out: Path | None = None) -> Grid:
    """A given `out` takes the results too, so that it starts from nothing and leaves the config's results alone."""
    grid = load_config(path, Grid)
    try:
        grid.trials()
    except AttitudesError as error:
        raise AttitudesError(f"{path}: {error}") from error
    moved = {"out": out, "results": None} if out else {}
    return grid.model_copy(update={"features": features or grid.features, **moved})


def _word(key: str, value: Any) -> str:
    return re.sub(r"[^\w.-]+", "_", value if isinstance(value, str) else f"{key}{value}")
