"""Commands for grids of experiments."""

import os
from pathlib import Path
from typing import Annotated

import typer

from attitude_core.errors import AttitudesError


def train(config: Path, features: Path | None, out: Path | None, register: str | None, track: bool) -> None:
    from attitude_core.experiments.grid import load_grid
    from attitude_core.tracking.logbook import Logbook

    grid = load_grid(config, features, out)
    if register:
        raise AttitudesError(f"A grid has many models. Train it, then `attitudes promote RUN --name {register}`.")
    # Opened first, so that a store that can't be reached is reported before the work. Under torchrun, one process logs.
    logbook = Logbook() if track and os.environ.get("RANK", "0") == "0" else None
    from attitude_core.experiments.runner import run_grid

    for record, folder, skipped in run_grid(grid):
        figures = ", ".join(f"{name} {value:.4g}" for name, value in record.metrics.items())
        typer.echo(f"{record.name}{' (already done)' if skipped else ''}: {figures}")
        if logbook and (uri := logbook.add(record, folder)):
            typer.echo(f"  logged as {uri}")
    if os.environ.get("RANK", "0") == "0":
        typer.echo(f"The tables are in {grid.results_folder}.")


def compare(
    pattern: Annotated[str, typer.Argument(help="Only runs with such names, as in 'attitudes-ds-*'.")] = "*",
    metric: Annotated[list[str] | None, typer.Option(help="Show this one. It may be repeated.")] = None,
    runs: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A grid's *-runs.jsonl, in place of MLflow.")
    ] = None,
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Measure these runs and the shipped model on news and RuSentRel, once.")
    ] = False,
) -> None:
    """Print the finished runs side by side, with the mean and spread over seeds."""
    from attitude_core.experiments import comparison
    from attitude_core.experiments.results import read_records
    from attitude_core.tracking.evaluation import evaluated, is_shipped, log_shipped
    from attitude_core.tracking.runs import finished_runs

    if runs and evaluate:
        raise AttitudesError("A list of runs holds no models. Give --runs or --evaluate.")
    if evaluate:
        log_shipped()
    logged = [run for run in ([] if runs else finished_runs()) if run.name != comparison.SHIPPED or is_shipped(run)]
    if evaluate:
        logged = [evaluated(run) for run in logged if comparison.matches(run, pattern)]
    tables = comparison.compare(read_records(runs).values() if runs else logged, pattern, metric or ())
    if not runs and not any(map(is_shipped, logged)):
        typer.echo("attitudes: --evaluate adds the shipped model as a row to beat.", err=True)
    typer.echo("\n\n".join(table.to_string(index=False, na_rep="-", float_format="{:.3f}".format) for table in tables))


def promote(
    run: Annotated[str, typer.Argument(help="A run's id or name, or a row of `compare`.")],
    name: Annotated[str, typer.Option(help="The registered model.")] = "attitudes",
    alias: str = "champion",
    force: Annotated[bool, typer.Option("--force", help="Even if it is clearly worse than the holder.")] = False,
) -> None:
    """Point an alias in MLflow's registry at a run's model, for `score --model models:/NAME@ALIAS`."""
    from attitude_core.tracking import promotion

    version, comparison = promotion.promote(run, name, alias, force)
    typer.echo(comparison, err=True)
    typer.echo(f"models:/{name}@{alias} is version {version}")


def log(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="A grid's `out`, a run's or a model's folder, or a *-runs.jsonl.")
    ],
) -> None:
    """Log to MLflow the runs that were trained with --no-track."""
    from attitude_core.tracking.logbook import Logbook

    logbook = Logbook()
    for path in paths:
        for name, uri in logbook.add_path(path):
            typer.echo(f"{name}: {f'logged as {uri}' if uri else 'already logged'}")


def attention(
    config: Annotated[Path, typer.Argument(help="A grid that has been trained, such as conf/attitudes.yaml.")],
    features: Annotated[Path | None, typer.Option(help="As given to `train`.")] = None,
    out: Annotated[Path | None, typer.Option(help="As given to `train`.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A sentence for the heat map. It may be repeated.")] = None,
) -> None:
    """Measure and draw where a grid's attentive encoders look."""
    from attitude_core.experiments.grid import load_grid
    from attitude_core.experiments.plots import write_analysis

    for path in write_analysis(load_grid(config, features, out), text or ()):
        typer.echo(path)
