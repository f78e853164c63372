"""The whole training path on a few invented documents, with a tiny network."""

from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from attitude_core.cli import main
from attitude_core.config import TrainConfig, load_config
from attitude_core.errors import AttitudesError
from attitude_core.models.extractor import Extractor
from attitude_core.nn import bundle
from attitude_core.records import Article
from attitude_core.tracking.client import tracking
from attitude_core.training import distillation, recipe, trainer
from tests.invented import TINY

VERBS = ("осудила", "поддержала", "посетила")
LEARNT = [[("Бельгия", "Канада", "neg")], [("Бельгия", "Канада", "pos")], []]


def train(file):
    [run] = recipe.train(load_config(file, TrainConfig))
    return run


def attitudes(folder, template="Бельгия {} Канаду 5 раз."):
    return [
        result["attitudes"]
        for result in Extractor.load(folder).extract([Article(text=template.format(verb)) for verb in VERBS])
    ]


def triples(found):
    return [[(a["subject"], a["object"], a["label"]) for a in own] for own in found]


def tiny_transformer(folder):
    words = {word: number for number, word in enumerate(["[UNK]", "[PAD]", *VERBS])}
    tokenizer = Tokenizer(models.WordLevel(words, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model("bert", vocab_size=len(words), pad_token_id=1, **sizes)).save_pretrained(
        folder
    )
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(folder)
    return {"type": "transformer", "model": str(folder), "layers": 2, "rank": 2}


def test_a_model_learns_cues_kinds_and_pronouns_and_is_logged(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(config(validation="dev"))])

    found = attitudes(tmp_path / "tiny", "Бельгия провела 5 выборов. Она {} Канаду.")
    assert triples(found) == LEARNT
    [first] = found[0]
    assert (first["kind"], first["evidence"][0]["text"]) == ("criticise", "Она осудила Канаду.")
    assert [first[name]["text"] for name in ("subject_words", "cue", "object_words")] == ["Она", "осудила", "Канаду"]
    assert bundle.read_manifest(tmp_path / "tiny")["training"]["rusentrel_documents"] == [*range(15, 21), 23]
    with tracking() as mlflow:
        [run] = mlflow.search_runs(experiment_names=["attitudes"], output_format="list")
    assert run.data.params["members.0.network.width"] == "24" and run.data.metrics["validation_attitude_best_f1"] == 1


@pytest.mark.parametrize("heads", [TINY["heads"], {"attitudes": {"type": "pairs"}, "sentiment": {"type": "mentions"}}])
def test_each_head_learns_from_labels_that_have_no_cue(config, heads):
    run = train(config(network=TINY | {"heads": heads}, corpora={"sentences": {}}, schedule={"batch_size": 20}))
    assert triples(attitudes(run.folder, "Бельгия {} Канаду.")) == LEARNT


def test_a_student_learns_from_a_transformers_labels_alone_and_a_second_run_reuses_them(config, tmp_path, monkeypatch):
    encoders = [tiny_transformer(tmp_path / "encoder"), *TINY["encoders"]]
    teacher = train(config("teacher", TINY | {"encoders": encoders})).folder
    assert triples(attitudes(teacher)) == LEARNT
    student = config(corpora={"raw": {"teacher": str(teacher)}}, checkpoints=str(tmp_path / "kept"))
    assert triples(attitudes(train(student).folder)) == LEARNT
    monkeypatch.setattr(distillation, "_labels", lambda *_: pytest.fail("the labels were made again"))
    monkeypatch.setattr(trainer, "_epoch", lambda *_: pytest.fail("the network was trained again"))
    assert triples(attitudes(train(student).folder)) == LEARNT


def test_a_transformer_with_too_few_layers_is_refused(config, tmp_path):
    with pytest.raises(AttitudesError, match="only 2 layers"):
        train(config(network=TINY | {"encoders": [tiny_transformer(tmp_path / "encoder") | {"layers": 3}]}))


def test_a_seed_repeats_its_model(config):
    def weights(seed):
        return (train(config(schedule={"epochs": 1, "seed": seed})).folder / bundle.WEIGHTS).read_bytes()

    assert weights(0) == weights(0) != weights(1)


def test_training_stops_when_validation_no_longer_gains(config):
    curve = train(config(validation="dev", schedule={"epochs": 100, "patience": 12})).curves["validation_f1"]
    assert len(curve) == max(curve, key=lambda point: point[1])[0] + 12 < 100


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epochs": 3}, "epochs: Extra inputs"),
        ({"kind": "other"}, "none of default, grid, adapt"),
        ({"tuning": {}}, "upgrade step"),
        ({"out": str(Path(__file__).parent)}, "something other than a model"),
        ({"corpora": {"rusentrel": {}}}, "stay unseen"),
        ({"corpora": {"mine": {}}}, "It has: train"),
        ({"corpora": {"train": {"heads": ["tone"]}}}, "the network has attitudes, sentiment"),
        ({"validation": "train"}, "is for validation"),
    ],
)
def test_a_faulty_config_is_refused_with_its_cause(config, changes, message):
    with pytest.raises(SystemExit, match=message):
        main(["train", str(config(**changes)), "--no-track"])


@pytest.mark.parametrize("name", ["default", "accurate"])
def test_the_example_configs_are_valid(name):
    assert load_config(Path(__file__).parents[2] / f"conf/{name}.yaml", TrainConfig).name == name
