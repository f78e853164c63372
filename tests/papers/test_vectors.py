import gzip
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.features.table import MANIFEST
from attitude_core.morphology import navec
from attitude_core.papers.vector_training import VectorSettings, train_vectors
from attitude_core.papers.vectors import WordVectors, read_vectors, vector_table
from attitude_core.papers.word2vec import load_vectors
from attitude_core.sources.news import ReadOptions
from benchmarks.synthetic import articles, write_news

TEXT = "3 2\nпечь_NOUN 1 2\nпечь_VERB 3 4\nЁлка_NOUN 0.5 -1e0\n"


def one_hot(*words):
    return WordVectors(
        "test", len(words), {word: row for row, word in enumerate(words)}, np.eye(len(words)).__getitem__
    )


def keyed():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["печь_NOUN", "печь_VERB", "Ёлка_NOUN"], np.array([[1, 2], [3, 4], [0.5, -1]]))
    return vectors


def save_zip(file):
    keyed().save_word2vec_format(f"{file}.bin", binary=True)
    with zipfile.ZipFile(file, "w") as archive:
        archive.write(f"{file}.bin", "model.bin")
        archive.writestr("meta.json", "{}")


SAVERS = {
    "plain.vec": lambda file: file.write_bytes(TEXT.encode()),
    "windows.txt": lambda file: file.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
    "glove.txt": lambda file: file.write_bytes(TEXT.partition("\n")[2].encode()),
    "packed.vec.gz": lambda file: file.write_bytes(gzip.compress(TEXT.encode())),
    "binary.bin": lambda file: keyed().save_word2vec_format(str(file), binary=True),
    "binary.bin.gz": lambda file: keyed().save_word2vec_format(str(file), binary=True),
    "180.zip": save_zip,
    "gensim.kv": lambda file: keyed().save(str(file)),
    "protocol-2.kv": lambda file: keyed().save(str(file), pickle_protocol=2),
    "apart.kv": lambda file: keyed().save(str(file), separately=["vectors"]),
    "apart.kv.gz": lambda file: keyed().save(str(file), separately=["vectors"]),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    SAVERS[name](tmp_path / name)
    assert load_vectors(tmp_path / name).lookup(["печь", "елка"]).tolist() == [[1, 2], [0.5, -1]]


@pytest.mark.parametrize("limit", [0, 10**6], ids=["arrays apart", "one file"])
def test_a_whole_gensim_model_gives_its_vectors(tmp_path, limit):
    model = Word2Vec([["порт", "зерно"]], vector_size=4, min_count=1, epochs=1)
    model.save(str(tmp_path / "whole.model"), sep_limit=limit)
    assert (load_vectors(tmp_path / "whole.model").lookup(["зерно"]) == model.wv["зерно"]).all()


def test_nothing_that_a_pickle_names_is_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "odd.kv").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(AttitudesError, match="not one of gensim's"):
        load_vectors(tmp_path / "odd.kv")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "first line"),
        (TEXT.encode()[:-30], "can't be read"),
        (TEXT.encode("cp1251"), "UTF-8"),
        (TEXT.replace("0.5", "nan").encode(), "finite"),
        (b"1 2\nstove 1 2\n", "no Russian word"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(AttitudesError, match=message):
        load_vectors(tmp_path / "bad.vec")


def test_an_unknown_word_is_the_mean_of_its_longest_parts():
    vectors = one_hot("пор", "по", "то", "к", "порт")
    assert vectors.lookup(["порт", "портъток", "ъ", ""]).tolist() == [
        [0, 0, 0, 0, 1],
        pytest.approx([1 / 3, 0, 1 / 3, 1 / 3, 0]),
        [0] * 5,
        [0] * 5,
    ]


@given(st.text("абв", max_size=12))
def test_parts_cover_a_word_whose_letters_are_known(word):
    assert "".join(one_hot("а", "б", "в", "аб", "бва", "аааа").parts(word)) == word


def test_the_table_holds_each_lemma_and_the_short_words():
    rows = vector_table(one_hot("по", "рт", "зерно", "флот"), ["порт", "зерно", ""]).to_pylist()
    assert [(row["lemma"], row["known"]) for row in rows] == [("зерно", 1), ("по", 1), ("порт", 0), ("рт", 1)]
    assert rows[2]["vector"] == [0.5, 0.5, 0, 0]


def test_navec_is_the_default(tmp_path):
    (tmp_path / MANIFEST).write_text(json.dumps({"format_version": 1, "corpora": {}}))
    known, unknown = read_vectors(tmp_path).lookup(["зерно", "зернопортовщик"])
    assert (known == navec.vectors(np.array([navec.row("зерно")]))[0]).all()
    assert unknown.any()


def test_reading_vectors_needs_no_gensim():
    code = "import sys, attitude_core.papers.vectors; sys.exit('gensim' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_vectors_are_trained_on_an_archives_lemmas(tmp_path):
    news, out = write_news(tmp_path / "news.jsonl", [*articles(0, 100), "{"]), tmp_path / "own.bin"
    counts = train_vectors([str(news)], out, VectorSettings(8, epochs=1), ReadOptions())
    assert (counts["documents"], counts["rejected"]) == (100, 1)
    with pytest.raises(AttitudesError, match="--min-count"):
        train_vectors([str(news)], out, VectorSettings(min_count=1000), ReadOptions())
    vectors = load_vectors(out)
    assert (vectors.dimensions, "осудить" in vectors.rows, "осудила" in vectors.rows) == (8, True, False)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["news.jsonl", "own.bin"]
