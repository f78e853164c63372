"""Small stores of invented news, written with no Spark and no model."""

import json
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from attitude_core.export import export_table
from attitude_core.io.location import Location
from attitude_core.store.format import TABLES
from attitude_core.store.writer import open_or_create, write_part, writing

PEOPLE = ("Анна Светлова", "Светлова")
BODIES = ("Кремль", "Вестник")


def span(text):
    return {"field": "text", "start": ord(text[0]), "end": ord(text[0]) + len(text), "text": text}


def finding(label, confidence, sentences):
    return {"label": label, "confidence": confidence, "evidence": [span(sentence) for sentence in sentences]}


@pytest.fixture
def document():
    """Attitudes are (subject, object, label, confidence, *sentences); sentiments have one name in place of two."""

    def make(doc_id, mentions=(), attitudes=(), sentiments=(), **fields):
        entities = [
            {
                "name": name,
                "type": "PER" if name in PEOPLE else "ORG" if name in BODIES else "LOC",
                "mentions": [span(name)] * list(mentions).count(name),
            }
            for name in dict.fromkeys(mentions)
        ]
        return {
            "doc_id": doc_id,
            "url": f"https://example.org/{doc_id}",
            "title": "Выдуманная новость",
            "date": datetime(2024, 5, 12, 21, tzinfo=UTC),
            "source": "Вестник",
            "model": "test",
            "story": "s1",
            "reprint": False,
            "entities": entities,
            "attitudes": [{"subject": a[0], "object": a[1], **finding(*a[2:4], a[4:])} for a in attitudes],
            "sentiments": [{"entity": s[0], **finding(*s[1:3], s[3:])} for s in sentiments],
        } | fields

    return make


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def publish(store):
    def add_chunk(documents=(), rejected=()):
        with writing(open_or_create(Location.parse(store)), "run") as writer:
            chunk = writer.new_chunk("test")
            chunk.models = {"test": chunk.models.get("test", 0) + len(documents)}
            for table, rows in (("documents", documents), ("rejected", rejected)):
                chunk.parts.append(write_part(writer.scratch, table, [pa.Table.from_pylist(rows, TABLES[table])]))
            writer.publish(chunk)

    return add_chunk


@pytest.fixture
def exported(store, tmp_path):
    """A table's rows, or only the named columns of each."""

    def rows(table, *columns, aliases=None, **options):
        if aliases is not None:
            options["aliases"] = tmp_path / "aliases.csv"
            options["aliases"].write_text(aliases, "utf-8")
        export_table(store, table, tmp_path / "out.jsonl", **options)
        records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
        return [tuple(record[column] for column in columns) for record in records] if columns else records

    return rows
