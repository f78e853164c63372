import pytest

from attitude_core.errors import AttitudesError
from attitude_core.labelling.quality import Rules, screen
from benchmarks import labellers
from tests.labelling.helpers import NEG, NEU, POS, item, votes


def record(given, items=(), accepted=(), **rules):
    return screen(items, given, Rules(**rules), accepted)[0]


def with_controls(marks):
    """An ordinary answer before each control; + is a right one."""
    return votes(
        answer
        for number, mark in enumerate(marks)
        for answer in ((item(number), NEU), (item(1000 + number, role="control"), POS if mark == "+" else NEG))
    )


@pytest.mark.parametrize(("right", "answered", "dropped"), [(21, 25, ""), (20, 25, "entry test"), (5, 5, "entry test")])
def test_the_entry_test_needs_over_80_percent_of_all_its_items(right, answered, dropped):
    test = [item(number, role="entry") for number in range(25)]
    given = votes((asked, POS if number < right else NEG) for number, asked in enumerate(test[:answered]))
    assert record(given, test).dropped == dropped
    assert record(given, test, entry_accuracy=0).dropped == ""


def test_a_second_try_at_the_entry_test_does_not_count():
    asked = item(1, role="entry")
    assert record(votes([(asked, NEG), (asked, POS)]), [asked]).dropped == "entry test"


@pytest.mark.parametrize(
    ("marks", "dropped"),
    [
        ("-++-++-+++", ""),
        ("----++++++", "overall accuracy"),
        ("++++++++++++--++", ""),
        ("++++++++++-+-+-+", "last controls"),
    ],
)
def test_controls_drop_a_labeller_with_all_their_answers(marks, dropped):
    found = record(with_controls(marks))
    assert (found.dropped, len(found.counted)) == (dropped, 0 if dropped else len(marks))
    assert record(with_controls(marks), overall_accuracy=0.5, recent_accuracy=0.5).dropped == ""


def test_the_last_controls_are_the_last_in_time():
    assert record(with_controls("++++++++++-+-+-+")[::-1]).dropped == "last controls"


def test_a_lapse_costs_only_its_stretch():
    found = record(with_controls("+" * 10 + "---" + "+" * 10))
    assert (found.dropped, [batch.name for batch in found.batches]) == ("", ["anna#lapse16"])
    assert found.counted == found.answers[:8] + found.answers[16:]


@pytest.mark.parametrize(("length", "counted"), [(8, 9), (9, 1)])
def test_more_than_eight_identical_answers_are_set_aside(length, counted):
    given = votes((item(number), NEU if number else POS) for number in range(length + 1))
    assert len(record(given).counted) == counted
    assert len(record(given, longest_run=0).counted) == length + 1


@pytest.mark.parametrize(("seconds", "counted"), [(3, 13), (2.9, 0)])
def test_a_fast_page_is_set_aside_and_a_short_one_is_judged_by_its_pace(seconds, counted):
    assert len(record(votes(((item(n), (POS, NEG)[n % 2]) for n in range(13)), seconds=seconds)).counted) == counted


def test_review_brings_back_a_batch_or_a_labeller():
    given = votes(((item(number), (POS, NEG)[number % 2]) for number in range(20)), seconds=1)
    assert record(given, accepted=["anna#page11"]).counted == given[10:]
    assert record(given, accepted=["anna"]).counted == given
    with pytest.raises(AttitudesError, match="boris names no labeller"):
        record(given, accepted=["boris"])


def test_a_labeller_has_one_vote_for_an_item():
    assert [vote.choices for vote in record(votes([(item(1), POS), (item(1), NEG)])).counted] == [(NEG,)]


def test_the_rules_beat_a_plain_majority_of_simulated_labellers(tmp_path):
    truth = {item(number): (POS, NEU, NEG)[number % 3] for number in range(1000)}
    figures = labellers.simulate(truth, tmp_path / "results.tsv", 0, [labellers.Method.MAJORITY])
    assert figures["round 1: random dropped"] == 1
    assert figures["round 3: careless dropped"] > figures["round 3: careful dropped"]
    assert figures["round 1: rules and majority, right"] > figures["round 1: plain majority, right"]
