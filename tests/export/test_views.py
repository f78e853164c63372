"""Countries, weak findings, undone joins and sources, on invented results."""

import csv
from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.export import export_table
from attitude_core.export.selection import Selection
from attitude_core.store.views.findings import find_rows
from tests.export.conftest import finding, span

COUNTRY = Selection(level="country")
ACTS_FOR = {"Анна Светлова": "Франция", "Кремль": "Россия", "Россия": "Россия", "Франция": "Франция"}


@pytest.fixture
def officials(publish, document):
    attitudes = [
        ("Анна Светлова", "Кремль", "neg", 0.9, "Раз"),
        ("Франция", "Россия", "neg", 0.7, "Два"),
        ("Анна Светлова", "Франция", "pos", 0.8, "О своих"),
        ("Вестник", "Кремль", "neg", 0.6, "Три"),
    ]
    row = document("a", [*ACTS_FOR, "Вестник"], attitudes, [("Кремль", "neg", 0.8, "Раз")])
    for entity in row["entities"]:
        entity["country"] = ACTS_FOR.get(entity["name"])
    row["attitudes"][0] |= {"kind": "criticise", "cue": span("=осудила"), "subject_words": span("она")}
    publish([row | {"weak_attitudes": [], "weak_sentiments": []}])


def test_rows_have_their_kind_cue_and_countries(officials, exported, store, tmp_path):
    columns = "kind", "cue", "subject_country", "object_country"
    rows = exported("attitudes", *columns)
    assert (rows[0], rows[3]) == (("criticise", span("=осудила"), "Франция", "Россия"), (None, None, None, "Россия"))
    assert dict(exported("entities", "entity", "country")) == ACTS_FOR | {"Вестник": None}
    export_table(store, "attitudes", tmp_path / "a.csv")
    first = next(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert (first["cue"], first["subject_words"], first["object_words"]) == ("'=осудила", "она", "")


def test_the_country_level_gathers_parties_and_keeps_their_names(officials, exported):
    assert exported("attitudes", "subject", "object", "kind", "stored_subject", selection=COUNTRY) == [
        ("Франция", "Россия", "criticise", "Анна Светлова; Франция"),
        ("Вестник", "Россия", None, "Вестник"),
    ]
    assert exported("entities", "entity", "type", "mentions", "label", selection=COUNTRY) == [
        ("Франция", "LOC", 2, "neu"),
        ("Россия", "LOC", 2, "neg"),
        ("Вестник", "ORG", 1, "neu"),
    ]
    assert exported("pairs", "subject", "neg", selection=COUNTRY) == [("Вестник", 1), ("Франция", 1)]


def test_rows_of_format_1_are_gathered_by_their_names(publish, document, exported):
    names = ["Москва", "МИД Турции", "Анна Светлова", "Париж", "Кремль"]
    old = document("old", names, [("Москва", "МИД Турции", "neg", 0.9, "Раз")])
    old["entities"][1]["type"] = "ORG"
    publish([old, old | {"doc_id": "new", "weak_attitudes": [], "weak_sentiments": []}])
    assert exported("attitudes", "subject", "object", selection=COUNTRY) == [("Россия", "Турция"), tuple(names[:2])]
    shown = [name for (name,) in exported("entities", "entity", selection=COUNTRY)]
    assert shown == ["Россия", "Турция", "Анна Светлова", "Париж", *names]
    assert set(exported("entities", "country")) == {(None,)}


def test_aliases_and_filters_apply_to_countries(officials, exported):
    selection = Selection(entities=("Франция",), level="country")
    rows = exported("attitudes", "subject", "object", selection=selection, aliases="Россия,РФ\nКремль,Башни")
    assert rows == [("Франция", "РФ")]


@pytest.mark.parametrize(
    ("option", "objects", "tone"),
    [
        ([], ["Ирак"], "neu"),
        (["--min-confidence", "0.9"], [], "neu"),
        (["--min-confidence", "0.4"], ["Ирак", "Кипр"], "neu"),
        (["--min-confidence", "0"], ["Ирак", "Кипр", "Перу"], "neg"),
    ],
)
def test_weak_findings_show_only_when_they_are_asked_for(publish, document, store, tmp_path, option, objects, tone):
    row = document("a", ["Иран", "Ирак", "Кипр", "Перу"], [("Иран", "Ирак", "pos", 0.8, "Раз")])
    weak = {"Ирак": 0.45, "Кипр": 0.4, "Перу": 0.2}
    row["weak_attitudes"] = [{"subject": "Иран", "object": to, **finding("neg", weak[to], ["Два"])} for to in weak]
    row["weak_sentiments"] = [{"entity": "Иран", **finding("neg", 0.3, ["Два"])}]
    publish([row])

    def table(name):
        with pytest.raises(SystemExit, match="0"):
            main(["export", str(store), "--table", name, "--to", str(tmp_path / "a.csv"), *option])
        return list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))

    assert [(row["object"], row["label"] == "pos") for row in table("attitudes")] == [(o, o == "Ирак") for o in objects]
    assert table("entities")[0]["label"] == tone


@pytest.mark.parametrize(
    ("aliases", "shown"),
    [("", "Анна Светлова"), ("Светлова,Светлова", "Светлова"), ("светлова,Ольга Светлова", "Ольга Светлова")],
)
def test_an_alias_undoes_a_join(publish, document, exported, aliases, shown):
    publish([document("a", ["Светлова"]), *(document(str(n), ["Анна Светлова"]) for n in range(20))])
    rows = exported("entities", "entity", "stored_entity", aliases=aliases)
    assert rows[:2] == [(shown, "Светлова"), ("Анна Светлова", "Анна Светлова")]


def test_a_source_has_one_name(publish, document, exported, store, tmp_path):
    sources = ["amp.ng.example", "www.m.ng.example", "ng.example", "m.example", "M. Видео", "old.example", None]
    publish([document(str(n), source=source) for n, source in enumerate(sources)])
    assert [name for (name,) in exported("documents", "source")] == ["ng.example"] * 3 + sources[3:]
    options = {"aliases": "old.example,ng.example\nnone.example,x", "selection": Selection(sources=("amp.ng.example",))}
    assert exported("documents", "doc_id", "source", **options) == [(n, "ng.example") for n in "0125"]
    made = export_table(store, "entities", tmp_path / "a.csv", tmp_path / "aliases.csv")
    assert made.unused_aliases == ["line 2 (none.example → x)"]


@pytest.mark.parametrize(("titled", "shown"), [(20, ["after", "undated"]), (19, ["after", "during", "undated"])])
@pytest.mark.parametrize("selection", [Selection(), COUNTRY])
def test_a_known_official_holds_no_attitude_toward_her_country_while_in_office(
    publish, document, exported, titled, shown, selection
):
    rows = [document(f"t{day}", ["Анна Светлова"], date=datetime(2024, 5, 1 + day)) for day in range(titled)]
    for row in rows:
        row["entities"][0]["country"], row["weak_sentiments"] = "Франция", []
    said = [("Светлова", "Франция", "pos", 0.9, "Раз"), ("Светлова", "Россия", "neg", 0.9, "Два")]
    for name, day in {"after": datetime(2024, 7, 1), "during": datetime(2024, 5, 9), "undated": None}.items():
        rows.append(document(name, ["Светлова", "Франция", "Россия"], said, date=day))
    publish(rows)
    found = exported("attitudes", "doc_id", "object", selection=selection)
    assert sorted(name for name, target in found if target == "Франция") == shown
    assert sum(target == "Россия" for _, target in found) == 3


_ROWS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from("аб"), st.sampled_from("абв")), max_size=8)


@given(_ROWS, _ROWS)
def test_a_row_is_found_by_its_document_and_names(rows, wanted):
    schema = pa.schema({"row": pa.int64(), "subject": pa.string(), "object": pa.string()})
    batch, asked = (
        pa.RecordBatch.from_pylist([dict(zip(schema.names, row, strict=True)) for row in own], schema)
        for own in (rows, wanted)
    )
    for given_batch, own in ((asked, wanted), (batch, rows)):
        found = find_rows(batch, ["subject", "object"], given_batch).to_pylist()
        assert found == [rows.index(row) if row in rows else None for row in own]
