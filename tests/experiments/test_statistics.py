from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.experiments.attention import GROUPS, group_statistics, term_groups
from attitude_core.experiments.comparison import compare
from attitude_core.experiments.ratios import gain
from attitude_core.metrics.f1 import attitude_f1
from attitude_core.metrics.shares import document_shares, f1_of_shares
from attitude_core.papers.contexts import PARTS_OF_SPEECH, TERM

ATTITUDES = st.dictionaries(st.integers(0, 5), st.sampled_from(["pos", "neg"]))


@given(st.lists(st.tuples(ATTITUDES, ATTITUDES), min_size=1, max_size=4), st.sampled_from([2, 3]))
def test_shares_give_the_protocols_f1(documents, scale):
    shares = np.array([document_shares(*document, scale) for document in documents])
    assert f1_of_shares(shares) == pytest.approx(attitude_f1(documents, scale))


def scoring(scores):
    return [SimpleNamespace(documents={n: [[score] * 2] * 2 for n, score in enumerate(scores)})]


def test_a_gain_on_every_document_is_certain_and_one_on_a_single_document_is_not():
    base = np.linspace(0.1, 0.5, 20)
    assert gain(scoring(base * 1.2), scoring(base)) == pytest.approx((0.2, 0.2, 0.2))
    value, low, high = gain(scoring(base + np.eye(20)[0] * 0.6), scoring(base))
    assert low == 0 < value == pytest.approx(0.1)
    assert high > 0.2


def test_ks_and_the_difference_of_means():
    weights = pd.DataFrame({"model": "m", "neutral": [True] * 4 + [False] * 2})
    weights[list(GROUPS)] = np.array([[0.0, 0.1, 0.2, 0.5, 0.3, 0.7]] * len(GROUPS)).T
    assert group_statistics(weights).loc[0, ["ks", "difference"]].tolist() == pytest.approx([0.75, 0.3])


def test_nouns_and_verbs_leave_out_the_lexicons_words():
    words = [(0, "", True), (0, "NOUN", False), (0, "PREP", False), (1, "NOUN", False), (0, "INFN", False)]
    terms = np.array([(word, -1, PARTS_OF_SPEECH.index(tag), 0, frame) for word, tag, frame in words], TERM)
    assert np.array_equal(list(term_groups(terms, np.array([False, True])).values()), np.eye(5))


def run(name, split=None, **metrics):
    return SimpleNamespace(name=f"{name}-{split}" if split else name, parameters={"split": split}, metrics=metrics)


def test_compare_needs_all_folds_for_cv_and_keeps_unlike_runs_apart():
    runs = [run("a", f"fold{n}", f1=n / 10, epochs=3) for n in (1, 2, 3)]
    runs += [run("b", "fold1", f1=0.9), run("b", "fold1", f1=0.5), run("ian", micro=0.8)]
    folds, others = compare(runs)
    assert folds["cv"].tolist() == pytest.approx([0.2, np.nan], nan_ok=True)
    assert folds["fold1"].tolist() == [0.1, 0.5]
    assert others.to_dict("records") == [{"run": "ian", "micro": 0.8}]
    assert compare(runs, "a-*", ["epochs"])[0]["cv"].tolist() == [3]
    with pytest.raises(AttitudesError, match="They have: epochs, f1, micro"):
        compare(runs, metrics=["auc"])
    with pytest.raises(AttitudesError, match="No finished run"):
        compare(runs, "c*")
