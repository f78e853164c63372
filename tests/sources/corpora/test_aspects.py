import json
from collections import Counter

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.sources.corpora.author_opinions import read_author_opinions
from attitude_core.sources.corpora.cabsar import read_cabsar
from attitude_core.sources.corpora.restaurants import read_restaurants
from attitude_core.sources.corpora.rusentilex import read_rusentilex


@pytest.fixture
def supply(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path))

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def record(name="Иван Озёрный", places=((6, 18),), label=2):
    spots = [{"pos_start": start, "pos_end": end} for start, end in places]
    aspect = {"text": name, "aspect_loc": spots, "ner": "PER"}
    return {"context": {"text": "Опять Иван Озёрный опоздал, Иван!"}, "aspect": aspect, "source": "lj", "label": label}


@pytest.mark.parametrize("dump", [json.dumps, lambda records: "\r\n".join(map(json.dumps, records))])
def test_the_papers_format_with_a_name_in_one_place_or_several(supply, dump):
    records = [record(), record(places=[(6, 10), (11, 18)], label=1), record("Иван", [(6, 10), (28, 32)], "0")]
    assert [aspect[1:] for aspect in read_cabsar(supply("c.json", dump(records)))] == [
        (6, 18, "neg", "lj"),
        (6, 18, "pos", "lj"),
        (6, 10, "neu", "lj"),
    ]


@pytest.mark.parametrize("bad", [record(label=3), record(places=[]), record(places=[(0, 5)]), {"text": "x"}, 5])
def test_a_bad_record_is_named(supply, bad):
    with pytest.raises(AttitudesError, match="record 2"):
        read_cabsar(supply("c.json", json.dumps([record(), bad])))


def test_a_review_gives_its_explicit_terms_each_in_its_sentence(supply):
    aspect = '<aspect mark="{}" type="{}" term="{}" from="{}" sentiment="negative"/>'
    aspects = [("Rel", "explicit", "Суп", 12), ("Prev", "explicit", "Суп", 0), ("Rel", "fct", "остыл", 15)]
    marks = "".join(aspect.format(*values) for values in aspects)
    text = f'<reviews><review id="7"><text>Суп ждали. Суп остыл. Ушли.</text>{marks}</review></reviews>'
    supply("sentirueval2015/SentiRuEval_rest_markup_train.xml", text)
    assert read_restaurants("train") == [Aspect("Суп остыл.", 0, 3, "neg", "7")]
    with pytest.raises(AttitudesError, match="is missing"):
        read_restaurants("test")
    supply("sentirueval2015/SentiRuEval_rest_markup_test.xml", text[:-3])
    with pytest.raises(AttitudesError, match="not SentiRuEval"):
        read_restaurants("test")


def test_a_word_takes_the_sign_of_most_of_its_senses(supply):
    senses = [f'острый, Adj, острый, {tone}, fact, "А, Б"' for tone in ("neutral", "negative", "negative")]
    lines = [
        "! comment",
        *senses,
        "то, что надо, NG, то что надо, postive. opinion",
        "яд,Noun,яд,positive/negative,fact",
    ]
    supply("rusentilex/rusentilex_2017.txt", "\n".join(lines))
    assert read_rusentilex() == [
        ("острый", "Adj", -1, "fact", True),
        ("то, что надо", "NG", 1, "opinion", False),
        ("яд", "Noun", 0, "fact", False),
    ]
    supply("rusentilex/rusentilex_2017.txt", "\nяд")
    with pytest.raises(AttitudesError, match="line 2"):
        read_rusentilex()


def test_the_published_corpora(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    assert [len(read_restaurants(part)) for part in ("train", "test")] == [2822, 3506]
    assert Counter(word.sign for word in read_rusentilex())[-1] > 9000
    documents = {document.id: document for document in read_author_opinions()}
    assert len(documents) == 37
    assert Counter(documents["57"].sentiments.values())["pos"] == 1
