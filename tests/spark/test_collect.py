"""The collect and featurize jobs from end to end, on invented news."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.papers.vectors import read_vectors
from attitude_core.sources.corpora.collected import Corpus
from attitude_core.spark.collect import CollectSettings, collect
from attitude_core.spark.featurize import featurize
from tests.sources.corpora.test_collected import FORMAT_1
from tests.sources.corpora.test_public import V2
from tests.supervision.invented import NEWS, write_archive, write_lexicon

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture(autouse=True)
def _lexicon(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(write_lexicon(tmp_path / "data")))


@pytest.fixture
def corpus(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "corpus")


def by_title(folder):
    return {row["sentences"][0]["text"]: row for row in Corpus.open(Location.parse(folder)).rows()}


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def test_pairs_are_mined_with_each_story_counted_once(tmp_path):
    corrected = {"url": "https://news.example/4", "date": "2024-06-01", "title": "Порт открыт", "text": "Исправлено."}
    news = write_archive(tmp_path / "news.jsonl", [*NEWS, NEWS[0]], [corrected, {"text": "Без заголовка."}, "{"])
    counts = collect([str(news)], tmp_path / "corpus", CollectSettings(min_share=0.7)).counts

    assert (tmp_path / "corpus" / "pairs.csv").read_text("utf-8-sig").splitlines()[1:] == ["Франция,Турция,neg,3,1"]
    expected = {"records": 12, "repeats": 1, "titles": 10, "passed": 6}
    expected |= {"frames": 5, "agree": 4, "conflict": 1, "reprints": 1, "documents": 3, "sentences": 2}
    assert {name: counts[name] for name in expected} == expected
    rows = by_title(tmp_path / "corpus")
    assert sorted(rows) == sorted(title for title, _ in NEWS[:3])
    assert rows[NEWS[0][0]]["url"] == "https://news.example/0"
    assert rows[NEWS[2][0]]["attitudes"][0]["turned_by"] == "object-first"


def test_a_few_posts_go_from_collect_to_a_promoted_model_that_scores(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    write_archive(tmp_path / "posts.jsonl", [("", f"{title}. {text}") for title, text in NEWS])
    member = "{network: {width: 16}, schedule: {epochs: 1}, corpora: {posts: {heads: [attitudes]}}}"
    (tmp_path / "own.yaml").write_text(f"{{name: own, features: features, out: model, members: [{member}]}}")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    job = Path(__file__).parents[2] / "jobs/collect.py"
    submit = ["spark-submit", "--master", "local[1]", job, "posts.jsonl", "--out", "posts"]
    assert "made by --rule frames" in subprocess.check_output(submit, text=True)
    for command in (
        "featurize posts --out features",
        "train own.yaml",
        "compare",
        "promote own",
        "score posts.jsonl --out store --model models:/attitudes@champion",
    ):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(command.split())
    assert "models:/attitudes@champion is version 1" in capsys.readouterr().out
    row = by_title(tmp_path / "posts")[f"{NEWS[0][0]}."]
    assert [sentence["number"] for sentence in row["sentences"]] == [0, 2, 5]
    assert row["sentences"][1]["start"] == f"{NEWS[0][0]}. {NEWS[0][1]}".index("Франция считает")


def test_a_given_list_alone_replaces_the_corpus(corpus, tmp_path, capsys):
    news, pairs = write_archive(tmp_path / "news.jsonl"), tmp_path / "pairs.csv"
    pairs.write_text("Марианна,Турция,neg\nКипр,Япония,pos\n", "utf-8")
    (tmp_path / "aliases.csv").write_text("Марианна,Франция\n", "utf-8")
    options = ["--pairs", pairs, "--aliases", tmp_path / "aliases.csv", "--rule", "pairs"]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, ["collect", news, "--out", corpus, *options])))

    rows = by_title(corpus)
    assert len(rows) == 5
    assert [(a["label"], a["rules"]) for a in rows[NEWS[6][0]]["attitudes"]] == [("neg", ["pairs"])]
    assert sorted(file.name for file in corpus.iterdir()) == ["edition-00002", "pairs.csv"]
    printed = capsys.readouterr()
    assert "rules conflict" in printed.out
    assert "line 2 (Кипр → Япония)" in printed.err


def test_an_archive_with_no_usable_title_leaves_the_corpus_untouched(corpus, tmp_path):
    before = contents(corpus)
    news = write_archive(tmp_path / "news.jsonl", NEWS[5:])
    with pytest.raises(SystemExit, match=r"no usable title, so nothing was written.*fires on no title"):
        main(["collect", str(news), "--out", str(corpus)])
    assert contents(corpus) == before


def test_an_unreadable_file_leaves_the_corpus_untouched(corpus, tmp_path):
    before = contents(corpus)
    write_archive(tmp_path / "news" / "1.jsonl")
    (tmp_path / "news" / "2.xlsx").write_bytes(b"\0" * 100)
    with pytest.raises(AttitudesError, match=r"2\.xlsx.*left as it was"):
        collect([str(tmp_path / "news")], corpus)
    assert contents(corpus) == before


def test_only_files_inside_the_corpus_are_passed_over(tmp_path):
    out = tmp_path / "corpus"
    backup = tmp_path / "backup" / out.relative_to(out.anchor)  # this path holds the whole of the corpus's
    backup.mkdir(parents=True)
    write_archive(backup / "news.jsonl")
    assert collect([str(backup)], out, CollectSettings(min_share=0.7)).counts["records"] == len(NEWS)


def test_any_error_in_one_file_costs_only_that_file(tmp_path):
    write_archive(tmp_path / "news" / "1.jsonl")
    pq.write_table(pa.table({"text": ["Выдумка."], "id": pa.array([2**62], pa.duration("s"))}), tmp_path / "news" / "2")
    made = collect([str(tmp_path / "news")], tmp_path / "corpus", CollectSettings(min_share=0.7))
    assert made.counts["records"] == len(NEWS)
    assert len(made.unreadable) == 1 and "OverflowError" in made.unreadable[0]


def test_collected_and_public_corpora_are_featurized_together(corpus, tmp_path):
    public, vectors, out = tmp_path / "public.txt", tmp_path / "own.vec", tmp_path / "features"
    public.write_text(V2, "utf-8")
    vectors.write_text("2 2\nосудить_VERB 1 0\nспо_NOUN 0 2\n", "utf-8")
    assert featurize([str(corpus), str(public)], str(out), vectors=vectors) == {"corpus": 5, "public": 2}

    rows = {" ".join(row["terms"]): row for row in pq.read_table(out).to_pylist()}
    title = rows["Франция осудила Южную Корею"]
    assert title["kinds"] == ["entity", "frame", "entity"]
    assert (title["lemmas"][1], title["parts_of_speech"][1], title["polarity"]) == ("осудить", "VERB", [0, -1, 0])
    assert [(mention["term"], mention["entity"]) for mention in title["mentions"]] == [(0, "#7"), (2, "#9")]
    assert rows["Франция считает , что Турция мешает Греции ."]["kinds"][:3] == ["entity", "word", "token"]
    assert read_vectors(out).lookup(["осудить", "спорить"]).tolist() == [[1, 0], [0, 2]]

    before = contents(out)
    (corpus / "edition-00001" / "part-00000.parquet").write_text("PAR1")
    with pytest.raises(AttitudesError, match="missing or damaged"):
        featurize([str(corpus)], str(out))
    assert contents(out) == before


def test_featurize_checks_what_it_is_given_before_any_work(corpus, tmp_path):
    (tmp_path / "corpus.txt").write_text(V2, "utf-8")
    (tmp_path / "empty.txt").touch()
    out = tmp_path / "features"
    for corpora, target, message in [
        ([corpus], corpus, "something other than features"),
        ([corpus, tmp_path / "corpus.txt"], out, "share the name"),
        ([tmp_path / "empty.txt"], out, "no labelled sentence"),
    ]:
        with pytest.raises(AttitudesError, match=message):
            featurize(list(map(str, corpora)), str(target))
    assert not out.exists()
