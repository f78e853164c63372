"""Which documents are recent and which are their past, so that a digest's cost does not grow with the store."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.store import Store
from attitude_core.store.format import Run
from attitude_core.store.views.reading import Share, read_columns
from attitude_core.store.views.view import period_starts, with_columns


@dataclass(frozen=True)
class Window:
    """Recent is what a `run` added in its `chunks`, or what is dated from `since`."""

    timezone: str
    since: date | None
    until: date | None
    run: Run | None = None
    chunks: tuple[int, ...] = ()
    # Where a large store's past starts, for dated documents and for undated ones.
    first_day: date | None = None
    first_chunk: int | None = None

    @property
    def is_cut(self) -> bool:
        return bool(self.first_day or self.first_chunk)

    def marked(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """Adds `day`, and `recent`, which is false for the past and null for a row that is neither."""
        days = period_starts(rows["date"], "day", self.timezone)
        if self.since:
            recent = pc.if_else(pc.less_equal(days, self.until or date.max), pc.greater_equal(days, self.since), None)
        else:
            recent = pc.is_in(rows["chunk"], pa.array(self.chunks, pa.int32()))
        is_near = pc.coalesce(
            pc.greater_equal(days, self.first_day or date.min),
            pc.greater_equal(rows["chunk"], self.first_chunk or 0),
            True,
        )
        return with_columns(rows, day=days, recent=pc.if_else(pc.or_kleene(recent, is_near), recent, None))


def find_window(store: Store, window: Window, past: int) -> tuple[Window, Share]:
    """The window with about `past` documents behind it, and the files that hold them and the recent ones."""
    if not window.since:
        run = next(reversed(store.runs()), None)
        # A run that was killed did not record its chunks, but they name it.
        chunks = (
            [*run.chunks, *(own.number for own in store.chunks if own.run == run.id)] if run else [store.last_number]
        )
        window = replace(window, run=run, chunks=tuple(chunks))
    files = [
        (file, batch)
        for file in store.document_files()
        for batch in read_columns(Share(store.root, store.chunks, files=(file,)), ["date", "chunk"])
    ]
    if sum(len(batch) for _, batch in files) > past:
        rows = pa.Table.from_batches(window.marked(batch) for _, batch in files)
        rows = rows.filter(pc.invert(rows["recent"]))
        undated = rows["chunk"].filter(rows["day"].is_null())
        window = replace(window, first_day=_start(rows["day"], past), first_chunk=_start(undated, past))
    needed = {file[0].path: file for file, batch in files if window.marked(batch)["recent"].null_count < len(batch)}
    return window, Share(store.root, store.chunks, files=tuple(needed.values()))


def _start(values: pa.ChunkedArray, count: int) -> Any:
    """The least of the `count` greatest values, or None if that would leave none out."""
    values = values.drop_null()
    if len(values) <= count:
        return None
    least = values[pc.partition_nth_indices(values.combine_chunks(), len(values) - count)[-count].as_py()].as_py()
    return least if least > pc.min(values).as_py() else None
