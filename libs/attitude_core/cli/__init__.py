"""The `attitudes` command: arguments in, one call out.

Commands import what they need inside their functions, so that `--help` loads neither torch nor Spark.
"""

import sys
from collections.abc import Sequence

import typer

from attitude_core.cli import (
    collect,
    demo,
    experiments,
    extract,
    featurize,
    label,
    label_news,
    report,
    research,
    score,
    upkeep,
)
from attitude_core.cli.digest import digest
from attitude_core.cli.export import export
from attitude_core.cli.fetch import data
from attitude_core.cli.optimize import optimize
from attitude_core.cli.version import root
from attitude_core.errors import AttitudesError
from attitude_core.extras import naming_extras
from attitude_core.io.secrets import without_secrets

app = typer.Typer(
    help="Who is for or against whom in Russian news, with the sentence that shows it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing rich would take a third of the time of `--help`
)
app.callback()(root)
app.command()(score.score)
app.command()(extract.extract)
app.command()(export)
app.command()(report.report)
app.command()(digest)
app.command()(upkeep.compact)
app.command()(upkeep.delete)
app.command()(upkeep.verify)
app.command()(upkeep.acknowledge)
app.command()(score.runs)
app.command()(collect.collect)
app.command()(featurize.featurize)
app.command()(featurize.vectors)
app.command()(research.train)
app.command()(optimize)
app.command()(research.evaluate)
app.command()(extract.benchmark)
app.command()(demo.demo)
app.add_typer(experiments.app)
label.app.command()(label_news.show)
label.app.command("import")(label_news.import_labels)
label.app.command("export")(label_news.export_labels)
app.add_typer(label.app, name="label")
app.add_typer(data, name="data")
for command in (*app.registered_commands, *experiments.app.registered_commands, *label.app.registered_commands):
    command.short_help = (command.callback.__doc__ or "").partition("\n")[0]  # or the list would cut it short


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with naming_extras():
            app(args=arguments, prog_name="attitudes")
    except (AttitudesError, OSError) as error:
        sys.exit(without_secrets(f"attitudes: {error}"))
