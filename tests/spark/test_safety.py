"""What must not be lost, counted twice, leaked or passed as healthy, from end to end. All news here is invented."""

import gzip
import json
import os

import pyarrow as pa
import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.spark.chunks import outdated
from attitude_core.spark.trial import try_model
from attitude_core.spark.workers import Executors
from attitude_core.store import Store
from attitude_core.store.format import RESULT
from benchmarks.report import add_chunk, scored_document
from benchmarks.servers import SECRET
from benchmarks.synthetic import article, articles, write_news
from tests.spark.test_score import exit_code, run_score
from tests.store.test_upkeep import everything_in


def texts(out):
    found = Store.open(out).documents(["text"]).read_all()["text"].to_pylist()
    assert len(found) == sum(Store.open(out).models.values())
    return sorted(found)


@pytest.mark.usefixtures("either_workers")
def test_an_ordinary_archive_loses_nothing_and_counts_nothing_twice(tmp_path):
    news, out = tmp_path / "news", tmp_path / "store"
    section = [article(number) | {"url": "https://a.example/news", "date": "2024-05-13"} for number in range(30)]
    page = {"url": "https://a.example/1", "date": "2024-05-13T10:00", "text": "Франция осудила Турцию."}
    wrong, gone = page | {"url": "https://a.example/2"}, page | {"url": "https://a.example/3", "text": "Тайна Чили."}
    row = {"source": "Вестник", "id": 1, "date": "2024-05-13", "text": "Греция поддержала Кипр.", "topic": "Мир"}
    late = {"date": "2024-05-13T22:30:00Z", "text": "Индия поддержала Непал."}
    first = write_news(news / "1.jsonl", [*section, page, wrong, gone, row, late])
    whole = "Япония поблагодарила Бразилию за помощь."
    (news / "half.txt").write_text(whole[:-7], "utf-8")
    chats = [{"type": "personal_chat", "messages": [{"type": "message", "text": "Пароль от почты"}]}]
    (news / "result.json").write_text(json.dumps({"chats": {"list": chats}}))
    (news / "_2023").mkdir()
    run = run_score(news, out)
    assert (run.status, run.scored, run.undated, run.sources) == ("ok", 36, 1, {"a.example": 33, "Вестник": 1, "": 2})
    assert run.passed_over == {"message in a private chat": 1, "name starts with . or _": 1}
    assert [("topic", "Мир")] in Store.open(out).documents(["columns"]).read_all()["columns"].to_pylist()

    assert exit_code("delete", out, "--url", "http://www.a.example/3/") == 0
    (news / "half.txt").write_text(whole, "utf-8")
    others = [page | {"text": "404 Not Found"}, row | {"date": "2019-01-01", "text": "Перу осудило Чили."}]
    right = wrong | {"text": "Франция поддержала Турцию."}
    write_news(news / "2.jsonl", [*others, right, gone | {"text": "Тайна Чили и Перу."}])
    run = run_score(news, out)
    assert (run.scored, run.edited, run.reprints) == (4, 2, 0)
    expected = sorted([whole, *(record["text"] for record in (*section, page, row, late, *others, right))])
    assert texts(out) == expected

    assert exit_code("compact", out) == 0
    (news / "1.jsonl.gz").write_bytes(gzip.compress(first.read_bytes()))
    first.unlink()
    assert run_score(news, out).scored == 0
    odd = write_news(news / os.fsdecode("ночь.jsonl".encode("cp1251")), [late])
    assert exit_code("score", odd, "--out", out, "--timezone", "UTC") == 0
    assert texts(out) == expected
    assert "Тайна" not in everything_in(Location.parse(out))
    assert "Пароль" not in everything_in(Location.parse(out))


@pytest.mark.usefixtures("either_workers")
def test_an_alarm_stands_until_its_file_is_mended_or_it_is_acknowledged(tmp_path):
    news, out = tmp_path / "news", tmp_path / "store"
    write_news(news / "good.jsonl", articles(0, 100))
    errors = write_news(
        news / "a.jsonl", [{"url": f"https://a.example/{n}", "text": "403 Forbidden"} for n in range(5)]
    )
    empty = write_news(news / "b.jsonl", [{"url": f"https://b.example/{n}", "text": ""} for n in range(4)])
    problems = run_score(news, out).problems
    assert [problem.partition(",")[0] for problem in problems] == [
        "4 of 4 new records from b.example were rejected",
        "5 of 5 new records from a.example have no Russian text",
    ]
    assert run_score(news, out).problems == problems

    write_news(errors, [article(100)], "a")
    write_news(empty, [article(101)])
    assert run_score(news, out).problems == problems[1:]
    assert exit_code("acknowledge", out) == 0
    assert run_score(news, out).status == "ok"


def test_a_model_that_would_erase_the_findings_is_stopped(spark, tmp_path):
    class Blind:
        id = "blind"

        def extract(self, titles, texts):
            return pa.Table.from_pylist([{}] * len(texts), RESULT)

    found = [("Перу", "Чили", "neg", 0.9, "осудило")]
    add_chunk(tmp_path, [[scored_document(str(n), found, {"Перу": "LOC", "Чили": "LOC"}) for n in range(6)]])
    with pytest.raises(AttitudesError, match="finds 0 attitudes where there are 6"):
        try_model(Executors(spark.sparkContext), Blind(), Store.open(tmp_path), outdated("blind", None, None))


def test_news_and_a_store_on_s3(spark, s3_uri, tmp_path, capsys):
    news, out, table = s3_uri("новости"), s3_uri("моя папка/store"), s3_uri("моя папка/итог 1.jsonl")
    for number, name in enumerate(["a.jsonl", "2024/май/b.jsonl"]):
        content = write_news(tmp_path / "file", [article(number), "{broken"]).read_bytes()
        (Location.parse(news) / name).write_bytes(content)
    assert exit_code("score", news, "--out", out) == 0
    assert exit_code("delete", out, "--url", article(0)["url"]) == 0
    assert article(0)["text"] in everything_in(Location.parse(out))
    for command in ("compact", "verify", "runs"):
        assert exit_code(command, out) == 0
    assert exit_code("export", out, "--table", "documents", "--to", table) == 0
    assert json.loads(Location.parse(table).read_bytes())["url"] == article(1)["url"]
    assert exit_code("report", out, "--to", s3_uri("отчёт.html")) == 0
    assert Location.parse(s3_uri("отчёт.html")).read_bytes().startswith(b"<!doctype html>")
    kept = everything_in(Location.parse(out)) + "".join(capsys.readouterr())
    assert article(0)["text"] not in kept
    assert SECRET[-6:] not in kept
