"""The stored corpus. `format-1` was collected from the invented news in tests/supervision, and is never rewritten."""

import shutil
from pathlib import Path

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.corpora import collected
from attitude_core.sources.corpora.catalogue import open_corpus

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def root(tmp_path):
    return Location.parse(shutil.copytree(FORMAT_1, tmp_path / "мой корпус [1]"))


def publish_empty_edition(root, number):
    manifest = collected.Corpus.open(root).manifest.model_copy(update={"id": "new", "parts": []})
    staged = (collected.scratch_folder(root, number, "run") / "new").create()
    collected.publish_edition(staged, root, number, manifest, b"new pairs")


def test_format_1_opens(root):
    [(name, parts)] = open_corpus(root.path).items()
    assert name == "мой корпус [1]"
    assert all(isinstance(part.args[0], Location) for part in parts)  # so that the driver reads none
    documents = {document.sentences[0].text: document for part in parts for document in part()}
    assert len(documents) == 3
    assert all(document.attitudes == {("Франция", "Турция"): "neg"} for document in documents.values())
    assert documents["Франция осудила Турцию"].sentences[1].mentions[2] == (35, 41, "LOC", "Греция")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("_corpus.json", '{"format_version": 2}', "Upgrade"),
        ("_corpus.json", "{", "damaged"),
        ("part-00000.parquet", "PAR1", "damaged"),
    ],
)
def test_a_later_or_damaged_corpus_is_refused(root, file, content, message):
    Path(root.path, "edition-00001", file).write_text(content)
    with pytest.raises(AttitudesError, match=message):
        list(collected.Corpus.open(root).rows())


def test_a_new_edition_replaces_the_old_one_and_what_killed_runs_left(root):
    collected.scratch_folder(root, 2, "killed").create()
    publish_empty_edition(root, collected.next_edition(root, None))
    assert root.names() == ["edition-00002", "pairs.csv"]
    assert (collected.Corpus.open(root).manifest.id, (root / "pairs.csv").read_bytes()) == ("new", b"new pairs")


@pytest.mark.parametrize("failing_move", range(2))
def test_a_failure_while_publishing_leaves_a_whole_corpus(root, monkeypatch, failing_move):
    moves, move = iter(range(10)), Location.move

    def move_or_fail(source, target):
        if next(moves) == failing_move:
            raise OSError("no space left")
        move(source, target)

    monkeypatch.setattr(Location, "move", move_or_fail)
    with pytest.raises(OSError, match="no space"):
        publish_empty_edition(root, 2)
    corpus = collected.Corpus.open(root)
    assert len(list(corpus.rows())) == (0 if corpus.manifest.id == "new" else 3)
    assert collected.next_edition(root, None) in (2, 3)


def test_of_two_runs_the_first_to_publish_stays(root):
    with pytest.raises(AttitudesError, match="Another run"):
        publish_empty_edition(root, 1)
    assert len(list(collected.Corpus.open(root).rows())) == 3


def test_a_users_files_are_never_replaced(root, tmp_path):
    (root / "pairs.csv").write_bytes(b"edited")
    with pytest.raises(AttitudesError, match="has been edited"):
        collected.next_edition(root, None)
    assert collected.next_edition(root, b"edited") == 2
    with pytest.raises(AttitudesError, match="something other than a corpus"):
        collected.next_edition(Location.parse(tmp_path), None)
