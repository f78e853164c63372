"""The readers of the public corpora, on small invented files in their formats."""

import json
import zipfile

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora import rusentrel
from attitude_core.sources.corpora.catalogue import open_corpus
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from attitude_core.sources.corpora.rusentiframes import Frame, read_frames
from attitude_core.sources.corpora.rusentne import read_rusentne

V1 = """-----------
File: invented/1.htm
TextID: 4
Object: 'франция' b:(0,1) oi:[0] si:{7} d:ner t:[LOC] <AUTH>
Object: 'южный корея' b:(2,2) oi:[1] si:{9} d:ner t:[LOC] <AUTH>
Attitude: 'франция'->'южный корея' b:(-1) oi:[0, 1] si:{7,9}
FrameVariant: осудить (1, 1) b:[a0->a1[neg]] id:(0_34)
Title: Франция осудила Южную Корею
Sentence: 5
Object: 'париж' b:(2,1) oi:[0] si:{7} d:restored t:[LOC] <AUTH>
Object: 'сеул' b:(4,1) oi:[1] si:{9} d:ner t:[LOC] <AUTH>
Object: 'петров' b:(6,1) oi:[2] si:{-1} d:ner t:[PER]
Attitude: 'париж'->'сеул' b:(-1) oi:[0, 1] si:{7,9}
Text: Итог : Париж и Сеул ждут Петрова .
-----------
"""
V2 = (
    V1.replace("TextID: 4\n", "")
    .replace("[LOC]", "[GPE]")
    .replace("[PER]", "[PERSON]\nObject: 'итог' b:(0,1) oi:[3] si:{12} d:ner t:[NORP]")
    .removesuffix("-----------\n")
)
SENTIMENTS = "sentence\tentity\tentity_tag\tentity_pos_start_rel\tentity_pos_end_rel\tlabel\n"


@pytest.fixture
def put(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path))

    def put(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return put


def marked(document):
    return [[(s.text[m.start : m.end], m.type, m.entity) for m in s.mentions] for s in document.sentences]


@pytest.mark.parametrize("text", [V1, V2, "\ufeff" + V1.replace("\n", "\r\n")], ids=["v1.1", "v2.0", "Windows"])
def test_ruattitudes(put, text):
    (document,) = read_ruattitudes(put("corpus.txt", text))
    assert marked(document) == [
        [("Франция", "LOC", "#7"), ("Южную Корею", "LOC", "#9")],
        [("Париж", "LOC", "#7"), ("Сеул", "LOC", "#9"), ("Петрова", "PER", "петров")],
    ]
    assert document.attitudes == {("#7", "#9"): "neg"}


def test_ruattitudes_as_published_is_a_zip(put):
    with zipfile.ZipFile(put("ruattitudes/collection.zip", ""), "w") as archive:
        archive.writestr("collection.txt", V1 * 2)
    [(name, parts)] = open_corpus("ruattitudes").items()
    assert (name, [document.id for part in parts for document in part()]) == ("ruattitudes", ["0", "1"])


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (V1.replace("b:(2,2)", "b:(2,9)"), "utf-8", "line 8"),
        (V1.replace("oi:[0, 1]", "oi:[0, 5]"), "utf-8", "line 8"),
        (V1.replace("b:(0,1)", "b:(0,0)"), "utf-8", "line 4"),
        (V1[: V1.index("Text: ")], "utf-8", "cut short"),
        ("title,text\n", "utf-8", "line 1"),
        (V1, "cp1251", "UTF-8"),
    ],
)
def test_a_bad_ruattitudes_file_is_refused(put, text, encoding, message):
    with pytest.raises(AttitudesError, match=message):
        list(read_ruattitudes(put("corpus.txt", text, encoding)))


def test_ruattitudes_as_the_generator_of_v2_writes_it(put):
    text = V1.replace("-" * 11, "-" * 10).replace("Title: ", "SentencesCount: 1\nTermsInTitle: 4\nTitle: ")
    written = list(read_ruattitudes(put("v2.txt", text.replace("Text: ", "TermsInText: 9\nText: ") * 2)))
    assert written == list(read_ruattitudes(put("v1.txt", V1 * 2)))
    assert len(written) == 2


def test_the_published_sample_of_v2_opens(data_folder):
    path = data_folder / "ruattitudes" / "sample-v2.0.txt"
    documents = list(read_ruattitudes(path))
    assert len(documents) == path.read_text("utf-8").count("\nTitle: ")
    assert all(document.attitudes for document in documents)


def test_rusentrel(put, monkeypatch):
    monkeypatch.setattr(rusentrel, "RUSENTREL_DOCUMENTS", [1, 46])
    text = "{Author, Unknown} Спор идёт.\r\n\r\n{Author, Unknown} Париж осудил Турцию и Петрова.\r\n"
    names = {"Author": "PER", "Париж": "GEOPOLIT", "Турцию": "LOC", "Петрова": "PER"}
    lines = [f"T1\t{kind} {text.index(n)} {text.index(n) + len(n)}\t{n}\n" for n, kind in names.items()]
    put("rusentrel/synonyms.txt", "франция, париж\nтурция\n")
    for texts, answers in (("train/art1", "train/art1"), ("test/art46", "etalon/art46")):
        put(f"rusentrel/{texts}.txt", text)
        put(f"rusentrel/{texts}.ann", "".join(lines))
        put(f"rusentrel/{answers}.opin.txt", "Франция, Турция, neg, current\n\nФранция, Кипр, pos, past\n")
    train, test = rusentrel.read_rusentrel()
    assert (train.id, test.id) == ("1", "46")
    assert marked(test) == [[], [("Париж", "LOC", "франция"), ("Турцию", "LOC", "турция"), ("Петрова", "PER", "")]]
    assert train.attitudes == test.attitudes == {("франция", "турция"): "neg"}

    put("rusentrel/train/art1.txt", text.replace("\r", ""))
    with pytest.raises(AttitudesError, match="line ends must be as published"):
        next(rusentrel.read_rusentrel())


def test_rusentne(put):
    put("rusentne/train_data.csv", f"{SENTIMENTS}Все хвалят Кипр.\tКипр\tCOUNTRY\t11\t15\t1\n")
    (document,) = read_rusentne()
    assert (marked(document), document.sentiments) == ([[("Кипр", "LOC", "target")]], {"target": "pos"})

    put("rusentne/train_data.csv", f"{SENTIMENTS}Все хвалят Кипр.\tКипр\tCOUNTRY\t10\t14\t1\n")
    with pytest.raises(AttitudesError, match=r"line 2.*offsets"):
        list(read_rusentne())


def test_rusentiframes(put):
    claims = {
        "polarity": [["a1", "a0", "pos", 1], ["a0", "a1", "neg", 1], ["author", "a0", "pos", 0.7]],
        "effect": [["a1", "-", 1]],
    }
    put("rusentiframes/collection.json", json.dumps({"7_7": {"variants": ["Бранить ", ""], "frames": claims}}))
    assert read_frames() == [Frame("7_7", ("бранить",), -1, -1, 1)]

    put("rusentiframes/collection.json", "<html>")
    with pytest.raises(AttitudesError, match="is not RuSentiFrames"):
        read_frames()


def test_a_missing_corpus_is_named_with_all_the_others(put, tmp_path):
    with pytest.raises(AttitudesError, match=r"collection\.json is missing.*rusentrel.*rusentne.*attitudes data fetch"):
        read_frames()
    with pytest.raises(AttitudesError, match="The known ones: news"):
        open_corpus("rusentrell")
    with pytest.raises(AttitudesError, match="is not a corpus"):
        open_corpus(str(tmp_path))
