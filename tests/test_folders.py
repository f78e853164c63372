"""Replacing and fetching a folder, on a disk and on S3."""

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.io import atomic
from attitude_core.io.location import Location, local_folder


@pytest.fixture(params=["disk", pytest.param("s3", marks=pytest.mark.slow)])
def uri(request, tmp_path):
    return request.getfixturevalue("s3_uri")(tmp_path.name) if request.param == "s3" else str(tmp_path)


def filled(folder, **files):
    for name, text in files.items():
        (folder.create() / name).write_bytes(text.encode())
    return folder


def contents(uri):
    with local_folder(uri) as folder:
        return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_folder_is_kept_until_the_new_one_is_in_place(uri, monkeypatch):
    root = Location.parse(uri)
    target = filled(root / "f", marker="1", old="a")
    address = "/f?".join(uri.split("?")) if "?" in uri else f"{uri}/f"

    def replace():
        with atomic.atomic_folder(target, "marker") as staged:
            filled(staged, marker="2", new="b")

    def fail(*_):
        raise OSError("no space")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(atomic, "publish", fail)
        replace()
    assert contents(address) == {"marker": "1", "old": "a"}
    replace()
    assert contents(address) == {"marker": "2", "new": "b"}
    assert root.names() == ["f"]


@pytest.mark.slow
def test_an_empty_address_is_named(s3_uri):
    with pytest.raises(AttitudesError, match="There is nothing at s3://"), local_folder(s3_uri("absent")):
        pass
