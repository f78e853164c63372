"""The score job from end to end, on invented news."""

import gzip
import json
import re
import shutil
from datetime import date

import pytest

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_SENTENCE_ENTITIES
from attitude_core.nn import bundle
from attitude_core.spark.score import ScoreSettings, score
from attitude_core.store import Store
from attitude_core.store.compaction import compact
from attitude_core.store.writer import OvertakenError
from attitude_core.tracking.client import tracking
from attitude_core.tracking.registry import log_model
from benchmarks.processes import exported
from benchmarks.synthetic import article, articles, write_news
from tests.cli.test_background import PRAISE, TALKS
from tests.store.test_store import FORMAT_1

pytestmark = pytest.mark.usefixtures("either_workers")

CROWD = {"url": "https://news.example/crowd", "text": "Франция, Турция, " * MAX_SENTENCE_ENTITIES + "Кипр."}
EDIT = article(1) | {"title": "Франция осудила Турцию", "text": "Исправлено."}


@pytest.fixture
def news(tmp_path):
    return tmp_path / "news"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def other_model(tmp_path):
    folder = shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model")
    (folder / bundle.MANIFEST).write_text(json.dumps(bundle.read_manifest(folder) | {"name": "other"}))
    return folder


def run_score(news, out, **settings):
    run = score([str(news)] if news else [], out, ScoreSettings(**settings))
    assert run.read == run.scored + run.already_stored + run.repeats + sum(run.rejected.values())
    return run


def stored(out, column):
    rows = Store.open(out).documents(["url", column]).read_all().to_pylist()
    by_name = {row["url"].rpartition("/")[2]: row[column] for row in rows}
    assert len(by_name) == len(rows) == sum(Store.open(out).models.values())
    return by_name


def exit_code(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    return stopped.value.code


def test_every_record_is_accounted_for_once(news, out):
    file = write_news(news / "a.jsonl", [*articles(0, 50), article(3), "{broken", "{broken", CROWD])
    run = run_score(news, out, chunk_size=30)
    assert (run.status, run.read, run.scored, run.repeats, run.reprints) == ("ok", 54, 50, 1, 1)
    assert sorted(run.rejected.values()) == [1, 2]
    assert run.chunks == [1, 2]
    assert run.attitudes == sum(map(len, stored(out, "attitudes").values())) > 0
    assert Store.open(out).runs() == [run]

    unchanged = run_score(news, out)
    assert (unchanged.files_unchanged, unchanged.read, unchanged.chunks) == (1, 0, [])

    write_news(file, [article(50), *file.read_text().splitlines(), "{broken"])
    grown = run_score(news, out)
    assert (grown.scored, grown.already_stored) == (1, 50)
    assert Store.open(out).rejected().read_all()["run"].to_pylist() == [run.id] * 3 + [grown.id]
    assert list((out / "_staging").iterdir()) == []


def test_late_and_edited_articles(news, out):
    old = write_news(news / "1.jsonl", articles(0, 5))
    run_score(news, out)
    late = article(2) | {"url": "https://other.example/late", "date": "2019-12-20"}
    write_news(news / "0.jsonl", [EDIT, late])
    run = run_score(news, out)
    assert (run.files_read, run.scored, run.edited) == (1, 2, 1)
    assert stored(out, "title")["1"] == EDIT["title"]
    assert stored(out, "story")["late"] == stored(out, "story")["2"]

    compact(Store.open(out))
    write_news(old, [article(5)], "a")
    run = run_score(news, out)
    assert (run.files_read, run.scored, run.already_stored) == (1, 1, 5)
    assert stored(out, "title")["1"] == EDIT["title"]


def test_a_change_of_model(news, out, other_model):
    first, second = bundle.model_id(bundle.DEFAULT_MODEL), bundle.model_id(other_model)
    write_news(news / "1.jsonl", [article(day) | {"date": f"2024-05-0{day}"} for day in (1, 2, 3)])
    run_score(news, out)
    stories = stored(out, "story")
    with pytest.raises(AttitudesError, match=f"scored with {first}.*--rescore"):
        run_score(news, out, model=str(other_model))

    day = date(2024, 5, 2)
    assert run_score(None, out, model=str(other_model), rescore=True, since=day, until=day).rescored == 1
    assert stored(out, "model") == {"1": first, "2": second, "3": first}
    assert Store.open(out).models == {first: 2, second: 1}
    assert run_score(news, out, model=str(other_model)).status == "ok"

    write_news(news / "2.jsonl", [article(1) | {"title": EDIT["title"], "date": "2024-05-01"}, article(4)])
    run = run_score(news, out, model=str(other_model), rescore=True)
    assert (run.rescored, run.scored) == (2, 2)
    assert Store.open(out).models == {second: 4}
    assert stored(out, "title")["1"] == EDIT["title"]
    assert stored(out, "story")["3"] == stories["3"]
    assert [run.status for run in Store.open(out).runs()] == ["ok", "failed", "ok", "ok", "ok"]


def test_an_alias_is_resolved_once_for_a_run(news, out, other_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    for folder in (other_model, bundle.DEFAULT_MODEL):
        log_model(folder, "attitudes")

    def promote(version):
        with tracking() as mlflow:
            mlflow.MlflowClient().set_registered_model_alias("attitudes", "champion", version)

    promote("1")
    write_news(news / "1.jsonl", articles(0, 4))
    score([str(news)], out, ScoreSettings(model="models:/attitudes@champion", chunk_size=2), lambda _: promote("2"))
    assert set(stored(out, "model").values()) == {bundle.model_id(other_model)}


@pytest.mark.parametrize("moment", ["Reading", "Read ", "Done"])
def test_of_two_runs_at_once_one_stops_and_nothing_is_stored_twice(news, out, moment):
    write_news(news / "1.jsonl", articles(0, 4))

    def start_another(progress):
        if progress.startswith(moment):
            run_score(news, out)

    with pytest.raises(OvertakenError):
        score([str(news)], out, ScoreSettings(chunk_size=2), start_another)
    assert sum(part.rows for _, part in Store.open(out).parts("documents")) == len(stored(out, "title")) == 4


def test_a_bad_file_is_reported_each_night_and_holds_nothing_up(news, out, capsys):
    write_news(news / "good.jsonl", articles(0, 3))
    (news / "table.csv").write_text("colour,size\nred,1\n")
    whole = gzip.compress(write_news(news.parent / "whole", articles(3, 200)).read_bytes())
    (news / "cut.jsonl.gz").write_bytes(whole[:-2000])
    assert exit_code("score", news, "--out", out) == 3
    errors = capsys.readouterr().err
    assert "cut.jsonl.gz" in errors
    assert re.search(r"table\.csv.*colour", errors)
    assert {"0", "1", "2"} <= stored(out, "title").keys()

    (news / "cut.jsonl.gz").write_bytes(whole)
    assert exit_code("score", news, "--out", out) == 3
    assert "cut.jsonl.gz" not in capsys.readouterr().err
    assert len(stored(out, "title")) == 200


def test_an_unusual_share_of_new_records_rejected_needs_attention(news, out):
    file = write_news(news / "1.jsonl", articles(0, 100))
    run_score(news, out)
    write_news(file, [article(100), *(f"{{broken {number}" for number in range(10))], "a")
    run = run_score(news, out)
    assert (run.status, run.scored) == ("needs attention", 1)
    assert run.problems[0].startswith("10 of 11 new records were rejected")


def test_no_input_is_an_error_and_makes_no_store(news, out):
    news.mkdir()
    for given in (news, news / "*.csv"):
        assert "No input matches" in exit_code("score", given, "--out", out)
    assert "is not a time zone" in exit_code("score", news, "--out", out, "--timezone", "Mars")
    assert "Add --rescore" in exit_code("score", news, "--out", out, "--since", "2024-05-01")
    assert not out.exists()


def test_format_1_takes_new_news(news, capsys):
    """Its ids, versions and signatures still match those that this release computes. The store lies among its news."""
    out = shutil.copytree(FORMAT_1 / "store", shutil.copytree(FORMAT_1 / "news", news) / "store")
    first = json.loads((news / "1.jsonl").read_text("utf-8").splitlines()[0])
    write_news(news / "3.jsonl", [first | {"url": "https://third.example/4"}])
    assert exit_code("score", news, "--out", out, "--mix-models") == 0
    assert re.search(r"scored +1 +\(0 edited, 1 reprints\)\n +already stored +3\n", capsys.readouterr().out)
    assert stored(out, "story")["4"] == stored(out, "story")["1"]
    assert exit_code("compact", out) == exit_code("runs", out) == 0
    assert re.fullmatch(r"4 documents, in .*\n(.* UTC  ok .*\n){3}", capsys.readouterr().out)


def test_one_file_in_any_order_is_scored_on_all_cores_and_oldest_first(news, out):
    write_news(news / "1.jsonl", [article(0) | {"date": None}, *(article(1 + n * 37 % 99) for n in range(99))])
    run_score(news, out, chunk_size=60)
    assert list(stored(out, "title")) == [*map(str, range(1, 100)), "0"]
    assert len([part for _, part in Store.open(out).parts("documents")]) == 4


def test_background_is_stored_with_its_basis_and_counts_as_another_model(news, out, tmp_path):
    write_news(news / "1.jsonl", [{"text": TALKS}, {"text": PRAISE}])
    (pairs := tmp_path / "pairs.csv").write_text("Норвегия,Колумбия,neg\nКолумбия,Норвегия,neg\n", "utf-8")
    score([str(news)], out, ScoreSettings(background=pairs))
    found = {(row["label"], row["basis"]) for row in exported(out)["attitudes"] if row["subject"] == "Норвегия"}
    assert found == {("neg", "background"), ("pos", "text")}
    with pytest.raises(AttitudesError, match="--rescore"):
        score([str(news)], out)
