"""A grid's config, and the runs that it stands for."""

import re
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, ValidationError, model_validator

from attitude_core.config import NetworkConfig, NetworkSchedule, Strict, load_config
from attitude_core.errors import AttitudesError
from attitude_core.papers.settings import AttitudeSettings, SentimentSettings


class NewsSettings(NetworkSchedule):
    network: NetworkConfig = NetworkConfig()
    corpus: str = "news-train"
    documents: NonNegativeInt | None = None  # So many of the corpus's are drawn. By default all are read.
    validation: str = "news-dev"
    mode: Literal["sl", "ds"] = "sl"
    distant_corpus: str = "my-news"
    distant_passes: PositiveFloat = 1.0
    distant_weight: PositiveFloat = 1.0

    @model_validator(mode="after")
    def _has_something_to_learn(self) -> Self:
        if self.documents == 0 and self.mode == "sl":
            raise ValueError("with no labelled documents, `mode` must be ds")
        if len({self.corpus, self.validation, self.distant_corpus}) < 3:
            raise ValueError("`corpus`, `validation` and `distant_corpus` must differ")
        return self


SETTINGS: dict[str, type[Strict]] = {
    "attitudes": AttitudeSettings,
    "sentiment": SentimentSettings,
    "news": NewsSettings,
}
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
    task: Literal["attitudes", "sentiment", "news"]
    features: Path = Path("out/features")  # The sentiment task reads none.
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
            key = f"{'.'.join(map(str, fault['loc']))}: {fault['input']!r}: " if fault["loc"] else ""
            unknown = fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1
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
