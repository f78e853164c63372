from datetime import datetime

import pyarrow as pa
import pytest

from attitude_core.store.format import ARTICLE, INDEX
from attitude_core.store.planning import pending_documents


def read(version, file, day=None, position=1):
    date = day and datetime(2024, 5, day)
    return {"version": version, "file": file, "date": date, "position": position}


# Version 1 came from a.jsonl and beat version 9. Version 2, from b.jsonl, has replaced it.
STORED = [
    {"version": 1, "versions": [1, 9], "file": "a", "chunk": 1},
    {"version": 2, "versions": [2], "file": "b", "chunk": 2},
]
CASES = {
    "the later date wins": ([], [read(1, "b", day=1), read(2, "a", day=2), read(3, "c")], 2),
    "then the later file": ([], [read(1, "b"), read(2, "a", position=5)], 1),
    "then the later line": ([], [read(1, "a", position=2), read(2, "a")], 1),
    "the stored version is left": (STORED, [read(2, "c")], None),
    "an edit beats what was met, whatever its date": (STORED, [read(2, "b", day=9), read(3, "a", day=1)], 3),
    "an old file read again undoes no edit": (STORED, [read(1, "a")], None),
    "nor a version that lost": (STORED, [read(9, "other")], None),
    "nor a moved archive": (STORED, [read(1, "z"), read(2, "y")], None),
    "nor an old file under a new name": (STORED, [read(1, "a.gz")], None),
    "the file that made an edit may take it back": (STORED, [read(1, "b")], 1),
}


@pytest.fixture(scope="module")
def pending():
    index = [row | {"doc_id": case} for case, (stored, _, _) in CASES.items() for row in stored]
    documents = [row | {"doc_id": case} for case, (_, rows, _) in CASES.items() for row in rows]
    return pending_documents(pa.Table.from_pylist(documents, ARTICLE), pa.Table.from_pylist(index, INDEX)).to_pylist()


@pytest.mark.parametrize("case", CASES)
def test_which_version_is_scored(pending, case):
    stored, _, version = CASES[case]
    expected = [(version, 2 if stored else None)] if version else []
    assert [(row["version"], row["replaces"]) for row in pending if row["doc_id"] == case] == expected
