"""A quick subset of `python -m benchmarks.faults`."""

import pytest

from benchmarks.faults import Point, Trial


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("faults"))


@pytest.mark.parametrize(("victim", "spark"), [("all", True), ("driver", False)])
def test_a_killed_run_is_finished_by_the_same_command(trial, victim, spark):
    _, faults = trial.run(Point(victim, "chunks/00000002"), spark)
    assert faults == []
