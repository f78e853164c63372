"""What can be wrong with one record of a file, or with the whole file."""

from typing import NamedTuple

from attitude_core.limits import MAX_RECORD_BYTES

REJECTED_RECORD_CHARS = 10_000


class Fault(NamedTuple):
    """A record that can't be used, and why."""

    position: int
    reason: str
    detail: str
    record: str


class FileError(Exception):
    """A fault of a whole file. The message gives cause and fix; the reader adds the file's name."""


def too_long(position: int, start: str) -> Fault:
    detail = f"the record is over {MAX_RECORD_BYTES // 2**20} MiB"
    return Fault(position, "too long", detail, start[:REJECTED_RECORD_CHARS])


def undecodable(position: int, record: str) -> Fault:
    detail = "the record has bytes that the file's encoding lacks. Save the file as UTF-8, or give --encoding"
    return Fault(position, "bad encoding", detail, record)


def has_surrogates(text: str) -> bool:
    """Bytes that could not be decoded are carried as lone surrogates, which Arrow refuses."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False
