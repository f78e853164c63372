"""Samples of an archive, as files that every command reads."""

from collections.abc import Sequence
from pathlib import Path

import orjson

from attitude_core.sources.news import Document


def spread(documents: Sequence[Document], count: int, start: float = 0) -> list[Document]:
    """At even steps through the archive. `start` is a share of a step, so that two samples can differ."""
    count = min(count, len(documents))
    return [documents[int((number + start) * len(documents) / count)] for number in range(count)]


def write_sample(documents: Sequence[Document], file: Path) -> Path:
    """The file's name goes into each address and text, so that a store takes each sample for new."""
    rows = (
        {
            "url": f"https://news.example/{file.stem}/{number}",
            "date": document.date,
            "source": document.source,
            "title": document.title,
            "text": f"{document.text}\n({file.stem})",
        }
        for number, document in enumerate(documents)
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    return file
