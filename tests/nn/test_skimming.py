import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.config import FirstLookConfig, NetworkConfig
from attitude_core.models.model import Model
from attitude_core.nn.labels import ABSENT, TONE, Labels, statement_records
from attitude_core.nn.network import Network
from attitude_core.nn.skimming import Skim, worth_reading
from attitude_core.nn.terms import join
from attitude_core.records import Article

TEXTS = [
    "Шёл дождь. Дул ветер. Потом Норвегия весьма резко осудила Колумбию. Она не ответила, сказал вчера Иван Ветров.",
    "",
    "Дания и Перу спорят. Спор идёт давно. Конца ему не видно.",
]


@pytest.fixture(scope="module")
def terms(pipeline):
    return join([doc.terms() for doc in pipeline([Article(text=text) for text in TEXTS])])


def test_an_unread_sentence_keeps_its_mentions_their_neighbours_and_its_end(terms):
    skim = Skim(terms, np.array([0, 1, 0, 0, 0, 0, 0], bool), 1)
    assert " ".join(skim.terms.words).startswith(
        ". Дул ветер . Потом Норвегия весьма осудила Колумбию . вчера Иван Ветров . Дания"
    )
    assert np.flatnonzero(skim.terms.arcs["relation"]).tolist() == [1, 2, 3]


@given(st.lists(st.booleans(), min_size=7, max_size=7), st.integers(0, 3))
def test_statements_of_read_sentences_keep_their_words_and_the_others_are_dropped(terms, read, reach):
    skim, starts, stops = Skim(terms, np.array(read), reach), terms.sentence_offsets[:-1], terms.sentence_offsets[1:]
    said = statement_records(7, cue_start=starts, cue_stop=stops, subject_term=starts + 1, object_term=ABSENT)
    inside = skim.inward(said)
    assert skim.outward(inside).tolist() == said[read].tolist()
    assert [skim.terms.words[row["cue_start"] : row["cue_stop"]].tolist() for row in inside] == [
        terms.words[row["cue_start"] : row["cue_stop"]].tolist() for row in said[read]
    ]
    assert skim.terms.words[skim.terms.mentions["term"]].tolist() == terms.words[terms.mentions["term"]].tolist()


def test_each_documents_lead_is_read_and_either_threshold_is_enough(terms):
    expected = np.zeros((7, 2))
    expected[2], expected[3], expected[6] = (0.3, 0), (0.19, 0.09), (0, 0.1)
    config = FirstLookConfig(thresholds={"attitude": 0.2, "sentiment": 0.1})
    assert worth_reading(expected, terms, config).tolist() == [True, True, True, False, True, True, True]


def test_a_first_look_learns_where_the_labels_are_and_leaves_the_other_layers_alone(terms):
    torch.manual_seed(0)
    network = Network(NetworkConfig(width=16, vector_dropout=0, first_look={"width": 8}))
    cue = terms.words.tolist().index("осудила")
    labels = Labels(statement_records(1, cue_start=cue, cue_stop=cue + 1, probability=1), np.zeros(0, TONE))
    optimizer = torch.optim.Adam(network.parameters(), 0.05)
    for _ in range(60):
        optimizer.zero_grad()
        network(terms, ["first_look"], labels)["first_look"].backward()
        optimizer.step()
    assert Model([network.eval()]).worth_reading(terms).tolist() == [True, True, True, False, True, True, False]
    assert all(name.startswith("first_look") for name, own in network.named_parameters() if own.grad is not None)
