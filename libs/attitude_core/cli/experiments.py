"""Commands for grids of experiments."""

from pathlib import Path

import typer

app = typer.Typer()


def train(config: Path, features: Path | None, out: Path | None, register: str | None, track: bool) -> None:
    from attitude_core.experiments.grid import load_grid
    from attitude_core.experiments.runner import run_grid

    for record, _, _ in run_grid(load_grid(config, features, out)):
        typer.echo(f"{record.name}: {record.metrics}")
