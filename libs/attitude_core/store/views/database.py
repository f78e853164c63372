"""DuckDB over rows that a view has made, however many they are."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.errors import AttitudesError


@contextmanager
def database_of(
    schemas: Mapping[str, pa.Schema], batches: Iterable[tuple[str, pa.RecordBatch]], **settings: str | int
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Each batch comes with the name of its table. They, and whatever else outgrows memory, go to temporary files."""
    with TemporaryDirectory() as folder, duckdb.connect(config={"temp_directory": folder, **settings}) as database:
        database.execute("set enable_progress_bar = false")
        with ExitStack() as stack:
            writers = {
                name: stack.enter_context(pq.ParquetWriter(f"{folder}/{name}.parquet", schema, write_statistics=False))
                for name, schema in schemas.items()
            }
            for name, batch in batches:
                writers[name].write_batch(batch.select(schemas[name].names).cast(schemas[name]))
        for name in schemas:
            database.read_parquet(f"{folder}/{name}.parquet").create_view(name)
        try:
            yield database
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            cause = str(error).partition("\n")[0]
            raise AttitudesError(f"{cause}. Add a filter, or set TMPDIR to a folder with more room.") from error
