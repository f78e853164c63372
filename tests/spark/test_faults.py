"""A quick subset of `python -m benchmarks.faults`."""

import pytest

from benchmarks.faults import Trial, seeded_points


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("faults"))


@pytest.mark.parametrize("point", list(seeded_points(20, seed=0))[2:3], ids=lambda point: point.sign)
def test_a_killed_run_is_finished_by_the_same_command(trial, point):
    _, faults = trial.run(point)
    assert faults == []
