"""Undoing compression, within a limit that stops a file that unpacks without end."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from typing import IO, Any

import pyarrow as pa

from attitude_core import limits
from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import FileError

# The content decides: browsers unpack a download and leave .gz in its name.
_CODECS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda packed: pa.CompressedInputStream(packed, "zstd"),
}
# Reading takes time for each line, so endless empty lines would take many minutes to reach the limit.
_LINE_COST = 20


def unpacked(packed: IO[bytes]) -> Any:
    """A file that is not packed is given back itself."""
    magic = packed.read(10)
    packed.seek(0)
    return next((unpack(packed) for pattern, unpack in _CODECS.items() if re.match(pattern, magic)), packed)


class Allowance:
    """The bytes that one file may unpack to, over all its members. What is read twice counts once."""

    def __init__(self, packed_bytes: int) -> None:
        self._limit = limits.MAX_UNPACKED_BYTES + limits.MAX_UNPACKED_RATIO * packed_bytes
        self._spent = 0
        self._reached: dict[str, int] = {}

    def watch(self, binary: Any, member: str) -> IO[bytes]:
        return io.BufferedReader(_Watched(binary, lambda size: self.reach(member, size)), HEAD_BYTES)

    def reach(self, member: str, size: int) -> None:
        if member not in self._reached:
            # Members are read in turn, so only the archive's own count is needed again.
            self._reached = {"": self._reached.get("", 0), member: 0}
        self._spent += max(0, size - self._reached[member])
        self._reached[member] = max(size, self._reached[member])
        if self._spent > self._limit:
            raise FileError(
                f"unpacks to over {self._limit // 2**20:,} MiB, far more than news of its size would. "
                "If it is news, unpack it first."
            )


class _Watched(io.RawIOBase):
    def __init__(self, binary: Any, report: Callable[[int], None]) -> None:
        self._binary, self._report, self._size = binary, report, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._binary.read1(min(len(buffer), HEAD_BYTES))
        self._size += len(piece) + _LINE_COST * piece.count(b"\n")
        self._report(self._size)
        buffer[: len(piece)] = piece
        return len(piece)
