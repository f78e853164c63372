"""Attitudes and sentiments as a view shows them: named, corrected, and one for each pair or entity in a document.

Nearly all need only their names, and stay in Arrow. Python sees those that are corrected or merged.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.store.views.corrections import Row
from attitude_core.store.views.names import entity_columns, entity_rows
from attitude_core.store.views.officials import toward_own_country
from attitude_core.store.views.view import View, with_columns

# A finding's ends are the fields that name an entity.
ENDS = {"attitudes": ("subject", "object"), "sentiments": ("entity",)}
BETWEEN_NAMES = "; "


def finding_columns(view: View, table: str, fields: Sequence[str] | None = None) -> list[str]:
    """What `merged_findings` reads, to give all of a finding's fields or only some."""
    lists = [table] if view.min_confidence is None else [table, f"weak_{table}"]
    own = lists if fields is None else [f"{name}.{field}" for name in lists for field in (*ENDS[table], *fields)]
    return ["date", "story", *entity_columns(view.level), *own]


def named_findings(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    """The stored findings with their shown names and countries, and the `row`, date and story of their documents."""
    rows = _flattened(documents[table], is_weak=False)
    if view.min_confidence is not None:
        weak = _flattened(documents[f"weak_{table}"], is_weak=True)
        rows = pa.concat_batches([rows, weak.filter(pc.greater_equal(weak["confidence"], view.min_confidence))])
        rows = rows.sort_by("row")
    entities = entity_rows(documents, view.level)
    stored = pa.concat_arrays([rows[end] for end in ENDS[table]])
    owners = pa.concat_arrays([rows["row"]] * len(ENDS[table]))
    ends = entities.take(find_rows(entities, ["name"], pa.record_batch({"row": owners, "name": stored})))
    shown = pc.coalesce(view.shown_rows(ends)["entity"], stored)
    columns = {name: documents[name].take(rows["row"]) for name in ("date", "story")}
    for number, end in enumerate(ENDS[table]):
        own = slice(number * len(rows), (number + 1) * len(rows))
        columns |= {end: shown[own], f"stored_{end}": stored[own], f"{end}_country": ends["country"][own]}
    if "basis" in rows.column_names:
        columns["basis"] = rows["basis"].fill_null("text")
    return with_columns(rows, **columns)


def merged_findings(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    """Those of the view's entities. `View.takes` says which of them pass its other filters."""
    ends, rows = ENDS[table], named_findings(documents, table, view)
    if view.corrections:
        is_corrected = pc.is_in(rows["story"], pa.array(view.corrections.keys()))
        rows = _rewritten(rows, is_corrected, partial(_corrected, ends, view))
    if len(ends) > 1:
        rows = rows.filter(pc.not_equal(*(rows[end] for end in ends)))
    if len(ends) > 1 and view.tenures:
        rows = rows.filter(pc.invert(toward_own_country(rows, view.tenures)))
    if view.entities is not None:
        wanted = pa.array(view.entities, pa.string())
        rows = rows.filter(reduce(pc.or_, (pc.is_in(rows[end], wanted) for end in ends)))
    return merge_alike(rows, ends, partial(_merged, ends))


def shown_findings(documents: pa.RecordBatch, table: str, view: View) -> pa.RecordBatch:
    """Those that pass all of the view's filters for findings."""
    rows = merged_findings(documents, table, view)
    return rows.filter(view.takes(rows))


def find_rows(rows: pa.RecordBatch, names: Sequence[str], wanted: pa.RecordBatch) -> pa.Array:
    """For each wanted row, the place of the first of `rows` that has its document and its `names`, or null."""
    keys, wanted_keys = rows["row"], wanted["row"]
    for name in names:
        known = wanted[name].dictionary_encode()
        numbers = known.indices if rows is wanted else pc.index_in(rows[name], known.dictionary)
        keys = pc.add(pc.multiply(keys, len(known.dictionary)), numbers)
        wanted_keys = pc.add(pc.multiply(wanted_keys, len(known.dictionary)), known.indices)
    return pc.index_in(wanted_keys, keys, skip_nulls=True)


def merge_alike(rows: pa.RecordBatch, names: Sequence[str], merge: Callable[[list[Row]], Row]) -> pa.RecordBatch:
    """One row in the place of the first, for those of a document that have the same `names`."""

    def merged(own: list[Row]) -> list[Row]:
        groups: dict[object, list[Row]] = {}
        for row in own:
            groups.setdefault(itemgetter(*names)(row), []).append(row)
        return [merge(group) | {"place": group[0]["place"]} for group in groups.values()]

    firsts = find_rows(rows, names, rows).to_numpy()
    return _rewritten(rows, pa.array(np.bincount(firsts)[firsts] > 1), merged)


def by_document(findings: list[Row]) -> Iterator[list[Row]]:
    return (list(own) for _, own in groupby(findings, itemgetter("row")))


def _flattened(lists: pa.ListArray, is_weak: bool) -> pa.RecordBatch:
    rows = pa.RecordBatch.from_struct_array(lists.flatten())
    return with_columns(rows, row=pc.list_parent_indices(lists), weak=pa.repeat(is_weak, len(rows)))


def _rewritten(rows: pa.RecordBatch, chosen: pa.Array, rewrite: Callable[[list[Row]], list[Row]]) -> pa.RecordBatch:
    """`rewrite` gets each document's chosen rows. What it returns keeps its `place`."""
    if not chosen.true_count:
        return rows
    rows = with_columns(rows, place=pa.array(np.arange(len(rows))))
    written = [row for own in by_document(rows.filter(chosen).to_pylist()) for row in rewrite(own)]
    both = [rows.filter(pc.invert(chosen)), pa.RecordBatch.from_pylist(written, rows.schema)]
    return pa.concat_batches(both).sort_by("place")


def _corrected(ends: Sequence[str], view: View, findings: list[Row]) -> list[Row]:
    for correction in view.corrections[findings[0]["story"]]:
        for finding in correction.find(findings, ends):
            correction.apply(finding)
    return [finding for finding in findings if finding["label"]]


def _merged(ends: Sequence[str], findings: list[Row]) -> Row:
    """One row for the findings whose ends are shown alike. The surest gives the label, and all that agree evidence."""
    ranked = sorted(findings, key=lambda one: (one["weak"], one.get("basis") == "background", -one["confidence"]))
    agreeing = [finding for finding in ranked if finding["label"] == ranked[0]["label"]]
    evidence = {tuple(span.values()): span for finding in agreeing for span in finding.get("evidence") or ()}
    row = ranked[0] | {"evidence": list(evidence.values())}
    for end in ends:
        row[f"stored_{end}"] = BETWEEN_NAMES.join(dict.fromkeys(one[f"stored_{end}"] for one in agreeing))
        row[f"{end}_country"] = next(filter(None, (one[f"{end}_country"] for one in agreeing)), None)
    return row
