"""Deleting, damage and secrets, on invented news."""

import io
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.io import checksums
from attitude_core.io.location import Location
from attitude_core.store import Store
from attitude_core.store.compaction import compact
from attitude_core.store.deletion import Selection, delete
from attitude_core.store.verification import check_quickly, verify
from tests.store.helpers import add_documents, titles
from tests.store.test_store import FORMAT_1, add_format_2_chunk


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(FORMAT_1 / "store", tmp_path / "store")


def everything_in(root):
    contents = ((name, (root / name).read_bytes()) for name in root.files())
    return "".join(
        str(pq.read_table(io.BytesIO(content)).to_pylist()) if name.endswith(".parquet") else content.decode()
        for name, content in contents
    )


def contents(store):
    opened = Store.open(store)
    return opened.documents().read_all().to_pylist(), opened.rejected().read_all().to_pylist(), opened.runs()


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


@pytest.mark.parametrize("column", ["url", "doc_id", "source", "file", "day"])
def test_deleting(store, column):
    before, _, _ = contents(store)
    value = before[-1][column]
    options = ["--since", value, "--until", value] if column == "day" else [f"--{column.removeprefix('doc_')}", value]
    assert command("delete", store, *options, "--dry-run") == 0
    assert contents(store)[0] == before
    assert command("delete", store, *options) == 0
    kept = [row for row in before if row[column] != value]
    assert contents(store)[0] == kept
    assert command("compact", store) == command("verify", store) == 0
    assert contents(store)[0] == kept
    assert before[-1]["url"] not in everything_in(Location.parse(store))


def test_deleting_a_file_takes_its_rejected_records(store):
    [rejected] = contents(store)[1]
    assert delete(Store.open(store), Selection(files=[rejected["file"].rpartition("/")[0]])).rejected == 1
    assert contents(store)[:2] == ([], [])
    compact(Store.open(store))
    assert rejected["record"] not in everything_in(Location.parse(store))


def test_deleting_nothing_is_an_error_but_deleting_twice_is_not(store):
    assert "Say what to delete" in command("delete", store)
    assert "No document matches https://a.example/no" in command("delete", store, "--url", "https://a.example/no")
    url = contents(store)[0][0]["url"]
    assert command("delete", store, "--url", url) == command("delete", store, "--url", url) == 0


def test_the_secrets_of_format_1_are_never_shown_and_compaction_erases_them(store):
    secret = "s3://KEY:SECRET@news/a.csv?region=ru"
    for file in store.glob("chunks/*/*/*.parquet"):
        if "file" in (rows := pq.read_table(file)).column_names:
            pq.write_table(rows.set_column(rows.column_names.index("file"), "file", pa.repeat(secret, len(rows))), file)
    for file in store.glob("runs/*"):
        file.write_text(file.read_text().replace('"inputs": [', f'"inputs": ["{secret}",'))
    assert "SECRET" not in str(contents(store))
    compact(Store.open(store))
    assert "SECRET" not in everything_in(Location.parse(store))
    assert contents(store)[0][0]["file"] == "s3://news/a.csv?region=ru"


@pytest.mark.slow
def test_no_flipped_bit_changes_what_is_read_unnoticed(store):
    compact(Store.open(store))
    add_format_2_chunk(store)
    delete(Store.open(store), Selection(ids=[contents(store)[0][0]["doc_id"]]))
    clean, rng = contents(store), random.Random(0)
    files = sorted(file for file in store.rglob("*") if file.is_file())
    for _ in range(300):
        content = (file := rng.choice(files)).read_bytes()
        flipped = bytearray(content)
        flipped[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        file.write_bytes(flipped)
        try:
            assert contents(store) == clean
            assert file.parent == store or file.name in verify(Store.open(store))[0]
        except AttitudesError as error:
            assert str(store) in str(error)
        file.write_bytes(content)


def test_an_overwritten_part_is_named_and_nothing_is_deleted(tmp_path):
    add_documents(root := Location.parse(tmp_path), {"a": "one", "b": "two"})
    add_documents(root, {"c": "three"})
    first, second = sorted(tmp_path.glob("chunks/00000001/documents/*"))[:2]
    shutil.copy(first, second)
    for read in (compact, check_quickly, lambda _: titles(root)):
        with pytest.raises(AttitudesError, match=f"{second} is damaged"):
            read(Store.open(root))
    assert f"{second} is damaged" in command("verify", tmp_path)
    assert (root / "chunks").names() == ["00000001", "00000002"]


def test_a_missing_newest_chunk_is_noticed(store, tmp_path):
    add_format_2_chunk(newer := shutil.copytree(store, tmp_path / "newer"))
    shutil.rmtree(newer / "chunks/00000003")
    with pytest.raises(AttitudesError, match=r"00000003/chunk\.json is missing"):
        Store.open(newer)
    shutil.rmtree(store / "chunks/00000002")
    assert "00000002 is missing" in command("verify", store)


@given(content=st.binary(min_size=1, max_size=60), reads=st.lists(st.tuples(st.integers(0, 60), st.integers(0, 70))))
def test_a_checked_read_gives_the_bytes_that_were_asked_for(content, reads):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checksums, "BLOCK_BYTES", 8)
        file = checksums.CheckedFile(None, "file", 0, len(content), checksums.block_checksums(content))
        reader = checksums._CheckedReader(file, pa.BufferReader(content))
        for start, size in reads:
            start = reader.seek(start % len(content))
            assert reader.read(size) == content[start : start + size]


def test_azure_is_refused_with_the_reason():
    with pytest.raises(AttitudesError, match=r"^abfs://box@me\.example/store is on Azure"):
        Location.parse("abfs://box@me.example/store?sig=SECRET")
