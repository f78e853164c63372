"""Noticing damage. A file has a checksum for each block, so that a reader of one column checks only what it reads."""

import io
import re
from dataclasses import dataclass
from zlib import crc32

import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location

BLOCK_BYTES = 2**16
_DIGITS = 8
_PIECE_BYTES = 128 * BLOCK_BYTES
_SEAL = re.compile(rb',"checksum":"(\w*)"\}\s*\Z')


class DamageError(AttitudesError):
    def __init__(self, file: Location, missing: bool = False) -> None:
        super().__init__(
            f"{file} is missing. If the store was being compacted, try again. If not, restore it from a backup."
            if missing
            else f"{file} is damaged. Restore it from a backup, or score the archive into a new store."
        )


def block_checksums(content: bytes) -> str:
    view = memoryview(content)
    return "".join(f"{crc32(view[at : at + BLOCK_BYTES]):08x}" for at in range(0, len(view), BLOCK_BYTES))


def measure(file: Location) -> tuple[int, str]:
    """The file's size and checksums."""
    with file.filesystem.open_input_file(file.path) as stream:
        return stream.size(), "".join(map(block_checksums, iter(lambda: stream.read(_PIECE_BYTES), b"")))


def sealed(record: str) -> bytes:
    """A JSON object, with the checksum of its other fields as the last one."""
    start = record.encode().removesuffix(b"}")
    return start + b',"checksum":"%08x"}' % crc32(start)


def unsealed(content: bytes, file: Location) -> bytes:
    """A record with no seal is given as it is. Its reader must refuse unknown fields, which a broken seal becomes."""
    if (seal := _SEAL.search(content, max(0, len(content) - 100))) is None:
        return content
    start = content[: seal.start()]
    if seal[1] != b"%08x" % crc32(start):
        raise DamageError(file)
    return start + b"}"


@dataclass(frozen=True)
class CheckedFile(Location):
    """A Parquet file that is checked as it is read. Of one with no checksums, only the number of rows is."""

    rows: int
    size: int | None
    checksums: str | None

    def parquet(self) -> pq.ParquetFile:
        try:
            source = self.filesystem.open_input_file(self.path)
        except FileNotFoundError as error:
            raise DamageError(self, missing=True) from error
        if self.size not in (None, source.size()):
            raise DamageError(self)
        try:
            parquet = pq.ParquetFile(_CheckedReader(self, source) if self.checksums else source, pre_buffer=False)
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise DamageError(self) from error
        if parquet.metadata.num_rows != self.rows:
            raise DamageError(self)
        return parquet


class _CheckedReader(io.RawIOBase):
    def __init__(self, file: CheckedFile, source: pa.NativeFile) -> None:
        self._file, self._source, self._at = file, source, 0
        self._blocks, self._blocks_at = b"", 0  # the last that were read, since small columns share a block

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._source.size())[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        start, end = self._at, min(self._at + size, self._source.size())
        if not self._blocks_at <= start <= end <= self._blocks_at + len(self._blocks):
            first, stop = start // BLOCK_BYTES, -(-end // BLOCK_BYTES)
            blocks = self._source.read_at((stop - first) * BLOCK_BYTES, first * BLOCK_BYTES)
            if block_checksums(blocks) != (self._file.checksums or "")[first * _DIGITS : stop * _DIGITS]:
                raise DamageError(self._file)
            self._blocks, self._blocks_at = blocks, first * BLOCK_BYTES
        self._at = end
        return self._blocks[start - self._blocks_at : end - self._blocks_at]
