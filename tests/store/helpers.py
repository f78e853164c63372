"""Writing stores without Spark or a model, and a file system that fails on cue."""

import errno
from collections import Counter
from pathlib import Path

import pyarrow as pa
from pyarrow.fs import FileSystemHandler, LocalFileSystem, PyFileSystem

from attitude_core.store import Store
from attitude_core.store.format import DOCUMENTS, INDEX
from attitude_core.store.writer import new_run_id, open_or_create, write_part, writing


def add_documents(root, titles, store=None):
    """Publish a chunk with a document for each id in `titles`, replacing those that are stored."""
    store = store or open_or_create(root)
    stored = {row["doc_id"]: row["chunk"] for row in store.documents(["doc_id", "chunk"]).read_all().to_pylist()}
    with writing(store, new_run_id()) as writer:
        chunk = writer.new_chunk("model")
        rows = [
            {"doc_id": doc_id, "title": title, "model": "model", "chunk": chunk.number, "replaces": stored.get(doc_id)}
            for doc_id, title in titles.items()
        ]
        chunk.replaced = len(titles.keys() & stored.keys())
        chunk.models = Counter(model=len(titles.keys() | stored.keys()))
        for row in rows:
            chunk.parts.append(write_part(writer.scratch, "documents", [pa.Table.from_pylist([row], DOCUMENTS)]))
        chunk.parts.append(write_part(writer.scratch, "index", [pa.Table.from_pylist(rows, INDEX)]))
        writer.publish(chunk)


def titles(root):
    rows = Store.open(root).documents(["doc_id", "title"]).read_all().to_pylist()
    assert len({row["doc_id"] for row in rows}) == len(rows)
    return {row["doc_id"]: row["title"] for row in rows}


def failing_filesystem(type_name, changes):
    """The local disk, on which every change after the first `changes` fails, clearing up included, as after a kill."""
    return PyFileSystem(_Handler(type_name, changes))


def _reading(name):
    return lambda self, *arguments: getattr(LocalFileSystem(), name)(*arguments)


def _changing(name):
    def change(self, path, *arguments):
        self.changes -= 1
        if self.changes < 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        local = LocalFileSystem()
        assert name != "move" or self.type_name != "s3" or local.get_file_info(path).is_file, "only files can be moved"
        if self.type_name == "s3" and name in ("move", "copy_file", "open_output_stream"):  # it needs no folders
            Path(arguments[0] if name != "open_output_stream" else path).parent.mkdir(parents=True, exist_ok=True)
        return getattr(local, name)(path, *arguments[: name in ("move", "copy_file")])

    return change


class _Handler(FileSystemHandler):
    def __init__(self, type_name, changes):
        self.type_name, self.changes = type_name, changes

    def get_type_name(self):
        return self.type_name

    get_file_info = get_file_info_selector = _reading("get_file_info")
    normalize_path = _reading("normalize_path")
    open_input_file = _reading("open_input_file")
    open_input_stream = _reading("open_input_stream")
    create_dir = _changing("create_dir")
    delete_dir = _changing("delete_dir")
    move = _changing("move")
    open_output_stream = _changing("open_output_stream")
    delete_file = _changing("delete_file")
    copy_file = _changing("copy_file")
    delete_dir_contents = delete_root_dir_contents = open_append_stream = None
