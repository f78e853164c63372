"""All people, numbers and news here are invented."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RECORD = {"text": "Выдумка", "topic": "Мир", "tags": ["Перу", "Чили"], "views": 7}
PRIVATE = {"authorPhone": "5550100", "lat": "55.7", "api_key": "k", "note": "+7 (900) 555-01-00", "html": "я" * 400}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_other_columns_are_kept_without_personal_details(read, suffix):
    pq.write_table(pa.Table.from_pylist([RECORD | PRIVATE]), parquet := io.BytesIO())
    [document] = read(f"a.{suffix}", parquet.getvalue() if suffix == "parquet" else json.dumps(RECORD | PRIVATE))
    assert document.columns == {"topic": "Мир", "tags": "Перу; Чили", "views": "7"}
