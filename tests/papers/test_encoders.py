"""Each network against its paper's formulas, written out a term at a time."""

import pytest
import torch
from torch import tanh
from torch.testing import assert_close

from attitude_core.papers.classifier import bag_loss
from attitude_core.papers.encoders import ENCODERS
from attitude_core.papers.ian import IAN
from attitude_core.papers.settings import Architecture

WIDTH = 4
SIZES = Architecture(filters=5, attention_size=3, lstm_size=2)


def convolution(cnn, x):
    padded = [torch.zeros(WIDTH)] * 2 + list(x)
    return torch.stack([cnn.filters.weight @ torch.cat(padded[j : j + 3]) for j in range(len(x))])


def cnn(encoder, x, ends):
    return convolution(encoder, x).amax(dim=0), None


def pcnn(encoder, x, ends):
    pieces = convolution(encoder, x).tensor_split([end + 1 for end in sorted(ends)])
    return torch.cat([piece.amax(dim=0) if len(piece) else torch.zeros(5) for piece in pieces]), None


def attentive(pool):
    def formulas(encoder, x, ends):
        alphas = [
            torch.cat([encoder.relevance(tanh(encoder.hidden(torch.cat([term, x[end]])))) for term in x]).softmax(0)
            for end in ends
        ]
        attended = sum(alpha @ x for alpha in alphas) / 2
        return torch.cat([attended, pool(encoder.cnn, x, ends)[0]]), sum(alphas) / 2

    return formulas


def lstm_states(lstm, x):
    h = c = torch.zeros(lstm.hidden_size)
    states = []
    for term in x:
        i, f, g, o = (lstm.weight_ih_l0 @ term + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ h + lstm.bias_hh_l0).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * tanh(g)
        h = o.sigmoid() * tanh(c)
        states.append(h)
    return torch.stack(states)


def both_ways(encoder, x):
    return lstm_states(encoder.lstm.ahead, x), lstm_states(encoder.lstm.back, x.flip(0)).flip(0)


def bilstm(encoder, x, ends):
    ahead, back = both_ways(encoder, x)
    return torch.cat([ahead[-1], back[0]]), None


def att_blstm(encoder, x, ends):
    states = torch.cat(both_ways(encoder, x), dim=1)
    alpha = (tanh(states) @ encoder.target.weight[0]).softmax(0)
    return tanh(alpha @ states), alpha


FORMULAS = {
    "cnn": cnn,
    "pcnn": pcnn,
    "att-cnn": attentive(cnn),
    "att-pcnn": attentive(pcnn),
    "bilstm": bilstm,
    "att-blstm": att_blstm,
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("ends", [(1, 4), (4, 1), (0, 6), (2, 3)])
@pytest.mark.parametrize("name", FORMULAS)
def test_an_encoder_follows_its_formulas(name, ends):
    encoder, x = ENCODERS[name](WIDTH, SIZES), torch.randn(7, WIDTH)
    vector, attention = encoder(x[None], torch.ones(1, 7, dtype=torch.bool), torch.tensor([ends]))
    assert vector.shape == (1, encoder.size)
    assert_close((vector[0], attention[0] if encoder.attentive else None), FORMULAS[name](encoder, x, ends))


@pytest.mark.parametrize("name", ENCODERS)
def test_padding_and_neighbours_change_nothing(name):
    encoder, x, ends = ENCODERS[name](WIDTH, SIZES), torch.randn(2, 9, WIDTH), torch.tensor([[1, 8], [4, 0]])
    mask = torch.arange(9) < torch.tensor([[9], [5]])
    x[~mask] *= 100
    together, alone = encoder(x, mask, ends), encoder(x[1:, :5], mask[1:, :5], ends[1:])
    assert_close(together.vector[1], alone.vector[0])
    if encoder.attentive:
        assert_close(together.attention[1], torch.cat([alone.attention[0], torch.zeros(4)]))


def test_a_bag_costs_its_worst_context():
    probabilities = torch.tensor([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5], [0.6, 0.4]])
    loss = bag_loss(probabilities.log(), torch.tensor([0, 1]), torch.tensor([0, 0, 0, 1]))
    assert_close(loss, -torch.tensor([0.2, 0.4]).log().mean())


def test_ian_follows_its_formulas_whatever_the_padding():
    network, context, aspect = IAN(WIDTH, 3, 3, 0.3).eval(), torch.randn(8, WIDTH), torch.randn(4, WIDTH)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter)
    words, target = lstm_states(network.context_lstm, context[:6]), lstm_states(network.aspect_lstm, aspect[:2])

    def attended(attention, states, other):
        return tanh(states @ attention.weight @ other.mean(dim=0) + attention.bias).softmax(0) @ states

    final = [attended(network.aspect_attention, target, words), attended(network.context_attention, words, target)]
    logits = network(context[None], torch.arange(8)[None] < 6, aspect[None], torch.arange(4)[None] < 2)
    assert_close(logits[0], network.output(torch.cat(final)))
