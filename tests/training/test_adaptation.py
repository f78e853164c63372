import json
import re
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from attitude_core.cli import adapt as command
from attitude_core.config import load_config
from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.features import table
from attitude_core.features.featurizer import feature_rows
from attitude_core.nn import bundle
from attitude_core.sources.corpora.answers import ANSWERS, Answer, article_of, encode_answers
from attitude_core.sources.corpora.labelled import LabelledMention
from attitude_core.sources.corpora.written import read_written
from attitude_core.splits import training_documents
from attitude_core.training import adaptation
from attitude_core.training.adaptation import AdaptConfig, adapt, featurized, split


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


def test_adapting_learns_the_domain_and_says_what_it_could_not_check(tmp_path, capsys, monkeypatch):
    documents = [answer.document() for answer in invented(120)]
    features, out, config = tmp_path / "features", tmp_path / "model", tmp_path / "adapt.yaml"
    features.mkdir()
    rows = pa.Table.from_pylist(list(feature_rows("mine", documents, Tagger())), table.SCHEMA)
    pq.write_table(rows, features / "part-00000.parquet")
    manifest = {"format_version": table.FORMAT_VERSION, "corpora": {"mine": len(rows), "rusentne": 0}}
    (features / table.MANIFEST).write_text(json.dumps(manifest))
    config.write_text("{kind: adapt, features: x, out: y, epochs: 50, learning_rate: 0.003}")
    monkeypatch.setitem(adaptation._REHEARSAL, "written", (lambda: islice(read_written(), 200), 200))
    fed, fit = {}, adaptation.fit
    monkeypatch.setattr(adaptation, "fit", lambda *given: fed.update(given[2]) or fit(*given))

    command.train(config, features, out, None, track=False)
    printed = capsys.readouterr()
    for task in ("sentiment", "attitude"):
        before, after = map(float, re.search(rf"held_out_{task} +(\S+) +(\S+)", printed.out).groups())
        assert after > before + 0.3
    assert "Skipped the public benchmark rusentne" in printed.err
    assert list(fed) == ["own labels", "written"]
    held_out = {example.document for example in split(featurized(documents), 0.2)[1]}
    assert held_out == {document.id for document in documents} - {example.document for example in fed["own labels"]}
    assert bundle.read_manifest(out)["training"]["adaptations"][-1]["from"] == bundle.model_id(bundle.DEFAULT_MODEL)


def test_articles_are_held_out_whole_and_stay_so_when_labels_are_added():
    def articles(count):
        parts = split(featurized(answer.document() for answer in invented(count)), 0.2)
        return [{article_of(example.document) for example in part} for part in parts]

    (training, held_out), (more_training, more_held_out) = articles(80), articles(160)
    assert held_out < more_held_out
    assert training < more_training
    assert more_training.isdisjoint(more_held_out)


def test_only_the_training_part_of_rusentrel_is_rehearsed(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    monkeypatch.setattr(adaptation, "featurized", lambda documents: [document.id for document in documents])
    monkeypatch.setattr(
        adaptation, "_REHEARSAL", {name: adaptation._REHEARSAL[name] for name in adaptation._BENCHMARKS}
    )
    rehearsed = adaptation._rehearsal("test")
    assert set(map(int, rehearsed["rusentrel"])) == set(training_documents("test"))
    assert all(name.startswith("train-") for name in rehearsed["rusentne"])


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
