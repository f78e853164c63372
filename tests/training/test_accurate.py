"""The accurate model and its teaching, with a tiny random encoder."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import yaml
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from attitude_core.config import TrainConfig, load_config
from attitude_core.entities.tagger import Tagger
from attitude_core.errors import AttitudesError
from attitude_core.features import table
from attitude_core.features.featurizer import feature_rows
from attitude_core.models.extractor import Extractor
from attitude_core.models.model import Model, predict
from attitude_core.nn.stand_ins import Passage
from attitude_core.nn.transformer import Encoder
from attitude_core.records import Article
from attitude_core.sources.corpora.written import parse_line
from attitude_core.training import recipe as training
from attitude_core.training import stages

VERBS = {"осудила": "a-b b-", "похвалила": "a+b b+", "посетила": ""}
TEXTS = [f"Вчера Бельгия снова {verb} Канаду." for verb in VERBS]
NETWORK = {"network": {"width": 16, "dilations": [1], "dropout": 0, "vector_dropout": 0}, "word_dropout": 0}


def tiny_encoder(folder, family="bert"):
    words = {word: number for number, word in enumerate(["[UNK]", "[PAD]", "中文", *VERBS])}
    tokenizer = Tokenizer(models.WordLevel(words, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = AutoConfig.for_model(family, vocab_size=len(words), pad_token_id=1, initializer_range=0.5, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(folder)
    return str(folder)


def findings(folder, texts=TEXTS):
    results = Extractor.load(folder).extract([Article(text=text) for text in texts])
    return [
        [(a["subject"], a["label"]) for a in r["attitudes"]] + [s["label"] for s in r["sentiments"]] for r in results
    ]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder with the config `accurate.yaml` and its model. The encoder that it came from is gone."""
    folder = tmp_path_factory.mktemp("accurate")
    lines = [f"Вчера [a Норвегия] снова {verb} [b Колумбию]. => {labels}" for verb, labels in VERBS.items()]
    rows = list(feature_rows("own", [parse_line(line, line) for line in lines], Tagger()))
    (features := folder / "features").mkdir()
    pq.write_table(pa.Table.from_pylist(rows, table.SCHEMA), features / "part-00000.parquet")
    (features / table.MANIFEST).write_text(json.dumps({"format_version": 1, "id": "1", "corpora": {"own": 3}}))
    stage = {"steps": 80, "learning_rate": 0.01, "corpora": {"own": {"terms": 18}}}
    settings = NETWORK | {
        "name": "accurate",
        **{key: str(folder / key) for key in ("features", "out", "checkpoints")},
        "encoder": {"name": tiny_encoder(folder / "encoder"), "layers": 2, "learning_layers": 1},
        "pretraining": stage,
        "tuning": stage | {"steps": 2, "learning_rate": 0.001},
    }
    (folder / "accurate.yaml").write_text(yaml.safe_dump(settings))
    list(training.train(load_config(folder / "accurate.yaml", TrainConfig)))
    shutil.rmtree(folder / "encoder")
    return folder


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_sentences_end_to_end_get_the_states_that_the_library_gives_each(tmp_path, monkeypatch, family):
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")
    encoder, library = Encoder.download(tiny_encoder(tmp_path, family), 2), AutoModel.from_pretrained(tmp_path)
    random = np.random.default_rng(0)
    sentences = [random.choice([*VERBS, "и"], length).tolist() for length in (1, 40, 7, 16, 17)]
    passages = [Passage(" ".join(words), (np.cumsum([len(w) + 1 for w in words]) - 1).tolist()) for words in sentences]
    for passage, reading in zip(passages, encoder.read(passages, torch.device("cpu")), strict=True):
        wanted = library(torch.tensor([encoder.tokenizer.encode(passage.text).ids])).last_hidden_state[0]
        assert torch.allclose(reading.states, wanted, atol=1e-4)
        assert reading.terms.tolist() == list(range(len(passage.ends)))


def test_an_accurate_model_scores_from_its_folder_alone(trained):
    assert findings(trained / "out") == [[("Бельгия", "neg"), "neg"], [("Бельгия", "pos"), "pos"], []]


def test_it_takes_an_empty_text_and_an_endless_sentence(trained):
    texts = ["", "Бельгия " + "и снова " * 400 + "осудила Канаду " + "я" * 5000]
    results = Extractor.load(trained / "out").extract([Article(text=text) for text in texts])
    assert [(result.get("error"), len(result["entities"])) for result in results] == [(None, 0), (None, 2)]


def pupil(folder, name, features, teacher):
    """Writes the config of a model that learns from its teacher's labels alone."""
    (news := folder / "news.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    stage = {"steps": 80, "learning_rate": 0.02, "corpora": {"taught": {"terms": 18}}}
    settings = NETWORK | {
        "name": name,
        "features": str(features),
        "out": str(folder / name),
        "checkpoints": str(folder / "checkpoints"),
        "teacher": teacher | {"config": str(teacher["config"]), "news": str(news)},
        "distilling": stage,
        "tuning": stage | {"steps": 2, "learning_rate": 0.001},
    }
    (file := folder / f"{name}.yaml").write_text(yaml.safe_dump(settings))
    return load_config(file, TrainConfig)


def test_a_model_learns_from_its_teachers_labels_alone_and_a_second_run_reuses_them(trained, tmp_path, monkeypatch):
    config = pupil(tmp_path, "pupil", trained / "features", {"config": trained / "accurate.yaml"})
    list(training.train(config))
    assert findings(config.out) == findings(trained / "out")

    monkeypatch.setattr(stages.distillation, "teach", lambda *_: pytest.fail("the labels were made again"))
    [run] = training.train(config)
    assert list(run.curves) == ["tuning_loss"]


def test_pupils_of_several_seeds_teach_in_their_turn_and_pass_on_their_own_lessons(trained, tmp_path):
    pupil(tmp_path, "middle", trained / "features", {"config": trained / "accurate.yaml"})
    config = pupil(tmp_path, "last", trained / "features", {"config": tmp_path / "middle.yaml", "seeds": [0, 1]})
    list(training.train(config))
    assert findings(config.out) == findings(trained / "out")

    taught = stages.Stages(config).corpora(config.tuning)["taught"]
    teachers = [Model.load(folder).network for folder in config.checkpoints.glob("middle-distilling-*")]
    assert (len(teachers), len(taught)) == (2, 2 * len(TEXTS))
    first, second = (predict(teacher, taught[0].terms).pairs for teacher in teachers)
    assert not np.allclose(first, second, atol=1e-4)
    np.testing.assert_allclose(taught[0].lesson.pairs, (first + second) / 2, atol=1e-5)


def test_a_circle_of_teachers_is_refused(trained, tmp_path):
    pupil(tmp_path, "hen", trained / "features", {"config": tmp_path / "egg.yaml"})
    config = pupil(tmp_path, "egg", trained / "features", {"config": tmp_path / "hen.yaml"})
    with pytest.raises(AttitudesError, match="its own teacher"):
        list(training.train(config))


def test_an_encoder_with_too_few_layers_is_refused(tmp_path):
    with pytest.raises(AttitudesError, match="only 2 layers"):
        Encoder.download(tiny_encoder(tmp_path), 3)
