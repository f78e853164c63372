"""How many stories have one entity for or against another, by period, source and kind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import cast, get_args

import pyarrow as pa

from attitude_core.store import Store
from attitude_core.store.views.counting import COUNTABLE, UNIT, countable, countable_columns
from attitude_core.store.views.database import database_of
from attitude_core.store.views.reading import Watch, read_columns
from attitude_core.store.views.view import Period, View, period_starts, with_columns

_DATED = COUNTABLE.append(pa.field("period", pa.date32()))
_SCHEMAS = {"attitudes": _DATED, "documents": pa.schema(map(_DATED.field, ("source", "story", "period")))}
# A unit counts once, in the period of its earliest selected document that has this attitude.
_COUNTS = f"""
    with units as (select *, {UNIT} as unit from attitudes),
    firsts as (
        select subject, object, label, implied, min(period) as period {{facets}} from units where selected
        group by subject, object, label, implied, unit {{facets}}
    )
    select subject, object {{keys}},
        count(*) filter (label = 'pos' and not implied) as pos, count(*) filter (label = 'neg' and not implied) as neg,
        count(*) filter (label = 'pos' and implied) as implied_pos,
        count(*) filter (label = 'neg' and implied) as implied_neg
    from firsts group by all
"""
_VOLUME = """select source, period, count(*) as stories
    from (select source, min(period) as period from documents group by source, story) group by all"""
_Z = 1.96  # for an interval of 95%


def sign(pos: int, neg: int) -> str:
    """A side needs more than two thirds of the stories."""
    return "pos" if pos > 2 * neg else "neg" if neg > 2 * pos else "mixed"


@contextmanager
def count_pairs(store: Store, view: View, by: Sequence[str], watch: Watch) -> Iterator[pa.RecordBatchReader]:
    """A row for each pair and each value of what it is counted `by`: a period, "source" and "kind"."""
    period = cast(Period | None, next((name for name in by if name in get_args(Period)), None))
    facets = [name for name in ("source", "kind") if name in by]
    keys = ["period", *facets] if period else facets

    def dated(rows: pa.RecordBatch) -> pa.RecordBatch:
        starts = period_starts(rows["date"], period, view.timezone) if period else pa.nulls(len(rows), pa.date32())
        return with_columns(rows, period=starts)

    def batches() -> Iterator[tuple[str, pa.RecordBatch]]:
        for documents in watch(read_columns(store, countable_columns(view))):
            yield "attitudes", dated(countable(documents, view))
            if "source" in facets:
                yield "documents", dated(view.documents(documents))

    query = _COUNTS.format(facets=", ".join(["", *facets]), keys=", ".join(["", *keys]))
    if "source" in facets:
        same = " and ".join(f"c.{key} is not distinct from v.{key}" for key in keys if key != "kind")
        rates = ", ".join(chain(_rate("pos"), _rate("neg")))
        query = (
            f"select c.*, coalesce(stories, 0) as stories, {rates} from ({query}) c left join ({_VOLUME}) v on {same}"
        )
    with database_of(_SCHEMAS, batches()) as database:
        order = ", ".join(["subject", "object", *keys])
        yield pa.RecordBatchReader.from_stream(database.sql(f"select * from ({query}) order by {order}"))


def _rate(label: str) -> Iterator[str]:
    """The count per 100 of the source's stories, and Wilson's interval around it."""
    count = f"least({label}, stories)"
    spread = f"{_Z} * sqrt({count} * (1 - {count} / stories) + {_Z**2 / 4})"
    yield f"round(100 * {count} / stories, 3) as {label}_per_100"
    for name, sign in (("low", "-"), ("high", "+")):
        yield f"abs(round(100 * ({count} + {_Z**2 / 2} {sign} {spread}) / (stories + {_Z**2}), 3)) as {label}_{name}"
