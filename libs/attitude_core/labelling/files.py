"""Reading the files of a labelling round, with errors that name the row."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.labelling.items import RowError
from attitude_core.sources.news.delimited import find_header, read_cells
from attitude_core.sources.news.records import Fault, FileError
from attitude_core.sources.news.streams import HEAD_BYTES, detect_encoding


@contextmanager
def at_row(path: Path, row: str) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise AttitudesError(f"{path}, {row}: {error}.") from error


def read_text(path: Path) -> str:
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        raise AttitudesError(f"{path} is a zip file or a workbook. Unpack it, or save the sheet as CSV.")
    encoding = detect_encoding(content[:HEAD_BYTES])
    try:
        return content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise AttitudesError(f"{path}, line {line}: it is cut short, or not {encoding}. Save it as UTF-8.") from error


def table_rows(path: Path, text: str, required: Sequence[str], hint: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells under the columns' names in lower case."""
    wanted = {_fold(name) for name in required}
    header = find_header(text[:HEAD_BYTES], lambda names: (len(wanted & set(map(_fold, names))), min(len(names), 2)))
    names = [_fold(name) for name in header.names]
    if missing := [name for name in required if _fold(name) not in names]:
        found = ", ".join(header.names)[:300] or "none"
        raise AttitudesError(f"{path}, line {header.line or 1}: no column {missing[0]}. It has: {found}. {hint}")
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise AttitudesError(f"{path}, line {header.line}: two columns are named {repeated[0]}. Remove one.")
    try:
        for record in read_cells(io.StringIO(text, newline=""), header):
            if isinstance(record, Fault):
                raise AttitudesError(f"{path}, line {record.position}: {record.reason}: {record.detail}.")
            number, cells, _ = record
            if [_fold(cell) for cell in cells] != names:  # joined files repeat their header
                yield f"line {number}", {name: cell.strip() for name, cell in zip(names, cells, strict=False)}
    except FileError as error:
        raise AttitudesError(f"{path} {error}") from error


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \xa0").lower())
