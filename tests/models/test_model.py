"""A model's files. Those in format-1 were written by that release, and are never rewritten."""

import json
import os
from pathlib import Path

import pytest

from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.models.extractor import Extractor
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.records import Article
from tests.invented import marked

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")


def test_a_model_of_format_1_gives_what_it_gave(pipeline):
    line = "Как пишет <c Вестник>, [a Норвегия] вчера вновь резко осудила {b Петрова}."
    [example] = examples(feature_table("", [marked("1", line)], pipeline), names_only=True)
    found = TorchModel.load(HERE / "format-1").probabilities(example.terms)
    expected = json.loads((HERE / "format-1/chances.json").read_text())
    assert [*found.attitudes.max(axis=1), *found.sentiments.max(axis=1)] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("saved_again", [False, True])
def test_an_accurate_model_of_format_1_gives_what_it_gave(tmp_path, saved_again):
    folder, expected = HERE / "format-1-accurate", json.loads((HERE / "format-1-accurate.json").read_text())
    if saved_again:
        TorchModel.load(folder).save(folder := tmp_path / "model", "again", {})
    [result] = Extractor.load(folder).extract([Article(text=expected["text"])])
    for table, columns in (("attitudes", ("subject", "object", "label")), ("sentiments", ("entity", "label"))):
        found = {tuple(row[name] for name in columns): row["confidence"] for row in result[table]}
        assert found == pytest.approx({tuple(row[:-1]): row[-1] for row in expected[table]}, abs=0.002)


def test_a_save_that_fails_leaves_the_earlier_model_and_others_can_read_a_saved_one(tmp_path, monkeypatch):
    model, folder = TorchModel.load(HERE / "format-1"), tmp_path / "model"
    umask = os.umask(0o022)
    model.save(folder, "first", {})
    os.umask(umask)
    assert all(path.stat().st_mode & 0o044 == 0o044 for path in (folder, *folder.iterdir()))
    before = bundle.model_id(folder)
    model.networks[0].norm.bias.data += 1
    with pytest.raises(TypeError):
        model.save(folder, "second", {"fact": object()})  # The manifest can't be written, after the weights were.
    assert bundle.model_id(folder) == before and list(tmp_path.iterdir()) == [folder]
