import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from attitude_core.cli import main
from attitude_core.sources.corpora import folder

FILES = {"train_data.csv": b"one\r\n", "deep/other.csv": b"two"}


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Runs the command against a server on loopback, whose archive has the given members."""
    hashes = tmp_path / "hashes"
    hashes.write_text("".join(f"{hashlib.sha256(own).hexdigest()}  rusentne/{name}\n" for name, own in FILES.items()))
    monkeypatch.setattr(folder, "HASHES", hashes)
    monkeypatch.setenv("ATTITUDES_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    archive = tmp_path / "{}/archive/{}.zip".format(*folder.SOURCES["rusentne"])
    archive.parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def run(members):
            archive.unlink(missing_ok=True)
            if members:
                with zipfile.ZipFile(archive, "w") as zipped:
                    for name, content in members.items():
                        zipped.writestr(f"repository/{name}", content)
            with pytest.raises(SystemExit) as ended:
                main(["data", "fetch", "--server", f"http://127.0.0.1:{server.server_port}"])
            return ended.value.code

        yield run
        server.shutdown()


def test_only_the_pinned_files_are_written_and_only_once(fetch, tmp_path):
    data = tmp_path / "data" / "rusentne"
    for _ in range(2):
        assert fetch(FILES | {"script.py": b"three"}) == 0
        assert {str(path.relative_to(data)): path.read_bytes() for path in data.rglob("*.*")} == FILES
        assert fetch(None) == 0
        (data / "train_data.csv").write_bytes(b"damaged")


def test_a_failed_download_leaves_nothing(fetch, tmp_path):
    assert "404" in fetch(None)
    assert "no file with the hash of" in fetch(FILES | {"train_data.csv": b"changed"})
    assert not (tmp_path / "data").exists()


def test_the_hashes_are_those_of_the_published_corpora(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    for corpus in folder.SOURCES:
        pinned = folder.pinned_files(corpus)
        assert pinned
        assert {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in pinned} == pinned
