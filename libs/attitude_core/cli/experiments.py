"""Commands for grids of experiments."""

import typer

app = typer.Typer()
