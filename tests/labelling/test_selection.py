import json
from collections import Counter
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest

from attitude_core.cli import main
from attitude_core.labelling import selection
from attitude_core.labelling.exchange import read_items
from attitude_core.labelling.items import Kind
from attitude_core.labelling.selection import RankedItem, choose
from attitude_core.nn.bundle import DEFAULT_MODEL
from attitude_core.nn.labels import TONE
from attitude_core.sources.news import ReadOptions
from attitude_core.training import candidates
from tests.labelling.helpers import item, word

SAMPLE = str(files("attitude_core") / "data/sample/invented-news.jsonl")


def select(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["label", "select", *map(str, arguments)])
    return stop.value.code


def archive(folder, *texts):
    (folder / "news.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return folder / "news.jsonl"


@pytest.fixture(autouse=True)
def no_public_data(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path))


@pytest.mark.parametrize("pool", [20_000, 1])
def test_a_loud_source_and_a_famous_name_do_not_crowd_out_the_rest(monkeypatch, pool):
    monkeypatch.setattr(selection, "_SMALLEST_POOL", pool)
    offered = [RankedItem(0.9, item(n, f"Имя{word(n)}", "small")) for n in range(10)]
    offered += [RankedItem(0.1, item(n, "Знаменитость", "big")) for n in range(10, 900)]
    offered += [RankedItem(0.5, item(n, f"Имя{word(n)}", "big")) for n in range(900, 920)]
    chosen = choose(iter(offered), 12)
    assert Counter(asked.source for asked in chosen) == {"small": 6, "big": 6}
    assert len({asked.targets[0].name for asked in chosen}) == 12


def test_copies_near_copies_and_earlier_tasks_are_passed_over():
    text = "Лугова резко осудила решение городского совета о закрытии старого рынка на набережной"
    texts = [text, text.upper(), f"{text}, пишет «Вестник».", item(1).text, item(2).text]
    offered = [RankedItem(rank, item(0)._replace(text=text)) for rank, text in enumerate(texts)]
    assert [asked.text for asked in choose(offered, 5, taken=[item(1)])] == [text, item(2).text]


def test_the_models_doubts_come_first(tmp_path, monkeypatch):
    tones = np.array([(0, 0, 0, [0.97, 0.01]), (1, 0, 5, [0.48, 0.02]), (2, 0, 10, [0.01, 0.01])], TONE)
    monkeypatch.setattr(candidates.TorchModel, "probabilities", lambda *_, **__: SimpleNamespace(tones=tones))
    news = archive(tmp_path, "Норвегию все хвалят давно. Колумбию понять пока трудно. Бразилия лежит на юге.")
    offered = candidates.Finder(Kind.SENTIMENT, DEFAULT_MODEL, None).candidates([str(news)], ReadOptions())
    assert [asked.targets[0].name for asked in choose(offered, 1)] == ["Колумбия"]


def test_the_lexicon_picks_charged_sentences_and_offsets_follow_the_raw_text(tmp_path):
    (tmp_path / "rusentilex").mkdir()
    lexicon = "позор, Noun, позор, negative, opinion\nюг, Noun, юг, neutral, fact\n"
    (tmp_path / "rusentilex/rusentilex_2017.txt").write_text(lexicon, "utf-8")
    news = archive(tmp_path, "Бразилия лежит на юге. Это 🙂 стало&nbsp;позором для Нор\xadвегии, и Норвегия молчит.")
    assert not select(news, "--count", 5, "--to", tmp_path / "tasks.tsv")
    [asked] = read_items(tmp_path / "tasks.tsv")
    assert [asked.text[start:end] for start, end in asked.targets[0].spans] == ["Нор\xadвегии", "Норвегия"]


def test_rounds_of_pairs_with_controls_and_an_entry_test(tmp_path, capsys):
    controls, first, second = tmp_path / "controls.csv", tmp_path / "1.json", tmp_path / "2.json"
    controls.write_text("text,subject,object,answer,reverse\nЧили хвалит Перу.,Чили,Перу,pos,neu\n", "utf-8")
    options = [SAMPLE, "--count", 18, "--kind", "attitude"]
    assert not select(*options, "--to", first, "--controls", controls, "--entry-test", controls)
    assert "Choosing by uncertainty" in capsys.readouterr().err
    tasks = read_items(first)
    assert Counter((asked.role, asked.kind) for asked in tasks) == {
        ("task", "attitude"): 18,
        ("control", "attitude"): 2,
    }
    assert [asked.role for asked in read_items(tmp_path / "1.entry.json")] == ["entry"]
    assert (tmp_path / "1.config.xml").read_text("utf-8").count('alias="wrong entity"') == 2
    assert not select(*options, "--to", second, "--exclude", first)
    assert {asked.text for asked in tasks}.isdisjoint(asked.text for asked in read_items(second))


def test_what_is_missing_is_named(tmp_path):
    options = [archive(tmp_path, "Сегодня весь день шёл дождь."), "--count", 5, "--to", tmp_path / "tasks.json"]
    assert "rusentilex_2017.txt" in select(*options, "--by", "lexicon")
    assert "No new Russian sentence with a name" in select(*options)
    assert not (tmp_path / "tasks.json").exists()
