"""A .txt file, which is one article."""

from collections.abc import Iterator
from functools import partial

from attitude_core.io.faults import Fault, has_surrogates, too_long, undecodable
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news.probe import Probe, ReadRows
from attitude_core.sources.news.records import Row
from attitude_core.sources.news.streams import OpenText


def recognize(probe: Probe) -> ReadRows | None:
    return partial(_read_text, probe.open_text) if probe.suffix in (".txt", ".text") else None


def _read_text(open_text: OpenText) -> Iterator[Row | Fault]:
    with open_text() as file:
        text = file.read(MAX_RECORD_BYTES).removeprefix("\ufeff")
        if file.read(1):
            yield too_long(1, text)
        else:
            yield undecodable(1, text) if has_surrogates(text) else Row(1, {"text": text}, text, fixed=True)
