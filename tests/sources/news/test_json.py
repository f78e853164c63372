"""The news here is invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_DOCUMENT_CHARS, MAX_RECORD_BYTES
from attitude_core.sources.news import ROUTINE_REASONS, Document, json_file

RECORDS = [{"title": "Раз", "text": "Франция осудила Турцию."}, {"Title": "Два", "CONTENT": "Греция\u2028и Кипр."}]
ONE, TWO = (json.dumps(record, ensure_ascii=False) for record in RECORDS)
WAYS = {
    "lines.json": f"{ONE}\n{TWO}",
    "lines.txt": f"{ONE}\n{TWO}",
    "windows.jsonl": f"\ufeff{ONE}\r\n\r\n\ufeff{TWO}\r\n",
    "glued.jsonl": f"{ONE}{TWO}\n",
    "powershell.jsonl": f"{ONE}\r\n{TWO}\r\n".encode("utf-16"),
    "list.json": json.dumps(RECORDS, indent=2),
    "list.jsonl": f"[\n{ONE},\n{TWO}\n]",
    "indented.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "api.json": json.dumps({"status": "ok", "response": {"total": 2, "articles": RECORDS}}),
    "status-message.json": json.dumps({"message": "ok", "articles": RECORDS}),
}
CHANNEL = {
    "name": "Вестник",
    "type": "public_channel",
    "id": 77,
    "messages": [
        {"id": 1, "type": "service", "date": "2024-05-13T09:00:00", "title": "Вестник", "text": ""},
        {
            "id": 2,
            "type": "message",
            "date": "2024-05-13T16:30:00",
            "date_unixtime": "1715599800",
            "text": [{"type": "bold", "text": "Франция"}, " осудила ", {"type": "text_link", "text": "Турцию"}],
        },
        {"id": 3, "type": "message", "date": "2024-05-14T10:00:00", "text": "Старый формат"},
        {"id": 4, "type": "message", "date": "2024-05-14T11:00:00", "photo": "photos/1.jpg", "text": ""},
        {"id": 5, "type": "unsupported"},
        {
            "id": 6,
            "type": "message",
            "rich_message": {
                "blocks": [
                    {"type": "heading", "text": {"type": "plain", "text": "Раз"}},
                    {"type": "list", "items": [{"text": ["Два ", {"type": "bold", "text": "три"}]}]},
                ]
            },
        },
    ],
}


def texts(records):
    return [record.text if isinstance(record, Document) else (record.position, record.reason) for record in records]


@pytest.mark.parametrize("name", WAYS)
def test_as_programs_save_it(read, name):
    assert [(d.title, d.text) for d in read(name, WAYS[name])] == [tuple(record.values()) for record in RECORDS]


@given(
    st.lists(st.text('Яж "\\{}[],\n😀', max_size=30).map("Текст {}".format)), st.sampled_from([None, 1]), st.booleans()
)
def test_a_list_is_read_whatever_the_size_of_the_pieces(read, values, indent, escaped):
    content = {"total": 12345.5e10, "items": [{"text": value, "ok": True} for value in values]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_file, "HEAD_BYTES", 8)
        assert texts(read("a.json", json.dumps(content, indent=indent, ensure_ascii=escaped))) == values


@given(
    st.dictionaries(
        st.sampled_from(["title", "url", "date", "time", "source", "id"]),
        st.recursive(
            st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=5),
            lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "$date"]), inner),
            max_leaves=3,
        ),
    )
)
def test_any_record_is_accounted_for_in_storable_text(read, fields):
    [record] = read("a.jsonl", json.dumps({"text": "Раз"} | fields))
    assert all(value.encode().decode() == value for value in record if isinstance(value, str))


def test_a_bad_line_costs_that_line(read):
    lines = [
        '{"text": "обры',
        "[1, 2]",
        '{"text": {"ru": "Раз"}}',
        '{"text": null, "title": " "}',
        '{"title": "Раз", "story": "Текст под чужим именем"}',
        "[" * 5000,
        json.dumps({"text": "я" * (MAX_DOCUMENT_CHARS + 1)}),
        ONE,
    ]
    *rejected, document = read("a.jsonl", "\n".join(lines))
    reasons = ["invalid JSON", "not an object", "not text", "empty", "no text column", "invalid JSON", "too long"]
    assert texts(rejected) == list(enumerate(reasons, 1))
    assert [record.record for record in rejected] == [line[:10_000] for line in lines[:-1]]
    assert document.title == "Раз"


@pytest.mark.parametrize(("name", "layout"), [("a.jsonl", "{}"), ("a.json", "[{}]")])
def test_what_pandas_and_javascript_leave_is_read(read, name, layout):
    [document] = read(name, layout.format('{"title": NaN, "text": "Раз\\ud83d\tдва", "url": NaN}'))
    assert (document.title, document.text, document.url) == ("", "Раз \tдва", None)


@pytest.mark.parametrize(("name", "layout"), [("a.jsonl", "{}\n{}\n{}"), ("a.json", "[{},{},{}]")])
def test_an_oversized_record_costs_that_record(read, name, layout):
    huge = json.dumps({"tags": ["]"], "text": 'a"}' + "a" * 2 * MAX_RECORD_BYTES + "\\"})
    records = read(name, layout.format(ONE, huge, ONE))
    assert texts(records) == [RECORDS[0]["text"], (2, "too long"), RECORDS[0]["text"]]


@pytest.mark.parametrize("ending", ['{"text": "обры', '{"text": oops}, {"text": "Три"}]', ""])
def test_a_broken_list_gives_what_came_before_and_names_the_line(stream, ending):
    records = stream("a.json", f"[\n{ONE},\n{ending}")
    assert next(records).title == "Раз"
    with pytest.raises(AttitudesError, match=r"a\.json is not valid JSON at line 3"):
        next(records)


def test_a_body_under_an_unknown_name_is_an_error_and_not_a_headline(stream, read):
    content = '{"title": "Раз", "story": "Два"}'
    with pytest.raises(AttitudesError, match=r"no text column.*'title', 'story'"):
        next(stream("a.jsonl", content))
    assert texts(read("a.jsonl", content, text_column="story")) == ["Два"]
    assert [(d.title, d.text) for d in read("a.jsonl", '{"title": "Раз"}')] == [("Раз", "")]


def test_lists_inside_an_article_are_not_articles(read):
    article = {"items": [{"name": "тег"}], "text": "Раз", "news": [{"text": "Читайте также"}]}
    assert texts(read("a.jsonl", json.dumps(article))) == ["Раз"]
    assert texts(read("a.json", json.dumps(dict(reversed(article.items())), indent=1)))[-1] == "Раз"
    del article["items"]
    assert texts(read("a.json", json.dumps(article, indent=1))) == ["Раз"]


@pytest.mark.parametrize("layout", [{}, {"indent": 1}, {"sort_keys": True}])
def test_telegram_channel(read, layout):
    records = read("result.json", json.dumps(CHANNEL, **layout), text_column="meant for other files")
    documents = [record for record in records if isinstance(record, Document)]
    assert [(d.source, d.text, d.date and d.date.isoformat()) for d in documents] == [
        ("Вестник", "Франция осудила Турцию", "2024-05-13T14:30:00+03:00"),
        ("Вестник", "Старый формат", "2024-05-14T10:00:00+03:00"),
        ("Вестник", "Раз\nДва три", None),
    ]
    assert [record.position for record in records if getattr(record, "reason", None) in ROUTINE_REASONS] == [1, 4, 5]


def test_telegram_ids_follow_the_channel_and_not_its_name(read):
    account = {
        "about": "…",
        "contacts": {"list": [{"first_name": "Анна"}]},
        "chats": {"about": "…", "list": [CHANNEL, CHANNEL | {"id": 78}]},
        "left_chats": {"list": [CHANNEL | {"name": "Новый вестник"}]},
    }
    records = read("result.json", json.dumps(account, indent=1))
    first, namesake, renamed = records[1::6]
    assert len(records) == 18
    assert first.doc_id == renamed.doc_id != namesake.doc_id
    assert renamed.source == "Новый вестник"
