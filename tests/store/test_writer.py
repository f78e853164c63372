import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io.atomic import publish
from attitude_core.io.location import Location
from attitude_core.store import Store
from attitude_core.store.compaction import compact
from attitude_core.store.deletion import Selection, delete
from attitude_core.store.writer import OvertakenError, open_or_create, writing
from tests.store.helpers import add_documents, failing_filesystem, titles

FIRST = {"a": "old", "b": "kept"}
SECOND = {"a": "new", "c": "added"}


@pytest.fixture
def root(tmp_path):
    return Location.parse(tmp_path / "store")


def test_an_edit_replaces_the_earlier_version(root):
    add_documents(root, FIRST)
    opened_before = Store.open(root)
    add_documents(root, SECOND)
    assert titles(root) == FIRST | SECOND
    assert opened_before.documents(["title"]).read_all()["title"].to_pylist() == ["old", "kept"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["disk", "s3"])
def test_a_failure_at_any_step_leaves_a_whole_store_that_a_rerun_finishes(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(
        "attitude_core.store.writer.create_once", lambda file, content: file.exists() or file.write_bytes(content)
    )

    def write(root):
        for chunk in (FIRST, SECOND):
            add_documents(root, chunk)
        delete(Store.open(root), Selection(ids=["b"]))
        compact(Store.open(root))

    for changes in itertools.count():
        path = str(tmp_path / str(changes))
        root = Location(failing_filesystem(kind, math.inf), path)
        try:
            write(Location(failing_filesystem(kind, changes), path))
            break
        except (OSError, OvertakenError):
            open_or_create(root)
        assert titles(root) in ({}, FIRST, FIRST | SECOND, SECOND)
        write(root)
        assert titles(root) == SECOND
        assert len((root / "chunks").names()) == 1
        assert (root / "_staging").names() == []
    assert changes > 40


def test_of_two_writers_the_second_stops(root):
    late = open_or_create(root)
    add_documents(root, FIRST)
    with pytest.raises(OvertakenError, match="Another run"):
        add_documents(root, SECOND, late)
    assert titles(root) == FIRST


def test_a_writer_whose_scratch_folder_was_cleared_says_why(root):
    with pytest.raises(OvertakenError), writing(open_or_create(root), "slow") as writer:
        add_documents(root, FIRST)
        (writer.scratch / "file").write_bytes(b"")


def test_a_slow_writer_cannot_take_a_number_that_compaction_has_freed(root):
    late = open_or_create(root)
    add_documents(root, FIRST)
    add_documents(root, SECOND)
    compact(Store.open(root))
    with pytest.raises(OvertakenError):
        add_documents(root, {"z": "late"}, late)


@pytest.mark.parametrize("place", ["root", pytest.param("s3_root", marks=pytest.mark.slow)])
def test_racing_writers_lose_nothing(request, place):
    root, rounds = request.getfixturevalue(place), 5 if place == "root" else 2

    def write(name):
        for number in range(rounds):
            while True:
                try:
                    add_documents(root, {f"{name}{number}": name})
                    break
                except OvertakenError:
                    continue

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert len(titles(root)) == len(Store.open(root).chunks) == 4 * rounds


def test_publish_keeps_the_first_folder(root):
    for name in ("first", "second"):
        ((root / name).create() / "done").write_bytes(name.encode())
    assert publish(root / "first", root / "out", "done")
    assert not publish(root / "second", root / "out", "done")
    assert (root / "out" / "done").read_bytes() == b"first"


def test_a_folder_that_holds_something_else_is_refused(tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    with pytest.raises(AttitudesError, match=r"holds something else, such as thesis\.docx"):
        open_or_create(Location.parse(tmp_path))
    with pytest.raises(AttitudesError, match="is a file"):
        open_or_create(Location.parse(tmp_path / "thesis.docx"))
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_edits_hold_before_and_after_compaction(root):
    add_documents(root, FIRST)
    add_documents(root, SECOND)
    compacted = compact(Store.open(root))
    assert sum(part.rows for _, part in compacted.parts("documents")) == 3
    add_documents(root, {"a": "newer", "b": "edited"})
    assert titles(root) == {"a": "newer", "b": "edited", "c": "added"}
