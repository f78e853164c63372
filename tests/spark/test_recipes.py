"""The examples in docs/store.md, run as they are written on a store with parts of both formats and an edit."""

import re
import shutil
from pathlib import Path

import pytest

from benchmarks.processes import exported
from tests.store.test_store import FORMAT_1, add_format_2_chunk

MANUAL = (Path(__file__).parents[2] / "docs" / "store.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"^### (\w+)\n\n```python\n(.*?)```", MANUAL, re.MULTILINE | re.DOTALL))
COLUMNS = ["doc_id", "subject", "object", "label", "kind"]


@pytest.mark.parametrize("name", ["DuckDB", "pandas", "Spark"])
def test_an_example_gives_what_export_does(spark, tmp_path, monkeypatch, name):
    add_format_2_chunk(store := shutil.copytree(FORMAT_1 / "store", tmp_path / "store"))
    expected = sorted(tuple(row[column] or "" for column in COLUMNS) for row in exported(store)["attitudes"])
    assert {row[-1] for row in expected} == {"", "criticise"}
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES[name], names := {"spark": spark})
    frame = names["attitudes"].toPandas() if name == "Spark" else names["attitudes"]
    assert sorted(frame[COLUMNS].fillna("").itertuples(index=False)) == expected
