from unittest.mock import patch

import pytest

from attitude_core.cli import main
from attitude_core.io.location import Location
from attitude_core.report import reporting as report
from attitude_core.report.counts import Limits
from attitude_core.store.writer import open_or_create
from benchmarks.browser import opened
from benchmarks.report import add_chunk, scored_document

DOCUMENTS = 600
LIMITS = Limits(pairs=4, entities=3, quotes=30)


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """The report of an undated store that exceeds the limits, and its summaries."""
    folder = tmp_path_factory.mktemp("cut")
    documents = []
    for number in range(DOCUMENTS):
        subject = f"Озерия-{number.bit_length()}"  # each has twice the stories of the one before
        attitude = subject, "Лесландия", "neg", 0.9, f"выдумка {number} про"
        documents.append(scored_document(str(number), [attitude], {subject: "LOC", "Лесландия": "LOC"}))
    add_chunk(folder / "store", [documents])
    with patch.object(report, "render", wraps=report.render) as render:
        made = report.write_report(folder / "store", folder / "report.html", report.ReportSettings(limits=LIMITS))
    assert (made.documents, made.pairs, made.all_pairs, made.quotes) == (DOCUMENTS, 4, 11, 30)
    return folder / "report.html", render.call_args.args[1]


def test_a_lack_of_room_is_explained(cut, tmp_path):
    too_little = patch.object(report, "database_settings", return_value={"memory_limit": "1MB"})
    with too_little, pytest.raises(SystemExit, match=r"Out of Memory.*Add a filter"):
        main(["report", str(cut[0].with_name("store")), "--to", str(tmp_path / "report.html")])


def test_a_page_drops_sentences_and_then_pairs_to_fit(cut):
    summaries = cut[1]
    whole = report.render("store", summaries)
    smaller = report.render("store", summaries, len(whole.html) - 200)
    assert len(smaller.html) <= len(whole.html) - 200
    assert smaller.pairs == whole.pairs and 0 < smaller.quotes < whole.quotes
    assert report.render("store", summaries, len(whole.html) - 1200).pairs < whole.pairs


@pytest.mark.slow
def test_an_undated_page_says_what_it_left_out(browser, cut):
    with opened(browser, cut[0]) as page:
        assert page.inner_text("#scope") == "store · 600 documents in 600 stories · no dates · the top 4 of 11 pairs"
        assert page.locator(".pairs .neg:is(b)").all_text_contents() == ["−256", "−128", "−88", "−64"]
        for row in page.locator(".pairs .row").all():
            row.click()
            page.wait_for_selector(".quote")
        assert " of 64 stories" in page.inner_text(".sentences h3")
        shown = {
            "Entity": "Is against",
            "Changes": "have no dates",
            "Tone": "Show neutral",
            "Compare": "nothing to compare",
            "About": "the 4 with the most stories, of 11. They make up 89%",
        }
        for tab, words in shown.items():
            page.click(f"nav >> text={tab}")
            assert words in page.inner_text("main")


@pytest.mark.slow
def test_a_report_of_countries_takes_the_filters_and_needs_no_cluster(browser, tmp_path):
    types = {"Анна Светлова": "PER", "Лесландия": "LOC", "Озерия": "LOC"}
    attitudes = [("Анна Светлова", name, "neg", 0.3, "осудила") for name in ("Лесландия", "Озерия")]
    row = scored_document("1", attitudes, types, source="amp.news.example")
    row["entities"][0]["country"] = "Озерия"
    row["attitudes"][0]["kind"] = "criticise"
    row |= {"attitudes": [], "weak_attitudes": row["attitudes"], "weak_sentiments": []}
    add_chunk(tmp_path / "store", [[row]])
    with pytest.raises(SystemExit, match="0"):
        options = "--level country --min-confidence 0.2 --source news.example --master yarn".split()
        main(["report", str(tmp_path / "store"), "--to", str(tmp_path / "report.html"), *options])
    with opened(browser, tmp_path / "report.html") as page:
        assert page.locator(".pairs .row").count() == 1
        assert "Озерия" in page.inner_text(".pairs .row")
        assert page.inner_text(".quote mark.subject") == "Анна Светлова"
        assert "criticise · no date · news.example" in page.inner_text(".quote .facts")


@pytest.mark.slow
def test_an_empty_store_gives_a_page_that_says_so(browser, tmp_path, capsys):
    open_or_create(Location.parse(tmp_path / "store"))
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(tmp_path / "store"), "--to", str(tmp_path / "report.html")])
    assert "Documents: 0, pairs: 0" in capsys.readouterr().out
    with opened(browser, tmp_path / "report.html") as page:
        assert page.inner_text("main") == "This store has no documents yet."
        page.click("nav >> text=About")
        assert "Pairs: all 0" in page.inner_text("main")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere --to a.html", "is not a store"),
        ("store --to a.csv", "does not end in .html"),
        ("store --to a.html --timezone Марс", "Марс"),
        ("store --to a.html --aliases none.csv", "none.csv"),
    ],
)
def test_bad_arguments_are_explained_and_nothing_is_written(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    open_or_create(Location.parse("store"))
    with pytest.raises(SystemExit, match=message):
        main(["report", *arguments.split()])
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
