import os
import re
from urllib.parse import unquote

import pytest
from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

from attitude_core.errors import AttitudesError
from attitude_core.io import location
from attitude_core.sources.news import ReadOptions, list_files, read_file

NEWS = ["2024/a.csv", "2024/май/б 100%.jsonl", "c [1].txt", "d.xlsx", "export/result.json"]
CLUTTER = ["_SUCCESS", ".git/x.json", "~$d.xlsx", "Thumbs.db", "README.md", "a.csv._COPYING_", "export/files/x.pdf"]


@pytest.fixture
def folder(tmp_path):
    for name in NEWS + CLUTTER:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('{"text": "Выдумка"}', "utf-8")
    (tmp_path / "export/result.json").write_text('{"type": "public_channel", "messages": []}')
    return tmp_path


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (["."], NEWS),
        (["2024/", "2024/a.csv", "export/../2024"], NEWS[:2]),
        (["*/*.csv"], NEWS[:1]),
        (["**/*.jsonl"], NEWS[1:2]),
        (["20[0-9]?"], NEWS[:2]),
        (["*/result.json"], NEWS[4:]),
        (["c [1].txt"], NEWS[2:3]),
        (["_SUCCESS"], ["_SUCCESS"]),
    ],
)
def test_files_folders_and_globs(folder, monkeypatch, inputs, expected):
    monkeypatch.chdir(folder)
    assert [file.uri for file in list_files(inputs)] == [(folder / name).as_uri() for name in expected]


def test_a_listed_uri_can_be_listed_and_read(folder):
    path = folder / NEWS[1]
    os.utime(path, ns=(0, 1_700_000_000 * 10**9))
    [file] = list_files([path.as_uri()])
    assert file == (path.as_uri(), path.stat().st_size, 1_700_000_000 * 10**9, None)
    assert [(d.text, d.file) for d in read_file(file, ReadOptions())] == [("Выдумка", file.uri)]


@pytest.mark.parametrize("name", ["absent.csv", "*.parquet", "absent/*"])
def test_an_input_that_matches_nothing_is_an_error(folder, name):
    with pytest.raises(AttitudesError, match="No input matches"):
        list(list_files([str(folder / name)]))


def test_a_bucket_keeps_its_settings_in_each_uri_but_not_its_secrets(folder, monkeypatch):
    class Buckets:
        @staticmethod
        def from_uri(uri):
            path = re.fullmatch(r"s3://KEY:SE%2FCRET@(2024.*)\?region=ru&sig=SECRET", uri)[1]
            return SubTreeFileSystem(str(folder), LocalFileSystem()), unquote(path)

    monkeypatch.setattr(location, "FileSystem", Buckets)
    [file] = list_files(["s3a://KEY:SE/CRET@2024/?.csv?region=ru&sig=SECRET"])
    assert file.uri == "s3://2024/a.csv?region=ru"
    assert [(d.text, d.file) for d in read_file(file, ReadOptions())] == [("Выдумка", file.uri)]
    with pytest.raises(AttitudesError, match=r"matches s3://2024/absent\?region=ru\. Give"):
        list(list_files(["s3://KEY:SE/CRET@2024/absent?region=ru&sig=SECRET"]))
    assert "CRET" not in repr(file)


def test_what_is_passed_over_is_named_with_its_reason(tmp_path):
    odd = os.fsdecode("новости.json".encode("cp1251"))
    for name in ("result.json", "files/a.json", "_2023/a.json", odd):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"text": "Выдумка"}', "utf-8")
    for name, target in {"gone": "absent", "self": "self", "files/up": "..", "files/root": "../.."}.items():
        (tmp_path / name).symlink_to(target)
    passed = {}
    files = list(list_files([str(tmp_path)], lambda reason, name: passed.update({name.rpartition("/")[2]: reason})))
    assert [document.text for file in files for document in read_file(file, ReadOptions())] == ["Выдумка"] * 3
    assert passed == {
        "_2023": "name starts with . or _",
        **dict.fromkeys(("gone", "self"), "broken link or special file"),
        **dict.fromkeys(("up", "root"), "link that loops"),
    }


def test_a_file_that_has_gone_is_an_error(folder):
    [file] = list_files([str(folder / NEWS[0])])
    (folder / NEWS[0]).unlink()
    with pytest.raises(AttitudesError, match=r"a\.csv can't be opened"):
        list(read_file(file, ReadOptions()))


def test_partition_folders_give_source_and_date(tmp_path):
    path = tmp_path / "source=Вестник" / "date=2024-05-13" / "part-0.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"text": "Выдумка"}', "utf-8")
    [document] = read_file(*list_files([str(tmp_path)]), ReadOptions())
    assert (document.source, document.date.isoformat()) == ("Вестник", "2024-05-13T00:00:00+03:00")
