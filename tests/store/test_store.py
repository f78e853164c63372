import shutil
from pathlib import Path

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.store import Store
from attitude_core.store.compaction import compact
from attitude_core.store.format import MARKER, RESULT, VERSION
from attitude_core.store.store import format_version
from attitude_core.store.writer import open_or_create
from benchmarks.report import add_chunk, scored_document

# Invented news, stored by the first release. Never write it again: every later release has to open it as it is.
FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1 / "store", tmp_path / "новости 100% [1]")


@pytest.mark.parametrize("prepare", [lambda store: store, compact], ids=["as stored", "compacted"])
def test_format_1_opens(copy, prepare):
    prepare(Store.open(copy))
    store = Store.open(copy.as_uri())
    documents = {row["url"].rpartition("/")[2]: row for row in store.documents().read_all().to_pylist()}
    assert {name: row["title"] for name, row in documents.items()} == {
        "1": "Франция осудила Турцию",
        "2": "Греция поддержала Кипр",
        "3": "Франция осудила Турцию",
    }
    first = documents["1"]
    assert (first["date"].isoformat(), first["day"].isoformat()) == ("2024-05-12T21:00:00+00:00", "2024-05-13")
    assert [(row["subject"], row["object"], row["label"]) for row in first["attitudes"]] == [
        ("Франция", "Турция", "neg")
    ]
    assert [row["reprint"] for row in documents.values() if row["story"] == first["story"]] == [False, True]
    assert store.rejected().read_all()["record"].to_pylist() == ["{broken"]
    assert store.models == {first["model"]: 3}
    assert [(run.status, run.scored, run.edited) for run in store.runs()] == [("ok", 2, 0), ("ok", 2, 1)]


def test_a_later_format_is_refused(copy):
    (copy / MARKER).write_text('{"format_version": 3}')
    with pytest.raises(AttitudesError, match="Upgrade"):
        Store.open(copy)


def test_a_folder_that_is_no_store_is_refused(tmp_path):
    with pytest.raises(AttitudesError, match="is not a store"):
        Store.open(tmp_path / "absent")


def test_a_new_store_has_empty_tables(tmp_path):
    store = open_or_create(Location.parse(tmp_path))
    assert store.documents(["title"]).read_all().to_pydict() == {"title": []}
    assert store.rejected().read_all().num_rows == 0


@pytest.mark.parametrize("path", ["chunks/00000001/chunk.json", "chunks/00000002/documents/part-00000.parquet"])
def test_damage_is_an_error_and_not_a_smaller_table(copy, path):
    (copy / path).write_bytes(b"")
    with pytest.raises(AttitudesError, match="is damaged"):
        Store.open(copy).documents().read_all()
    (copy / path).unlink()
    with pytest.raises(AttitudesError, match="is missing"):
        Store.open(copy).documents().read_all()


def add_format_2_chunk(store):
    """One invented document with every field that format 2 added."""
    row = scored_document("new", [("Перу", "Чили", "neg", 0.9, "осудило")], {"Перу": "LOC", "Чили": "LOC"}, chunk=3)
    row["entities"][0]["country"] = "Перу"
    row["attitudes"][0] |= {"kind": "criticise", "cue": {"field": "text", "start": 5, "end": 12, "text": "осудило"}}
    add_chunk(store, [[row | {"weak_attitudes": [row["attitudes"][0] | {"confidence": 0.2}], "weak_sentiments": []}]])


@pytest.mark.parametrize("prepare", [lambda store: store, compact], ids=["as stored", "compacted"])
def test_format_1_takes_chunks_of_format_2(copy, prepare):
    add_format_2_chunk(copy)
    assert format_version(Location.parse(copy)) == 2
    *old, new = prepare(Store.open(copy)).documents().read_all().to_pylist()
    assert len(old) == 3
    assert {(row["weak_attitudes"], row["entities"][0]["country"], row["attitudes"][0]["kind"]) for row in old} == {
        (None, None, None)
    }
    assert all(row["entities"][0]["mentions"] and row["attitudes"][0]["evidence"] for row in old)
    assert (new["entities"][0]["country"], new["attitudes"][0]["cue"]["text"]) == ("Перу", "осудило")
    assert [row["confidence"] for row in new["weak_attitudes"]] == [0.2]


def test_a_change_to_the_records_is_a_change_of_format():
    """The schema is derived from `records`. A new field there needs a new VERSION, and this list brought up to date."""
    fields = {column.name: " ".join(field.name for field in column.type.value_type) for column in RESULT}
    assert (VERSION, fields) == (
        2,
        {
            "entities": "name type country mentions",
            "attitudes": "subject object label confidence evidence basis kind cue subject_words object_words",
            "sentiments": "entity label confidence evidence",
        },
    )
