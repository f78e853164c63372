import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from attitude_core.config import TrainConfig
from attitude_core.features import table
from attitude_core.models import training
from attitude_core.models.extractor import Extractor
from attitude_core.models.featurizer import feature_rows
from attitude_core.models.tagger import Tagger
from attitude_core.records import Article
from attitude_core.sources.corpora.written import parse_line

VERBS = {"осудили": "a-", "похвалили": "a+", "посетили": ""}


def tiny_encoder(folder):
    words = {word: number for number, word in enumerate(["[PAD]", "[UNK]", *VERBS])}
    tokenizer = Tokenizer(models.WordLevel(words, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def test_a_model_learns_from_its_teachers_labels_alone(tmp_path):
    lines = [f"Вчера гости снова {verb} [a Норвегию]. => {label}" for verb, label in VERBS.items()]
    rows = list(feature_rows("tones", [parse_line(line, line) for line in lines], Tagger()))
    (features := tmp_path / "features").mkdir()
    pq.write_table(pa.Table.from_pylist(rows, table.SCHEMA), features / "part-00000.parquet")
    (features / table.MANIFEST).write_text(json.dumps({"format_version": 1, "id": "1", "corpora": {"tones": 3}}))
    texts = [f"Вчера они снова {verb} Бельгию." for verb in VERBS]
    (news := tmp_path / "news.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

    teacher = {"encoder": tiny_encoder(tmp_path / "encoder"), "corpus": "tones", "news": str(news), "frozen_layers": 1}
    config = TrainConfig(
        name="pupil",
        features=features,
        out=tmp_path / "model",
        network={"width": 16, "dilations": [1], "dropout": 0, "vector_dropout": 0},
        word_dropout=0,
        teacher=teacher | {"epochs": 100, "learning_rate": 0.003},
        tuning={"steps": 60, "learning_rate": 0.02, "corpora": {"taught": {"terms": 18}}},
    )
    [run] = training.train(config)
    results = Extractor.load(run.folder).extract([Article(text=text) for text in texts])
    assert [[tone["label"] for tone in result["sentiments"]] for result in results] == [["neg"], ["pos"], []]
    assert np.isfinite([loss for _, loss in run.curves["tuning_loss"]]).all()
