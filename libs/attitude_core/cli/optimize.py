"""`attitudes optimize`."""

from pathlib import Path
from typing import Annotated

import typer


def optimize(model: Annotated[Path, typer.Argument(help="A model's folder.")]) -> None:
    """Add ONNX files to a trained model, so that it scores faster and with no torch."""
    from attitude_core.training.exporting import export

    export(model)
