"""Labelled corpora to Parquet features."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from uuid import uuid4

import pyarrow as pa

from attitude_core.errors import AttitudesError
from attitude_core.features import table
from attitude_core.features.rows import frame_matcher
from attitude_core.sources.corpora.catalogue import open_corpus
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentiframes import Frame, read_frames
from attitude_core.spark.session import spark_session
from attitude_core.spark.tasks import map_tasks
from attitude_core.store.location import UNFINISHED_PREFIX, Location, publish

_TASK_SENTENCES = 10_000
_WRITTEN = pa.schema({"corpus": pa.string(), "file": pa.string(), "rows": pa.int64()})

Task = tuple[str, list[LabelledDocument]]


def featurize(corpora: Sequence[str], out: str, master: str | None = None) -> dict[str, int]:
    """Returns the sentences written for each corpus. Features already at `out` are replaced only at the end."""
    target = Location.parse(out)
    if target.is_file() or (target.names() and not (target / table.MANIFEST).exists()):
        raise AttitudesError(f"{target} holds something other than features. Give a new folder.")
    named = [open_corpus(corpus) for corpus in dict.fromkeys(corpora)]
    counts = {name: 0 for name, _ in named}
    if len(counts) < len(named):
        raise AttitudesError(f"Two corpora would share a name: {', '.join(name for name, _ in named)}. Rename one.")
    frames = tuple(read_frames())
    tasks = [(name, batch) for name, documents in named for batch in _batches(documents)]

    scratch = (target.parent / f"{UNFINISHED_PREFIX}{uuid4().hex}").create()
    try:
        print(f"featurizing {sum(len(batch) for _, batch in tasks):,} documents", file=sys.stderr)
        with spark_session("attitudes featurize", master) as spark:
            parts = map_tasks(spark, tasks, partial(_write_part, scratch, frames), _WRITTEN).collect()
        staged = (scratch / "new").create()
        for number, part in enumerate(parts):
            (scratch / part.file).move(staged / f"part-{number:05d}.parquet")
            counts[part.corpus] += part.rows
        manifest = {"format_version": table.FORMAT_VERSION, "id": scratch.name[-12:], "corpora": counts}
        (staged / table.MANIFEST).write_bytes(json.dumps(manifest, indent=2, ensure_ascii=False).encode())
        if target.exists():
            target.move(scratch / "old") if target.renames_folders else target.delete()
        if not publish(staged, target, table.MANIFEST):
            raise AttitudesError(f"Another run wrote {target} at the same time. Its features stay.")
    finally:
        scratch.delete()
    return counts


def _batches(documents: Iterator[LabelledDocument]) -> Iterator[list[LabelledDocument]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.sentences)
        if size >= _TASK_SENTENCES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


_matcher = cache(frame_matcher)


def _write_part(scratch: Location, frames: tuple[Frame, ...], task: Task) -> Iterator[pa.Table]:
    from attitude_core.models.featurizer import feature_rows  # the driver needs no torch
    from attitude_core.models.tagger import Tagger

    corpus, documents = task
    rows = pa.Table.from_pylist(list(feature_rows(corpus, documents, Tagger(), _matcher(frames))), table.SCHEMA)
    name = f"{uuid4().hex}.parquet"  # Spark may run a task twice
    with (scratch / name).parquet_writer(table.SCHEMA) as writer:
        writer.write_table(rows)
    yield pa.table({"corpus": [corpus], "file": [name], "rows": [len(rows)]})
