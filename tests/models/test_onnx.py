"""The networks in ONNX Runtime, against the torch ones that they are made from."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch

from attitude_core.config import NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.models.extractor import Extractor
from attitude_core.models.loading import load_predictor
from attitude_core.models.torch_model import TorchModel
from attitude_core.nn import bundle
from attitude_core.nn.network import Network
from attitude_core.nn.onnx_network import OnnxNetwork
from attitude_core.nn.terms import join
from attitude_core.records import Article
from attitude_core.training.exporting import export

SAMPLE = (bundle.DEFAULT_MODEL.with_name("sample") / "invented-news.jsonl").read_text("utf-8").splitlines()
# The graphs are traced on the sample, so these bring other shapes: one term, no cue, no mention, many mentions.
ODD = ["Перу", "Иван Ветров спал.", "Шёл дождь.", "Норвегия осудила " + "Колумбию, Данию, Перу, " * 30]


@pytest.fixture(scope="module")
def documents(pipeline):
    texts = [*ODD, *(json.loads(line)["text"] for line in SAMPLE[:15])]
    return [doc.terms() for doc in pipeline([Article(text=text) for text in texts])]


def assert_alike(folder, documents, tolerance):
    fast, exact = load_predictor(folder, "cpu"), TorchModel.load(folder)
    assert isinstance(fast.networks[0], OnnxNetwork)
    for terms in (*documents[: len(ODD)], join(documents)):
        ours, theirs = fast.probabilities(terms), exact.probabilities(terms)
        np.testing.assert_allclose(ours.sentiments, theirs.sentiments, atol=tolerance)
        pairs = ours.bags.find(theirs.bags.subjects, theirs.bags.objects)
        errors = abs(np.pad(ours.attitudes, ((0, 1), (0, 0)))[pairs] - theirs.attitudes)
        assert not errors.size or np.quantile(errors, 0.95) < tolerance
    assert theirs.attitudes.max() > 2 * tolerance


def test_the_shipped_graphs_give_what_the_shipped_weights_do(documents):
    assert_alike(bundle.DEFAULT_MODEL, documents, 0.1)


def test_a_result_does_not_depend_on_its_batch(documents):
    model = load_predictor(bundle.DEFAULT_MODEL, "cpu")
    alone = np.concatenate([model.probabilities(terms).attitudes for terms in documents])
    np.testing.assert_allclose(model.probabilities(join(documents)).attitudes, alone, atol=1e-4)


@pytest.mark.slow
def test_a_new_network_is_exported(tmp_path, documents):
    torch.manual_seed(0)
    network = Network(NetworkConfig(width=48, encoders=[{"type": "convolutions", "dilations": [2]}]))
    for bias in (network.head("attitudes").cues.bias, network.head("attitudes").entities.bias):
        torch.nn.init.constant_(bias, 1)
    TorchModel([network]).save(tmp_path / "model", "random", {})
    before = bundle.model_id(tmp_path / "model")
    export(tmp_path / "model")
    assert bundle.model_id(tmp_path / "model") == before
    assert_alike(tmp_path / "model", documents, 0.05)


def test_a_model_that_onnx_cannot_take_is_refused():
    with pytest.raises(AttitudesError, match="only in torch"):
        export(bundle.ACCURATE_MODEL)


@pytest.mark.parametrize("name", [bundle.WEIGHTS, *bundle.GRAPHS])
def test_graphs_that_are_damaged_or_of_other_weights_are_refused(tmp_path, name):
    folder = shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:1000])
    with pytest.raises(AttitudesError, match=r"damaged.*attitudes optimize"):
        load_predictor(folder, "cpu")


def test_scoring_imports_no_torch_and_turns_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = """
import os, sys
from attitude_core.models.extractor import Extractor
print(len(Extractor.load().extract(["Норвегия осудила Перу."])[0]["attitudes"]), os.environ["ORT_DISABLE_TELEMETRY"])
print(*{"torch", "onnx", "scipy"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "1"]


def test_graphs_of_other_settings_are_refused(tmp_path):
    folder = shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model")
    manifest = bundle.read_manifest(folder)
    manifest["networks"][0]["heads"]["attitudes"]["least_cue"] = 0.9
    (folder / bundle.MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(AttitudesError, match="other weights or settings"):
        load_predictor(folder, "cpu")


def test_a_graph_cannot_read_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(bundle.DEFAULT_MODEL, tmp_path / "model"))
    onnx.save(onnx.load("words.onnx"), "words.onnx", save_as_external_data=True, location="private.bin")
    with pytest.raises(AttitudesError, match=r"words\.onnx is damaged"):
        load_predictor(folder, "cpu")


def test_threads_that_share_an_extractor_get_what_one_does():
    texts = [[json.loads(line)["text"]] for line in SAMPLE]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(Extractor.load().extract, texts))
    assert together == list(map(Extractor.load().extract, texts))
