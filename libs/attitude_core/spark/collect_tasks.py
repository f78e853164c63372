"""What `collect` runs on the executors. Each function takes a partition's batches and gives batches."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa
from pyspark import Broadcast, TaskContext

from attitude_core import caches
from attitude_core.entities.identity import Link
from attitude_core.entities.linking import NAME_FORMS
from attitude_core.io.location import Location
from attitude_core.records import Article
from attitude_core.sources.corpora import collected
from attitude_core.store.signatures import signatures
from attitude_core.supervision.contexts import label_article
from attitude_core.supervision.labelling import Finding, FrameRule, Rule, TitleAnalysis, decide, read_title
from attitude_core.supervision.pairs import Names, PairList
from attitude_core.supervision.trees import Arcs
from attitude_core.text.tokens import Tokens

if TYPE_CHECKING:
    from attitude_core.models.pipeline import Pipeline
    from attitude_core.slovnet.parser import Parser

# `row` stands for a record of the archive, and `reading` is a pickled `TitleAnalysis`.
READINGS = pa.schema(
    {
        "row": pa.int64(),
        "names": pa.list_(pa.struct({"name": pa.string(), "type": pa.string()})),
        "voted": pa.bool_(),
        "reading": pa.binary(),
    }
)
COUNTS = pa.schema({"name": pa.string(), "count": pa.int64()})
LABELLED = pa.schema({"row": pa.int64(), "reading": pa.binary()})
SIGNED = pa.schema(
    {
        "row": pa.int64(),
        "doc_id": pa.string(),
        "date": pa.timestamp("us", "UTC"),
        "version": pa.int64(),
        "day": pa.date32(),
        "signature": pa.binary(),
    }
)
PART_PREFIX, LINE_PREFIX = "part:", "line:"
_SLICE_ARTICLES = 16
_CACHE_ENTRIES = 1_500

Batches = Iterable[pa.RecordBatch]
Rules = tuple[PairList, Names, Rule]


def read_titles(rule: FrameRule, batches: Batches) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        passed = batch.drop_null()
        rows: list[dict[str, Any]] = [{"names": []}] * (len(batch) - len(passed))  # these are only counted
        for row, reading in zip(
            passed["row"].to_pylist(), analyse_titles(passed["title"].to_pylist(), rule), strict=True
        ):
            names = {entity[:2] for entity in reading.entities}
            rows.append(
                {
                    "row": row,
                    "names": list(names),
                    "voted": bool(reading.votes),
                    "reading": pickle.dumps(reading) if len(names) > 1 else None,
                }
            )
        yield pa.RecordBatch.from_pylist(rows, READINGS)


def count_outcomes(rules: "Broadcast[Rules]", batches: Batches) -> Iterator[pa.RecordBatch]:
    counts: Counter[str] = Counter()
    for batch in batches:
        for reading in batch["reading"].to_pylist():
            decision = decide(pickle.loads(reading), *rules.value)
            counts.update(decision.outcomes | {f"{LINE_PREFIX}{line}" for line in decision.lines})
    yield _counts(counts)


def keep_labelled(rules: "Broadcast[Rules]", batches: Batches) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        kept = [bool(decide(pickle.loads(reading), *rules.value).findings) for reading in batch["reading"].to_pylist()]
        yield batch.select(LABELLED.names).filter(pa.array(kept, pa.bool_()))


def sign_articles(batches: Batches) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        signed = signatures(zip(batch["title"].to_pylist(), batch["text"].to_pylist(), strict=True))
        # `mark_reprints` wants a version and a day. Here a document has one version, and no day is ever looked up.
        added = [batch["row"], pa.nulls(len(batch), pa.date32()), pa.array(signed, pa.binary())]
        yield pa.record_batch([batch["row"], batch["doc_id"], batch["date"], *added], SIGNED.names).cast(SIGNED)


def write_articles(
    scratch: Location, rule: FrameRule, work: "Broadcast[tuple[Mapping[int, list[Finding]], Names]]", batches: Batches
) -> Iterator[pa.RecordBatch]:
    """Writes one part of the corpus. Among the counts is its name, with the partition's number."""
    findings, names = work.value
    counts: Counter[str] = Counter()
    rows: list[dict[str, Any]] = []
    for records in _slices(batches):
        for record, parts in zip(
            records, analyse_articles([Article(r["title"], r["text"]) for r in records], rule), strict=True
        ):
            labelled = label_article(*parts, findings[record["row"]], names, rule) if parts else None
            if labelled is None:
                counts["undone"] += 1
                continue
            rows.append({name: record[name] for name in collected.SCHEMA.names if name in record} | labelled)
            counts.update(attitude["label"] for attitude in labelled["attitudes"])
            counts.update(documents=1, sentences=len(labelled["sentences"]) - 1)
    if rows:
        name = f"{uuid4().hex}.parquet"  # Spark may run a task twice
        with (scratch / name).parquet_writer(collected.SCHEMA) as writer:
            writer.write_table(pa.Table.from_pylist(rows, collected.SCHEMA))
        task = TaskContext.get()
        counts[f"{PART_PREFIX}{name}"] = task.partitionId() if task else 0
    yield _counts(counts)


def _slices(batches: Batches) -> Iterator[list[dict[str, Any]]]:
    """Bodies take several times their size as Python objects, so only a few are unpacked at once."""
    for batch in batches:
        for start in range(0, len(batch), _SLICE_ARTICLES):
            yield batch.slice(start, _SLICE_ARTICLES).to_pylist()


def _counts(counts: Mapping[str, int]) -> pa.RecordBatch:
    return pa.record_batch([list(counts), list(counts.values())], COUNTS)


@cache
def _pipeline() -> "Pipeline":
    """Spark reuses its Python workers, so it is loaded once in each."""
    from attitude_core.models.pipeline import Pipeline

    return Pipeline(syntax=False, kept_words=4 * _CACHE_ENTRIES)


@cache
def _parser() -> "Parser":
    from attitude_core.slovnet.parser import Parser

    return Parser(4 * _CACHE_ENTRIES)


def analyse_articles(articles: Sequence[Article], rule: FrameRule) -> Iterator[tuple[Tokens, list[Link]] | None]:
    """Each article's tokens and the mentions that the rule reads, or None for one past the size limits."""
    from attitude_core.models.pipeline import article_batches

    for batch in article_batches(articles):
        caches.trim(_CACHE_ENTRIES)  # or a worker would grow with the archive
        for doc in _pipeline()(batch):
            links = doc.links
            if rule.as_published:
                links = [x._replace(entity=x.entity._replace(country=None)) for x in links if x.form in NAME_FORMS]
            yield None if doc.error else (doc.tokens, links)


def analyse_titles(titles: Sequence[str], rule: FrameRule) -> Iterator[TitleAnalysis]:
    """Only the titles that name two parties are parsed."""
    found = list(analyse_articles(list(map(Article, titles)), rule))
    paired = {at: own[0] for at, own in enumerate(found) if own and len({link.entity for link in own[1]}) > 1}
    arcs: dict[int, Arcs] = {}
    if paired and not rule.as_published:
        for at, parse in zip(paired, _parser().parse(list(paired.values())), strict=True):
            arcs[at] = parse.parents.tolist(), [_parser().relations[number] for number in parse.relations]
    for at, own in enumerate(found):
        yield read_title(own[0].words, own[1], arcs.get(at), rule) if own else TitleAnalysis([], [], [], [])
