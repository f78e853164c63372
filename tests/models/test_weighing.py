"""What an article and its background imply, over a model whose chances are given."""

import numpy as np
import pytest
from scipy.special import expit

from attitude_core.config import Calibration, Weighing
from attitude_core.models.background import corpus_entities, known_pairs, listed_signs
from attitude_core.models.prediction import Prediction
from attitude_core.models.reranker import CLEAR, conclude, fit_weights
from attitude_core.nn.pooling import make_bags
from attitude_core.nn.terms import Terms, mask

PLACES, BOUNDS = np.array([0, 2]), np.array([0, 3])
TERMS = Terms(mask(np.zeros(3, int), BOUNDS, PLACES, ["LOC"] * 2, [1, 8]), BOUNDS, PLACES, np.array([0, 1]))
WEIGHING = Weighing(text={"stated": 1}, background={"stated": 0.1, "listed": 6})
ENEMIES = np.array([[False, True], [False, False]])


def concluded(chances, listed=None, weighing=WEIGHING):
    ends, both = np.array([0, 1]), np.array([chances, [0.001, 0.001]])
    found = Prediction(make_bags(ends, ends[::-1]), both, ends, ends[::-1], both, np.zeros((2, 2)))
    return conclude(found, TERMS, np.array([0, 2]), weighing, listed)


def test_a_clear_statement_outranks_background():
    found = concluded([0.9, 0.05], ENEMIES)
    assert found.attitudes[0] == pytest.approx([0.9, 0.05])
    assert not found.reputed.any()


def test_background_fills_in_for_a_vague_text_but_never_passes_for_a_statement():
    found = concluded([0.2, 0.1], ENEMIES)
    assert found.reputed[0, 1] > CLEAR > found.attitudes[0, 1] > found.attitudes[0, 0]
    assert np.count_nonzero(found.reputed) == 1


def test_calibration_moves_the_log_odds():
    found = concluded([expit(3), 0.01], weighing=Weighing(calibration=Calibration(slope=0.5, shift=-1)))
    assert found.attitudes[0, 0] == found.pairs[0, 0] == pytest.approx(expit(0.5))


def test_weights_are_recovered_from_labels():
    random = np.random.default_rng(0)
    cues = {name: random.normal(size=(5000, 2)) for name in ("strong", "idle")}
    weights = fit_weights([(cues, random.random((5000, 2)) < expit(2 * cues["strong"]))])
    assert weights == pytest.approx({"strong": 2, "idle": 0}, abs=0.15)


def test_a_known_pair_takes_the_label_of_most_stories_and_a_copy_has_no_vote():
    pair = "рф", "Чили"
    known = known_pairs([(1, {pair: "neg"}), (2, {pair: "neg"}), *[(3, {pair: "pos"})] * 3])
    bags = make_bags(np.array([0, 1]), np.array([1, 0]))
    assert listed_signs(known, bags, corpus_entities(["Россия", "Чили"])).tolist() == ENEMIES.tolist()
