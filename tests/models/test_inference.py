import numpy as np
import pytest
import torch

from attitude_core.config import NetworkConfig
from attitude_core.nn.inference import FrozenNetwork
from attitude_core.nn.network import Network
from attitude_core.nn.terms import Terms
from attitude_core.text.words import pack


def random_terms(noise, sentences):
    bounds = np.cumsum([0, *noise.integers(1, 80, sentences)])
    codes = pack(*(noise.integers(0, limit, bounds[-1]) for limit in (250_000, 50, 1000)))
    places = np.union1d(np.flatnonzero(noise.random(bounds[-1]) < 0.1), [0])
    return Terms(codes, bounds, places, noise.integers(-1, 6, len(places)))


@pytest.mark.parametrize(("float32", "tolerance"), [("1", 1e-4), ("", 0.05)])
@pytest.mark.parametrize("sentences", [1, 3, 60])
def test_a_frozen_network_gives_the_logits_of_the_network(monkeypatch, float32, tolerance, sentences):
    monkeypatch.setenv("ATTITUDES_FLOAT32", float32)
    torch.manual_seed(0)
    network = Network(NetworkConfig(width=32, dilations=[1, 3, 2])).eval()
    for norm in network.norms:
        torch.nn.init.normal_(norm.weight, 1, 0.5)
        torch.nn.init.normal_(norm.bias, 0, 0.5)
    terms = random_terms(np.random.default_rng(sentences), sentences)
    with torch.inference_mode():
        expected, found = network(terms), FrozenNetwork(network)(terms)
    assert found.subjects.tolist() == expected.subjects.tolist() and found.objects.tolist() == expected.objects.tolist()
    torch.testing.assert_close(found.pairs, expected.pairs, atol=tolerance, rtol=0)
    torch.testing.assert_close(found.mentions, expected.mentions, atol=tolerance, rtol=0)
