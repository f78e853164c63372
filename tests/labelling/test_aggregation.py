import csv
import json

import pytest

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.labelling.exchange import read_items
from attitude_core.sources.corpora.answers import read_answers
from attitude_core.sources.corpora.catalogue import open_corpus
from tests.labelling.helpers import (
    FIXTURES,
    NEG,
    NEU,
    POS,
    UNSURE,
    item,
    label_studio_export,
    pair,
    save,
    toloka_results,
    varied,
)


@pytest.fixture
def aggregate(tmp_path):
    def run(rows, *options, name="export.json"):
        with pytest.raises(SystemExit) as stop:
            main(["label", "aggregate", str(save(tmp_path / name, rows)), "--out", str(tmp_path / "out"), *options])
        return stop.value.code or json.loads((tmp_path / "out/report.json").read_bytes())

    return run


def test_a_real_label_studio_export_gives_the_stored_corpus(aggregate, tmp_path):
    aggregate(json.loads((FIXTURES / "invented-label-studio-export.json").read_bytes()))
    stored = list(read_answers(FIXTURES / "invented-corpus"))
    assert list(read_answers(tmp_path / "out")) == stored
    assert stored[0].attitudes == {("Олег Ремезов", "Норвель"): "neg", ("Норвель", "Олег Ремезов"): "pos"}
    [(name, parts)] = open_corpus(str(FIXTURES / "invented-corpus")).items()
    assert (name, [part() for part in parts]) == ("invented-corpus", [stored])


def test_a_label_says_nothing_of_the_other_names_in_its_sentence(aggregate, tmp_path, pipeline):
    aggregate(label_studio_export([pair()], lambda _: (NEU, NEG)))
    [example] = examples(feature_table("", list(read_answers(tmp_path / "out")), pipeline))
    assert (example.names, example.terms.mentions["entity"].tolist()) == (["Чили", "Лугова"], [0, 1, -1])
    assert [example.labels.statements[["subject", "object", "label"]].tolist(), len(example.labels.tones)] == [
        [(1, 0, 1)],
        0,
    ]


def test_the_table_by_source_counts_labels_and_distinct_names(aggregate, capsys):
    answers = {item(1): POS, item(2): NEG, item(3, "ЛУГОВА", "slovo"): POS, item(4, "Ручьёв", "slovo"): NEU}
    answers[item(5)] = UNSURE
    report = aggregate(toloka_results(list(answers), lambda asked: (answers[asked],)), name="results.tsv")
    assert [list(row.values()) for row in report["sources"]["sentiment"]] == [
        ["slovo", 1, 1, 0, 2, 0, 0, 2],
        ["vestnik", 1, 0, 1, 1, 0, 0, 1],
        ["Total", 2, 1, 1, 2, 0, 0, 2],
    ]
    assert "can't tell 1, tie 0, no majority 0.\nAgreement 1.000, Krippendorff's alpha 1.000" in capsys.readouterr().out


def test_a_lone_labeller_is_an_option_and_a_failed_run_keeps_the_corpus(aggregate, tmp_path):
    export = label_studio_export([item(1), item(2)], varied, [1])
    report = aggregate(export, "--lone")
    assert (report["labelled"], report["agreement"], report["alpha"]) == (2, None, None)
    assert "--lone" in aggregate(export)
    assert len(list(read_answers(tmp_path / "out"))) == 2


def test_hasty_pages_go_to_review_as_text_and_their_items_can_be_asked_again(aggregate, tmp_path):
    items = [item(1, "=1+1"), item(2), item(3, role="control")]
    rows = toloka_results(items, varied, "ab") + toloka_results(items, varied, "c", seconds=29)
    assert "No item got a label" in aggregate(rows, "--again", str(tmp_path / "again.tsv"), name="results.tsv")
    assert sorted(read_items(tmp_path / "again.tsv")) == sorted(items)
    with (tmp_path / "out/review.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["batch"], first["reason"], first["about"]) == ("c#page1", "29.0 seconds for a page", "'=1+1")
    assert aggregate(rows, "--accept", "c#page1", name="results.tsv")["labelled"] == 2


def test_another_folder_is_not_written_into(aggregate, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.json").write_text("mine")
    assert "something other than a corpus" in aggregate(label_studio_export([item(1)], varied))
    assert (tmp_path / "out/report.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version":1', '"format_version":2', "Upgrade attitudes"),
        ("format_version", "version", "line 1"),
        ('"neg"', '"bad"', "line 2: attitudes"),
        ("[[0,12,", "[[0,1200,", "line 2: .*outside the text"),
    ],
)
def test_a_damaged_or_newer_corpus_is_refused(tmp_path, old, new, message):
    text = (FIXTURES / "invented-corpus/answers.jsonl").read_text("utf-8")
    (tmp_path / "answers.jsonl").write_text(text.replace(old, new), "utf-8")
    with pytest.raises(AttitudesError, match=message):
        list(read_answers(tmp_path))
