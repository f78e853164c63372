"""The score job's first step: reading the input files into the scratch folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location
from attitude_core.sources.news import Document, NewsFile, ReadOptions
from attitude_core.sources.news.records import PRIVATE_CHAT
from attitude_core.spark.news import REJECTION, UNREADABLE_FILE, file_shares, record_tables
from attitude_core.spark.workers import Workers
from attitude_core.store.alarms import Origin, origins
from attitude_core.store.format import ARTICLE, fingerprint
from attitude_core.store.inputs import Alarm, Unread
from attitude_core.store.planning import kin
from attitude_core.store.rejections import stage_rejections
from attitude_core.store.staging import stage_oldest_first, text_lengths

RECORDS = pa.schema([("key", pa.int64()), ("kin", pa.int64()), *ARTICLE, *REJECTION])
# What a task holds in memory and sorts at once.
STAGED_BYTES = 16 * 2**20


@dataclass
class Reading:
    documents: list[Location] = field(default_factory=list)
    rejections: list[Location] = field(default_factory=list)
    origins: Counter[Origin] = field(default_factory=Counter)  # of the documents
    reasons: Counter[str] = field(default_factory=Counter)  # of the other records
    unreadable: list[tuple[str, str]] = field(default_factory=list)  # a file, and what is wrong with it
    suspect: list[str] = field(default_factory=list)  # the files that still hold a record that raised their alarm


def read_news(workers: Workers, unread: Unread, scratch: Location) -> Reading:
    total = Reading()
    tasks = file_shares(unread.new + unread.changed, workers.slots)
    for reading in workers.map(partial(_read, unread.options, unread.to_review, scratch), tasks):
        for name, value in vars(reading).items():
            vars(total)[name] += value
    return total


def _read(options: ReadOptions, alarms: Mapping[str, Alarm], scratch: Location, files: Sequence[NewsFile]) -> Reading:
    reading, met = Reading(), Counter[int]()
    tables = record_tables(options, _document_row, RECORDS, files)
    for batch in batched_by_size(tables, lambda table: table.nbytes, STAGED_BYTES):
        records = pa.concat_tables(batch)
        for file in alarms.keys() & pc.unique(records["file"]).to_pylist():
            if set(records["version"].filter(pc.equal(records["file"], file)).to_pylist()) & {*alarms[file].suspects}:
                reading.suspect.append(file)
        reasons = records["reason"]
        if len(documents := records.filter(reasons.is_null()).drop_columns(REJECTION.names)):
            reading.origins.update(origins(documents))
            documents = documents.append_column("chars", text_lengths(documents))
            reading.documents.append(stage_oldest_first(scratch, documents))
        others = records.filter(pc.not_equal(reasons, UNREADABLE_FILE)).drop_columns("key")
        reading.reasons.update(others["reason"].to_pylist())
        if len(rejected := others.filter(pc.not_equal(others["reason"], PRIVATE_CHAT))):
            reading.rejections.append(stage_rejections(scratch, rejected, met))
        faults = records.filter(pc.equal(reasons, UNREADABLE_FILE))
        reading.unreadable += zip(faults["file"].to_pylist(), faults["detail"].to_pylist(), strict=True)
    return reading


def _document_row(document: Document, position: int) -> dict[str, Any]:
    date = document.date
    moment = round(date.timestamp()) if date else None
    return document._asdict() | {
        "key": fingerprint(document.doc_id),
        "kin": kin(document),
        "day": date.date() if date else None,
        "position": position,
        "version": fingerprint(document.title, document.text, moment, document.source),
    }
