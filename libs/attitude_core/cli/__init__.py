"""The `attitudes` command: arguments in, one call out.

Only the module of the command that runs is imported. Commands import what they need inside their functions, so that
`--help` loads neither torch nor Spark.
"""

import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from attitude_core.cli.version import root
from attitude_core.errors import AttitudesError
from attitude_core.extras import naming_extras

# Each command is the function of that name in a module here. This is their order in the help.
_MODULES = {
    "score": "score",
    "extract": "extract",
    "export": "export",
    "report": "report",
    "digest": "digest",
    **dict.fromkeys(("compact", "delete", "verify", "acknowledge"), "upkeep"),
    "runs": "score",
    "collect": "collect",
    **dict.fromkeys(("featurize", "vectors"), "featurize"),
    **dict.fromkeys(("train", "evaluate"), "research"),
    "optimize": "optimize",
    "benchmark": "extract",
    "demo": "demo",
    **dict.fromkeys(("compare", "promote", "log", "attention"), "experiments"),
    "label": "label",
    "data": "fetch",
}


def application(only: str = "") -> typer.Typer:
    """With the one command that `only` names, or else with all."""
    app = typer.Typer(
        help="Who is for or against whom in Russian news, with the sentence that shows it.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # importing rich would take a third of the time of `--help`
    )
    app.callback()(root)
    for name in [only] if only in _MODULES else _MODULES:
        command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
        for own in command.registered_commands if isinstance(command, typer.Typer) else app.registered_commands[-1:]:
            own.short_help = (own.callback.__doc__ or "").partition("\n")[0]  # or the list would cut it short
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with naming_extras():
            application(*arguments[:1])(args=arguments, prog_name="attitudes")
    except (AttitudesError, OSError) as error:
        from attitude_core.io.secrets import without_secrets

        sys.exit(without_secrets(f"attitudes: {error}"))
