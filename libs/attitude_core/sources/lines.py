"""Articles as JSON Lines on a stream, where every line gets an answer."""

import json
import os
import re
import select
from collections.abc import Iterator
from typing import NamedTuple

from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.records import Article

_BATCH_BYTES = 2 * 2**20
_SURROGATE = re.compile("[\ud800-\udfff]")


class Request(NamedTuple):
    id: str = "null"  # as JSON, since orjson refuses some ids that are valid, such as numbers past 64 bits
    article: Article = Article()
    error: str | None = None


def line_batches(descriptor: int) -> Iterator[list[bytes]]:
    """As many lines as are waiting, so that a file is read in big batches and a lone line is answered at once.

    A line past the size limit is cut just after it.
    """
    lines: list[bytes] = []
    tail, size = b"", 0
    while data := os.read(descriptor, _BATCH_BYTES):
        first, *rest = data.split(b"\n")
        *complete, tail = [tail if len(tail) > MAX_RECORD_BYTES else tail + first, *rest]
        lines += complete
        size += len(data)
        if lines and (size >= _BATCH_BYTES or not select.select([descriptor], [], [], 0.002)[0]):
            yield lines
            lines, size = [], 0
    if lines or tail:
        yield [*lines, tail] if tail else lines


def parse_request(line: bytes) -> Request:
    if len(line) > MAX_RECORD_BYTES:
        return Request(error=f"too long: the limit for a line is {MAX_RECORD_BYTES:,} bytes")
    try:
        record = json.loads(line.decode("utf-8-sig"), strict=False, parse_constant=lambda _: None)
    except UnicodeDecodeError:
        return Request(error="bad encoding: the line is not UTF-8")
    except (ValueError, RecursionError) as error:
        return Request(error=f"invalid JSON: {error}")
    if not isinstance(record, dict):
        return Request(error='not an object: a line should look like {"title": "…", "text": "…"}')
    fields = {key.strip().lower(): value for key, value in record.items()}
    try:
        identifier = without_surrogates(json.dumps(fields.get("id"), ensure_ascii=False, allow_nan=False))
    except (ValueError, RecursionError):
        return Request(error="bad id: it is too large or too deeply nested to be given back")
    if fields.keys() - {"id"} and fields.keys().isdisjoint({"title", "text", "content"}):
        return Request(identifier, error=f"no text: the line has {list(record)[:20]}, and no title, text or content")
    title, text = fields.get("title") or "", fields.get("text") or ""
    if isinstance(text, str) and not text.strip():
        text = fields.get("content") or text
    if not isinstance(title, str) or not isinstance(text, str):
        return Request(identifier, error="not text: the title and the text must be strings")
    return Request(identifier, Article(without_surrogates(title), without_surrogates(text)))


def without_surrogates(text: str) -> str:
    """Half of an emoji can't be printed. A space in its place keeps the offsets."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub(" ", text)
    return text
