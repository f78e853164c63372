"""The header of a table of news, as CSV or as a sheet."""

import sys
from collections import Counter
from collections.abc import Sequence

from attitude_core.io.delimited import fold_heading
from attitude_core.io.faults import FileError
from attitude_core.sources.news.columns import find_columns, require_columns
from attitude_core.sources.options import ReadOptions

_NAME_CHARS = 40


def weigh_header(names: list[str], options: ReadOptions) -> tuple[int, int]:
    columns = find_columns(names, options)
    if columns.text and (sum(map(bool, names)) > 1 or columns.text[0].isascii()):
        return sys.maxsize, 0  # so the first header wins, although a later one may have more known names
    # With no known name in sight, the error should list the line that looks most like a header.
    return len(columns.names()), min(2, sum(0 < len(name) < _NAME_CHARS for name in names))


class Table:
    """`names` are those of the latest header, since files joined by `cat` repeat theirs, and not always alike."""

    def __init__(self, names: list[str], line: int, options: ReadOptions) -> None:
        self._options = options
        self._use(names, line)

    def takes_header(self, cells: Sequence[str], line: int) -> bool:
        """Whether the row is a header. If so, it names the rows below."""
        if not self.is_header(cells):
            return False
        self._use([cell.strip('\ufeff" ') for cell in cells], line)
        return True

    def is_header(self, cells: Sequence[str]) -> bool:
        as_text = cells[self._text_place].strip('\ufeff" ') if self._text_place < len(cells) else ""
        if len(as_text) > self._longest:  # as nearly every row is
            return False
        names = [cell.strip('\ufeff" ') for cell in cells]
        if set(filter(None, names)) == set(filter(None, self.names)):
            return True
        columns = find_columns(names, self._options)
        known = columns.names()
        # A row may have "article" for a type and "site" for a source, but then it has words for a text.
        is_name = as_text in known or as_text in self.names or " " not in as_text
        return bool(columns.text) and len(known) > 1 and is_name and not any(name[:1].isdigit() for name in names)

    def _use(self, names: list[str], line: int) -> None:
        columns = require_columns(names, self._options)
        repeats = Counter(fold_heading(name) for name in names if name in columns.names())
        if repeated := next((name for name in names if repeats[fold_heading(name)] > 1), None):
            raise FileError(f"has two columns named {repeated!r} in line {line}. Rename one of them.")
        self.names, self._text_place = names, names.index(columns.text[0])
        self._longest = max(_NAME_CHARS, *map(len, names))
