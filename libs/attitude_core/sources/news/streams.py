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
from functools import partial
from pathlib import PurePosixPath
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any, NamedTuple, TextIO

import pyarrow as pa

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import FileError
from attitude_core.sources.news.files import clutter_reason, open_file, readable_name
from attitude_core.sources.news.unpacking import Allowance, unpacked

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowInvalid)
_PACKED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|bzip2|xz|zst|zstd)$")
_TAR_MAGIC_AT = 257
# An archive's members come one by one, so what Telegram and browsers save beside the news is known by its path alone.
_ATTACHMENT = re.compile(r"(^|/)(lists/other_data\.json$|animations/)|_files/(saved_resource|.*\.(css|js|download)$)")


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
            yield from _tar_members(whole) if whole.head().startswith(b"ustar", _TAR_MAGIC_AT) else [whole]
            return
        try:
            archive = zipfile.ZipFile(binary)
        except (UnicodeError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error
        with archive:
            for member in archive.infolist():
                if not member.is_dir() and _is_wanted(name := member.filename):
                    yield Stream(name, _suffix(name), partial(_open_member, archive, member), allowance)


def _tar_members(whole: Stream) -> Iterator[Stream]:
    """A tar file can only be read forward, so each member in turn is copied to a temporary file."""
    with whole.open() as binary, tarfile.open(fileobj=binary, mode="r|", errors="backslashreplace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would keep every header
            if member.isfile() and _is_wanted(member.name) and (content := archive.extractfile(member)):
                with NamedTemporaryFile() as copy:
                    # A sparse member is far larger than what is read for it.
                    shutil.copyfileobj(whole.allowance.watch(content, member.name), copy)
                    copy.flush()
                    open_copy = partial(_open_buffered, copy.name)
                    yield Stream(member.name, _suffix(member.name), open_copy, whole.allowance)
        # `tarfile` takes a damaged or cut header for the end, which in a whole file is a run of zeros.
        zeros = {not piece.strip(b"\0") for piece in iter(partial(archive.fileobj.read, HEAD_BYTES), b"")}
        if zeros != {True}:
            raise tarfile.ReadError("a member's header can't be read")


def _is_wanted(member: str) -> bool:
    return not _ATTACHMENT.search(member) and not any(map(clutter_reason, PurePosixPath(member).parts))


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
