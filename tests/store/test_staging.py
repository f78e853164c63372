from collections import Counter
from datetime import UTC, datetime

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.io.location import Location
from attitude_core.store import Store
from attitude_core.store.format import ARTICLE
from attitude_core.store.rejections import rejection_key
from attitude_core.store.staging import OLDEST_FIRST, located, merged, rows_at, stage
from attitude_core.store.store import row_groups
from tests.store.test_store import FORMAT_1

SCHEMA = pa.schema(map(ARTICLE.field, ("date", "file", "position")))
# For each file, the days of its rows and the size of its row groups.
FILES = st.lists(
    st.tuples(st.lists(st.none() | st.integers(1, 5), max_size=12), st.integers(1, 5)), min_size=1, max_size=4
)


def staged(folder, files):
    for name, (days, size) in enumerate(files):
        dates = [day and datetime(2024, 5, day, tzinfo=UTC) for day in days]
        rows = pa.table([dates, [str(name)] * len(days), list(range(len(days)))], schema=SCHEMA).sort_by(OLDEST_FIRST)
        yield stage(Location.parse(folder), (rows.slice(at, size) for at in range(0, len(rows), size)), SCHEMA)


def joined(tables):
    return pa.concat_tables([SCHEMA.empty_table(), *tables])


@given(FILES)
def test_files_are_merged_oldest_first(tmp_path_factory, files):
    files = list(staged(tmp_path_factory.getbasetemp(), files))
    assert joined(merged(files)) == joined(rows for file in files for rows in row_groups(file)).sort_by(OLDEST_FIRST)


@given(FILES, st.data())
def test_rows_are_found_at_their_places_in_any_order(tmp_path_factory, files, data):
    files = list(staged(tmp_path_factory.getbasetemp(), [*files, ([1], 1)]))
    places = pa.concat_tables(rows for file in files for rows in located(file, SCHEMA.names))
    places = places.take(pa.array(data.draw(st.lists(st.integers(0, len(places) - 1))), pa.int64()))
    assert rows_at(files[0], places, SCHEMA) == places.select(SCHEMA.names)


def test_rejections_have_the_keys_that_format_1_stores_and_equal_ones_differ():
    [stored] = Store.open(FORMAT_1 / "store").rejected().read_all().to_pylist()
    met = Counter()
    first, second = (rejection_key(stored["file"], stored["reason"], stored["record"], met) for _ in range(2))
    assert stored["key"] == first != second
