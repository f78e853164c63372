import numpy as np
import pytest
import torch

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.models.extractor import Extractor
from attitude_core.nn import bundle
from attitude_core.papers.classifier import Classifier
from attitude_core.papers.saved import Saved
from attitude_core.papers.scoring import load
from attitude_core.papers.settings import Architecture
from attitude_core.papers.vectors import WordVectors
from attitude_core.records import Article


def test_a_saved_encoder_finds_attitudes_in_several_documents(trained):
    texts = [
        "Италия молчит. Франция вчера осудила план, как и Турция.",
        "Имён здесь нет.",
        "Канада вчера поддержала план, как и Норвегия.",
    ]
    results = Extractor.load(trained.out / "main-att-blstm-ds-test/model").extract([Article(text=t) for t in texts])
    found = [
        [(a["subject"], a["object"], a["label"], a["evidence"][0]["start"]) for a in r["attitudes"]] for r in results
    ]
    assert found == [[("Франция", "Турция", "neg", 15)], [], [("Канада", "Норвегия", "pos", 0)]]


@pytest.mark.parametrize("text", ["", "Италия молчит."])
def test_a_text_without_pairs_has_no_attitudes(trained, text):
    [result] = Extractor.load(trained.out / "main-bilstm-sl-test/model").extract([Article(text=text)])
    assert result["attitudes"] == [] and "error" not in result


def test_an_encoder_goes_to_the_device_that_it_is_given(trained):
    saved = load(trained.out / "main-bilstm-sl-test/model", torch.device("meta"), 1).saved
    assert {tensor.device.type for tensor in (*saved.network.parameters(), saved.vectors(["суп"]))} == {"meta"}


def test_a_benchmark_refuses_a_model_of_the_second_paper_by_its_kind(tmp_path):
    bundle.write(tmp_path, b"", "ian", kind="ian", training={"config": {}})
    with pytest.raises(SystemExit, match="holds a model of the kind ian"):
        main(["evaluate", "rusentrel", "--model", str(tmp_path)])


def test_a_two_scale_model_does_not_score(trained):
    with pytest.raises(AttitudesError, match="only signs pairs"):
        Extractor.load(trained.out / "folds-att-pcnn-scale2-fold1/model")


def test_a_model_carries_word_vectors_other_than_navec(tmp_path):
    vectors = WordVectors("mine", 2, {"суп": 2, "чай": 0}, np.arange(6, dtype=np.float32).reshape(3, 2).__getitem__)
    Saved(Classifier(Architecture(), 2), vectors, np.zeros((3, 2), np.float32), []).save(tmp_path, "m", {})
    assert Saved.load(tmp_path).vectors(["чай", "суп", "супчай"]).tolist() == [[0, 1], [4, 5], [2, 3]]
