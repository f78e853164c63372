"""Calibration, and what an article and its background imply, over probabilities that are given."""

import numpy as np
import pytest
from scipy.special import expit

from attitude_core.config import Calibration, Reranker
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.calibration import calibrate
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import CLEAR, rerank
from attitude_core.nn.bags import make_bags, mention_pairs
from attitude_core.nn.labels import TONE, pair_statements
from attitude_core.records import Article
from attitude_core.training.validation import fit_weights

RERANKER = Reranker(text={"stated": 1}, background={"stated": 0.1, "listed": 6})
ENEMIES = np.array([[False, True], [False, False]])


@pytest.fixture(scope="module")
def terms(pipeline):
    return next(pipeline([Article(text="Норвегия и Колумбия")])).terms()


def prediction(terms, probabilities):
    both = np.array([probabilities, [0.001, 0.001]])
    statements = pair_statements(terms, mention_pairs(terms), both)
    bags = make_bags(statements["subject"], statements["object"])
    return Prediction(statements, bags, both, np.zeros(0, TONE), np.zeros((2, 2)))


def test_a_clear_statement_outranks_background(terms):
    stated = prediction(terms, [0.9, 0.05])
    found = rerank(stated, stated, terms, RERANKER, ENEMIES)
    assert found.attitudes[0] == pytest.approx([0.9, 0.05])
    assert not found.priors.any()


def test_background_fills_in_for_a_vague_text_but_never_passes_for_a_statement(terms):
    stated = prediction(terms, [0.2, 0.1])
    found = rerank(stated, stated, terms, RERANKER, ENEMIES)
    assert found.priors[0, 1] > CLEAR > found.attitudes[0, 1] > found.attitudes[0, 0]
    assert np.count_nonzero(found.priors) == 1


def test_calibration_moves_the_log_odds(terms):
    found = calibrate(prediction(terms, [expit(3), 0.01]), Calibration(attitude={"log_odds": 0.5, "bias": -1}))
    assert [found.attitudes[0, 0], found.statements["probability"][0]] == pytest.approx([expit(0.5)] * 2)


def test_weights_are_recovered_from_labels():
    random = np.random.default_rng(0)
    features = {name: random.normal(size=(5000, 2)) for name in ("strong", "idle")}
    weights = fit_weights(features, random.random((5000, 2)) < expit(2 * features["strong"]))
    assert weights == pytest.approx({"strong": 2, "idle": 0}, abs=0.15)


def test_a_known_pair_takes_the_label_of_most_stories_and_a_copy_has_no_vote():
    pair = "рф", "Чили"
    known = known_pairs([(1, {pair: "neg"}), (2, {pair: "neg"}), *[(3, {pair: "pos"})] * 3])
    bags = make_bags(np.array([0, 1]), np.array([1, 0]))
    assert listed_signs(known, corpus_entities(["Россия", "Чили"]), bags).tolist() == ENEMIES.tolist()
