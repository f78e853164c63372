"""Attitudes in the form that every count starts from, in `export`, `report` and `digest` alike.

What is counted is a *unit*: a story with its reprints. Where a source repeats a sentence in several stories as
background, its attitude takes the least of their ids for a unit, and so counts once. Units are found before the filters
of day, confidence and kind, so that the page can apply those later and come to the same numbers.
"""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.store.views.findings import finding_columns, merged_findings
from attitude_core.store.views.view import View, with_columns

UNIT = """case when sentence is null then story
    else min(story) over (partition by subject, object, label, implied, source, sentence) end"""
COUNTABLE = pa.schema(
    {
        **dict.fromkeys(("subject", "object", "label", "kind", "story", "source", "sentence"), pa.string()),
        "implied": pa.bool_(),
        "selected": pa.bool_(),
        "confidence": pa.float64(),
        "date": pa.timestamp("us", "UTC"),
    }
)


def countable_columns(view: View) -> list[str]:
    fields = ["label", "confidence", "basis", "kind", "evidence.start", "evidence.text"]
    return [*view.filter_columns, *finding_columns(view, "attitudes", fields)]


def countable(documents: pa.RecordBatch, view: View, also: Sequence[str] = ()) -> pa.RecordBatch:
    """Rows as in `COUNTABLE`, and `also` these columns of their documents."""
    documents = view.documents(documents, any_day=True)
    rows = merged_findings(documents, "attitudes", view)
    best = pc.list_slice(rows["evidence"], 0, 1, return_fixed_size_list=True).values
    rows = with_columns(
        rows,
        **{name: documents[name].take(rows["row"]) for name in ("source", *also)},
        # A title or an opening sentence that comes again is a new event in the same words.
        sentence=pc.if_else(pc.greater(best.field("start"), 0), best.field("text"), None),
        implied=pc.equal(rows["basis"], "background"),
        selected=view.takes(rows),
    )
    return rows.select([*COUNTABLE.names, *also])
