"""Small tables that a user keeps in a spreadsheet. Unlike an archive of news, one is refused at its first fault."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.delimited import Header, find_header, fold_heading, read_cells
from attitude_core.io.encodings import HEAD_BYTES, detect_encoding
from attitude_core.io.faults import Fault, FileError


@contextmanager
def naming_file(file: str | Path) -> Iterator[None]:
    """Turns a `FileError` into the user's error, with the file's name in front."""
    try:
        yield
    except FileError as error:
        raise AttitudesError(f"{file} {error}") from None


def decode(content: bytes) -> str:
    encoding = detect_encoding(content[:HEAD_BYTES])
    if content.startswith(b"PK\x03\x04") or "\0" in content.decode(encoding, "replace").rstrip("\0"):
        raise FileError("is not a text file. Save the sheet as CSV, or unpack it if it is a zip file.")
    try:
        return content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise FileError(f"is cut short in line {line}, or has a letter that can't be read. Save it as UTF-8.") from None


def read_rows(text: str, header: Header, hint: str = "") -> Iterator[tuple[int, list[str], str]]:
    """The line number, the cells and the text of each row below the header."""
    for row in read_cells(io.StringIO(text, newline=""), header):
        if isinstance(row, Fault):
            raise FileError(f"can't be read at line {row.position}: {row.reason}: {row.detail}. {hint}".strip())
        yield row


def read_list(
    content: bytes, headings: Mapping[str, Set[str]], is_valid: Callable[[Sequence[str]], bool], hint: str
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row of a list that may have comments, and may lack a header.

    `headings` gives each column's name and all that it may be called. With no header, columns come in that order.
    """

    def columns(names: list[str]) -> list[int]:
        found = ([at for at, name in enumerate(names) if fold_heading(name) in known] for known in headings.values())
        return [places[0] for places in found if places]

    # macOS may save й as two characters. A comment becomes an empty line, so that the others keep their numbers.
    lines = io.StringIO(unicodedata.normalize("NFC", decode(content)), newline="")
    text = "".join("\n" if re.match(r'[ "]*(#|sep=)', line) else line for line in lines)
    header = find_header(text, lambda names: len(columns(names)))
    places = columns(header.names)
    if len(places) == len(headings) - 1:
        raise FileError(f"lacks a column in its header in line {header.line}. Name them {', '.join(headings)}.")
    if len(places) < len(headings):
        places = list(range(len(headings)))
        first = find_header(text, lambda cells: len(cells) >= len(places) and is_valid(cells))
        header = first._replace(line=0, names=first.names or list(headings))
    for line, cells, raw in read_rows(text, header, hint):
        cells = [" ".join(cells[place].split()) for place in places]
        if not is_valid(cells):
            raise FileError(f"has {raw.strip()[:80]!r} in line {line}. {hint}")
        yield line, cells
