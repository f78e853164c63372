"""Reading the files of a labelling round, with errors that name the row."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.delimited import find_header
from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.sheets import decode, naming_file, read_rows
from attitude_core.labelling.items import RowError


@contextmanager
def at_row(path: Path, row: str) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise AttitudesError(f"{path}, {row}: {error}.") from error


def read_text(path: Path) -> str:
    with naming_file(path):
        return decode(path.read_bytes())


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
    with naming_file(path):
        for number, cells, _ in read_rows(text, header):
            if [_fold(cell) for cell in cells] != names:  # joined files repeat their header
                yield f"line {number}", {name: cell.strip() for name, cell in zip(names, cells, strict=False)}


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \xa0").lower())
