"""Reports of invented results, each built once on the shared Spark session, and a browser to open them."""

from datetime import UTC, datetime

import pytest

from attitude_core.spark.report.job import ReportSettings, write_report
from benchmarks.browser import chromium, find_chromium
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
    add(1, ODD_NAME, "Озерия", "neg", 6, ODD_SOURCE, title=ODD_TITLE, url=" JavaScript:alert(1)//https://a.example")
    return documents


@pytest.fixture(scope="package")
def odd():
    return {"subject": ODD_NAME, "title": ODD_TITLE, "source": ODD_SOURCE}


@pytest.fixture(scope="package")
def folder(spark, tmp_path_factory):
    """Holds store, aliases.csv and report.html."""
    folder = tmp_path_factory.mktemp("report")
    add_chunk(folder / "store", [invented_news()])
    (folder / "aliases.csv").write_text("Мэрия,Анна Светлова\n", "utf-8")
    settings = ReportSettings(aliases=folder / "aliases.csv", by="month", title=ODD_TITLE)
    write_report(folder / "store", folder / "report.html", settings)
    return folder


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        pytest.skip("needs Chromium or Chrome on PATH")
    with chromium() as browser:
        yield browser
