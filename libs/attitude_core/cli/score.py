"""`attitudes score`, and the list of its runs."""

from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from attitude_core.cli.extract import BackgroundOption, ModelOption
from attitude_core.cli.reading import with_read_options
from attitude_core.errors import AttitudesError
from attitude_core.sources.options import ReadOptions

if TYPE_CHECKING:
    from attitude_core.store.format import Run

NEEDS_ATTENTION = 3
PROBLEMS_SHOWN = 10
SOURCES_SHOWN = 10
DAY_FORMATS = ["%Y-%m-%d", "%d.%m.%Y"]
StoreArgument = Annotated[str, typer.Argument(metavar="STORE", help="The folder that `score` wrote.")]


@with_read_options
def score(
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="INPUT...", help="Files, folders or globs. Optional with --rescore.")
    ] = None,
    *,
    out: Annotated[str, typer.Option(metavar="STORE", help="A store, an empty folder or a new one.")],
    model: ModelOption = None,
    background: BackgroundOption = None,
    master: Annotated[str | None, typer.Option(help="The Spark cluster. By default all of this machine.")] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Score again the stored documents that another model scored.")
    ] = False,
    since: Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, help="The first day to rescore.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, help="The last day to rescore.")] = None,
    mix_models: Annotated[
        bool, typer.Option("--mix-models", help="Add to a store that another model scored, and keep its results.")
    ] = False,
    max_rejected: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The share of new records that may be rejected. By default 0.2, or a handful."),
    ] = None,
    chunk_size: Annotated[
        int | None, typer.Option(min=1, help="Documents published at a time. By default 10,000 a core, up to 100,000.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Rescore even if most findings would vanish.")] = False,
    reading: ReadOptions,
) -> None:
    """Score every document that the store lacks, on Spark.

    Exits with 3 when it has published what it could, but a file was unreadable or did not look like news.
    """
    if not inputs and not rescore:
        raise AttitudesError("No input is given. Name the files, folders or globs to score.")
    if (since or until) and not rescore:
        raise AttitudesError("--since and --until choose the stored documents to score again. Add --rescore.")
    if since and until and since > until:
        raise AttitudesError(f"--since {since:%Y-%m-%d} is after --until {until:%Y-%m-%d}.")

    from attitude_core.spark import score as job
    from attitude_core.store import Store

    settings = job.ScoreSettings(
        reading=reading,
        model=model,
        background=background,
        master=master,
        rescore=rescore,
        since=since.date() if since else None,
        until=until.date() if until else None,
        mix_models=mix_models,
        max_rejected=max_rejected,
        chunk_size=chunk_size,
        force=force,
    )
    run = job.score(inputs or [], out, settings, report=lambda progress: typer.echo(progress, err=True))
    typer.echo(summary(run, Store.open(out).models))
    for problem in run.problems[:PROBLEMS_SHOWN]:
        typer.echo(f"attitudes: {problem}", err=True)
    if len(run.problems) > PROBLEMS_SHOWN:
        typer.echo(f"attitudes: and {len(run.problems) - PROBLEMS_SHOWN:,} more, in runs/{run.id}.json", err=True)
    if run.problems:
        raise typer.Exit(NEEDS_ATTENTION)


def runs(
    store: StoreArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print each whole record as a line of JSON.")] = False,
) -> None:
    """List a store's runs, oldest first."""
    from attitude_core.store import Store

    for run in Store.open(store).runs():
        counts = f"read {run.read:,}, scored {run.scored + run.rescored:,}, rejected {sum(run.rejected.values()):,}"
        line = f"{run.started:%Y-%m-%d %H:%M:%S} UTC  {run.status:<15}  {run.model}  {run.seconds:,.0f} s  {counts}"
        typer.echo(run.model_dump_json() if as_json else line)


def _with_example(reason: str, run: "Run") -> str:
    return f"{reason}, such as {example}" if (example := run.passed_over_examples.get(reason)) else reason


def summary(run: "Run", models: dict[str, int]) -> str:
    done = run.scored + run.rescored
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in sorted(run.rejected.items()))
    largest = Counter(run.sources).most_common(SOURCES_SHOWN)
    by_source = ", ".join(f"{name or 'no source'}: {count:,}" for name, count in largest)
    by_source += ", …" if len(run.sources) > SOURCES_SHOWN else ""
    rows = [
        ("files read", run.files_read, f"{run.files_unchanged:,} unchanged, {run.files_unreadable:,} unreadable"),
        *(("passed over", count, _with_example(reason, run)) for reason, count in sorted(run.passed_over.items())),
        ("records read", run.read, ""),
        ("  scored", run.scored, f"{run.edited:,} edited, {run.reprints:,} reprints"),
        ("  already stored", run.already_stored, ""),
        ("  repeats", run.repeats, ""),
        ("  rejected", sum(run.rejected.values()), reasons),
        *([("sources", len(run.sources), by_source), ("with no date", run.undated, "")] if run.scored else []),
        *([("rescored", run.rescored, "")] if run.rescored else []),
        ("attitudes", run.attitudes, f"in {run.share_with_attitudes:.0%} of the documents" if done else ""),
        ("articles a second", round(done / max(run.seconds, 0.01)), f"{run.seconds:,.1f} s in all"),
    ]
    if len(models) > 1:
        mix = ", ".join(f"{count:,} by {model}" for model, count in models.items())
        rows.append(("documents stored", sum(models.values()), f"MIXED MODELS: {mix}"))
    else:
        rows.append(("documents stored", sum(models.values()), f"model {next(iter(models), run.model)}"))
    return "\n".join(f"{name:<17} {count:>10,}" + (f"  ({note})" if note else "") for name, count, note in rows)
