"""News archives as they are saved, read into documents. docs/input.md is the manual."""

from attitude_core.sources.news.files import list_files
from attitude_core.sources.news.reader import read_documents, read_file
from attitude_core.sources.news.records import ROUTINE_REASONS, Document, NewsFile, Rejected
from attitude_core.sources.options import ReadOptions

__all__ = [
    "ROUTINE_REASONS",
    "Document",
    "NewsFile",
    "ReadOptions",
    "Rejected",
    "list_files",
    "read_documents",
    "read_file",
]
