"""The training path: `featurize`, `train` and `evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from attitude_core.errors import AttitudesError


class Benchmark(StrEnum):
    RUSENTREL = "rusentrel"
    RUSENTNE = "rusentne"


def featurize(
    corpora: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS...", help="rusentrel, ruattitudes, rusentne, generated, or a file in RuAttitudes' format."
        ),
    ],
    out: Annotated[str, typer.Option(metavar="FEATURES", help="A new folder, or features to replace.")],
    master: Annotated[str | None, typer.Option(help="The Spark cluster. By default all of this machine.")] = None,
) -> None:
    """Turn labelled corpora into Parquet features, on Spark. ATTITUDES_DATA names the public corpora's folder."""
    from attitude_core.spark import featurize as job

    for corpus, sentences in job.featurize(corpora, out, master).items():
        typer.echo(f"{corpus:<14} {sentences:>9,} sentences")


def train(
    config: Annotated[Path, typer.Argument(help="A YAML file, such as conf/default.yaml.")],
    features: Annotated[Path | None, typer.Option(help="In place of the file's `features`.")] = None,
    out: Annotated[Path | None, typer.Option(help="In place of the file's `out`.")] = None,
    register: Annotated[str | None, typer.Option(help="Also add the model to MLflow's registry by this name.")] = None,
    track: Annotated[bool, typer.Option(help="Log to MLflow. Turn it off on a host that has none.")] = True,
) -> None:
    """Train the models that a config describes, on a GPU if there is one, and log them to MLflow."""
    from attitude_core.config import TrainConfig, load_config

    settings = load_config(config, TrainConfig)
    settings = settings.model_copy(update={"features": features or settings.features, "out": out or settings.out})
    from attitude_core.models import training
    from attitude_core.tracking.runs import log_run, open_experiment

    if track:
        open_experiment()  # a store that can't be reached is reported before the work, not after
    for run in training.train(settings):
        typer.echo(f"{run.split}: {run.folder}")
        for name, value in run.metrics.items():
            typer.echo(f"  {name}: {value:.4g}")
        if track:
            parameters = settings.model_dump(mode="json") | {"split": run.split}
            uri = log_run(f"{settings.name}-{run.split}", parameters, run.metrics, run.curves, run.folder, register)
            typer.echo(f"  logged as {uri}")


def evaluate(
    benchmark: Benchmark,
    predictions: Annotated[
        Path | None, typer.Option(help="Where to write the predictions: a folder for rusentrel, a file for rusentne.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A folder or an MLflow URI; one per fold for cross-validation. By default the bundled model."
        ),
    ] = None,
    scale: Annotated[int, typer.Option(min=2, max=3, help="For rusentrel: 3 finds attitudes, 2 only signs them.")] = 3,
) -> None:
    """Print a model's F1 on the held-out part of a benchmark."""
    from attitude_core.models.evaluation import evaluate_rusentne, evaluate_rusentrel
    from attitude_core.tracking.registry import resolve_model

    folders = [resolve_model(name) for name in model] if model else [resolve_model(None)]
    if benchmark is Benchmark.RUSENTREL:
        best, default = evaluate_rusentrel(folders, predictions, scale)
    elif len(folders) == 1:
        best, default = evaluate_rusentne(folders[0], predictions)
    else:
        raise AttitudesError("rusentne has no folds. Give one --model.")
    typer.echo(f"{benchmark} F1: {best:.4f}")
    if benchmark is Benchmark.RUSENTNE or scale == 3:
        typer.echo(f"At the stricter threshold that scoring uses: {default:.4f}")
