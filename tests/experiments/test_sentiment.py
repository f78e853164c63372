import json
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from attitude_core.experiments.grid import load_grid
from attitude_core.experiments.runner import run_grid
from attitude_core.metrics.aspects import aspect_scores
from attitude_core.papers.baselines import lexicon_labels
from attitude_core.papers.word_states import word_states
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.training.machine import Machine
from tests.experiments.invented import NAMES, write, write_grid


def scores(tmp_path, models, **settings):
    grid = load_grid(write_grid(tmp_path / "g.yaml", {"t": {"model": models}}, "sentiment", **settings))
    return [run.record.metrics for run in run_grid(grid)]


def test_ian_and_the_lexicon_read_what_the_majority_cannot(tmp_path):
    ian, lexicon, majority, chance = scores(
        tmp_path, ["ian", "lexicon", "majority", "random"], corpus="rusentne", lstm_size=8, epochs=15
    )
    assert ian["micro"] == ian["unseen_macro"] == ian["author_sign"] == 1
    assert lexicon["macro"] == lexicon["author"] == 1
    assert majority["micro"] == pytest.approx(1 / 3)
    assert chance["micro"] < 1
    assert (tmp_path / "out/t-ian/predictions/labels.txt").read_text().split() == ["1", "-1", "0"] * 4


@pytest.mark.skipif(find_spec("flaml") is None, reason="needs the research extra")
def test_automl_learns_a_corpus_in_the_papers_format_from_the_aspects_words(tmp_path):
    records = [
        {
            "context": {"text": f"{word} {name}"},
            "aspect": {"text": word, "aspect_loc": [{"pos_start": 0, "pos_end": len(word)}]},
            "source": "blog",
            "label": label,
        }
        for name in NAMES * 4
        for label, word in enumerate(["житель", "герой", "злодей"])
    ]
    for part in ("train", "test"):
        write(tmp_path / "corpus" / f"{part}.json", json.dumps(records))
    [found] = scores(tmp_path, ["automl"], corpus=str(tmp_path / "corpus"), automl_trials=3)
    assert found["blog_macro"] == 1
    assert "unseen_micro" not in found


def test_the_lexicon_gives_a_tie_to_the_commoner_sign():
    sentences = [["ужасные", "и", "прекрасные"], ["обед"], ["прекрасный", "обед"]]
    assert lexicon_labels(["neg", "neg", "pos", "neu"], sentences) == ["neg", "neu", "pos"]
    assert lexicon_labels(["neg", "neg", "pos"], sentences) == ["neg", "neg", "pos"]


def test_an_inflected_entity_is_not_unseen():
    test = [Aspect("супом", 0, 5, "pos"), Aspect("чай", 0, 3, "neg"), Aspect("хлеб", 0, 4, "pos")]
    found = aspect_scores([Aspect("Суп", 0, 3, "pos")], test, ["pos"] * 3)
    assert [found[name] for name in ("micro", "macro", "unseen_micro")] == pytest.approx([2 / 3, 0.4, 0.5])


def test_a_contextual_word_is_the_mean_of_its_pieces(tmp_path):
    transformers = pytest.importorskip("transformers", reason="needs the research extra")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "суп", "##чик", "вкус"]
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    encoder = transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).eval()
    encoder.save_pretrained(tmp_path)
    found = word_states([["вкус"] * 9, ["супчик", "вкус"]], str(tmp_path), tmp_path, Machine(torch.device("cpu")))
    alone = encoder(torch.tensor([[2, 5, 6, 7, 3]])).last_hidden_state[0].detach().numpy()
    np.testing.assert_allclose(found.vectors[found.starts[1] :], [alone[1:3].mean(axis=0), alone[3]], atol=0.05)
