"""One file in, its documents and rejected records out."""

from collections.abc import Iterator
from importlib import import_module
from typing import cast

from attitude_core.errors import AttitudesError
from attitude_core.io.faults import Fault, FileError
from attitude_core.io.secrets import without_secrets
from attitude_core.sources.news.documents import DocumentBuilder
from attitude_core.sources.news.files import list_files, readable_name
from attitude_core.sources.news.probe import FIXES, Probe, ReadRows
from attitude_core.sources.news.records import Document, NewsFile, Rejected, Row
from attitude_core.sources.news.streams import DAMAGE, Stream, streams
from attitude_core.sources.options import ReadOptions

# The modules of this package that read a format, in the order in which their `recognize(probe)` is asked.
# Binary formats come first, since `Probe.head` refuses a file that is not text.
FORMATS = ("parquet", "workbook", "feed", "json_formats", "web_page", "delimited", "plain_text")


def read_documents(archive: str, options: ReadOptions) -> Iterator[Document]:
    """The documents of a file, folder or glob. Rejected records are passed over."""
    for file in list_files([archive]):
        yield from (record for record in read_file(file, options) if isinstance(record, Document))


def read_file(file: NewsFile, options: ReadOptions) -> Iterator[Document | Rejected]:
    """Every record of the file, as a stream. A fault of the whole file is raised after all that could be read."""
    name = readable_name(file.uri)
    errors = []
    try:
        for stream in streams(file.secret_uri or file.uri):
            try:
                yield from _read_stream(stream, file.uri, options)
            except (FileError, UnicodeError, *DAMAGE) as error:
                where = f"{stream.member} in {name}" if stream.member else name
                errors.append(f"{where} {_explain(error)}")
    except (FileError, *DAMAGE) as error:
        errors.append(f"{name} {_explain(error)}")
    if errors:
        more = f" {len(errors) - 1} more in the archive could not be read." if len(errors) > 1 else ""
        raise AttitudesError(without_secrets(errors[0] + more).encode(errors="backslashreplace").decode())


def _explain(error: Exception) -> str:
    if isinstance(error, FileError):
        return str(error)
    if isinstance(error, UnicodeError):
        return f"can't be decoded: {error}. Save it as UTF-8, or give the right --encoding."
    if isinstance(error, FileNotFoundError | PermissionError):
        return f"can't be opened: {error}. Check that it is there and readable on every worker."
    return f"is damaged or cut short: {error}. Copy or download it again."


def _read_stream(stream: Stream, file: str, options: ReadOptions) -> Iterator[Document | Rejected]:
    read_rows = _choose_reader(Probe(stream, options))
    builder = DocumentBuilder(file, options, read_rows)
    for row in read_rows():
        outcome = builder.build(row) if isinstance(row, Row) else row
        if isinstance(outcome, Fault):
            yield Rejected.of(outcome, file, stream.member, builder.source(row) if isinstance(row, Row) else None)
        else:
            yield outcome


def _choose_reader(probe: Probe) -> ReadRows:
    for name in FORMATS:
        if read_rows := import_module(f"{__package__}.{name}").recognize(probe):
            return cast(ReadRows, read_rows)
    fix = FIXES.get(probe.suffix, "Convert it, or leave it out with a glob such as 'news/**/*.csv'.")
    raise FileError(f"is not JSON, CSV, Parquet or another format that can be read. {fix}")
