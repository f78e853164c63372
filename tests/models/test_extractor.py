"""The shipped model, on invented news."""

import json
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_DOCUMENT_CHARS, MAX_SENTENCE_ENTITIES
from attitude_core.models import pipeline as reader
from attitude_core.models.extractor import Extractor
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.records import Article


def triples(result):
    return {(found["subject"], found["object"], found["label"]) for found in result["attitudes"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Норвегия раскритиковала Колумбию.", {("Норвегия", "Колумбия", "neg")}),
        ("Колумбию поблагодарила Норвегия.", {("Норвегия", "Колумбия", "pos")}),
        ("Колумбия была обвинена Норвегией во лжи.", {("Норвегия", "Колумбия", "neg")}),
        ("Норвегия не стала критиковать Колумбию.", set()),
        ("Норвегия раскритиковала Колумбию на форуме в Вене.", {("Норвегия", "Колумбия", "neg")}),
        ("Паром из Норвегии пришёл в Данию.", set()),
        ("Норвегія розкритикувала Колумбію.", set()),
    ],
)
def test_reads_what_the_sentence_says(extract, text, expected):
    assert triples(extract(text)) == expected


def test_one_attitude_for_a_pair_with_each_sentence_once(extract):
    said = "Норвегия осудила Колумбию."
    result = extract(f"Шёл дождь. {said} {said}", title="Норвегия обвинила Колумбию во лжи")
    [attitude] = result["attitudes"]
    assert sorted((span["field"], span["text"]) for span in attitude["evidence"]) == [
        ("text", said),
        ("title", "Норвегия обвинила Колумбию во лжи"),
    ]


def test_the_model_sees_no_names(extract):
    tones = [
        extract(f"{a} жёстко осудила {b}.")["attitudes"][0]["confidence"]
        for a, b in [("Россия", "Украину"), ("Бельгия", "Канаду")]
    ]
    assert tones[0] == tones[1]


PIECES = "Норвегия|осудила|помогла|Колумбию|Ивану Ветрову|Ветров|МИД|РФ|(|)|«|»|,|.".split("|")
TEXTS = st.lists(st.sampled_from([*PIECES, "\n", "<b>", "😀", "и", "Co", "-", "А."]), max_size=25).map(" ".join)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.builds(Article, TEXTS, TEXTS), min_size=1, max_size=4))
def test_results_are_well_formed_and_do_not_depend_on_the_batch(extractor, articles):
    for article, result in zip(articles, extractor.extract(articles), strict=True):
        assert "error" not in result
        names = [entity["name"] for entity in result["entities"]]
        findings = result["attitudes"] + result["sentiments"]
        assert len(set(names)) == len(names)
        assert all(
            a["subject"] != a["object"] and {a["subject"], a["object"]} <= set(names) for a in result["attitudes"]
        )
        assert all(finding["evidence"] for finding in findings)
        for span in [s for e in result["entities"] for s in e["mentions"]] + [
            s for f in findings for s in f["evidence"]
        ]:
            assert getattr(article, span["field"])[span["start"] : span["end"]] == span["text"]
        [alone] = extractor.extract([article])
        assert (alone["entities"], triples(alone)) == (result["entities"], triples(result))


def test_articles_past_a_limit_are_refused_and_their_neighbours_scored(extractor):
    crowd = ", ".join(["Перу"] * (MAX_SENTENCE_ENTITIES + 1))
    texts = ["я" * (MAX_DOCUMENT_CHARS + 1), f"Приехали {crowd}.", "Норвегия осудила Колумбию."]
    long, crowded, fine = extractor.extract([Article(text=text) for text in texts])
    assert long["error"].startswith("too long") and crowded["error"].startswith("too many entities")
    assert triples(fine) == {("Норвегия", "Колумбия", "neg")}


def test_evidence_from_an_endless_sentence_is_cut_around_the_pair(extract):
    filler = "шёл дождь, " * 300
    [attitude] = extract(f"Вчера {filler}Норвегия осудила Колумбию, {filler}")["attitudes"]
    assert "Норвегия осудила Колумбию" in attitude["evidence"][0]["text"]
    assert len(attitude["evidence"][0]["text"]) < 300


def test_a_fault_on_one_article_costs_that_article_alone(extractor, monkeypatch):
    tokenize = reader.tokenize_all
    monkeypatch.setattr(reader, "tokenize_all", lambda batch: [][0] if batch[0].title else tokenize(batch))
    bad, fine = extractor.extract([Article(title="Сбой"), Article(text="Норвегия осудила Колумбию.")])
    assert bad["error"].startswith("internal error") and triples(fine)


def test_the_shipped_model_saw_no_held_out_document_or_twin():
    training = bundle.read_manifest(bundle.DEFAULT_MODEL)["training"]
    assert training["split"] == "test"
    assert training["rusentrel_documents"] and all(15 <= n <= 45 for n in training["rusentrel_documents"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (bundle.WEIGHTS, "junk", "damaged"),
        (bundle.MANIFEST, "[]", "damaged"),
        (bundle.MANIFEST, json.dumps({"format_version": 99, "name": "x"}), "Upgrade"),
    ],
)
def test_a_bad_bundle_is_explained(tmp_path, name, content, message):
    folder = shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(AttitudesError, match=message):
        TorchModel.load(folder)


def test_the_callers_threads_are_left_as_they_were():
    before = torch.get_num_threads()
    Extractor.load(threads=before + 1).extract([Article(text="Норвегия осудила Колумбию.")])
    assert torch.get_num_threads() == before


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_finds_what_the_processor_does(extract):
    text = "Норвегия раскритиковала Колумбию. Греция поддержала Кипр."
    found, empty = Extractor.load(device="cuda:0").extract([Article(text=text), Article()])
    assert triples(found) == triples(extract(text)) != set()
    assert empty == extract("")
