"""Labelled news, from a reader's files to a corpus and back. The news is invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.labelling import notation
from attitude_core.labelling.news_files import export_labels, import_labels
from attitude_core.records import Article
from attitude_core.sources.corpora.catalogue import open_corpus
from attitude_core.sources.corpora.near_copies import NearCopies
from attitude_core.sources.corpora.news import SPLITS, LabelledArticle, NewsCorpus, text_hash, whole_text
from tests.invented import labelled

TEXTS = {
    "a": ("Спор о рыбе", "Норвегия осудила Колумбию за лов трески у чужих берегов. Она пригрозила ей судом."),
    "b": ("", "В Перу весь день шёл дождь, и паром остался в порту."),
}
LABELS = """# a
A = Норвегия
B = Колумбию
1 A > B neg criticise name name "осудила"
2 A > B neg threaten pronoun:Она pronoun:ей "пригрозила" ?
tone B neg 1

# b

"""


def write_news(path, texts=TEXTS):
    lines = (json.dumps({"id": name, "title": title, "text": text}) + "\n" for name, (title, text) in texts.items())
    path.write_text("".join(lines))
    return path


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "labels.txt").write_text(LABELS)
    import_labels(write_news(tmp_path / "news.jsonl"), tmp_path / "labels.txt", tmp_path / "mine", "dev")
    return tmp_path / "mine"


def test_a_corpus_holds_no_text_and_gives_back_the_readers_labels(corpus, tmp_path):
    assert all(file.read_bytes().isascii() and b"\\u" not in file.read_bytes() for file in corpus.iterdir())
    export_labels(corpus, "dev", tmp_path / "again")
    names = {name: f"news:{text_hash(Article(*fields))}" for name, fields in TEXTS.items()}
    assert (tmp_path / "again/dev.gold").read_text() == LABELS.replace("# a", f"# {names['a']}").replace(
        "# b", f"# {names['b']}"
    )


@pytest.mark.parametrize("texts", [TEXTS | {"a": ("Спор о рыбе", f" {TEXTS['a'][1]}")}, {"b": TEXTS["b"]}])
def test_a_label_whose_text_changed_or_went_is_reported_by_name(corpus, tmp_path, texts):
    write_news(tmp_path / "news.jsonl", texts)
    with pytest.raises(SystemExit, match=f"missing or have changed: news:{text_hash(Article(*TEXTS['a']))}\\."):
        main(["evaluate", "news", "--corpus", str(corpus)])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"осудила"', '"пригрозила"', "line 4.*not there"),
        ("B = Колумбию", "C = Колумбию", "B is not declared"),
        ("neg criticise", "pos criticise", "the kinds of pos are"),
        ("tone B neg 1", "tone B neg 9", "no sentence 9"),
        ("# b", "# c", "no such id"),
        ("# b", "# a", "labelled twice"),
        ("", "", "a document has one split"),
    ],
)
def test_faulty_labels_are_refused_and_nothing_is_written(corpus, tmp_path, old, new, message):
    (tmp_path / "labels.txt").write_text(LABELS.replace(old, new))
    with pytest.raises(AttitudesError, match=message):
        import_labels(tmp_path / "news.jsonl", tmp_path / "labels.txt", corpus, "train")
    assert not (corpus / "train.jsonl").exists()


def test_training_gets_no_near_copy_of_a_held_out_document(corpus, tmp_path):
    more = {
        "c": ("Новое", f"{TEXTS['a'][1]} Об этом пишут газеты."),
        "d": ("", "Дания открыла новый мост через пролив."),
    }
    (tmp_path / "labels.txt").write_text("# c\n# d\n")
    import_labels(write_news(tmp_path / "more.jsonl", more), tmp_path / "labels.txt", corpus, "train")
    read = {name: [own.article for part in parts for own in part()] for name, parts in open_corpus(str(corpus)).items()}
    assert read["mine-train"] == [more["d"]] and len(read["mine-dev"]) == 2


WORDS = st.lists(st.sampled_from(["Перу", "Перун", "ругает", "и", ".", "\n", "  ", "«Да»", "(х)"]), max_size=12).map(
    " ".join
)


@given(WORDS, WORDS, WORDS)
def test_offsets_select_the_quoted_words_and_survive_the_notation(title, before, after):
    article = Article(title, f"{before}\nЧили  ругает Перу.\n{after}")
    number = next(
        n for n, place in enumerate(notation.sentences(article)) if "Чили" in whole_text(article)[slice(*place)]
    )
    own = labelled(article.text, f'A = Чили\nB = Перу\n{number} A > B neg oppose name name "Чили ругает"', title).labels
    assert whole_text(article)[slice(*own.statements[0].cue)] == "Чили  ругает"
    assert notation.parse(notation.write(LabelledArticle("1", article, own)), {"1": article}, "invented") == [own]


@pytest.mark.slow
def test_the_projects_labels_have_their_texts_and_keep_the_splits_apart(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    train, dev, test = map(NewsCorpus.open().read, SPLITS)
    held_out = NearCopies(own.article for own in (*dev, *test))
    assert train and not [own.id for own in train if own.article in held_out]
    assert not {own.labels.source for own in train} & {own.labels.source for own in test}


def test_an_empty_data_folder_gets_one_message_with_all_that_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path))
    with pytest.raises(AttitudesError, match=r"fontanka\.jsonl\.gz.* lacks rusentrel, .*`attitudes data fetch`"):
        NewsCorpus.open().read("dev")
