import shutil
import subprocess
import sys

import pandas as pd
import pytest

from attitude_core.errors import AttitudesError
from attitude_core.experiments.grid import load_grid
from attitude_core.experiments.results import read_records
from attitude_core.experiments.runner import run_grid
from attitude_core.nn import bundle
from attitude_core.papers.attitude_objective import AttitudeObjective
from attitude_core.splits import RUSENTREL_SPLITS
from tests.experiments.invented import SMALL, write_grid


@pytest.fixture
def one_run(tiny, tmp_path):
    def run(out, **changes):
        settings = SMALL | {"encoder": "att-cnn", "mode": "ds", "epochs": 3, "neutral_share": 0.5} | changes
        grid = load_grid(write_grid(tmp_path / "g.yaml", {"t": {}}, **settings), tiny / "features", tmp_path / out)
        [finished] = run_grid(grid)
        return finished

    return run


def weights(finished):
    return (finished.folder / "model" / bundle.WEIGHTS).read_bytes()


def test_f1_counts_the_answers_that_no_context_holds(trained):
    record = read_records(trained.list_of_runs)["main-att-blstm-ds-test"]
    test = RUSENTREL_SPLITS["test"]
    recall = sum(0.5 if number % 2 else 1 for number in test) / len(test)
    assert record.metrics["f1"] == pytest.approx((1 + 2 * recall / (1 + recall)) / 2)
    assert sorted(record.documents) == list(test)
    assert len(list((trained.out / record.name / "predictions").glob("*.opin.txt"))) == len(test)


def test_each_table_is_a_csv_with_the_splits_side_by_side(trained):
    folds = pd.read_csv(trained.out / "folds.csv")
    assert list(folds) == ["encoder", "scale", "cv", "test", "fold1", "fold2", "fold3"]
    assert folds["cv"].tolist() == [1.0]
    assert pd.read_csv(trained.out / "main.csv")["cv"].isna().all()
    ratios = pd.read_csv(trained.out / "main-ratios.csv")
    assert ratios[["ratio", "encoder", "format"]].values.tolist() == [
        ["E_DS", "bilstm", "test"],
        ["E_DSA", "bilstm", "test"],
    ]


def test_a_new_machine_skips_the_listed_runs(trained, tmp_path):
    shutil.copy(trained.list_of_runs, tmp_path)
    finished = list(run_grid(trained.model_copy(update={"out": tmp_path / "out", "results": tmp_path})))
    assert [(run.skipped, run.folder) for run in finished] == [(True, None)] * 7
    assert (tmp_path / "main.csv").read_text() == (trained.out / "main.csv").read_text()


def test_a_change_of_settings_or_data_runs_again(one_run, tiny, tmp_path, monkeypatch):
    first = one_run("a", epochs=1)
    assert one_run("a", epochs=1).skipped
    assert not one_run("a", epochs=1, dropout=0.1).skipped
    monkeypatch.setenv("ATTITUDES_DATA", str(shutil.copytree(tiny / "data", tmp_path / "data")))
    (tmp_path / "data/rusentrel/etalon/art46.opin.txt").write_text("")
    changed = one_run("a", epochs=1, dropout=0.1)
    assert not changed.skipped
    assert changed.record.data != first.record.data


@pytest.mark.parametrize("optimizer", ["adam", "adadelta"])
def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(one_run, monkeypatch, optimizer):
    whole, plan, planned = one_run("whole", optimizer=optimizer), AttitudeObjective.plan, []

    def interrupting(objective, epoch, random):
        planned.append(epoch)
        if planned == [0, 1, 2]:
            raise KeyboardInterrupt
        return plan(objective, epoch, random)

    monkeypatch.setattr(AttitudeObjective, "plan", interrupting)
    with pytest.raises(KeyboardInterrupt):
        one_run("broken", optimizer=optimizer)
    resumed = one_run("broken", optimizer=optimizer)
    assert planned == [0, 1, 2, 2]
    assert weights(resumed) == weights(whole)
    assert resumed.record.curves == whole.record.curves
    assert not list(resumed.folder.glob("checkpoint*"))


def test_another_seed_gives_another_model(one_run):
    assert weights(one_run("a", epochs=1)) != weights(one_run("b", epochs=1, seed=1))


def test_training_stops_once_the_training_f1_is_passed(one_run):
    record = one_run("a", epochs=50, check_every=1).record
    *before, (epoch, last) = record.curves["training_f1"]
    assert last > 0.85 >= max((f1 for _, f1 in before), default=0)
    assert record.metrics["epochs"] == epoch < 50


def test_a_damaged_list_names_its_line(tmp_path):
    (tmp_path / "runs.jsonl").write_text('\n{"format_version": 2}\n')
    with pytest.raises(AttitudesError, match="line 2"):
        read_records(tmp_path / "runs.jsonl")


def test_two_processes_train_one_model_without_spark_mlflow_or_gensim(tiny, tmp_path):
    config = write_grid(tmp_path / "g.yaml", {"t": {"encoder": ["att-pcnn"]}}, epochs=8, **SMALL)
    script = tmp_path / "train.py"
    script.write_text(
        "import sys\nsys.modules.update(pyspark=None, mlflow=None, gensim=None)\n"
        "from attitude_core.cli import main\nmain()"
    )
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*torchrun, "--nproc-per-node=2", script, "train", config, "--features", tiny / "features", "--no-track"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("t-att-pcnn: f1") == 1
    [record] = read_records(tmp_path / "out/tiny-runs.jsonl").values()
    assert record.machine.startswith("2 × ")
    assert record.metrics["f1"] > 0.85
