"""The grid that measures what a collected corpus adds, on invented stories."""

from pathlib import Path

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.experiments.comparison import compare
from attitude_core.experiments.grid import load_grid
from attitude_core.experiments.runner import run_grid
from attitude_core.models.extractor import Extractor
from attitude_core.models.pipeline import Pipeline
from attitude_core.records import Article
from tests.experiments.invented import write_grid
from tests.invented import TINY, marked, story, write_features

DEV = "Норвегия осудила Колумбию 102 раз."


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    corpora = {
        "news-train": map(story, range(30)),
        "news-dev": map(story, range(100, 112)),
        "my-news": [marked(str(n), f"[a Перу] осудила [b Чили] за {n} слов. => a-b") for n in range(6)],
        "copied": [marked("1", "[a Норвегия] осудила [b Колумбию] 102 раз. => a-b")],
    }
    return write_features(tmp_path_factory.mktemp("news"), Pipeline(), **corpora)


def run(folder, features, table, **settings):
    config = write_grid(folder / "grid.yaml", {"few": table}, "news", network=TINY, **{"epochs": 1} | settings)
    return list(run_grid(load_grid(config, features)))


def test_each_mode_gets_a_row_over_its_seeds_and_a_model_that_scores(features, tmp_path):
    table = {"mode": ["sl", "ds"], "seed": [0, 1]}
    settings = {"documents": 18, "epochs": 12, "batch_size": 60, "learning_rate": 0.01}
    runs = run(tmp_path, features, table, **settings)
    [rows] = compare(own.record for own in runs)
    assert rows[["run", "seeds"]].to_numpy().tolist() == [["few-ds", 2], ["few-sl", 2]]
    assert (rows["validation_attitude_best_f1"] > 0.5).all()
    assert len({own.record.data for own in runs}) == 4
    [result] = Extractor.load(runs[-1].folder / "model").extract([Article(text=DEV)], weak=True)
    assert [result["attitudes"][0][key] for key in ("subject", "label")] == ["Норвегия", "neg"]
    assert all(own.skipped for own in run(tmp_path, features, table, **settings))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mode": "ds", "distant_corpus": "copied"}, "Every document of copied is also in news-dev"),
        ({"documents": 31}, "news-train has only 30 documents"),
        ({"documents": 0}, "`mode` must be ds"),
        ({"corpus": "news-dev"}, "must differ"),
    ],
)
def test_a_run_that_could_show_nothing_is_refused(features, tmp_path, settings, message):
    with pytest.raises(AttitudesError, match=message):
        run(tmp_path, features, {"seed": [0]}, **settings)


def test_the_shipped_config_has_three_seeds_of_five_mixes():
    trials = load_grid(Path(__file__).parents[2] / "conf/collected.yaml").trials()
    mixes = {(trial.settings.documents, trial.settings.mode) for trial in trials}
    assert (len(trials), mixes) == (15, {(0, "ds"), (500, "sl"), (500, "ds"), (None, "sl"), (None, "ds")})
