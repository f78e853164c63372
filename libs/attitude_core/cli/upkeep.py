"""The commands that look after a store. None of them needs Spark."""

from datetime import datetime
from typing import Annotated

import typer

from attitude_core.cli.score import DAY_FORMATS, StoreArgument
from attitude_core.errors import AttitudesError

DOCUMENTS_SHOWN = 20


def compact(store: StoreArgument) -> None:
    """Rewrite a store as a few large files, without what was replaced or deleted."""
    from attitude_core.store import Store, compaction

    before = Store.open(store)
    after = compaction.compact(before)
    files_before, files_after = len(before.all_files()), len(after.all_files())
    typer.echo(f"{sum(after.models.values()):,} documents, in {files_after:,} files where there were {files_before:,}.")


def delete(
    store: StoreArgument,
    url: Annotated[list[str] | None, typer.Option(help="A document's URL.")] = None,
    doc_id: Annotated[list[str] | None, typer.Option("--id", help="A document's doc_id.")] = None,
    source: Annotated[list[str] | None, typer.Option(help="An outlet or channel.")] = None,
    file: Annotated[list[str] | None, typer.Option(help="An input file or folder that was scored.")] = None,
    since: Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, help="The first day to delete.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY_FORMATS, help="The last day to delete.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
) -> None:
    """Remove documents from a store for good.

    Options may be repeated. Different ones narrow each other, but for --url and --id, which add up.
    """
    if not (url or doc_id or source or file or since or until):
        raise AttitudesError("Say what to delete, with --url, --id, --source, --file, --since or --until.")

    from attitude_core.store import Store, deletion

    days = (moment.date() if moment else None for moment in (since, until))
    selection = deletion.Selection(url or (), doc_id or (), source or (), file or (), *days)
    deleted = deletion.delete(Store.open(store), selection, dry_run)
    for row in deleted.documents.slice(0, DOCUMENTS_SHOWN).to_pylist():
        typer.echo("  ".join(" ".join(str(row[name] or "-").split()) for name in ("doc_id", "day", "url", "title")))
    counts = f"{len(deleted.documents):,} documents and {deleted.rejected:,} rejected records"
    if deleted.unknown or not (url or doc_id or len(deleted.documents) or deleted.rejected):
        done = f"{'Would delete' if dry_run else 'Deleted'} {counts}"
        raise AttitudesError(f"{done}. No document matches {', '.join(deleted.unknown) or 'these options'}.")
    typer.echo(f"Would delete {counts}." if dry_run else f"Deleted {counts}. `attitudes compact` erases their text.")


def verify(store: StoreArgument) -> None:
    """Read a whole store, and name each file that is damaged or missing."""
    from attitude_core.store import Store, verification

    opened = Store.open(store)
    if problems := verification.verify(opened):
        raise AttitudesError("\n".join(problems))
    files = opened.all_files()
    typer.echo(f"No damage found in {len(files):,} files with {sum(opened.models.values()):,} documents.")
    if unchecked := sum(file.checksums is None for file in files):
        typer.echo(
            f"{unchecked:,} of them have no checksums, so some damage can't be seen. `attitudes compact` adds them."
        )


def acknowledge(store: StoreArgument) -> None:
    """End the alarms that `score` repeats, and keep their documents."""
    from attitude_core.store import Store, inputs

    messages = inputs.acknowledge(Store.open(store))
    typer.echo("\n".join(f"Acknowledged: {message}" for message in messages) or "No alarm stands.")
