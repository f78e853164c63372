"""Writing by rename, so that a reader finds the old content or the new one, and never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pyarrow as pa
from pyarrow.fs import LocalFileSystem, copy_files

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location

# Spark and Arrow pass over names that start with an underscore.
UNFINISHED_PREFIX = "_unfinished-"


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Gives a path to write. The file takes the place of `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        yield (staged := Path(scratch, target.name))
        staged.replace(target)


@contextmanager
def atomic_stream(target: Location) -> Iterator[pa.NativeFile]:
    """As `atomic_file`, on any file system: it gives a stream to write to."""
    try:
        with _renamed(target) if target.renames_folders else _uploaded(target) as stream:
            yield stream
    except OSError as error:
        raise OSError(f"Can't write {target}: {error}") from error


@contextmanager
def _renamed(target: Location) -> Iterator[pa.NativeFile]:
    if target.parent.path and not target.parent.exists():
        target.parent.create()
    staged = target.parent / f"{UNFINISHED_PREFIX}{uuid4().hex}"
    try:
        with target.filesystem.open_output_stream(staged.path) as stream:
            yield stream
        _flush(staged)
        staged.move(target)
    except BaseException:
        with suppress(OSError):
            target.filesystem.delete_file(staged.path)
        raise


@contextmanager
def _uploaded(target: Location) -> Iterator[pa.NativeFile]:
    """An object appears whole when its upload ends. Moving one would be a copy, which AWS limits to 5 GB."""
    with TemporaryDirectory() as scratch:
        with pa.OSFile(staged := f"{scratch}/upload", "wb") as stream:
            yield stream
        copy_files(staged, target.path, LocalFileSystem(), target.filesystem, use_threads=False)


def atomic_write(target: Location, content: bytes) -> None:
    with atomic_stream(target) as stream:
        stream.write(content)


def publish(staged: Location, target: Location, marker: str) -> bool:
    """Make the folder `staged` appear as `target`, whole. False if another writer has published `target` first.

    `marker` names a file in `staged` whose content no other writer shares. A folder is published once it has its
    marker: an object store can't rename a folder, so there the files are moved one by one and the marker last.
    """
    content = (staged / marker).read_bytes()
    if (target / marker).exists():
        return False
    if staged.renames_folders:
        for name in staged.files():
            _flush(staged / name)
        target.parent.create()
        try:
            staged.move(target)
        except OSError:
            if not (target / marker).exists():
                raise
        _flush(target.parent)
    else:
        target.delete()  # what a writer that was killed here left
        _move_files(staged, target, marker)
    # HDFS does not refuse a rename onto a folder: it moves the loser inside the winner.
    return (target / marker).read_bytes() == content


@contextmanager
def atomic_folder(target: Location, marker: str) -> Iterator[Location]:
    """Gives an empty folder, which is published in place of `target` if the block ends well. Its parent is scratch."""
    scratch = target.parent / f"{UNFINISHED_PREFIX}{uuid4().hex}"
    try:
        yield (staged := (scratch / "new").create())
        if not _replace(staged, target, marker, scratch / "old"):
            raise AttitudesError(f"Another run wrote {target} at the same time. What it wrote stays.")
    finally:
        scratch.delete()


def _replace(staged: Location, target: Location, marker: str, aside: Location) -> bool:
    """As `publish`, in place of what is there. That waits in `aside`, and comes back if the new folder fails."""
    try:
        if target.renames_folders and target.exists():
            target.move(aside)
        # On an object store the marker leaves first, so that no reader takes a part for the whole.
        for name in sorted(target.files(), key=lambda name: name != marker):
            (target / name).move(aside / name)
        return publish(staged, target, marker)
    finally:
        if (aside / marker).exists() and not (target / marker).exists():
            aside.move(target) if target.renames_folders else _move_files(aside, target, marker)


def _move_files(source: Location, target: Location, last: str) -> None:
    for name in sorted(source.files(), key=lambda name: name == last):
        (source / name).move(target / name)


def _flush(location: Location) -> None:
    """After a power cut, a local rename can outlive content that was still in the page cache."""
    if isinstance(location.filesystem, LocalFileSystem) and os.name == "posix":
        descriptor = os.open(location.path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
