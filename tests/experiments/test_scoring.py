import numpy as np
import pytest

from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.models.pipeline import analyse
from attitude_core.nn.terms import join
from attitude_core.papers.classifier import Classifier
from attitude_core.papers.saved import Saved
from attitude_core.papers.scoring import load
from attitude_core.papers.settings import Architecture
from attitude_core.papers.vectors import WordVectors
from attitude_core.records import Article


def read(*texts):
    return analyse(Tagger(), [Article(text=text) for text in texts])


def test_a_saved_encoder_finds_attitudes_in_several_documents(trained):
    model = load(trained.out / "main-att-blstm-ds-test/model")
    documents = read(
        "Италия молчит. Франция вчера осудила план, как и Турция.",
        "Имён здесь нет.",
        "Канада вчера поддержала план, как и Норвегия.",
    )
    found, entities = model.predict(documents), join([document.terms for document in documents]).entities
    names = [entity.name for document in documents for entity in document.entities]
    attitudes = {
        (names[subject], names[target]): ["pos", "neg"][probabilities.argmax()]
        for subject, target, probabilities in zip(found.bags.subjects, found.bags.objects, found.attitudes, strict=True)
        if probabilities.max() >= model.thresholds.attitude
    }
    assert attitudes == {("Франция", "Турция"): "neg", ("Канада", "Норвегия"): "pos"}
    assert np.array_equal(entities[found.subjects], found.bags.subjects[found.bags.of_pair])
    assert np.array_equal(found.pairs, found.attitudes[found.bags.of_pair])
    assert found.mentions.shape == (5, 2)


@pytest.mark.parametrize("text", ["", "Италия молчит."])
def test_a_text_without_pairs_has_no_attitudes(trained, text):
    assert load(trained.out / "main-bilstm-sl-test/model").predict(read(text)).attitudes.shape == (0, 2)


def test_a_two_scale_model_does_not_score(trained):
    with pytest.raises(AttitudesError, match="only signs pairs"):
        load(trained.out / "folds-att-pcnn-scale2-fold1/model")


def test_a_model_carries_word_vectors_other_than_navec(tmp_path):
    vectors = WordVectors("mine", 2, {"суп": 2, "чай": 0}, np.arange(6, dtype=np.float32).reshape(3, 2).__getitem__)
    Saved(Classifier(Architecture(), 2), vectors, np.zeros((3, 2), np.float32), []).save(tmp_path, "m", {})
    assert Saved.load(tmp_path).vectors(["чай", "суп", "супчай"]).tolist() == [[0, 1], [4, 5], [2, 3]]
