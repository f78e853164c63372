import json
import shutil

import pytest

from attitude_core.cli import demo
from attitude_core.errors import AttitudesError
from attitude_core.export import export_table
from attitude_core.nn import bundle
from attitude_core.spark.score import ScoreSettings, score
from attitude_core.store import Store
from benchmarks.report import add_chunk, scored_document


def test_the_demo_runs_where_it_ran_with_an_earlier_model(spark, tmp_path, capsys):
    earlier, out = shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model"), tmp_path / "demo"
    bundle.write(
        earlier, (earlier / bundle.WEIGHTS).read_bytes(), **bundle.read_manifest(earlier) | {"name": "earlier"}
    )
    score([str(demo.SAMPLE)], out / "store", ScoreSettings(model=str(earlier)))
    (out / "report.html").write_text(f"<title>Attitudes: {demo.TITLE}</title>")
    (out / "notes.txt").write_text("mine")

    demo.demo(out)

    printed = capsys.readouterr().out
    assert Store.open(out / "store").models == {bundle.model_id(bundle.DEFAULT_MODEL): 40}
    export_table(out / "store", "attitudes", tmp_path / "attitudes.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "attitudes.jsonl").read_bytes().splitlines()]
    assert rows and all(row["evidence"][0]["text"] in printed for row in rows if not row["reprint"])
    assert "Invented news" in printed and printed.endswith(f"{out / 'report.html'}\n")
    head = (out / "report.html").read_text("utf-8")[:2000]
    assert head.startswith("<!doctype html>") and f"<title>Attitudes: {demo.TITLE}</title>" in head
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["demo", "demo/report.html", "demo/store/notes.txt"])
def test_a_file_of_the_user_stops_the_demo(spark, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(AttitudesError, match="demo"):
        demo.demo(tmp_path / "demo")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_invented_news_is_never_added_to_a_store_of_the_user(tmp_path):
    add_chunk(tmp_path / "store", [[scored_document("1", [], {}, file="archive.csv")]])
    with pytest.raises(AttitudesError, match="other news"):
        demo.demo(tmp_path)
    assert Store.open(tmp_path / "store").models == {"invented": 1}
