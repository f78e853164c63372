import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from attitude_core.cli import main
from attitude_core.experiments.comparison import compare
from attitude_core.nn import bundle
from attitude_core.provenance import git_commit
from attitude_core.tracking.client import tracking
from attitude_core.tracking.registry import resolve_model
from attitude_core.tracking.runs import COMMIT_TAG, LoggedRun, finished_runs, log_run
from tests.experiments.invented import SMALL, write_grid

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("mlflow")


@pytest.fixture
def attitudes(store, monkeypatch, capsys):
    monkeypatch.chdir(store)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{store}/chosen.db")

    def command(*arguments):
        """What it printed, and then its error if it had one."""
        with pytest.raises(SystemExit) as end:
            main([str(argument) for argument in arguments])
        return capsys.readouterr().out + str(end.value.code or "")

    return command


def logged(name):
    return [run for run in finished_runs() if run.name == name]


def test_a_run_is_logged_once_with_all_that_it_made_and_promoted(attitudes, tiny, tmp_path):
    config = write_grid(tmp_path / "g.yaml", {"once": {"split": ["test"]}}, epochs=2, seed=3, **SMALL)
    train = ["train", config, "--features", tiny / "features"]
    assert "logged as models:/" in attitudes(*train)
    assert "already done" in attitudes(*train)
    assert "already logged" in attitudes("log", tmp_path / "out", tmp_path / "out/tiny-runs.jsonl")
    [run] = logged("once-test")
    assert (run.parameters["seed"], len(run.tags["data"]), run.tags[COMMIT_TAG]) == ("3", 16, git_commit())
    with tracking() as mlflow:
        assert [point.step for point in mlflow.MlflowClient().get_metric_history(run.id, "loss")] == [1, 2]
        assert len(mlflow.MlflowClient().list_artifacts(run.id, "predictions")) == 29
    for name in ("once-test", run.id):
        assert attitudes("promote", name, "--name", "paper") == "models:/paper@champion is version 1\n"
    assert bundle.model_id(resolve_model("models:/paper@champion")) == bundle.model_id(tmp_path / "out/once-test/model")

    # The invented data has no labelled news, so only RuSentRel is measured.
    rows = [row.split() for row in attitudes("compare", "once", "--evaluate").splitlines()]
    measured = {row[0]: float(row[3]) for row in rows if row[1:2] == ["rusentrel_f1"]}
    assert measured.keys() == {"once", "shipped"}
    printed = attitudes("evaluate", "rusentrel", "--model", "models:/paper@champion")
    assert float(printed.split()[2]) == pytest.approx(measured["once"], abs=0.001)
    # The paper's encoders find no sentiment.
    assert "rusentne F1: 0.0000" in attitudes("evaluate", "rusentne", "--model", "models:/paper@champion")


def test_runs_are_logged_afterwards_and_compared(attitudes, trained):
    assert attitudes("log", trained.list_of_runs).count("logged as runs:/") == 7
    table = attitudes("compare", "folds-*")
    assert table.splitlines()[1].split() == ["folds-att-pcnn-scale2", "f1", "1.000", "-", "1.000", "1.000", "1.000"]
    assert attitudes("compare", "folds-*", "--runs", trained.list_of_runs).splitlines() == table.splitlines()[:2]
    assert "only signs pairs" in attitudes("promote", "folds-att-pcnn-scale2-fold1")
    assert "has no model" in attitudes("promote", "main-bilstm-sl-test")
    assert "main-bilstm-sl-test has no model" in attitudes("promote", "main-bilstm-sl")
    assert "The closest: main-bilstm-sl" in attitudes("promote", "main-bilstm-s")
    assert "holds no finished run" in attitudes("log", trained.features)
    assert "Log the whole run" in attitudes("log", trained.out / "main-bilstm-sl-test/model")


def test_the_default_models_runs_are_compared_and_promoted_too(attitudes):
    model = bundle.DEFAULT_MODEL
    log_run("default-test", {"split": "test"}, {"inner_attitude_f1": 0.25}, {"tuning_loss": [(0, 2.0)]}, model)
    assert logged("default-test")[0].tags[COMMIT_TAG] == git_commit()
    rows = attitudes("compare", "default*").split("\n\n")[0].splitlines()[1:]  # The shipped model has its own table.
    assert [row.split()[:4] for row in rows] == [["default", "inner_attitude_f1", "-", "0.250"]]
    assert "models:/attitudes@best is version 1" in attitudes("promote", "default-test", "--alias", "best")
    assert "logged as models:/" in attitudes("log", model)
    assert "already logged" in attitudes("log", model)


def test_a_clearly_worse_model_needs_force(attitudes, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "/Users/someone/trial")
    for name, f1 in (("good", 0.3), ("bad", 0.037)):
        log_run(f"{name}-test", {"split": "test"}, {"f1": f1}, {}, bundle.DEFAULT_MODEL)
    assert [run.name for run in finished_runs()] == ["good-test", "bad-test"]
    assert "is version 1" in attitudes("promote", "good", "--name", "gate")
    refusal = attitudes("promote", "bad", "--name", "gate")
    assert all(part in refusal for part in ("--force", "bad-test: f1 0.037", "good-test: f1 0.300"))
    assert "is version 2" in attitudes("promote", "bad", "--name", "gate", "--force")
    with tracking() as mlflow:
        model = mlflow.pyfunc.load_model("models:/gate@champion")
    news = pd.DataFrame({"title": [float("nan")], "text": ["Норвегия раскритиковала Колумбию."]})
    assert len(model.predict(news)["entities"][0]) == 2


def test_seeds_share_a_row():
    runs = [
        LoggedRun("", name, {"split": "test", key: seed}, {"f1": f1}, {})
        for name, key, seed, f1 in [
            ("grid-seed0-cnn-test", "seed", "0", 0.2),
            ("grid-seed1-cnn-test", "seed", "1", 0.4),
            ("own-test", "members.0.schedule.seed", "0", 0.9),
            ("own-test", "members.0.schedule.seed", "0", 0.5),
            ("own-test", "members.0.schedule.seed", "1", 0.5),
        ]
    ]
    [table] = compare(runs)
    assert table[["run", "test", "test_sd", "seeds"]].round(3).to_numpy().tolist() == [
        ["grid-cnn", 0.3, 0.141, 2],
        ["own", 0.5, 0, 2],
    ]


def test_a_run_with_no_split_is_measured_beside_the_shipped_model():
    shipped = LoggedRun("", "shipped", {"split": "test"}, {"news_f1": 0.6}, {})
    own, measured = compare([LoggedRun("", "few", {}, {"news_f1": 0.4, "best_f1": 0.5}, {}), shipped])[::-1]
    assert measured[["run", "test"]].to_numpy().tolist() == [["few", 0.4], ["shipped", 0.6]]
    assert own.to_dict("records") == [{"run": "few", "best_f1": 0.5}]


def test_a_missing_database_driver_is_named(attitudes, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "mysql+pymysql://me:secret@/runs")
    message = attitudes("compare")
    assert "needs the module pymysql" in message and "secret" not in message


def test_attention_writes_its_table_and_figures(attitudes, trained, tiny):
    table, *figures = map(Path, attitudes("attention", tiny / "grid.yaml").splitlines())
    statistics = pd.read_csv(table).set_index(["model", "group"])
    assert len(statistics) == 10
    # Each context with an attitude has a frame, and a neutral one may have none.
    assert statistics.loc[("att-blstm-ds", "frames"), "difference"] > 0
    assert [figure.read_bytes()[:4] for figure in figures] == [b"\x89PNG"] * 2
    assert "no two names" in attitudes("attention", tiny / "grid.yaml", "--text", "Имён здесь нет.")


def run_notebook(name):
    names = {}
    for cell in json.loads((NOTEBOOKS / name).read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            assert cell["outputs"] == []
            exec("".join(line for line in cell["source"] if not line.startswith("%")), names)
    return names


def test_the_notebooks_run(trained, tiny, monkeypatch):
    monkeypatch.setenv("ATTITUDES_GRID", str(tiny / "grid.yaml"))
    comparing = run_notebook("compare-experiments.ipynb")
    assert len(comparing["results"]) == 4
    assert comparing["ratios"]["ratio"].tolist() == ["E_DS", "E_DSA"]
    attention = run_notebook("attention.ipynb")
    assert attention["statistics"]["ks"].between(0, 1).all()
    assert [sum(sentence.weights) for sentence in attention["sentences"]] == pytest.approx([1] * 6)
