"""Reports of invented results, each built once, and a browser to open them."""

from copy import deepcopy
from datetime import UTC, datetime
from random import Random

import pytest

from attitude_core.report.reporting import ReportSettings, write_report
from benchmarks.browser import find_browser, launched
from benchmarks.report import add_chunk, scored_document

TYPES = {"Анна Светлова": "PER", "Светлова": "PER", "Вельтранс": "ORG", "Норвель": "ORG", "Мэрия": "ORG"}
ODD_NAME = """=1+1 </script><img src=x onerror="alert('имя')">"""
ODD_TITLE = """=1+1 </script><script>alert("заголовок")</script> '$counts'"""
ODD_SOURCE = '<a href="https://news.example">Слово</a>'


def invented_news():
    documents = []

    def add(count, subject, target, label, month, source="Вестник", confidence=0.95, **fields):
        for _ in range(count):
            number = len(documents)
            # An emoji is one character to Python and two to JavaScript.
            attitude = subject, target, label, confidence, f"🙂 выдумка {number} про"
            types = {name: TYPES.get(name, "LOC") for name in (subject, target)}
            place = {"date": month and datetime(2024, month, 1 + number % 28, 9, tzinfo=UTC), "source": source}
            documents.append(scored_document(str(number), [attitude], types, **{"title": "Выдумка", **place, **fields}))

    add(9, "Анна Светлова", "Вельтранс", "pos", 1)
    add(6, "Анна Светлова", "Вельтранс", "neg", 6)
    add(2, "Анна Светлова", "Вельтранс", "neg", 5, "Берег", confidence=0.7)
    add(1, "Светлова", "Вельтранс", "neg", 6, confidence=0.69)
    add(1, "Мэрия", "Вельтранс", "neg", 4, "Берег")
    add(1, "Анна Светлова", "Вельтранс", "neg", None)
    add(2, "Анна Светлова", "Вельтранс", "pos", 2, "Берег", story="0", reprint=True)
    add(3, "Вельтранс", "Анна Светлова", "neg", 3, "Берег")
    add(2, "Норвель", "Вельтранс", "pos", 2)
    add(2, "Норвель", "Вельтранс", "neg", 5)
    add(4, "Озерия", "Лесландия", "neg", 1)
    add(4, "Озерия", "Лесландия", "pos", 3, "Берег")
    add(1, "Норвель", "Озерия", "pos", 1)
    add(1, "Норвель", "Озерия", "neg", 1, "Берег")
    add(1, ODD_NAME, "Озерия", "neg", 6, ODD_SOURCE, title=ODD_TITLE, url=" JavaScript:alert(1)//https://a.example")
    return documents


def varied_news():
    """Seeded news with an undated source, reprints across sources, officials, kinds, background and a stray date."""
    rng, documents = Random(1), []
    countries = {name: name for name in ("Россия", "США", "Турция")} | {"Дональд Трамп": "США"}
    types = dict.fromkeys(countries, "LOC") | {"Дональд Трамп": "PER", "Евросоюз": "ORG", "Интерфакс": "ORG"}
    for number in range(360):
        source = rng.choices(["Вестник", "Берег", "Слово"], [3, 2, 1])[0]
        date = datetime(rng.choice([2022, 2023]), rng.randint(1, 12), rng.randint(1, 28), 22, tzinfo=UTC)
        place = {"source": source, "date": None if source == "Слово" else date}
        if documents and rng.random() < 0.2:
            row = deepcopy(rng.choice(documents)) | place | {"doc_id": str(number), "reprint": True}
            for finding in [*row["attitudes"], *row["sentiments"]]:
                finding["confidence"] = rng.uniform(0.5, 1)
            documents.append(row | {"sentiments": row["sentiments"][rng.randint(0, 1) :]})
            continue
        attitudes = []
        for subject, target in rng.sample([(one, other) for one in types for other in types if one != other], 3):
            is_for = rng.random() < (0.9 if (subject, target, date.year) == ("Россия", "Турция", 2023) else 0.2)
            words = rng.choice(["как всегда про", f"выдумка {number} про"])
            attitudes.append((subject, target, "pos" if is_for else "neg", rng.uniform(0.5, 1), words))
        named = {name: types[name] for attitude in attitudes for name in attitude[:2]}
        named |= {"Вести": "ORG"} if source == "Вестник" else {}
        row = scored_document(str(number), attitudes, named, weak_attitudes=[], weak_sentiments=[], **place)
        for entity in row["entities"]:
            entity["country"] = countries.get(entity["name"])
        for attitude in row["attitudes"]:
            kind = rng.choice(["praise", "aid"] if attitude["label"] == "pos" else ["criticise", "sanction"])
            attitude |= {"basis": "background"} if rng.random() < 0.1 else {"kind": kind}
        documents.append(row)

    stray = {"date": datetime(1914, 9, 16, tzinfo=UTC), "source": "Берег", "weak_attitudes": [], "weak_sentiments": []}
    ends = {"Анна Светлова": "PER", "Норвель": "ORG"}
    row = scored_document("1914", [(*ends, "neg", 0.9, "молчала, и вот она осудила")], ends, **stray)
    words = {
        text: {"start": (at := row["text"].index(text)), "end": at + len(text)}
        for text in ("она", "осудила", "Норвель")
    }
    spans = [{"field": "text", "text": text, **place} for text, place in words.items()]
    row["attitudes"][0] |= dict(zip(("subject_words", "cue", "object_words"), spans, strict=True), kind="criticise")
    return [*documents, row | {"url": "https://news.examplehttps://news.example/1914"}]


@pytest.fixture(scope="package")
def varied(tmp_path_factory):
    """Holds store and report.html."""
    folder = tmp_path_factory.mktemp("varied")
    add_chunk(folder / "store", [varied_news()])
    write_report(folder / "store", folder / "report.html", ReportSettings())
    return folder


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def odd():
    return {"subject": ODD_NAME, "title": ODD_TITLE, "source": ODD_SOURCE}


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    """Holds store, aliases.csv and report.html."""
    folder = tmp_path_factory.mktemp("report")
    add_chunk(folder / "store", [invented_news()])
    (folder / "aliases.csv").write_text("Мэрия,Анна Светлова\n", "utf-8")
    settings = ReportSettings(aliases=folder / "aliases.csv", by="month", title=ODD_TITLE)
    write_report(folder / "store", folder / "report.html", settings)
    return folder


@pytest.fixture(scope="package")
def browser(downloads):
    if not find_browser():
        pytest.skip("needs the browser on PATH")
    with launched(downloads) as browser:
        yield browser
