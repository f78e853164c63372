"""One file in, its documents and rejected records out."""

from collections.abc import Iterator
from functools import partial

from attitude_core.sources.news.documents import DocumentBuilder
from attitude_core.sources.news.json_lines import read_json_lines
from attitude_core.sources.news.options import ReadOptions
from attitude_core.sources.news.records import Document, Fault, NewsFile, Rejected, Row
from attitude_core.sources.news.streams import detect_encoding, open_text, streams


def read_file(file: NewsFile, options: ReadOptions) -> Iterator[Document | Rejected]:
    for stream in streams(file.uri):
        encoding = options.encoding or detect_encoding(stream.head())
        read_rows = partial(read_json_lines, partial(open_text, stream, encoding))
        builder = DocumentBuilder(file.uri, options, read_rows)
        for row in read_rows():
            outcome = builder.build(row) if isinstance(row, Row) else row
            yield outcome.rejected(file.uri, stream.member) if isinstance(outcome, Fault) else outcome
