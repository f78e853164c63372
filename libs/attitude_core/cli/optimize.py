"""`attitudes optimize`."""

from pathlib import Path
from typing import Annotated

import typer


def optimize(model: Annotated[Path, typer.Argument(help="A model's folder.")]) -> None:
    """Add ONNX files to a trained model, so that it scores twice as fast and with no torch."""
    from attitude_core.training.exporting import export

    typer.echo(f"Making the ONNX files of {model}.", err=True)
    export(model)


def optimize_for_registry(model: Path) -> None:
    """MLflow keeps a model as it was logged, and the workers that will score with it may have no torch."""
    from attitude_core.training.exporting import can_export

    if can_export(model):
        optimize(model)
