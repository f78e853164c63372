from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.store.format import Run
from attitude_core.store.writer import save_run

ALIASES = "Кремль,Россия\nМосква,РФ\n"


def test_each_row_carries_its_document(publish, document, exported):
    attitudes = [("Франция", "Турция", "neg", 0.9, "Раз", "Два")]
    publish([document("empty", date=None)])
    publish([document("a", ["Франция", "Турция", "Турция"], attitudes, [("Турция", "neg", 0.8, "Раз")], reprint=True)])
    shared = {
        "doc_id": "a",
        "url": "https://example.org/a",
        "title": "Выдуманная новость",
        "date": "2024-05-13T00:00:00+03:00",
        "source": "Вестник",
        "model": "test",
        "story": "s1",
        "reprint": True,
    }
    undated, dated = exported("documents")
    assert (undated["date"], dated) == (None, shared)
    [attitude] = exported("attitudes")
    assert [span["text"] for span in attitude.pop("evidence")] == ["Раз", "Два"]
    assert attitude == shared | {
        "subject": "Франция",
        "object": "Турция",
        "label": "neg",
        "confidence": 0.9,
        "basis": "text",
        **dict.fromkeys(("kind", "cue", "subject_words", "object_words", "subject_country", "object_country")),
        "stored_subject": "Франция",
        "stored_object": "Турция",
    }
    assert exported("sentiments", "doc_id", "entity", "label", "confidence") == [("a", "Турция", "neg", 0.8)]
    entities = exported("entities")
    assert [(row.pop("stored_entity"), row.pop("country")) for row in entities] == [("Франция", None), ("Турция", None)]
    assert entities == [
        shared | {"entity": "Франция", "type": "LOC", "mentions": 1, "label": "neu", "confidence": None},
        shared | {"entity": "Турция", "type": "LOC", "mentions": 2, "label": "neg", "confidence": 0.8},
    ]


def test_rows_stay_with_their_documents_across_batches(publish, document, exported):
    documents = [document(str(n), ["Иран", "Ирак"][: n % 3]) for n in range(2500)]
    publish(documents)
    expected = [(d["doc_id"], entity["name"]) for d in documents for entity in d["entities"]]
    assert exported("entities", "doc_id", "entity") == expected


def test_a_surname_joins_the_full_name_of_other_chunks_before_aliases_apply(publish, document, exported):
    publish([document("a", ["Светлова", "Иран"], [("Светлова", "Иран", "pos", 0.7, "Раз")])])
    assert exported("attitudes", "subject") == [("Светлова",)]
    publish([document(name, ["Анна Светлова"]) for name in "bcd"])
    assert exported("attitudes", "subject") == [("Анна Светлова",)]
    assert exported("attitudes", "subject", aliases="Анна Светлова,Оппозиция") == [("Оппозиция",)]


def test_aliased_entities_merge_within_a_document(publish, document, exported):
    attitudes = [
        ("Кремль", "Иран", "pos", 0.6, "Раз", "Два"),
        ("Россия", "Иран", "neg", 0.7, "Против"),
        ("Москва", "Иран", "pos", 0.9, "Три", "Два"),
        ("Иран", "Кремль", "neg", 0.5, "Ответ"),
        ("Кремль", "Москва", "pos", 0.99, "О себе"),
    ]
    sentiments = [("Кремль", "neg", 0.6, "Раз"), ("Москва", "pos", 0.8, "Два")]
    publish([document("a", ["Кремль", "Кремль", "Иран", "Россия", "Москва"], attitudes, sentiments)])
    rows = exported("attitudes", "subject", "object", "label", "confidence", "evidence", aliases=ALIASES)
    assert [(*row[:4], [span["text"] for span in row[4]]) for row in rows] == [
        ("Россия", "Иран", "pos", 0.9, ["Три", "Два", "Раз"]),
        ("Иран", "Россия", "neg", 0.5, ["Ответ"]),
    ]
    assert exported("sentiments", "entity", "label", aliases=ALIASES) == [("Россия", "pos")]
    assert exported("entities", "entity", "type", "mentions", "label", aliases=ALIASES) == [
        ("Россия", "LOC", 4, "pos"),
        ("Иран", "LOC", 1, "neu"),
    ]
    assert len(exported("attitudes")) == len(attitudes)


@pytest.mark.parametrize(
    ("aliases", "expected"),
    [
        ("кремль,россия", ["Россия", "Россия", "Вестник"]),
        ("Кремль,«вестник»", ["Вестник", "Россия", "Вестник"]),
        ("Кремль,Россия\nРФ,Восток", ["Восток", "Восток", "Вестник"]),
        ("Кремль,Россия\nРоссия,РФ", ["РФ", "РФ", "Вестник"]),
        ("Кремль,Власть\nВестник,власть", ["Власть", "Россия", "Власть"]),
    ],
)
def test_a_target_has_one_spelling(publish, document, exported, aliases, expected):
    publish([document(name, [name]) for name in ("Кремль", "Россия", "Вестник")])
    assert [name for (name,) in exported("entities", "entity", aliases=aliases)] == expected


def test_dates_are_in_the_zone_that_they_were_read_in(store, publish, document, exported):
    old = datetime(1914, 9, 16, tzinfo=ZoneInfo("Europe/Moscow")).astimezone(UTC)
    publish([document("a"), document("b", date=old)])
    assert exported("documents", "date") == [("2024-05-13T00:00:00+03:00",), ("1914-09-16T00:00:00+02:30",)]
    record = {"started": datetime.now(UTC), "release": "0", "inputs": [], "model": "test", "scored": 2}
    save_run(Location.parse(store), Run(id="run", options={"timezone": "Asia/Omsk"}, **record))
    assert exported("documents", "date")[0] == ("2024-05-13T03:00:00+06:00",)
    assert exported("documents", "date", timezone="UTC")[0] == ("2024-05-12T21:00:00+00:00",)
    with pytest.raises(AttitudesError, match="'Moscow' is not a time zone"):
        exported("documents", timezone="Moscow")


def test_rejected_records_name_their_file_readably(publish, exported):
    record = {"position": 3, "reason": "invalid JSON", "detail": "Expecting value", "record": "oops"}
    publish(rejected=[record | {"file": "file:///news/%D0%BC%D0%B0%D0%B9.jsonl"}])
    assert exported("rejected") == [record | {"file": "/news/май.jsonl"}]
