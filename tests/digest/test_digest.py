"""The digest of invented results."""

import re
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.digest.text import _text, as_html
from attitude_core.store import Store
from attitude_core.store.compaction import compact
from benchmarks.report import add_chunk, scored_document

NOW = datetime.now(UTC)
ODD = "<b>*x*</b> [a](javascript:1) &amp; \x1b[0m `y`"
numbers = count()


def stories(size, subject, target, label, days_ago, **fields):
    rows = []
    for number in (next(numbers) for _ in range(size)):
        attitudes = [(subject, target, label, 0.9, f"выдумка {number}")] if label else []
        place = {"date": None if days_ago is None else NOW - timedelta(days=days_ago), "source": "Вестник"}
        rows.append(scored_document(str(number), attitudes, {subject: "LOC", target: "LOC"}, **place | fields))
    return rows


@pytest.fixture
def digest(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_chunk(tmp_path / "store", [stories(1, "Кипр", "Перу", "pos", 900) + stories(200, "Перу", "Чили", None, 800)])
    past = stories(5, "Иран", "Ирак", "pos", 50) + stories(2, "Чили", "Перу", "neg", 40)
    past += stories(40, "Куба", "Чад", "neg", 30) + stories(300, "Перу", "Чили", None, 20)
    add_chunk(tmp_path / "store", [past + stories(2, "Чад", "Мали", "pos", None, source="Слово")])
    night = stories(2, "Иран", "Ирак", "neg", 0) + stories(6, "Чили", "Перу", "neg", 0)
    night += stories(1, "Куба", "Чад", "neg", 0) + stories(1, "Кипр", "Перу", "pos", 0)
    night += stories(1, "Турция", ODD, "pos", None, title=ODD, url="https://a.examplehttps://a.example/(1) x")
    night += [past[0] | {"doc_id": "reprint", "reprint": True, "date": NOW}, *stories(1, "Мали", "Чад", "neg", 0)]
    night[-1]["attitudes"][0]["basis"] = "background"
    add_chunk(tmp_path / "store", [night])

    def run(*options):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(["digest", "store", *options])
        return capsys.readouterr().out

    return run


def sections(text):
    """The subjects under each heading."""
    return {own.split(" (")[0]: re.findall(r"^### (\w+)", own, re.M) for own in text.split("\n## ")[1:]}


def test_the_last_run_is_told_by_what_changed(digest):
    text = digest()
    assert sections(text) == {
        "Changes of sign": ["Иран"],
        "Spikes": ["Чили"],
        "New pairs": ["Турция"],
        "Other pairs in the news": ["Кипр", "Куба"],
    }
    assert "13 documents (13 from Вестник) and 5 pairs" in text
    # The reprint of an old story is no news.
    assert "Now 2 against. Before: 5 for." in text and "Now 6 against. Before: 2 against." in text
    assert "no date" in text and "](https://a.example/%281%29%20x)" in text
    assert "## Other pairs in the news (1 of 2)" in digest("--limit", "1")


@pytest.mark.parametrize("since", ["yesterday", "7d", "2w", f"{NOW - timedelta(days=3):%d.%m.%Y}"])
def test_days_leave_out_undated_documents_and_say_so(digest, since):
    text = digest("--since", since)
    assert "New pairs" not in sections(text) and sections(text)["Spikes"] == ["Чили"]
    assert "The dates leave out 3 undated documents: 2 from Слово, 1 from Вестник." in text


def test_an_earlier_period_is_compared_with_what_came_before_it(digest, tmp_path):
    options = "--since", "45d", "--until", f"{NOW - timedelta(days=25):%F}"
    assert sections(text := digest(*options)) == {"New pairs": ["Куба", "Чили"]}
    compact(Store.open(tmp_path / "store"))
    assert digest(*options) == text


def test_a_large_stores_past_is_cut_and_the_digest_says_where(digest):
    text = digest("--past", "345")
    assert sections(text)["New pairs"] == ["Кипр", "Турция"] and sections(text)["Changes of sign"] == ["Иран"]
    assert re.search(r"The past here starts on \d{4}-", text) and "The past here" not in digest()


def test_names_a_watch_list_and_corrections_narrow_it(digest, tmp_path):
    (tmp_path / "watch.csv").write_text("# Ours\r\nIraq;\r\n\r\nАтлантида;\r\n", "cp1251")
    text = digest("--watch", "watch.csv", "--entity", "Чад")
    assert sections(text) == {"Changes of sign": ["Иран"], "Other pairs in the news": ["Куба"]}
    assert "No document has the entity 'Атлантида'." in text
    [link] = re.findall(r"\]\((.*)\)", digest("--entity", "Чад"))
    (tmp_path / "corrections.csv").write_text(f"{link},Куба,Чад,none", "utf-8")
    text = digest("--entity", "Чад", "--corrections", "corrections.csv")
    assert text == "Nothing new in the last run, about Чад: 13 documents, and no new attitude.\n"


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html.partition("</head>")[2])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_html_keeps_the_news_as_text(digest, tmp_path):
    assert digest("--to", "digest.html") == ""
    page = Parsed(html := (tmp_path / "digest.html").read_text("utf-8"))
    assert page.tags == {"body", "h1", "h2", "h3", "p", "blockquote", "a"}
    assert f"Турция → {ODD.replace(chr(27), '')}" in page.text and 'href="javascript' not in html
    assert html == digest("--format", "html")


@given(st.text("1. )*_`[]()<>&#-+=~|!\\аb\n", min_size=1))
def test_any_text_comes_through_markdown_unchanged(text):
    page = Parsed(as_html(f"> {_text(text)}"))
    assert page.tags <= {"body", "blockquote", "p"} and page.text.split() == text.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--since soon", "can't be 'soon'"),
        ("--until 2024-01-01", "needs --since"),
        ("--since 7d --until 2001-01-01", "is after"),
        ("--to a.pdf", "Can't tell the format"),
        ("--watch none.txt", "no watch list"),
        ("--watch a.txt --to a.txt", "is the watch list"),
    ],
)
def test_mistakes_get_a_message(digest, options, message):
    with pytest.raises(SystemExit, match=message):
        main(["digest", "store", *options.split()])


def test_a_store_of_format_1_has_a_digest(request, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["digest", str(request.path.parents[1] / "store" / "format-1" / "store")])
    assert "in the last run (2026-12-31 20:39 UTC)" in capsys.readouterr().out
