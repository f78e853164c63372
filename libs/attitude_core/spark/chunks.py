"""Scoring documents a chunk at a time.

The driver holds a chunk's *work*: a narrow row for each document, with the `path` and `row` where its text lies.
Tasks read the text and write the results themselves, so that neither passes through the driver or the JVM.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.io.location import Location
from attitude_core.sources.news.records import Rejected, Row
from attitude_core.spark.model import ShippedModel
from attitude_core.spark.workers import Workers
from attitude_core.store import Store
from attitude_core.store.alarms import Flagged, Symptom, tally
from attitude_core.store.format import ARTICLE, INDEX, RESULT, WEAK, Chunk, Part, index_keys
from attitude_core.store.rejections import stage_rejections
from attitude_core.store.signatures import signatures
from attitude_core.store.staging import located, rows_at, text_lengths
from attitude_core.store.store import row_groups
from attitude_core.store.writer import write_part

DOCUMENT_OVERHEAD_CHARS = 200
MIN_TASK_CHARS = 250_000
MAX_TASK_CHARS = 10_000_000
GROUP_CHARS = 2_000_000
_TEXT = pa.schema(map(ARTICLE.field, ("title", "text")))
# The work has the last word on these: a record may be another article than the one whose URL it came under.
_DECIDED = ("doc_id", "story", "reprint")


class Scored(NamedTuple):
    """What one task wrote."""

    documents: Part
    rejected: Location | None
    failures: dict[str, str]  # the reason, by doc_id
    flagged: list[Flagged]
    attitudes: int
    with_attitudes: int


def outdated(model: str, since: date | None, until: date | None) -> pc.Expression:
    """The documents that another model scored, within the days given."""
    wanted = pc.field("model") != model
    if since:
        wanted &= pc.field("day") >= since
    if until:
        wanted &= pc.field("day") <= until
    return wanted


def outdated_work(store: Store, outdated: pc.Expression) -> Iterator[pa.Table]:
    """The current ones among them. They keep their reprint marks."""
    columns = ["doc_id", "version", "file", "day", "title", "text", "story", "reprint", "model", "chunk"]
    for file, replaced in store.document_files():
        wanted = outdated & ~pc.field("doc_id").isin(replaced)
        if not any(len(group.filter(wanted)) for group in row_groups(file, ["doc_id", "day", "model"])):
            continue
        for group in located(file, columns):
            work = group.filter(wanted).rename_columns({"model": "replaced_model", "chunk": "replaces"})
            work = work.append_column("chars", text_lengths(work))
            work = work.append_column("versions", pa.array([[]] * len(work), INDEX.field("versions").type))
            yield work.drop_columns(["title", "text"])


def in_chunks(work: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    waiting = None
    for table in work:
        waiting = table if waiting is None else pa.concat_tables([waiting, table])
        while len(waiting) >= size:
            yield waiting.slice(0, size).combine_chunks()
            waiting = waiting.slice(size)
    if waiting is not None and len(waiting):
        yield waiting.combine_chunks()


def signed(workers: Workers, work: pa.Table, scratch: Location) -> pa.Table:
    """The work with the `signature` of each text."""
    count = workers.slots * (1 + (cost := _cost(work))[-1] // (MAX_TASK_CHARS * workers.slots))
    tasks = _split(
        work.select(["path", "row", "chars"]), np.searchsorted(cost, np.arange(1, count) * cost[-1] // count)
    )
    return work.append_column("signature", pa.chunked_array(workers.map(partial(_sign, scratch), tasks)))


def score_work(workers: Workers, model: ShippedModel, work: pa.Table, scratch: Location, chunk: int) -> list[Scored]:
    cost, slots, ends = _cost(work), workers.slots, [0]
    # Each round of tasks takes most of what is left, so that they are few and no slot waits long for the last.
    while (left := int(cost[-1]) - ends[-1]) > 0:
        share = 1 if slots == 1 or left < 2 * MIN_TASK_CHARS * slots else 0.7
        size = min(int(share * left / slots) + 1, MAX_TASK_CHARS)
        ends += range(ends[-1] + size, ends[-1] + size * slots + 1, size)
    tasks = _split(work.select(["path", "row", "chars", *_DECIDED]), np.searchsorted(cost, ends[1:-1]))
    return workers.map(partial(_score, model, scratch, chunk), tasks)


def add_scored(chunk: Chunk, work: pa.Table, tasks: list[Scored], scratch: Location) -> pa.Table:
    """Put the tasks' documents and their index into the chunk. Gives the part of the work that was scored."""
    failed = pa.array([doc_id for task in tasks for doc_id in task.failures], pa.string())
    work = work.filter(~pc.field("doc_id").isin(failed))
    if len(work):
        index = work.append_column("key", index_keys(work["doc_id"]))
        chunk.parts += [task.documents for task in tasks if task.documents.rows]
        chunk.parts.append(write_part(scratch, "index", [_stamped(index, chunk.model, chunk.number)]))
        replaced = Counter(work["replaced_model"].drop_null().to_pylist())
        chunk.replaced = replaced.total()
        chunk.models = dict(Counter(chunk.models) + Counter({chunk.model: len(work)}) - replaced)
    return work


def _cost(work: pa.Table) -> np.ndarray:
    """Of the rows up to each one."""
    return np.cumsum(work["chars"].to_numpy().astype(np.int64) + DOCUMENT_OVERHEAD_CHARS)


def _split(work: pa.Table, cuts: np.ndarray) -> list[pa.Table]:
    # A slice would be pickled with all of the table.
    return [work.take(rows) for rows in np.split(np.arange(len(work)), cuts) if len(rows)]


def _sign(scratch: Location, work: pa.Table) -> pa.Array:
    texts = (zip(*rows_at(scratch, group, _TEXT).to_pydict().values(), strict=True) for group in _groups(work))
    return pa.array(list(signatures(chain.from_iterable(texts))), pa.binary())


def _score(model: ShippedModel, scratch: Location, chunk: int, work: pa.Table) -> Scored:
    counts: list[int] = []
    failures: dict[str, str] = {}
    rejected = []
    suspects: list[tuple[Symptom, str | None, str, int]] = []

    def documents() -> Iterator[pa.Table]:
        for articles in _articles(scratch, work):
            outcome = model.extract(articles["title"], articles["text"], weak=True)
            failed = outcome["error"].is_valid()
            for article, error in zip(articles.filter(failed).to_pylist(), outcome["error"].drop_null(), strict=True):
                reason, _, detail = error.as_py().partition(": ")
                record = Row(article["position"], {name: article[name] for name in ("doc_id", "url", "title", "text")})
                rejected.append(
                    Rejected.of(record.fault(reason, detail), article["file"])._asdict()
                    | {"version": article["version"]}
                )
                failures[article["doc_id"]] = reason
            counts.extend(pc.list_value_length(outcome["attitudes"]).to_pylist())
            for name in (*RESULT.names, *WEAK.names):
                articles = articles.append_column(name, outcome[name])
            articles = articles.filter(pc.invert(failed))
            suspects.extend(_suspects(articles))
            yield _stamped(articles, model.id, chunk)

    return Scored(
        documents=write_part(scratch, "documents", documents()),
        rejected=stage_rejections(scratch, pa.Table.from_pylist(rejected), Counter()) if rejected else None,
        failures=failures,
        flagged=tally(suspects),
        attitudes=sum(counts),
        with_attitudes=sum(map(bool, counts)),
    )


def _suspects(scored: pa.Table) -> Iterator[tuple[Symptom, str | None, str, int]]:
    text = pc.if_else(pc.equal(scored["text"], ""), scored["title"], scored["text"])
    is_russian = pc.match_substring_regex(text, "[А-я]{3}")
    symptoms: dict[Symptom, pa.ChunkedArray] = {
        "have no Russian text": pc.invert(is_russian),
        "name nobody": pc.and_(is_russian, pc.equal(pc.list_value_length(scored["entities"]), 0)),
    }
    for symptom, found in symptoms.items():
        for row in scored.select(["source", "file", "version"]).filter(found).to_pylist():
            yield symptom, row["source"], row["file"], row["version"]


def _articles(scratch: Location, work: pa.Table) -> Iterator[pa.Table]:
    """A table for each row group that is to be written."""
    for group in _groups(work):
        articles = rows_at(scratch, group, ARTICLE).drop_columns("doc_id")
        for name in _DECIDED:
            articles = articles.append_column(name, group[name])
        yield articles


def _groups(work: pa.Table) -> list[pa.Table]:
    """A task holds the texts of one at a time, since the model takes most of a worker's memory."""
    return _split(work, np.flatnonzero(np.diff(_cost(work) // GROUP_CHARS)) + 1)


def _stamped(rows: pa.Table, model: str, chunk: int) -> pa.Table:
    rows = rows.append_column("model", pa.repeat(model, len(rows)))
    return rows.append_column("chunk", pa.repeat(chunk, len(rows)))
