import numpy as np
import torch
from torch.testing import assert_close

from attitude_core.papers.attitude_objective import AttitudeObjective
from attitude_core.papers.batches import make_batch, padded_terms
from attitude_core.papers.classifier import Classifier
from attitude_core.papers.contexts import PARTS_OF_SPEECH, ContextWriter
from attitude_core.papers.corpus import ContextCorpus, DocumentPairs
from attitude_core.papers.settings import Architecture, AttitudeSettings
from attitude_core.papers.vectors import navec_vectors
from attitude_core.papers.vocabulary import embed
from attitude_core.training.machine import Machine


def row(text, **labels):
    """Capitals are entities, `-` is a negative frame, and `AB="neg"` is an attitude."""
    terms = text.split()
    kinds = ["entity" if t.isupper() else "frame" if t == "-" else "word" if t.isalpha() else "token" for t in terms]
    return {
        "terms": terms,
        "kinds": kinds,
        "lemmas": [{"word": t, "frame": "осудить"}.get(kind, "") for t, kind in zip(terms, kinds, strict=True)],
        "parts_of_speech": ["NOUN" if kind in ("word", "frame") else "" for kind in kinds],
        "polarity": [-(term == "-") for term in terms],
        "mentions": [{"term": at, "entity": term} for at, term in enumerate(terms) if term.isupper()],
        "attitudes": [{"subject": pair[0], "object": pair[1], "label": label} for pair, label in labels.items()],
    }


def contexts(*rows):
    writer = ContextWriter(Architecture())
    return writer.add(rows), writer.finish()


def test_the_ends_are_at_most_ten_terms_apart():
    pairs, table = contexts(row(f"A {'x ' * 9} B {'x ' * 10} C", AB="neg", BC="pos"))
    assert dict(zip(pairs, table.pairs["label"], strict=True)) == {("A", "B"): 2, ("B", "A"): 0}


def test_a_long_sentence_is_cut_to_fifty_terms_around_its_pair():
    _, table = contexts(row(f"A x B {'x ' * 60} C x D {'x ' * 60} E x F"))
    assert table.contexts[::2].tolist() == [(0, 50, 0, 2), (39, 50, 24, 26), (79, 50, 47, 49)]


def test_names_are_masked_and_terms_have_their_features():
    _, table = contexts(row("A - B , 25 C дом A"))
    terms, _, _ = padded_terms(table, np.array([0]))
    masked = ["<subj>", "осудить", "<obj>", "<,>", "<number>", "<E>", "дом", "<E>"]
    assert [table.words[word] for word in terms[0]["word"]] == masked
    assert make_batch(table, torch.zeros(len(table.words), 1), np.array([0])).features[0].T.tolist() == [
        [0, 1, 2, 3, 4, 5, 6, 7],
        [-2, -1, 0, 1, 2, 3, 4, 5],
        [0, 1, 2, 3, 3, 2, 1, 0],
        [2, 1, 0, 1, 2, 3, 4, 5],
        [0, 0, 0, 0, 0, 0, PARTS_OF_SPEECH.index("NOUN"), 0],
        [0, 2, 0, 0, 0, 0, 0, 0],
    ]


def test_the_classifier_follows_formula_1_beside_a_longer_context():
    _, table = contexts(row("A - B"), row(f"C D {'x ' * 60}"))
    network, vectors = Classifier(Architecture(), 3).eval(), torch.randn(len(table.words), 3)
    alone = make_batch(table, vectors, np.array([0]))
    encoded = network.encoder(network.embed(alone), alone.mask, alone.ends).vector
    assert_close(network(make_batch(table, vectors, np.arange(4)))[0][:1], network.output(torch.tanh(encoded)))


def test_an_epoch_has_each_context_once_in_bags_of_one_pair():
    pairs, table = contexts(*[row("A - B", AB="neg")] * 7, row("C D", CD="pos"))
    documents = {1: DocumentPairs({pair: number for number, pair in enumerate(pairs)}, {})}
    corpus = ContextCorpus(
        table, navec_vectors(), np.zeros((len(table.words), 2)), np.zeros(0), documents, len(pairs), {}
    )
    objective = AttitudeObjective(corpus, [1], AttitudeSettings(scale=2), Machine(torch.device("cpu")))
    batches = objective.plan(0, np.random.default_rng(0))
    assert [len(batch) for batch in batches] == [2, 2]
    assert sorted(np.concatenate(batches).tolist()) == [(0, 3, 2), (3, 3, 2), (6, 1, 2), (14, 1, 1)]


def test_a_masks_vector_never_changes():
    """Saved models depend on it."""
    np.testing.assert_allclose(embed(["<subj>"], navec_vectors())[0, :2], [-0.1741, -0.0389], atol=1e-4)
