import pytest

from attitude_core.metrics.f1 import attitude_f1, sentiment_f1


def test_attitude_f1_averages_over_documents_first():
    first = ({"ab": "pos", "ac": "neg"}, {"ab": "pos", "bc": "pos"})
    second = ({"ab": "neg"}, {"ab": "neg"})
    # pos: precision (1/2 + 1) / 2, recall 1. neg: precision and recall (0 + 1) / 2.
    assert attitude_f1([first, second]) == pytest.approx((2 * 0.75 / 1.75 + 0.5) / 2)


def test_two_scale_ignores_pairs_that_only_one_side_has():
    gold, predicted = {"ab": "pos", "ac": "neg", "ad": "neg"}, {"ab": "pos", "ac": "neg", "bc": "pos"}
    assert attitude_f1([(gold, predicted)], scale=2) == 1


def test_sentiment_f1_leaves_the_neutral_class_out():
    assert sentiment_f1(["pos", "neg", "neu", "neu"], ["pos", "neu", "pos", "neu"]) == pytest.approx((2 / 3 + 0) / 2)
