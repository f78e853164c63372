import re
from pathlib import Path

import pytest

from attitude_core.cli import adapt as command
from attitude_core.config import load_config
from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.nn import bundle
from attitude_core.sources.corpora.answers import ANSWERS, Answer, article_of, encode_answers
from attitude_core.sources.corpora.labelled import LabelledMention
from attitude_core.training import adaptation
from attitude_core.training.adaptation import AdaptConfig, adapt, split
from tests.invented import write_features


def invented(count):
    """A domain in which two dull verbs are praise and blame, which no model of news would guess."""
    for number in range(count):
        verb, tone = (("упомянула", "pos"), ("посетила", "neg"))[number % 2]
        text = f"Норвегия {verb} Колумбию {number} раз."
        names = [LabelledMention(0, 8, "LOC", "a"), LabelledMention(10 + len(verb), 18 + len(verb), "LOC", "b")]
        labels = {"sentiments": {"b": tone}, "attitudes": [("a", "b", tone), ("b", "a", "neu")]}
        yield Answer(id=str(number), article=f"a{number // 4}", source="", text=text, mentions=names, **labels)


@pytest.fixture(autouse=True)
def no_public_data(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path))


def test_adapting_learns_the_domain_and_says_what_it_could_not_check(tmp_path, pipeline, capsys, monkeypatch):
    documents = [answer.document() for answer in invented(120)]
    features = write_features(tmp_path / "features", pipeline, mine=documents, rusentne=[])
    (config := tmp_path / "adapt.yaml").write_text(
        "{kind: adapt, features: x, out: y, epochs: 50, learning_rate: 0.003}"
    )
    fed, tune = {}, adaptation._tune
    monkeypatch.setattr(adaptation, "_tune", lambda *given: fed.update(given[1]) or tune(*given))

    command.train(config, features, out := tmp_path / "model", None, track=False)
    printed = capsys.readouterr()
    for task in ("sentiment", "attitude"):
        before, after = map(float, re.search(rf"held_out_{task} +(\S+) +(\S+)", printed.out).groups())
        assert after > before + 0.3
    assert "Skipped the public benchmark rusentne" in printed.err and "Not rehearsing news" in printed.err
    held_out = {example.id for example in split(examples(feature_table("", documents, pipeline)), 0.2)[1]}
    assert held_out == {document.id for document in documents} - {example.id for example in fed["own labels"]}
    assert bundle.read_manifest(out)["training"]["adaptations"][-1]["from"] == bundle.model_id(bundle.DEFAULT_MODEL)


def test_articles_are_held_out_whole_and_stay_so_when_labels_are_added(pipeline):
    def articles(count):
        parts = split(examples(feature_table("", [answer.document() for answer in invented(count)], pipeline)), 0.2)
        return [{article_of(example.id) for example in part} for part in parts]

    (training, held_out), (more_training, more_held_out) = articles(80), articles(160)
    assert held_out < more_held_out
    assert training < more_training
    assert more_training.isdisjoint(more_held_out)


def test_too_few_labels_and_unsafe_targets_are_refused(tmp_path):
    (tmp_path / ANSWERS).write_bytes(encode_answers(invented(8)))
    for out, message in (
        (tmp_path / "model", "Label more"),
        (tmp_path, "something other than a model"),
        (bundle.DEFAULT_MODEL, "the model to start from"),
    ):
        with pytest.raises(AttitudesError, match=message):
            adapt(AdaptConfig(features=tmp_path, out=out), bundle.DEFAULT_MODEL)
    assert not (tmp_path / "model").exists()


def test_the_example_config_starts_from_the_bundled_model():
    assert load_config(Path(__file__).parents[2] / "conf/adapt.yaml", AdaptConfig).start_from is None
