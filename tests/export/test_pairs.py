import csv
from datetime import UTC, date, datetime

import networkx as nx
import pytest
from scipy.stats import binomtest

from attitude_core.cli import main
from attitude_core.export import export_table
from attitude_core.export.selection import Selection


@pytest.fixture
def news(publish, document):
    def item(doc_id, moment, label, confidence=0.9, subject="Иран", story=None, **fields):
        attitudes = [(subject, "Ирак", label, confidence, "Раз")]
        moment = moment and datetime.fromisoformat(moment).replace(tzinfo=UTC)
        sentiments = [("Ирак", label, confidence, "Раз")]
        return document(doc_id, [subject, "Ирак"], attitudes, sentiments, date=moment, story=story or doc_id, **fields)

    publish(
        [
            item("sunday", "2024-03-31T20:59", "neg"),
            item("monday", "2024-03-31T21:00", "pos", 0.6),  # midnight in Moscow
            item("reprint", "2024-04-02T12:00", "neg", story="sunday", source="Слово", reprint=True),
            item("undated", None, "neg", source=None),
            item("kremlin", "2024-04-02T12:00", "neg", 0.7, "Кремль"),
        ]
    )


@pytest.mark.parametrize(
    ("by", "earlier", "later"),
    [(None, "2024-03-01", "2024-04-01"), ("week", "2024-03-25", "2024-04-01"), ("day", "2024-03-31", "2024-04-01")],
)
def test_a_story_counts_once_in_the_period_that_it_first_appears_in(news, exported, by, earlier, later):
    rows = exported("pairs", "subject", "period", "pos", "neg", by=by)
    assert rows[:-1] == [("Иран", earlier, 0, 1), ("Иран", later, 1, 0), ("Иран", None, 0, 1)]


def test_a_reprint_counts_where_its_original_is_filtered_out(news, exported):
    rows = exported("pairs", "period", "neg", selection=Selection(sources=("слово",)))
    assert rows == [("2024-04-01", 1)]


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Selection(until=date(2024, 3, 31)), ["sunday"]),
        (Selection(since=date(2024, 4, 1), until=date(2024, 4, 1)), ["monday"]),
        (Selection(since=date(2024, 4, 2), sources=("Вестник", "Другой")), ["kremlin"]),
        (Selection(entities=("рф",)), ["kremlin"]),
        (Selection(entities=("Кремль",)), ["kremlin"]),
        (Selection(entities=("Ирак",)), ["sunday", "monday", "reprint", "undated", "kremlin"]),
        (Selection(entities=("Атлантида",)), []),
    ],
)
@pytest.mark.parametrize("table", ["documents", "attitudes", "entities"])
def test_filters(news, exported, table, selection, expected):
    rows = exported(table, "doc_id", selection=selection, aliases="Кремль,Россия")
    assert list(dict.fromkeys(doc_id for (doc_id,) in rows)) == expected


def test_the_least_confidence_is_included_and_makes_a_less_sure_tone_neutral(news, exported):
    selection = Selection(min_confidence=0.7)
    assert exported("sentiments", "confidence", selection=selection) == [(0.9,), (0.9,), (0.9,), (0.7,)]
    rows = exported("entities", "doc_id", "entity", "label", selection=selection)
    assert ("monday", "Ирак", "neu") in rows and len(rows) == len(exported("entities"))


@pytest.mark.parametrize(("name", "read"), [("a.gexf", nx.read_gexf), ("a.graphml", nx.read_graphml)])
def test_graphs_hold_the_counts_and_any_name(news, publish, document, store, tmp_path, name, read):
    odd = '</node> "=1+1" &\x01'
    publish([document("odd", [odd, "Иран"], [(odd, "Иран", "pos", 0.9, "Раз")])])
    assert export_table(store, "pairs", tmp_path / name).rows == 3
    graph = read(tmp_path / name)
    assert graph.is_directed() and graph.nodes["Кремль"]["entity_type"] == "ORG"
    edge = graph.edges["Иран", "Ирак"]
    assert (edge["weight"], edge["pos"], edge["neg"], edge["sign"]) == (3, 1, 2, "mixed")
    assert graph.edges[odd.replace("\x01", "\ufffd"), "Иран"]["sign"] == "pos"


def test_a_name_is_no_formula_in_pairs(publish, document, store, tmp_path):
    publish([document("a", ["=1+1", '</script>"'], [("=1+1", '</script>"', "pos", 0.9, "Раз")])])
    export_table(store, "pairs", tmp_path / "a.csv")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["'=1+1", '</script>"', "2024-05-01", "1", "0", "0", "0"]


def test_the_command_names_what_matched_nothing(news, store, tmp_path, capsys):
    filters = ["--entity", "Атлантида", "--source", "Слов", "--since", "01.04.2024"]
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(store), "--table", "pairs", "--by", "week", "--to", str(tmp_path / "a.csv"), *filters])
    printed = capsys.readouterr()
    assert "Wrote 0 rows" in printed.out
    assert "undated" not in printed.err
    assert "'Атлантида'" in printed.err and "The store has: Вестник, Слово" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("entities --to a.gexf", "Use --table pairs"),
        ("pairs --to a.gexf --by day", "--by does not apply"),
        ("attitudes --to a.csv --by day", "--by is for"),
        ("pairs --to a.csv --by day --by year", "one period at most"),
        ("entities --to a.csv --kind aid", "have no kind"),
        ("rejected --to a.csv --source x", "Leave the filters out"),
        ("documents --to a.csv --min-confidence 0.5", "no confidence"),
        ("pairs --to a.csv --since 2024-02-01 --until 2024-01-01", "is after"),
        ("opennre --to a.jsonl --entity x", "whole corpus"),
    ],
)
def test_options_that_do_not_apply_are_refused(news, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["export", "store", "--table", *arguments.split()])


@pytest.mark.parametrize("table", ["documents", "attitudes", "pairs", "names"])
def test_dates_say_which_undated_documents_they_leave_out(news, publish, document, store, tmp_path, table):
    publish([document(doc_id, date=None, source="www.rt.example") for doc_id in "ab"])
    made = export_table(store, table, tmp_path / "a.csv", selection=Selection(until=date(2030, 1, 1)))
    assert made.unmatched == ["the dates leave out 3 undated documents: 2 from rt.example, 1 from no source"]
    assert not export_table(store, table, tmp_path / "a.csv").unmatched


def test_quarters_and_years(news, exported):
    assert exported("pairs", "period", by="quarter")[:3] == [("2024-01-01",), ("2024-04-01",), (None,)]
    assert exported("pairs", "period", "pos", "neg", by="year")[0] == ("2024-01-01", 1, 1)


def test_sources_are_compared_per_100_of_their_stories(news, exported):
    rows = {row["source"]: row for row in exported("pairs", by="source") if row["subject"] == "Иран"}
    assert {source: (row["neg"], row["stories"]) for source, row in rows.items()} == {
        "Вестник": (1, 3),
        "Слово": (1, 1),
        None: (1, 1),
    }
    interval = binomtest(1, 3).proportion_ci(method="wilson")
    figures = [rows["Вестник"][f"neg_{name}"] for name in ("per_100", "low", "high")]
    assert figures == pytest.approx([100 / 3, 100 * interval.low, 100 * interval.high], abs=0.01)
    assert exported("pairs", "period", "stories", by=["month", "source"])[:2] == [("2024-03-01", 1), ("2024-04-01", 2)]


def test_implied_attitudes_are_counted_apart_and_draw_no_edge(publish, document, exported, store, tmp_path):
    rows = [
        document(name, ["Иран", name], [("Иран", name, "neg", 0.9, "Раз")], story=name) for name in ("Ирак", "Кипр")
    ]
    rows[1]["attitudes"][0]["basis"] = "background"
    publish(rows)
    assert exported("pairs", "object", "neg", "implied_neg") == [("Ирак", 1, 0), ("Кипр", 0, 1)]
    assert export_table(store, "pairs", tmp_path / "a.gexf").rows == 1


def test_a_sentence_that_a_source_repeats_as_background_counts_once(publish, document, exported):
    def item(number, source, start):
        row = document(str(number), ["Иран", "Ирак"], [("Иран", "Ирак", "neg", 0.9, "Раз")], story=str(number))
        row["attitudes"][0]["evidence"][0]["start"] = start
        return row | {"source": source, "date": datetime(2024, number, 9, tzinfo=UTC)}

    places = [("Вестник", 90), ("Вестник", 50), ("Слово", 90), ("Вестник", 0), ("Вестник", 0)]
    publish([item(number, *place) for number, place in enumerate(places, 1)])
    assert [month[6] for (month,) in exported("pairs", "period")] == ["1", "3", "4", "5"]
    assert exported("pairs", "neg", by="year", selection=Selection(since=date(2024, 2, 1))) == [(4,)]
    assert len(exported("attitudes")) == 5
