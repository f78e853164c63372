"""`attitudes label`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attitude_core.cli import label_news
from attitude_core.cli.reading import with_read_options
from attitude_core.errors import AttitudesError
from attitude_core.labelling.items import Kind
from attitude_core.labelling.quality import Rules
from attitude_core.labelling.voting import TOO_FEW, Method
from attitude_core.sources.options import ReadOptions

if TYPE_CHECKING:
    from attitude_core.sources.corpora.rusentilex import SentimentWord

label = typer.Typer(help="Prepare labelling tasks, and turn the answers into a corpus.", no_args_is_help=True)
_PAPER = Rules()


class Strategy(StrEnum):
    LEXICON = "lexicon"
    UNCERTAINTY = "uncertainty"


@label.command()
@with_read_options
def select(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs.")],
    *,
    count: Annotated[int, typer.Option(min=1, help="Sentences to label. Controls come on top.")],
    to: Annotated[Path, typer.Option(metavar="FILE", help="A new file: .json for Label Studio, .tsv for Toloka.")],
    kind: Annotated[Kind, typer.Option(help="Toward an entity, or between two.")] = Kind.SENTIMENT,
    by: Annotated[
        Strategy | None,
        typer.Option(help="A RuSentiLex word, or the model's doubt. By default the lexicon, if you have it."),
    ] = None,
    controls: Annotated[Path | None, typer.Option(metavar="CSV", help="Items with your answers, to mix in.")] = None,
    entry_test: Annotated[Path | None, typer.Option(metavar="CSV", help="Items for an entry test.")] = None,
    page_size: Annotated[int, typer.Option(min=2, help="One task in this many is a control.")] = _PAPER.page_size,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Tasks of an earlier round, not to be repeated.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="A folder or an MLflow URI. By default the bundled model.")] = None,
    seed: Annotated[int, typer.Option(help="For the random choice and order.")] = 0,
    reading: ReadOptions,
) -> None:
    """Choose sentences from an archive, and write them as tasks for Label Studio or Toloka."""
    from attitude_core.labelling.controls import mix_in, read_controls
    from attitude_core.labelling.exchange import read_items, task_files, write_tasks
    from attitude_core.labelling.selection import choose
    from attitude_core.tracking.registry import resolve_model

    task_files(to)
    checks = read_controls(controls, kind, "control") if controls else []
    entry = read_controls(entry_test, kind, "entry") if entry_test else []
    earlier = [item for path in exclude or () for item in read_items(path)]
    lexicon, folder = _lexicon(by), resolve_model(model)
    from attitude_core.training.candidates import Finder

    finder = Finder(kind, folder, lexicon, seed)
    items = choose(finder.candidates(inputs, reading), count, [*checks, *entry, *earlier])
    documents = finder.counts["documents"]
    read = f"{documents:,} documents ({finder.counts['records'] - documents:,} records rejected)"
    if not items:
        wanted = ("a name" if kind is Kind.SENTIMENT else "two names") + (" and a RuSentiLex word" if lexicon else "")
        raise AttitudesError(f"No new Russian sentence with {wanted} in {read}.")
    tasks = mix_in(items, checks, page_size, seed)
    files = write_tasks(to, tasks, entry)
    mixed = len(tasks) - len(items)
    typer.echo(f"Chose {len(items):,} sentences from {read}, and mixed in {mixed:,} controls.")
    typer.echo(f"Wrote {', '.join(map(str, files))}.")
    if len(items) < count:
        typer.echo(f"The archive has no more that fit; {count:,} were asked for.", err=True)
    if not checks:
        typer.echo("With no --controls, nothing will check the labellers' accuracy.", err=True)
    elif len(checks) < mixed:
        typer.echo(f"{controls} has {len(checks):,} items, so they repeat. {mixed:,} would be enough.", err=True)


@label.command()
def aggregate(
    exports: Annotated[
        list[Path],
        typer.Argument(metavar="EXPORT...", help="Label Studio's JSON or Toloka's TSV; the entry test's too."),
    ],
    *,
    out: Annotated[Path, typer.Option(metavar="CORPUS", help="A new folder, or such a corpus to replace.")],
    method: Annotated[Method, typer.Option(help="How votes become a label.")] = Method.MAJORITY,
    lone: Annotated[bool, typer.Option("--lone", help="One labeller: a single vote is enough.")] = False,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A batch or a labeller in review.csv that you found fair.")
    ] = None,
    again: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the items that lack votes as new tasks: .json or .tsv.")
    ] = None,
    votes: Annotated[int, typer.Option(min=1, help="The votes that an item needs.")] = _PAPER.votes,
    entry_accuracy: Annotated[
        float, typer.Option(min=0, max=1, help="A labeller needs more than this on the entry test.")
    ] = _PAPER.entry_accuracy,
    overall_accuracy: Annotated[
        float, typer.Option(min=0, max=1, help="Drop a labeller below this on the test and controls together.")
    ] = _PAPER.overall_accuracy,
    recent_accuracy: Annotated[
        float, typer.Option(min=0, max=1, help="Drop a labeller below this on the last controls.")
    ] = _PAPER.recent_accuracy,
    recent_controls: Annotated[int, typer.Option(min=1, help="How many those are.")] = _PAPER.recent_controls,
    page_seconds: Annotated[float, typer.Option(min=0, help="Set aside a faster page.")] = _PAPER.page_seconds,
    page_size: Annotated[int, typer.Option(min=1, help="Answers in a Label Studio page.")] = _PAPER.page_size,
    longest_run: Annotated[
        int, typer.Option(min=0, help="Set aside more identical answers in a row than this. 0 allows any.")
    ] = _PAPER.longest_run,
) -> None:
    """Check the labellers, count their votes, and write a corpus for `featurize`."""
    from attitude_core.labelling import aggregation
    from attitude_core.labelling.summary import as_text

    rules = Rules(
        entry_accuracy=entry_accuracy,
        overall_accuracy=overall_accuracy,
        recent_accuracy=recent_accuracy,
        recent_controls=recent_controls,
        page_seconds=page_seconds,
        page_size=page_size,
        longest_run=longest_run,
        votes=1 if lone else votes,
    )
    report = aggregation.aggregate(exports, out, rules, method, accept or (), again)
    typer.echo(as_text(report))
    if again:
        typer.echo(f"Wrote the items that lack votes to {again}." if again.exists() else "No item lacks votes.")
    if not report["labelled"]:
        needs = f" An item needs {rules.votes} votes that count: see --votes and --lone."
        short = rules.votes > 1 and report["left_out"][TOO_FEW]
        raise AttitudesError(f"No item got a label, so no corpus was written.{needs if short else ''}")
    typer.echo(f"Wrote {out}.")


def _lexicon(strategy: Strategy | None) -> "list[SentimentWord] | None":
    from attitude_core.sources.corpora.rusentilex import read_rusentilex

    try:
        return None if strategy is Strategy.UNCERTAINTY else read_rusentilex()
    except AttitudesError as error:
        if strategy:
            raise
        typer.echo(f"Choosing by uncertainty, since RuSentiLex can't be read: {error}", err=True)
        return None


label.command()(label_news.show)
label.command("import")(label_news.import_labels)
label.command("export")(label_news.export_labels)
