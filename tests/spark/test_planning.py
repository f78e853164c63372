from datetime import datetime

import pyarrow as pa
import pytest

from attitude_core.spark.planning import pending_documents
from attitude_core.store.format import ARTICLE, INDEX


def read(version, file, new_file=False, day=None, position=1):
    date = day and datetime(2024, 5, day)
    return {"version": version, "file": file, "new_file": new_file, "date": date, "position": position}


# Version 1 came from a.jsonl and beat version 9. Version 2, from b.jsonl, has replaced it.
STORED = [
    {"version": 1, "versions": [1, 9], "file": "a", "chunk": 1},
    {"version": 2, "versions": [2], "file": "b", "chunk": 2},
]
CASES = {
    "the later date wins": ([], [read(1, "b", day=1), read(2, "a", day=2), read(3, "c")], 2),
    "then the later file": ([], [read(1, "b"), read(2, "a", position=5)], 1),
    "then the later line": ([], [read(1, "a", position=2), read(2, "a")], 1),
    "the stored version is left": (STORED, [read(2, "c", new_file=True)], None),
    "an edit beats what was met, whatever its date": (STORED, [read(2, "b", day=9), read(3, "a", day=1)], 3),
    "an old file read again undoes no edit": (STORED, [read(1, "a")], None),
    "nor does an old file whose run was killed": (STORED, [read(1, "a", new_file=True)], None),
    "nor a version that lost": (STORED, [read(9, "other")], None),
    "nor a moved archive": (STORED, [read(1, "z", new_file=True), read(2, "y", new_file=True)], None),
    "a new file may take an edit back": (STORED, [read(1, "c", new_file=True)], 1),
    "and so may the file that made it": (STORED, [read(1, "b")], 1),
}


@pytest.fixture(scope="module")
def pending(spark):
    index = [row | {"doc_id": case} for case, (stored, _, _) in CASES.items() for row in stored]
    documents = [row | {"doc_id": case} for case, (_, rows, _) in CASES.items() for row in rows]
    chosen = pending_documents(
        spark.createDataFrame(pa.Table.from_pylist(documents, ARTICLE.append(pa.field("new_file", pa.bool_())))),
        spark.createDataFrame(pa.Table.from_pylist(index, INDEX)),
    )
    return chosen.collect()


@pytest.mark.parametrize("case", CASES)
def test_which_version_is_scored(pending, case):
    stored, _, version = CASES[case]
    expected = [(version, 2 if stored else None)] if version else []
    assert [(row["version"], row["replaces"]) for row in pending if row["doc_id"] == case] == expected
