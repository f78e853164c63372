"""`attitudes train` for the default model."""

import os
from pathlib import Path

import typer

from attitude_core.config import TrainConfig, load_config
from attitude_core.tracking.runs import log_run, open_experiment


def train(config: Path, features: Path | None, out: Path | None, register: str | None, track: bool) -> None:
    settings = load_config(config, TrainConfig)
    settings = settings.model_copy(update={"features": features or settings.features, "out": out or settings.out})
    from attitude_core.training import recipe

    if track and os.environ.get("RANK", "0") == "0":
        open_experiment()  # a store that can't be reached is reported before the work, not after
    for run in recipe.train(settings):
        typer.echo(f"{run.split}: {run.folder}")
        for name, value in run.metrics.items():
            typer.echo(f"  {name}: {value:.4g}")
        if track:
            parameters = settings.model_dump(mode="json") | {"split": run.split}
            uri = log_run(f"{settings.name}-{run.split}", parameters, run.metrics, run.curves, run.folder, register)
            typer.echo(f"  logged as {uri}")
