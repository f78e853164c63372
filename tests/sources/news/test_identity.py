import json

import pytest


@pytest.fixture
def document(read):
    return lambda **fields: read("a.jsonl", json.dumps({"text": "Выдумка"} | fields))[0]


def test_stored_ids_never_change(document):
    assert document(url="https://example.org/1").doc_id == "url-be98b2c7080985aeb355500b80475bed"
    assert document(source="Вестник", id=5).doc_id == "id-c7270ebfb80c517a4eb37b9c02e222c1"
    assert document().doc_id == "text-b624388a2e0c9248db59c3d5a776404d"


@pytest.mark.parametrize(
    "url",
    [
        "http://WWW.Example.org/мир/1/",
        " example.org/мир/1?utm_source=tg ",
        "https://example.org:443/%D0%BC%D0%B8%D1%80/1",
        "https://example.orghttps://example.org/мир/1",
    ],
)
def test_spellings_of_one_url_are_one_document(document, url):
    edited = document(url=url, text="Правка")
    assert (edited.doc_id, edited.source) == (document(url="https://example.org/мир/1").doc_id, "example.org")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"url": "https://example.org/?p=1"}, {"url": "https://example.org/?p=2"}),
        ({"url": "https://example.org/live#1"}, {"url": "https://example.org/live#2"}),
        ({"url": "https://example.org/Ab"}, {"url": "https://example.org/aB"}),
        ({"url": "https://example.org/a%2Fb"}, {"url": "https://example.org/a/b"}),
        ({"url": "https://example.org/%E0"}, {"url": "https://example.org/%E1"}),
        ({"source": "Вестник", "id": 5}, {"source": "Курьер", "id": 5}),
        ({"source": "Вестник"}, {"source": "Курьер"}),
        ({"date": "2024-05-13"}, {"date": "2024-05-14"}),
        ({"title": "а б", "text": "в"}, {"title": "а", "text": "б в"}),
    ],
)
def test_different_records_get_different_ids(document, one, other):
    assert document(**one).doc_id != document(**other).doc_id


@pytest.mark.parametrize(
    "shared",
    [
        {"id": 1},
        {"url": "-"},
        {"url": "нет ссылки"},
        {"url": "https://example.org/"},
        {"url": "https://t.me/s/vestnik"},
        {"source": "Вестник", "id": "1,23457E+17"},
        {"source": "Вестник", "id": "NULL"},
    ],
)
def test_a_value_that_many_records_share_does_not_join_them(document, shared):
    assert document(**shared, text="Раз").doc_id != document(**shared, text="Два").doc_id


@pytest.mark.parametrize(("first", "second"), [(5, "5"), (5, 5.0), (2**63 + 1, str(2**63 + 1))])
def test_an_edit_keeps_the_id_of_its_source(document, first, second):
    assert document(source="Вестник", id=first).doc_id == document(source="ВЕСТНИК", id=second, text="Правка").doc_id


def test_source_comes_from_column_host_or_channel(document):
    assert document(source={"name": "Вестник"}, url="https://example.org/1").source == "Вестник"
    assert document(source="https://www.example.org/1").source == "example.org"
    assert document(url="https://t.me/s/Vestnik/5").source == "t.me/vestnik"
