import pytest

from attitude_core.sources.corpora.generated import read_generated
from attitude_core.sources.corpora.written import parse_line, read_written


def test_a_written_line_gives_its_text_mentions_and_labels():
    document = parse_line("1", "{a Иван Ветров} осудил [b Чили] в <c ООН>. => a-b b-")
    [(text, mentions)] = document.sentences
    assert [(text[m.start : m.end], m.type) for m in mentions] == [
        ("Иван Ветров", "PER"),
        ("Чили", "LOC"),
        ("ООН", "ORG"),
    ]
    assert (document.attitudes, document.sentiments) == ({("a", "b"): "neg"}, {"a": "neu", "b": "neg", "c": "neu"})


@pytest.mark.parametrize("line", ["[a Чили} ушла", "Никого", "[a Чили] => a-b", "[a Чили] => a-a", "[a Чили] и [Перу]"])
def test_a_faulty_written_line_is_named(line):
    with pytest.raises(ValueError, match="file:7"):
        parse_line("file:7", line)


def test_every_written_line_parses():
    assert sum(bool(document.attitudes) for document in read_written()) > 5000


def test_generated_sentences_repeat_with_their_seed_and_are_well_formed(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    documents = list(read_generated(300))
    assert documents == list(read_generated(300)) != list(read_generated(300, seed=1))
    for document in documents:
        [(text, mentions)] = document.sentences
        assert not set(text) & set("{}[]<>|$_")
        assert all(text[mention.start].isupper() for mention in mentions)
        assert {end for pair in document.attitudes for end in pair} <= {mention.entity for mention in mentions}
