"""JSON Lines: a broken line costs that line alone."""

import json
from collections.abc import Iterator
from typing import Any

import orjson

from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import Fault, has_surrogates, too_long, undecodable
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import OpenText

# Takes what orjson refuses and real files hold: NaN from pandas, a raw tab, half of an emoji's escape.
LENIENT = json.JSONDecoder(strict=False)
_PADDING = " \t\r\n\ufeff\x00\x1a\x1e"


def read_json_lines(open_text: OpenText) -> Iterator[Row | Fault]:
    with open_text() as text:
        number = 0
        while line := text.readline(MAX_RECORD_BYTES):
            number += 1
            if len(line) == MAX_RECORD_BYTES and not line.endswith(("\n", "\r")):
                yield too_long(number, line)
                while line and not line.endswith(("\n", "\r")):
                    line = text.readline(HEAD_BYTES)
                continue
            try:
                yield as_row(number, orjson.loads(line), line)
            except orjson.JSONDecodeError:
                yield from _read_leniently(number, line)


def as_row(position: int, value: Any, raw: str) -> Row | Fault:
    if isinstance(value, dict):
        return Row(position, value, raw)
    return Fault(position, "not an object", 'a record should look like {"title": "…", "text": "…"}', raw)


def _read_leniently(number: int, line: str) -> Iterator[Row | Fault]:
    if has_surrogates(line):
        yield undecodable(number, line)
        return
    # Files joined by `cat` leave byte-order marks inside, and two records on a line where one had no final newline.
    start = 0
    while True:
        while start < len(line) and line[start] in _PADDING + ",":
            start += 1
        if start == len(line):
            return
        try:
            value, end = LENIENT.raw_decode(line, start)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else str(error)
            yield Fault(number, "invalid JSON", cause, line[start:])
            return
        if not isinstance(value, dict):
            yield as_row(number, value, line[start:])
            return
        yield Row(number, value, line[start:end])
        start = end
