"""From a file to the streams in it, unpacked and decoded."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, TextIO

import pyarrow as pa

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import FileError
from attitude_core.sources.news.files import clutter_reason, open_file, readable_name

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowInvalid)
_PACKED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|bzip2)$")
_BZIP2 = re.compile(rb"BZh\d(1AY&SY|\x17rE8P)")


class Stream(NamedTuple):
    """A file, or a `member` of a zip file. It can be opened again, for what only a second pass can tell."""

    member: str
    suffix: str
    open_packed: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[Any]:
        # The content decides: browsers unpack a download and leave .gz in its name.
        with self.open_packed() as packed:
            magic = packed.read(10)
            packed.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                yield gzip.GzipFile(fileobj=packed)
            else:
                yield bz2.BZ2File(packed) if _BZIP2.match(magic) else packed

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
        magic = binary.read(4)
        if magic == b"PK\x05\x06":  # a zip file with nothing in it
            return
        if magic != b"PK\x03\x04" or suffix in (".xlsx", ".ods", ".docx", ".odt"):
            yield Stream("", suffix, partial(_open_buffered, uri))
            return
        try:
            archive = zipfile.ZipFile(binary)
        except (UnicodeError, NotImplementedError) as error:
            raise zipfile.BadZipFile(error) from error
        with archive:
            for member in archive.infolist():
                if not member.is_dir() and not any(map(clutter_reason, PurePosixPath(member.filename).parts)):
                    yield Stream(member.filename, _suffix(member.filename), partial(_open_member, archive, member))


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
