"""All people, numbers and news here are invented."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from attitude_core.io.secrets import without_secrets
from attitude_core.sources.news import Document
from attitude_core.sources.news.records import PRIVATE_CHAT

RECORD = {"text": "Выдумка", "topic": "Мир", "tags": ["Перу", "Чили"], "views": 7}
PRIVATE = {"authorPhone": "5550100", "lat": "55.7", "api_key": "k", "note": "+7 (900) 555-01-00", "html": "я" * 400}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_other_columns_are_kept_without_personal_details(read, suffix):
    pq.write_table(pa.Table.from_pylist([RECORD | PRIVATE]), parquet := io.BytesIO())
    [document] = read(f"a.{suffix}", parquet.getvalue() if suffix == "parquet" else json.dumps(RECORD | PRIVATE))
    assert document.columns == {"topic": "Мир", "tags": "Перу; Чили", "views": "7"}


@pytest.mark.parametrize("sort_keys", [False, True])
def test_only_channels_and_public_groups_are_read_unless_asked(read, sort_keys):
    private = ["personal_chat", "saved_messages", "bot_chat", "private_group", "private_supergroup", "replies"]
    public = ["public_channel", "private_channel", "public_supergroup"]
    chats = [{"type": kind, "messages": [{"type": "message", "text": f"Текст {kind}"}]} for kind in private + public]
    export = json.dumps({"chats": {"list": chats}}, sort_keys=sort_keys)
    records = read("result.json", export)
    assert [(record.reason, record.record) for record in records[:6]] == [(PRIVATE_CHAT, "")] * 6
    assert [record.text for record in records[6:]] == [f"Текст {kind}" for kind in public]
    assert [type(record) for record in read("result.json", export, private_chats=True)] == [Document] * 9


def test_a_rejected_record_keeps_no_phone_number_or_location(read):
    shared = {"contact_information": {"phone_number": "5550100"}, "location_information": {"latitude": 55.7}}
    [message] = read("result.json", json.dumps({"messages": [{"id": 1, "type": "message", "text": ""} | shared]}))
    assert message.record == '{"id": 1, "type": "message"}'
    _, broken = read("a.jsonl", '{"text": "Да"}\n' + json.dumps(shared | {"note": "Звоните 8 900 555-01-00"})[:-1])
    assert "phone_number" in broken.record
    assert "55" not in broken.record


@pytest.mark.parametrize(
    ("given", "public"),
    [
        ("s3://KEY:a/b+c@news/a b.csv?region=ru&session_token=x", "s3://news/a b.csv?region=ru"),
        ("Can't reach abfs://box@me.example/a?sv=1&sig=x%3D: no.", "Can't reach abfs://box@me.example/a: no."),
        ("abfss://box:key@me.example/a", "abfss://box@me.example/a"),
        ("hdfs://host:9000/a@b/?.csv", "hdfs://host:9000/a@b/?.csv"),
        ("models:/attitudes@champion", "models:/attitudes@champion"),
    ],
)
def test_a_uri_loses_its_secrets(given, public):
    assert without_secrets(given) == public
