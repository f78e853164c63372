"""`attitudes train` and `attitudes evaluate`."""

from contextlib import nullcontext
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from attitude_core.cli.label_news import CorpusOption
from attitude_core.errors import AttitudesError
from attitude_core.records import Split

# A config's `kind`, and the module whose `train` runs it.
_TRAINERS = {
    "default": "attitude_core.cli.train_default",
    "grid": "attitude_core.cli.experiments",
    "adapt": "attitude_core.cli.adapt",
}


class Benchmark(StrEnum):
    NEWS = "news"
    RUSENTREL = "rusentrel"
    RUSENTNE = "rusentne"


def train(
    config: Annotated[Path, typer.Argument(help="A YAML file, such as conf/default.yaml.")],
    features: Annotated[str | None, typer.Option(help="A folder or a URI, in place of the file's `features`.")] = None,
    out: Annotated[Path | None, typer.Option(help="In place of the file's `out`.")] = None,
    register: Annotated[str | None, typer.Option(help="Also add the model to MLflow's registry by this name.")] = None,
    track: Annotated[bool, typer.Option(help="Log to MLflow. Turn it off on a host that has none.")] = True,
) -> None:
    """Train the models that a config describes, on a GPU if there is one, and log them to MLflow."""
    from attitude_core.config import read_settings
    from attitude_core.io.location import local_folder

    settings = read_settings(config)
    kind, given = settings.get("kind", "default"), features or settings.get("features")
    if not isinstance(kind, str) or kind not in _TRAINERS:
        raise AttitudesError(f"{config}: kind: {kind!r} is none of {', '.join(_TRAINERS)}.")
    with local_folder(given) if isinstance(given, str) else nullcontext() as folder:
        import_module(_TRAINERS[kind]).train(config, folder, out, register, track)


def evaluate(
    benchmark: Benchmark,
    predictions: Annotated[
        Path | None, typer.Option(help="Where to write the predictions: a folder for rusentrel, or else a file.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A folder, an MLflow URI or `accurate`, or one for each fold. By default the bundled model."),
    ] = None,
    scale: Annotated[int, typer.Option(min=2, max=3, help="For rusentrel: 3 finds attitudes, 2 only signs them.")] = 3,
    background: Annotated[
        bool, typer.Option("--background", help="For rusentrel: know the pairs of the model's training documents.")
    ] = False,
    own_names: Annotated[
        bool, typer.Option("--own-names", help="For rusentrel: find the names too, in place of taking the corpus's.")
    ] = False,
    split: Annotated[Split, typer.Option(help="For news: keep `test` for a model that you are about to ship.")] = "dev",
    corpus: CorpusOption = None,
) -> None:
    """Print a model's F1 on labelled news, or on the held-out part of a public benchmark."""
    if (corpus or split != "dev") and benchmark is not Benchmark.NEWS:
        raise AttitudesError("--corpus and --split are for news.")
    if background and own_names:
        raise AttitudesError("The corpus's known pairs go by its own names. Give --background or --own-names.")
    if (background or own_names) and benchmark is not Benchmark.RUSENTREL:
        raise AttitudesError("--background and --own-names are for rusentrel.")
    from attitude_core.sources.corpora.news import NewsCorpus
    from attitude_core.tracking.registry import resolve_model
    from attitude_core.training.benchmarks import evaluate_rusentne, evaluate_rusentrel
    from attitude_core.training.evaluation import evaluate_news

    folders = [resolve_model(name) for name in model] if model else [resolve_model(None)]
    if benchmark is Benchmark.RUSENTREL:
        best, default = evaluate_rusentrel(folders, predictions, scale, background, own_names)
    elif len(folders) > 1:
        raise AttitudesError(f"{benchmark} has no folds. Give one --model.")
    elif benchmark is Benchmark.RUSENTNE:
        best, default = evaluate_rusentne(folders[0], predictions)
    else:
        return typer.echo("\n".join(evaluate_news(folders[0], NewsCorpus.open(corpus), split, predictions).lines()))
    typer.echo(f"{benchmark} F1: {best:.4f}")
    if benchmark is Benchmark.RUSENTNE or scale == 3:
        typer.echo(f"At the stricter threshold that scoring uses: {default:.4f}")
