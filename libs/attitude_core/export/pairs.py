"""How many stories have one entity for or against another, by period."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.store.views.view import Period, period_starts

_KEYS = ["subject", "object", "label", "story"]
# A story counts once, in the period of its earliest document that has this attitude.
_QUERY = """
    with stories as (
        select subject, object, label, min(period) as period from attitudes group by subject, object, label, story
    )
    select subject, object, period,
        count(*) filter (label = 'pos') as pos, count(*) filter (label = 'neg') as neg
    from stories group by subject, object, period
    order by subject, object, period nulls last
"""


@contextmanager
def count_pairs(attitudes: pa.RecordBatchReader, by: Period | None, timezone: str) -> Iterator[pa.RecordBatchReader]:
    """With no `by`, a pair has one row and its period is null. What does not fit in memory goes to temporary files."""
    schema = pa.schema([*map(attitudes.schema.field, _KEYS), ("period", pa.date32())])
    with TemporaryDirectory() as folder:
        file = str(Path(folder, "attitudes.parquet"))
        with pq.ParquetWriter(file, schema) as writer:
            for batch in attitudes:
                periods = period_starts(batch["date"], by, timezone) if by else pa.nulls(len(batch), pa.date32())
                writer.write_batch(pa.record_batch([*batch.select(_KEYS).columns, periods], schema=schema))
        with duckdb.connect(config={"temp_directory": folder}) as database:
            database.execute("set enable_progress_bar = false")
            database.read_parquet(file).create_view("attitudes")
            yield pa.RecordBatchReader.from_stream(database.sql(_QUERY))
