"""`attitudes demo`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from attitude_core.errors import AttitudesError

if TYPE_CHECKING:
    from attitude_core.store import Store

SAMPLE = Path(__file__).parents[1] / "data" / "sample" / "invented-news.jsonl"
TITLE = "Invented news, none of which happened"


def demo(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to put the store and the report.")] = Path("demo"),
) -> None:
    """Score a bundled sample of invented news, print who is for or against whom, and write a report."""
    store, page = out.absolute() / "store", out.absolute() / "report.html"
    _refuse_to_touch_other_files(store, page)

    from attitude_core.report.reporting import ReportSettings, write_report
    from attitude_core.spark.score import ScoreSettings, score
    from attitude_core.store import Store

    say = partial(typer.echo, err=True)
    say("Starting Spark.")
    # An earlier demo may have had another bundled model.
    run = score([str(SAMPLE)], store, ScoreSettings(rescore=True), say)
    if run.problems:
        raise AttitudesError(f"The sample was not scored in full: {' '.join(run.problems)}")
    _print_attitudes(Store.open(store))
    write_report(store, page, ReportSettings(title=TITLE))
    typer.echo("\nFor your own news: attitudes score NEWS --out STORE, then attitudes report STORE --to report.html")
    typer.echo(f"Open the report in a browser: {page}")


def _refuse_to_touch_other_files(store: Path, page: Path) -> None:
    from attitude_core.io.location import Location
    from attitude_core.report.page import has_title
    from attitude_core.store import Store
    from attitude_core.store.store import is_store

    if store.parent.is_file():
        raise AttitudesError(f"{store.parent} is a file. Give --out a folder.")
    # `score` itself refuses a folder that is not a store.
    if is_store(Location.parse(store)):
        files = Store.open(store).documents(["file"])
        if any(not (file or "").endswith(SAMPLE.name) for batch in files for file in batch["file"].to_pylist()):
            raise AttitudesError(f"{store} holds other news than the demo's. Give --out another folder.")
    if page.exists() and not has_title(page, TITLE):
        raise AttitudesError(f"{page} is not the demo's report, and would be replaced. Give --out another folder.")


def _print_attitudes(store: "Store") -> None:
    from attitude_core.export.selection import Selection
    from attitude_core.store.views.aliases import Aliases
    from attitude_core.store.views.names import count_names
    from attitude_core.store.views.tables import flat_table
    from attitude_core.store.views.view import view_timezone

    counts = count_names(store.documents(["entities"]), "entity")
    view = Selection().resolve(store, counts, Aliases(), view_timezone(store, None)).view
    attitudes = flat_table(store, "attitudes", view).read_all().sort_by("date").to_pylist()
    firsts = [row for row in attitudes if not row["reprint"]]
    typer.secho(f"\n{TITLE}. What the model found in it:\n", bold=True)
    for row in firsts:
        stance = typer.style("is for", "blue") if row["label"] == "pos" else typer.style("is against", "red")
        facts = f"confidence {row['confidence']:.0%}, {row['source']}, {row['date']:%Y-%m-%d}"
        typer.echo(f"{row['subject']} {stance} {row['object']}  ({facts})\n    {row['evidence'][0]['text']}")
    typer.echo(f"\nAttitudes: {len(firsts)}, in {sum(store.models.values())} invented articles. Reprints count once.\n")
