import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.export.corpus import _split, export_corpus
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from tests.sources.corpora.test_collected import FORMAT_1


def test_ruattitudes_text_is_read_back_with_the_same_labels(tmp_path, capsys):
    file = tmp_path / "corpus.txt"
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(FORMAT_1), "--table", "ruattitudes", "--to", str(file)])
    assert "Wrote 3 rows" in capsys.readouterr().out
    assert "FrameVariant: осудила (1, 1) b:[a0->a1[neg]] id:(0_34)" in file.read_text("utf-8")
    documents = {document.sentences[0].text: document for document in read_ruattitudes(file)}
    assert documents["Франция осудила Турцию"].sentences[1].text == "Франция считает , что Турция мешает Греции ."
    assert len(documents) == 3
    for document in documents.values():
        stems = {m.entity: s.text[m.start : m.end - 1] for s in document.sentences for m in s.mentions}
        assert [(stems[a], stems[b], label) for (a, b), label in document.attitudes.items()] == [
            ("Франци", "Турци", "neg")
        ]


def test_opennre_has_a_line_for_each_ordered_pair_and_others_are_neutral(tmp_path):
    file = tmp_path / "corpus.jsonl"
    assert export_corpus(str(FORMAT_1), "opennre", file) == 3 * 2 + 6 + 2
    lines = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    for line in lines:
        assert all(" ".join(line["token"][slice(*line[end]["pos"])]) == line[end]["name"] for end in "ht")
        assert line["relation"] == ("neg" if (line["h"]["id"], line["t"]["id"]) == ("Франция", "Турция") else "NA")


@given(st.lists(st.tuples(st.text(" \n«».,-а1<>&;", max_size=6), st.sampled_from(["Кипр", "Анна Светлова"]))))
def test_a_name_is_whole_words_whatever_stands_around_it(pieces):
    text, mentions = "", []
    for gap, name in pieces:
        text += gap + name
        mentions.append({"start": len(text) - len(name), "end": len(text), "type": "LOC", "entity": name})
    sentence = _split({"text": text, "mentions": mentions})
    assert [" ".join(sentence.words[name.first : name.stop]) for name in sentence.names] == [n for _, n in pieces]


def test_a_wrong_folder_or_suffix_leaves_the_earlier_file(tmp_path):
    file = tmp_path / "corpus.txt"
    file.write_text("earlier")
    with pytest.raises(AttitudesError, match="is not a corpus"):
        export_corpus(str(tmp_path), "ruattitudes", file)
    with pytest.raises(AttitudesError, match=r"ends in \.jsonl"):
        export_corpus(str(FORMAT_1), "opennre", tmp_path / "corpus.csv")
    assert file.read_text() == "earlier"
