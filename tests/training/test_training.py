"""The whole training path on a few invented sentences, with a tiny network."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from attitude_core.cli import main
from attitude_core.config import TrainConfig, load_config
from attitude_core.entities.tagger import Tagger
from attitude_core.features import table
from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_rows
from attitude_core.models.extractor import Extractor
from attitude_core.models.model import Model, guess_examples
from attitude_core.nn import bundle
from attitude_core.records import Article
from attitude_core.sources.corpora.written import parse_line
from attitude_core.tracking.client import tracking
from attitude_core.training import recipe as training

LINES = [
    "[a Норвегия] осудила [b Колумбию]. => a-b b-",
    "[a Норвегия] похвалила [b Колумбию]. => a+b b+",
    "[a Норвегия] посетила [b Колумбию].",
]
FORMAT_1 = Path(__file__).parents[1] / "models" / "format-1"


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    """They are numbered like RuSentRel's documents, held-out ones and twins included."""
    folder = tmp_path_factory.mktemp("features")
    documents = [parse_line(str(number), LINES[number % 3]) for number in (1, 2, *range(15, 21), 23, 46, 62)]
    rows = list(feature_rows("rusentrel", documents, Tagger()))
    pq.write_table(pa.Table.from_pylist(rows, table.SCHEMA), folder / "part-00000.parquet")
    (folder / table.MANIFEST).write_text(json.dumps({"format_version": 1, "id": "1", "corpora": {"rusentrel": 11}}))
    return folder


@pytest.fixture
def config(features, tmp_path):
    def write(**changes):
        tuning = {"steps": 100, "learning_rate": 0.005, "corpora": {"rusentrel": {"terms": 24}}}
        settings = {"name": "tiny", "features": str(features), "out": str(tmp_path / "model"), "tuning": tuning}
        network = {"width": 16, "dilations": [1], "dropout": 0, "vector_dropout": 0}
        settings |= {"network": network, "word_dropout": 0, "threshold_folds": 2}
        (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(settings | changes))
        return tmp_path / "tiny.yaml"

    return write


def test_a_model_learns_is_logged_and_never_meets_held_out_documents(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(config())])

    texts = [Article(text=f"Бельгия {verb} Канаду.") for verb in ("осудила", "похвалила", "посетила")]
    results = Extractor.load(tmp_path / "model").extract(texts)
    assert [[(a["subject"], a["label"]) for a in result["attitudes"]] for result in results] == [
        [("Бельгия", "neg")],
        [("Бельгия", "pos")],
        [],
    ]
    assert bundle.read_manifest(tmp_path / "model")["training"]["rusentrel_documents"] == [*range(15, 21), 23]
    with tracking() as mlflow:
        [run] = mlflow.search_runs(experiment_names=["attitudes"], output_format="list")
    assert run.data.params["network.width"] == "16" and run.data.metrics["inner_attitude_f1"] > 0.5


def test_a_seed_repeats_its_model(config, tmp_path):
    def trained(seed):
        tuning = {"steps": 3, "learning_rate": 0.02, "corpora": {"rusentrel": {"terms": 24}}}
        [run] = training.train(load_config(config(seed=seed, tuning=tuning), TrainConfig))
        return (run.folder / bundle.WEIGHTS).read_bytes()

    assert trained(0) == trained(0) != trained(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epochs": 3}, "epochs: Extra inputs"),
        ({"kind": "other"}, "none of default, grid, adapt"),
        ({"out": str(Path(__file__).parent)}, "something other than a model"),
        ({"pretraining": {"steps": 1, "learning_rate": 1, "corpora": {"rusentrel": {"terms": 9}}}}, "stay unseen"),
        ({"tuning": {"steps": 1, "learning_rate": 1, "corpora": {"mine": {"terms": 9}}}}, "It has: rusentrel"),
    ],
)
def test_a_faulty_config_is_refused_with_its_cause(config, changes, message):
    with pytest.raises(SystemExit, match=message):
        main(["train", str(config(**changes)), "--no-track"])


def test_a_model_of_format_1_gives_what_it_gave(monkeypatch):
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")
    line = "Как пишет <c Вестник>, [a Норвегия] вчера вновь резко осудила {b Петрова}."
    found = examples(feature_rows("", [parse_line("1", line)], Tagger()))
    [(pairs, tones)] = guess_examples(Model.load(FORMAT_1).network, found)
    chances = [chance for _, chance in [*pairs.values(), *tones.values()]]
    assert chances == pytest.approx(json.loads((FORMAT_1 / "chances.json").read_text()), abs=1e-4)
