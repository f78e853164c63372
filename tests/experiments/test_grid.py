from pathlib import Path

import pandas as pd
import pytest

from attitude_core.errors import AttitudesError
from attitude_core.experiments.attitude_task import learned_documents
from attitude_core.experiments.grid import load_grid
from attitude_core.experiments.results import read_records
from attitude_core.experiments.runner import run_grid
from attitude_core.experiments.tables import result_table
from attitude_core.papers.settings import AttitudeSettings
from tests.experiments.invented import write_grid

CONF = Path(__file__).parents[2] / "conf"


def test_the_papers_table_is_96_runs_on_the_default_settings():
    trials = load_grid(CONF / "attitudes-paper.yaml").trials()
    assert len(trials) == 96
    assert all(trial.settings == AttitudeSettings(**trial.axes) for trial in trials)
    fast = [trial.axes for trial in load_grid(CONF / "attitudes.yaml").trials() if trial.table == "attitudes"]
    assert fast == [trial.axes for trial in trials]


@pytest.mark.parametrize("name", ["sentiment.yaml", "sentiment-paper.yaml"])
def test_the_second_papers_grids_cover_both_corpora(name):
    assert {trial.settings.corpus for trial in load_grid(CONF / name).trials()} == {"restaurants", "rusentne"}


def test_the_split_ends_a_name_and_a_table_overrides_the_settings(tmp_path):
    grid = load_grid(write_grid(tmp_path / "g.yaml", {"t": {"split": ["fold1"], "seed": [1, 2]}}, seed=7))
    assert [(t.name, t.settings.seed) for t in grid.trials()] == [("t-seed1-fold1", 1), ("t-seed2-fold1", 2)]


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"scale": [4]}, "scale: 4: Input should be 2 or 3"),
        ({"epoch": [4]}, "no such setting.*epochs"),
        ({"seed": [1, 1]}, "Two runs would be called t-seed1"),
        ({"seed": 1}, "tables.t.seed: Input should be a valid list"),
        ({"most_apart": [50]}, "less than most_terms"),
        ({"encoder": ["cnn", "gru"]}, "no encoder 'gru'. The choices: cnn"),
        ({"mode": ["ds"], "distant_corpus": ["mine"]}, "no features of 'mine'"),
        ({"most_apart": [1]}, "No attitude of the training documents"),
    ],
)
def test_a_bad_grid_is_explained_before_any_training(tiny, tmp_path, axes, message):
    with pytest.raises(AttitudesError, match=message):
        next(run_grid(load_grid(write_grid(tmp_path / "g.yaml", {"t": axes}), tiny / "features")))


def test_twins_stay_in_the_published_splits_unless_dropped():
    kept, dropped = (set(learned_documents(AttitudeSettings(twins=twins))) for twins in ("kept", "dropped"))
    assert max(kept) == 45
    assert kept - dropped == {*range(1, 9), *range(10, 15)}


def test_the_published_table_is_that_of_the_listed_runs_and_the_shipped_settings():
    grid, results = load_grid(CONF / "attitudes.yaml"), CONF.parent / "docs/results"
    records = read_records(results / grid.list_of_runs.name)
    assert all(AttitudeSettings(**records[trial.name].parameters) == trial.settings for trial in grid.trials())
    published = pd.read_csv(results / "attitudes.csv")
    assert len(published.dropna()) == 24
    pd.testing.assert_frame_equal(published, result_table(grid, "attitudes", records), atol=1e-4)
