"""`attitudes label`."""

import typer

app = typer.Typer(help="Prepare labelling tasks, and turn the answers into a corpus.", no_args_is_help=True)
