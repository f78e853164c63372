"""Every encoder and head, with random weights."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.config import NetworkConfig
from attitude_core.errors import AttitudesError
from attitude_core.models import model
from attitude_core.nn import network
from attitude_core.nn.encoders import ENCODERS
from attitude_core.nn.network import Network
from attitude_core.nn.terms import join
from attitude_core.records import Article

TEXTS = [
    "Норвегия осудила Колумбию. Она не ответила, сказал Иван Ветров.",
    "",
    "Шёл дождь.",
    "Иван Ветров, глава компании «Вельтранс», похвалил Данию и Перу. " * 9,
]
HEADS = {
    "cues": {"attitudes": {"type": "cues", "least_cue": 0.001}, "sentiment": {"type": "tones"}},
    "pairs": {"attitudes": {"type": "pairs"}, "sentiment": {"type": "mentions"}},
}


@pytest.fixture(scope="module")
def documents(pipeline):
    return [doc.terms() for doc in pipeline([Article(text=text) for text in TEXTS])]


def random_model(heads, encoders):
    torch.manual_seed(0)
    made = Network(NetworkConfig(width=16, encoders=[{"type": name} for name in encoders], heads=HEADS[heads]))
    if heads == "cues":
        torch.nn.init.constant_(made.head("attitudes").cues.bias, 1)
    return model.Model([made.eval()])


@pytest.mark.parametrize("heads", HEADS)
@pytest.mark.parametrize("encoder", sorted(ENCODERS.keys() - {"transformer"}))
def test_a_document_is_scored_alike_alone_in_a_batch_and_in_chunks(documents, monkeypatch, heads, encoder):
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")
    scorer = random_model(heads, [encoder])
    alone, together = [scorer.probabilities(terms) for terms in documents], scorer.probabilities(join(documents))
    monkeypatch.setitem(network._TERMS_AT_ONCE, "cpu", 5)
    assert together.attitudes.any()
    for found in (together, scorer.probabilities(join(documents))):
        np.testing.assert_allclose(found.attitudes, np.concatenate([own.attitudes for own in alone]), atol=1e-5)
        np.testing.assert_allclose(found.sentiments, np.concatenate([own.sentiments for own in alone]), atol=1e-5)


@pytest.mark.parametrize("heads", HEADS)
def test_an_ensemble_of_one_network_twice_is_that_network(documents, heads):
    single = random_model(heads, ["arcs"])
    one, two = (scorer.probabilities(join(documents)) for scorer in (single, model.Model(single.networks * 2)))
    np.testing.assert_allclose(one.attitudes, two.attitudes, atol=1e-6)


@given(st.lists(st.integers(0, len(TEXTS) - 1), min_size=1, max_size=5), st.data())
def test_an_excerpt_of_joined_documents_is_the_document(documents, numbers, data):
    joined, at = join([documents[number] for number in numbers]), data.draw(st.integers(0, len(numbers) - 1))
    if len((own := documents[numbers[at]]).codes):
        excerpt, first_entity = joined.excerpt(*joined.document_offsets[at : at + 2])
        assert first_entity == joined.entity_offsets[at]
        assert all(np.array_equal(one, other) for one, other in zip(excerpt, own, strict=True))


@pytest.mark.parametrize(
    ("encoder", "message"),
    [({"type": "gru"}, "The choices: arcs"), ({"type": "arcs", "depth": 2}, "depth: Unexpected")],
)
def test_an_unknown_part_or_setting_is_named(encoder, message):
    with pytest.raises(AttitudesError, match=message):
        Network(NetworkConfig(encoders=[encoder]))
