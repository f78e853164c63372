"""Kinds, words, an archive's columns, the forms of a name, links and corrections, on invented results."""

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.export import export_table
from attitude_core.export.selection import Selection

NEW = {"weak_attitudes": [], "weak_sentiments": []}


@pytest.fixture
def warnings(store, tmp_path):
    return lambda **own: export_table(store, "attitudes", tmp_path / "a.csv", selection=Selection(**own)).unmatched


def test_kinds_filter_and_split_pairs(publish, document, exported, warnings):
    rows = [document(str(n), ["Иран", "Ирак"], [("Иран", "Ирак", "neg", 0.9, f"{n}")], story=str(n)) for n in range(4)]
    for row, kind in zip(rows, ("attack", "attack", "sanction", None), strict=True):
        row["attitudes"][0]["kind"] = kind
    publish(rows)
    assert exported("attitudes", "doc_id", selection=Selection(kinds=("sanction", "aid"))) == [("2",)]
    assert exported("pairs", "kind", "neg", by="kind") == [("attack", 2), ("sanction", 1), (None, 1)]
    [warning] = warnings(kinds=("attack",))
    assert "no kind" in warning and warning.endswith(": 1")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        (["санкция"], "a"),
        (["ГАЗ"], "b"),
        (["человек"], "c"),
        (["зерновая сделка"], "c"),
        (["ёлки", "санкциях"], "ad"),
        (["газ.*"], "b"),
        (["Nord Stream"], "d"),
    ],
)
def test_a_word_is_found_in_any_form(publish, document, exported, words, found):
    texts = {
        "a": "Газета — о Санкциях.",
        "b": "Нет газа",
        "c": "Люди против «зерновой  сделки»",
        "d": "Елка, NORD-Stream",
    }
    publish([document(name, **{"title" if name == "b" else "text": text}) for name, text in texts.items()])
    assert exported("documents", "doc_id", selection=Selection(contains=tuple(words))) == [(name,) for name in found]


def test_an_archives_columns_are_filters(publish, document, exported, warnings):
    columns = {"a": {"Topic": "Мир", "tags": "Нефть; C++"}, "b": {"Topic": "Мир спорта"}, "c": {"Topic": "Спорт"}}
    publish([*(document(name, columns=own) for name, own in columns.items()), document("d")])

    def found(*asked):
        return "".join(name for (name,) in exported("documents", "doc_id", selection=Selection(columns=asked)))

    assert found(("topic", "мир")) == found(("tags", "c++")) == "a"
    assert found(("topic", "Мир"), ("topic", "Спорт")) == "ac"
    assert found(("topic", "Спорт"), ("tags", "Нефть")) == ""
    assert warnings(columns=(("tags", "Газ"),)) == ["no document has the tags 'Газ'. The store has: C++, Нефть"]


@pytest.mark.parametrize(
    ("asked", "name", "is_guessed"),
    [
        ("РФ", "Россия", False),
        ("russia", "Россия", False),
        ("Turkey", "Турция", False),
        ("USA", "США", False),
        ("Америка", "США", False),
        ("Газпрому", "Газпром", True),
        ("Турции", "Турция", True),
        ("Светловой Анны", "Анна Светлова", True),
    ],
)
def test_a_name_may_be_given_in_any_form(publish, document, exported, warnings, asked, name, is_guessed):
    publish([document("a", ["Россия", "Турция", "США", "Газпром", "Анна Светлова"])])
    assert exported("entities", "entity", selection=Selection(entities=(asked,))) == [(name,)]
    assert warnings(entities=(asked,)) == [f"the name {asked!r} is taken for {name}"] * is_guessed


def test_the_names_table_serves_as_an_alias_file(publish, document, exported, store, tmp_path):
    publish([document("a", ["Светлова", "Кремль"]), *(document(str(n), ["Анна Светлова"]) for n in range(20))])
    rows = exported("names", "alias", "name", "documents")
    assert rows == [("Анна Светлова", "Анна Светлова", 20), ("Кремль", "Кремль", 1), ("Светлова", "Анна Светлова", 1)]
    export_table(store, "names", tmp_path / "names.csv")
    edited = (tmp_path / "names.csv").read_text("utf-8-sig").replace("Кремль,Кремль", "Кремль,Россия")
    assert exported("entities", "entity", aliases=edited)[:2] == [("Анна Светлова",), ("Россия",)]


def test_only_a_doubled_host_is_mended(publish, document, exported):
    whole = [
        "https://a.example/1",
        "https://web.example/2020/https://a.example/1",
        "https://a.example?u=http://b.example",
    ]
    publish([document(url, url=url) for url in [*whole, f"https://a.example{whole[0]}"]])
    assert [url for (url,) in exported("documents", "url")] == [*whole, whole[0]]


@pytest.fixture
def corrected(publish, document, tmp_path):
    """A story with a reprint, and another story. It gives the selection for a corrections file."""
    attitudes = [("Анна Светлова", "Кремль", "neg", 0.6, "Раз"), ("Вестник", "Кремль", "neg", 0.9, "Два")]
    names, rows = ["Анна Светлова", "Кремль", "Вестник"], []
    for doc_id, story in ("a", "1"), ("reprint", "1"), ("other", "2"):
        rows.append(
            document(doc_id, names, attitudes, [("Кремль", "neg", 0.7, "Раз")], story=story, source=doc_id, **NEW)
        )
        rows[-1]["attitudes"][0]["kind"] = "criticise"
        for entity, country in zip(rows[-1]["entities"], ("Франция", "Россия", None), strict=True):
            entity["country"] = country
    publish(rows)

    def selection(text, **own):
        (tmp_path / "corrections.csv").write_text(text, "utf-8")
        return Selection(corrections=tmp_path / "corrections.csv", **own)

    return selection


@pytest.mark.parametrize("level", ["entity", "country"])
@pytest.mark.parametrize("row", ["a,анна светлова,Кремль,none", "https://example.org/reprint,France,РФ,none"])
def test_a_struck_finding_leaves_its_story_at_every_level(corrected, exported, row, level):
    rows = exported("attitudes", "doc_id", "stored_subject", selection=corrected(row, level=level))
    assert rows == [("a", "Вестник"), ("reprint", "Вестник"), ("other", "Анна Светлова"), ("other", "Вестник")]


def test_findings_and_tones_are_relabelled(corrected, exported):
    text = "label;object;subject;url\npraise;Кремль;Анна Светлова;a\nnone;Кремль;;a\npos;Кремль;Анна Светлова;other"
    rows = exported("attitudes", "label", "kind", "confidence", selection=corrected(text, entities=("Анна Светлова",)))
    assert rows == [("pos", "praise", 1), ("pos", "praise", 1), ("pos", None, 1)]
    assert exported("pairs", "pos", "neg", selection=corrected(text))[0] == (2, 0)
    assert exported("entities", "label", selection=corrected(text, entities=("Кремль",))) == [
        ("neu",),
        ("neu",),
        ("neg",),
    ]


def test_a_correction_that_meets_nothing_is_reported(corrected, store, tmp_path):
    selection = corrected("a,Вестник,Кремль,none\nb,Вестник,Кремль,none\na,Кремль,Вестник,pos")
    warnings = export_table(store, "pairs", tmp_path / "a.csv", selection=selection).unmatched
    assert [own.split(", ")[-1] for own in warnings] == ["line 2 (Вестник → Кремль)", "line 3 (Кремль → Вестник)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,Иран,Ирак,maybe", "in line 1"), ("a,Иран,Ирак,pos\na,иран,Ирак,none", "in two ways"), ("a,Иран", "line 1")],
)
def test_a_faulty_corrections_file_is_refused(corrected, text, message):
    with pytest.raises(AttitudesError, match=message):
        corrected(text)
