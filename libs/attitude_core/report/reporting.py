"""From a store to a page. Memory holds the names, the page's counts and its sample, and never the store's rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple, get_args

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.export.selection import Resolved, Selection
from attitude_core.io.atomic import atomic_write
from attitude_core.io.location import Location
from attitude_core.report.counts import Counted, Limits, count_topics, count_volume, database_settings
from attitude_core.report.facts import ATTITUDE_FACTS, DOCUMENT_FACTS, FACTS, MAX_SOURCES, Codebook, fitting_period
from attitude_core.report.page import MAX_BYTES, render
from attitude_core.report.quotes import QUOTES, quote, quote_columns
from attitude_core.report.summary import Summary
from attitude_core.store import Store
from attitude_core.store.views.aliases import Aliases, read_aliases
from attitude_core.store.views.database import database_of
from attitude_core.store.views.names import Level, count_names, entity_columns, usual_types
from attitude_core.store.views.reading import read_columns, with_progress
from attitude_core.store.views.view import Period, View, period_starts, refuse_to_overwrite_inputs, view_timezone


@dataclass(frozen=True)
class ReportSettings:
    selection: Selection = field(default_factory=Selection)
    aliases: Path | None = None
    timezone: str | None = None
    by: Period | None = None
    title: str | None = None
    limits: Limits = field(default_factory=Limits)
    max_bytes: int = MAX_BYTES


class Reported(NamedTuple):
    documents: int
    pairs: int
    all_pairs: int
    quotes: int
    size: int
    unused_aliases: list[str]
    unmatched: list[str]


def write_report(store_uri: str | Path, to: str | Path, settings: ReportSettings) -> Reported:
    """Whatever can be wrong with the arguments is found before the store is read."""
    store, target = Store.open(store_uri), Location.parse(to)
    if not target.name.lower().endswith((".html", ".htm")):
        raise AttitudesError(f"A report is a web page, and {to} does not end in .html.")
    refuse_to_overwrite_inputs(target, store, settings.aliases, settings.selection.corrections)
    levels = _resolve(
        store, settings.selection, read_aliases(settings.aliases), view_timezone(store, settings.timezone)
    )
    view, *_, unused, unmatched = levels[0][0]
    fitting, sources = _survey(store, view)
    named = tuple(sorted(sources, key=lambda source: (-sources[source], source))[:MAX_SOURCES])
    codebooks = [Codebook(own.view, list(types), settings.by or fitting, named) for own, types in levels]
    documents, stories, counted = _count(store, codebooks, settings.limits)
    quoted = _quote(store, codebooks, [own.sample for own in counted])

    title = settings.title or store.root.name
    about = _provenance(store, view, settings) | {"name": title, "notes": unmatched, "sources": len(sources)}
    summaries = [
        Summary(codebook, types, own.shown, documents, stories, cells, quotes, about | totals)
        for codebook, (own, types), (cells, _, totals), quotes in zip(codebooks, levels, counted, quoted, strict=True)
    ]
    page = render(title, summaries, settings.max_bytes)
    atomic_write(target, page.html)
    total, all_pairs = pc.sum(documents["documents"]).as_py() or 0, summaries[0].about["pairs"]["topics"]
    return Reported(total, page.pairs, all_pairs, page.quotes, len(page.html), unused, unmatched)


def _resolve(
    store: Store, selection: Selection, aliases: Aliases, timezone: str
) -> list[tuple[Resolved, dict[str, str]]]:
    """The levels that the page has, the chosen one first, each with the types of its names."""
    counts = count_names(_read("Joining names", store, entity_columns(selection.level)), selection.level)
    first = selection.resolve(store, counts, aliases, timezone)
    levels = [(first, usual_types(first.shown, counts))]
    for level in (level for level in get_args(Level) if level != selection.level):
        counts = count_names(read_columns(store, entity_columns(level)), level)
        other = selection.at_level(level, counts, first)
        # Where nobody acts for a country, the page has nothing to switch to.
        if other.view.changes != first.view.changes:
            levels.append((other, usual_types(other.shown, counts)))
    return levels


def _survey(store: Store, view: View) -> tuple[Period, Counter[str]]:
    """The period that suits the dates, and the documents of each source."""
    sources: Counter[str] = Counter()
    days: list[date] = []
    for documents in map(view.documents, read_columns(store, view.filter_columns)):
        sources.update(documents["source"].drop_null().to_pylist())
        days += filter(None, pc.min_max(period_starts(documents["date"], "day", view.timezone)).as_py().values())
    return fitting_period(min(days, default=None), max(days, default=None)), sources


def _count(store: Store, codebooks: Sequence[Codebook], limits: Limits) -> tuple[pa.Table, pa.Table, list[Counted]]:
    """The documents of each facet, the cells of all stories, and the topics of each level."""
    tables = {"documents": (DOCUMENT_FACTS, codebooks[0].documents)}
    for own in codebooks:
        tables[f"attitudes_{own.view.level}"] = ATTITUDE_FACTS, own.attitudes
        tables[f"tones_{own.view.level}"] = FACTS, own.tones
    batches = _read("Counting stories", store, [column for own in codebooks for column in own.columns])
    facts = ((name, make(batch)) for batch in batches for name, (_, make) in tables.items())
    schemas = {name: schema for name, (schema, _) in tables.items()}
    with database_of(schemas, facts, **database_settings(sum(store.models.values()))) as database:
        return *count_volume(database), [count_topics(database, own.view.level, limits) for own in codebooks]


def _quote(store: Store, codebooks: Sequence[Codebook], samples: Sequence[pa.Table]) -> list[pa.Table]:
    quotes: list[list[pa.RecordBatch]] = [[] for _ in codebooks]
    for batch in _read("Quoting", store, [column for own in codebooks for column in quote_columns(own.view)]):
        for own, codebook, sample in zip(quotes, codebooks, samples, strict=True):
            wanted = sample.filter(pc.is_in(sample["doc_id"], batch["doc_id"])).combine_chunks()
            own += (quote(batch, codebook, facts) for facts in wanted.to_batches())
    return [pa.Table.from_batches(own, QUOTES) for own in quotes]


def _read(title: str, store: Store, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    return with_progress(title, sum(store.models.values()), read_columns(store, columns))


def _provenance(store: Store, view: View, settings: ReportSettings) -> dict[str, Any]:
    return {
        "made": datetime.now(UTC).date(),
        "models": store.models,
        "timezone": view.timezone,
        "selection": str(settings.selection),
        "corrections": settings.selection.corrections and settings.selection.corrections.name,
        "aliases": settings.aliases and settings.aliases.name,
    }
