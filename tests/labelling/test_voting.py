import importlib.util

import pytest

from attitude_core.labelling.agreement import krippendorff_alpha, paper_agreement
from attitude_core.labelling.items import Vote
from attitude_core.labelling.voting import Method, decide
from tests.labelling.helpers import NEG, NEU, POS, UNSURE, WRONG, item, pair


def verdict(*answers, asked=None):
    asked = asked or item(1)
    given = [Vote(asked, str(n), a if isinstance(a, tuple) else (a,)) for n, a in enumerate(answers)]
    return decide([asked], given, 3)[0]


@pytest.mark.parametrize(
    ("answers", "labels", "left_out"),
    [
        ((POS, POS, UNSURE), (POS,), ""),
        ((), (), "too few votes"),
        ((POS, POS), (), "too few votes"),
        ((POS, NEU, NEG), (), "tie"),
        ((POS, POS, NEG, NEG), (), "tie"),
        ((POS, POS, NEU, NEG), (), "no majority"),
        ((UNSURE, UNSURE, POS), (), "can't tell"),
        ((WRONG, WRONG, POS), (), "wrong entity"),
    ],
)
def test_an_item_needs_three_votes_and_a_majority(answers, labels, left_out):
    assert verdict(*answers)[2:] == (labels, left_out)


def test_a_pair_needs_a_majority_in_each_direction():
    assert verdict((NEG, NEU), (NEG, POS), (NEU, NEU), asked=pair()).labels == (NEG, NEU)
    assert verdict((NEG, NEU), (NEG, POS), (NEG, NEG), asked=pair())[2:] == ((), "tie")


def test_agreement_is_the_mean_share_of_votes_for_the_label():
    found = [verdict(POS, POS, POS), verdict(NEG, NEG, NEG, POS), verdict(POS, NEU, NEG)]
    assert paper_agreement(found) == pytest.approx((1 + 3 / 4) / 2)


def test_alpha_of_a_case_worked_out_from_its_definition():
    # Six values, three of each: 2 of 6 coincidences differ, against 18 of 30 by chance.
    assert krippendorff_alpha(["aa", "bb", "ab", "a"]) == pytest.approx(1 - (2 / 6) / (18 / 30))
    assert krippendorff_alpha(["aaa", "bb"]) == 1
    assert krippendorff_alpha(["aa", "aa", "b"]) is None


@pytest.mark.skipif(not importlib.util.find_spec("crowdkit"), reason="needs the `labelling` extra")
def test_dawid_skene_settles_ties_by_who_is_usually_right():
    items, labels, given = [item(number) for number in range(31)], (POS, NEU, NEG), []
    for number, asked in enumerate(items[:30]):
        given += [Vote(asked, name, (labels[number % 3],)) for name in "abc"]
        given += [Vote(asked, "d", (labels[number // 3 % 3],)), Vote(asked, "e", (labels[number // 9 % 3],))]
    given += [Vote(items[30], name, (choice,)) for name, choice in zip("ade", (NEG, POS, NEU), strict=True)]
    assert decide(items, given, 3)[30].left_out == "tie"
    assert decide(items, given, 3, Method.DAWID_SKENE)[30].labels == (NEG,)
