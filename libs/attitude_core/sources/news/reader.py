"""One file in, its documents and rejected records out."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news.columns import find_columns, missing_role, require_columns
from attitude_core.sources.news.delimited import find_news_header, read_delimited
from attitude_core.sources.news.documents import DocumentBuilder
from attitude_core.sources.news.files import list_files, readable_name
from attitude_core.sources.news.json_file import read_json
from attitude_core.sources.news.json_lines import LENIENT, read_json_lines
from attitude_core.sources.news.parquet import read_parquet
from attitude_core.sources.news.records import (
    Document,
    Fault,
    FileError,
    NewsFile,
    Rejected,
    Row,
    has_surrogates,
    too_long,
    undecodable,
)
from attitude_core.sources.news.streams import DAMAGE, HEAD_BYTES, OpenText, Stream, detect_encoding, open_text, streams
from attitude_core.sources.options import ReadOptions

_JSON_LINES_SUFFIXES = (".jsonl", ".jsonlines", ".ndjson", ".jl")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_NOT_ONE_PER_LINE = re.compile(r"\s*(\[\s*[{\]]|\{\s*[\r\n])")
_FIXES = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV."),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".xz", ".zst", ".zip"), "Unpack it first."),
    ".html": "If it is a Telegram export, make it again with JSON as the format.",
}
_RECORDS_TO_FIND_COLUMNS = 1000


def read_documents(archive: str, options: ReadOptions) -> Iterator[Document]:
    """Of a file, folder or glob, for work that can do without the rejected records."""
    for file in list_files([archive]):
        yield from (record for record in read_file(file, options) if isinstance(record, Document))


def read_file(file: NewsFile, options: ReadOptions) -> Iterator[Document | Rejected]:
    """Every record of the file, as a stream. A fault of the whole file is raised after all that could be read."""
    name = readable_name(file.uri)
    errors = []
    try:
        for stream in streams(file.uri):
            try:
                yield from _read_stream(stream, file.uri, options)
            except (FileError, UnicodeError, *DAMAGE) as error:
                where = f"{stream.member} in {name}" if stream.member else name
                errors.append(f"{where} {_explain(error)}")
    except DAMAGE as error:
        errors.append(f"{name} {_explain(error)}")
    if errors:
        more = f" {len(errors) - 1} more in the archive could not be read." if len(errors) > 1 else ""
        raise AttitudesError((errors[0] + more).encode(errors="backslashreplace").decode())


def _explain(error: Exception) -> str:
    if isinstance(error, FileError):
        return str(error)
    if isinstance(error, UnicodeError):
        return f"can't be decoded: {error}. Save it as UTF-8, or give the right --encoding."
    if isinstance(error, FileNotFoundError | PermissionError):
        return f"can't be opened: {error}. Check that it is there and readable on every worker."
    return f"is damaged or cut short: {error}. Copy or download it again."


def _read_stream(stream: Stream, file: str, options: ReadOptions) -> Iterator[Document | Rejected]:
    read_rows = _choose_reader(stream, options)
    builder = DocumentBuilder(file, options, read_rows)
    for row in read_rows():
        outcome = builder.build(row) if isinstance(row, Row) else row
        yield outcome.rejected(file, stream.member) if isinstance(outcome, Fault) else outcome


def _choose_reader(stream: Stream, options: ReadOptions) -> Callable[[], Iterator[Row | Fault]]:
    """The content decides wherever it can, because suffixes mislead: RIA's .json is JSON Lines."""
    start, suffix = stream.head(), stream.suffix
    if start.startswith(b"PAR1") or suffix == ".parquet":
        return partial(read_parquet, stream, options)
    encoding = options.encoding or detect_encoding(start)
    head = start.decode(encoding, "ignore").lstrip("\ufeff")
    text = partial(open_text, stream, encoding)
    if head.count("\0") > len(head) / 10 or (suffix in _FIXES and "\0" in head):
        fix = _FIXES.get(suffix, "If it is UTF-16 with no byte-order mark, give --encoding utf-16-le.")
        raise FileError(f"is not JSON, CSV, Parquet or text. {fix}")
    if suffix in (".json", *_JSON_LINES_SUFFIXES) or _JSON_START.match(head):
        read = read_json_lines if _is_json_lines(head, suffix, options) else partial(read_json, options=options)
        return partial(_require_json_columns, partial(read, text), options)
    if not head.strip() and len(start) < HEAD_BYTES and suffix != ".txt":
        # An empty file has no records. It is still read, in case it is an archive too damaged to give a byte.
        return partial(read_json_lines, text)
    if suffix in _TABLE_SUFFIXES or _is_table(head, options):
        return partial(read_delimited, text, head, options)
    if suffix in (".txt", ".text"):
        return partial(_read_text, text)
    fix = _FIXES.get(suffix, "Convert it, or leave it out with a glob such as 'news/**/*.csv'.")
    raise FileError(f"is not JSON, CSV, Parquet or a .txt file. {fix}")


def _is_json_lines(head: str, suffix: str, options: ReadOptions) -> bool:
    lines = head.strip().split("\n")
    if _NOT_ONE_PER_LINE.match(head):
        # Unless the next line starts a record of its own, and so shows that only the first line is odd.
        return suffix in _JSON_LINES_SUFFIXES and len(lines) > 1 and lines[0].strip() != "[" and lines[1][:1] == "{"
    if suffix in _JSON_LINES_SUFFIXES:
        return True
    # A list of records inside an object, all on one line, is not a record itself.
    for line in lines[:10]:
        with suppress(ValueError, RecursionError):
            record = LENIENT.decode(line)
            if isinstance(record, dict) and find_columns(record, options).text:
                return True
    return False


def _is_table(head: str, options: ReadOptions) -> bool:
    """Excel's "Unicode text" is a table named .txt."""
    first_lines = "\n".join(head[:2000].splitlines()[:10])
    columns = find_columns(find_news_header(first_lines, options).names, options)
    return bool(columns.text) and len(columns.names()) > 1


def _read_text(open_text: OpenText) -> Iterator[Row | Fault]:
    with open_text() as file:
        text = file.read(MAX_RECORD_BYTES).removeprefix("\ufeff")
        if file.read(1):
            yield too_long(1, text)
        else:
            yield undecodable(1, text) if has_surrogates(text) else Row(1, {"text": text}, text, fixed=True)


def _require_json_columns(read: Callable[[], Iterator[Row | Fault]], options: ReadOptions) -> Iterator[Row | Fault]:
    """JSON has no header, so the first records stand in for one. They are read ahead, and not kept."""
    names: dict[str, None] = {}
    with suppress(FileError, UnicodeError, *DAMAGE):  # the main pass reports these in their place
        for number, row in enumerate(read(), 1):
            if isinstance(row, Row):
                names |= dict.fromkeys(row.fields)
                if row.fixed or not missing_role(find_columns(names, options), options):
                    names.clear()
                    break
            if number == _RECORDS_TO_FIND_COLUMNS:
                break
    columns = find_columns(names, options)
    only_headlines = columns.title and columns.names() == set(names) and not (options.text_column or columns.text)
    if names and not only_headlines:
        require_columns(names, options)
    yield from read()
