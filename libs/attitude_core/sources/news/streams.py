"""From a file to the streams in it, unpacked and decoded."""

import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from pathlib import PurePosixPath
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any, NamedTuple, TextIO

import pyarrow as pa

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import FileError
from attitude_core.sources.news.files import (
    attachments_of,
    clutter_reason,
    may_be_attachments,
    open_file,
    readable_name,
)
from attitude_core.sources.news.unpacking import Allowance, unpacked

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowInvalid)
_PACKED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|bzip2|xz|zst|zstd)$")
_TAR_MAGIC_AT = 257
# A member's path, and what opens it.
_Member = tuple[str, Callable[[], IO[bytes]]]


class Stream(NamedTuple):
    """A file, or a `member` of an archive. It can be opened again, for what only a second pass can tell."""

    member: str
    suffix: str
    open_packed: Callable[[], IO[bytes]]
    allowance: Allowance

    @contextmanager
    def open(self) -> Iterator[Any]:
        with self.open_packed() as packed:
            binary = unpacked(packed)
            yield self.allowance.watch(binary, self.member) if self.member or binary is not packed else packed

    @contextmanager
    def open_seekable(self) -> Iterator[Any]:
        """For a format that is read in jumps, since every jump back would unpack the file again."""
        with self.open() as binary:
            if binary.seekable():
                yield binary
                return
            with TemporaryFile() as copy:
                shutil.copyfileobj(binary, copy)
                yield copy

    def head(self) -> bytes:
        head = b""
        # Damage is reported when reading reaches it, after the records that come before it.
        with self.open() as binary, suppress(*DAMAGE):
            while len(head) < HEAD_BYTES and (piece := binary.read1(HEAD_BYTES - len(head))):
                head += piece
        return head


OpenText = Callable[[], AbstractContextManager[TextIO]]


def streams(uri: str) -> Iterator[Stream]:
    suffix = _suffix(readable_name(uri.partition("?")[0]))
    with _open_buffered(uri) as binary:
        allowance = Allowance(binary.seek(0, io.SEEK_END))
        binary.seek(0)
        magic = binary.read(4)
        if magic == b"PK\x05\x06":  # a zip file with nothing in it
            return
        if magic != b"PK\x03\x04" or suffix in (".xlsx", ".xlsm", ".ods", ".docx", ".odt"):
            whole = Stream("", suffix, partial(_open_buffered, uri), allowance)
            yield from _tar_streams(whole) if whole.head().startswith(b"ustar", _TAR_MAGIC_AT) else [whole]
            return
        try:
            archive = zipfile.ZipFile(binary)
        except (UnicodeError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error
        with archive:
            if "xl/workbook.xml" in archive.namelist():  # a workbook is a zip file, whatever its name
                yield Stream("", ".xlsx", partial(_open_buffered, uri), allowance)
                return
            for name, open_member in _wanted(partial(_zip_members, archive)):
                yield Stream(name, _suffix(name), open_member, allowance)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    files = (member for member in archive.infolist() if not member.is_dir())
    return ((member.filename, partial(_open_member, archive, member)) for member in files)


def _tar_streams(whole: Stream) -> Iterator[Stream]:
    """A tar file can only be read forward, so each member in turn is copied to a temporary file."""
    for name, open_member in _wanted(partial(_tar_members, whole)):
        with NamedTemporaryFile() as copy:
            # A sparse member is far larger than what is read for it.
            shutil.copyfileobj(whole.allowance.watch(open_member(), name), copy)
            copy.flush()
            yield Stream(name, _suffix(name), partial(_open_buffered, copy.name), whole.allowance)


def _tar_members(whole: Stream) -> Iterator[_Member]:
    with whole.open() as binary, tarfile.open(fileobj=binary, mode="r|", errors="backslashreplace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would keep every header
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)  # type: ignore[misc]
        # `tarfile` takes a damaged or cut header for the end, which in a whole file is a run of zeros.
        zeros = {not piece.strip(b"\0") for piece in iter(partial(archive.fileobj.read, HEAD_BYTES), b"")}
        if zeros != {True}:
            raise tarfile.ReadError("a member's header can't be read")


def _wanted(members: Callable[[], Iterator[_Member]]) -> Iterator[_Member]:
    """The members that would be read if the archive were unpacked into a folder."""

    @cache
    def attachments() -> set[PurePosixPath]:
        """It takes a pass of its own, since a folder may come before the file that it belongs to."""
        paths = ((PurePosixPath(name), open_member) for name, open_member in members())
        return {path.parent / name for path, open_member in paths for name in attachments_of(path.name, open_member)}

    passed_over, is_empty = None, True
    for name, open_member in members():
        path = PurePosixPath(name)
        is_clutter = any(clutter_reason(part) for part in path.parts if part != "..")
        if is_clutter or any(may_be_attachments(folder.name) and folder in attachments() for folder in path.parents):
            passed_over = name
        else:
            is_empty = False
            yield name, open_member
    if is_empty and passed_over:
        raise FileError(f"holds only files that are passed over, such as {passed_over}. Unpack any news first.")


@contextmanager
def open_text(stream: Stream, encoding: str) -> Iterator[TextIO]:
    """Line breaks stay as they are. A byte that can't be decoded costs its own record, and no other."""
    with stream.open() as binary:
        yield io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="")


def _open_buffered(uri: str) -> IO[bytes]:
    return io.BufferedReader(open_file(uri), HEAD_BYTES)  # type: ignore[type-var]


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:
        cause = "it has a password" if member.flag_bits & 1 else str(error)
        raise FileError(f"can't be unpacked: {cause}. Unpack the archive first.") from error


def _suffix(name: str) -> str:
    return PurePosixPath(_PACKED_SUFFIX.sub("", name.lower())).suffix
