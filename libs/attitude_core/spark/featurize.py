"""Labelled corpora to Parquet features."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.errors import AttitudesError
from attitude_core.features import table
from attitude_core.features.lexical import frame_matcher
from attitude_core.garbage import gc_frozen
from attitude_core.io.atomic import atomic_folder
from attitude_core.io.location import Location
from attitude_core.papers.vectors import VECTORS, WordVectors, vector_table
from attitude_core.sources.corpora.catalogue import Part, open_corpus
from attitude_core.sources.corpora.rusentiframes import Frame, read_frames
from attitude_core.spark.session import spark_session
from attitude_core.spark.stages import stage
from attitude_core.spark.tasks import map_tasks

if TYPE_CHECKING:
    from attitude_core.models.pipeline import Pipeline

_WRITTEN = pa.schema({"corpus": pa.string(), "file": pa.string(), "rows": pa.int64()})


def featurize(
    corpora: Sequence[str], out: str, master: str | None = None, vectors: Path | None = None
) -> dict[str, int]:
    """Returns the sentences written for each corpus. Features already at `out` are replaced only at the end."""
    target = Location.parse(out)
    if target.is_file() or (target.names() and not (target / table.MANIFEST).exists()):
        raise AttitudesError(f"{target} holds something other than features. Give a new folder.")
    _check_nothing_is_lost(target)
    tasks = _tasks(corpora)
    counts = {name: 0 for name, _ in tasks}
    frames = tuple(read_frames())
    word_vectors = _load_vectors(vectors) if vectors else None

    with atomic_folder(target, table.MANIFEST) as staged:
        scratch = staged.parent
        with spark_session("attitudes featurize", master) as spark, stage(spark, f"Featurizing {', '.join(counts)}."):
            parts = map_tasks(spark, tasks, partial(_write_part, scratch, frames), _WRITTEN).collect()
        for number, part in enumerate(parts):
            (scratch / part.file).move(staged / f"part-{number:05d}.parquet")
            counts[part.corpus] += part.rows
        manifest = {"format_version": table.FORMAT_VERSION, "id": scratch.name[-12:], "corpora": counts}
        if word_vectors:
            manifest["vectors"] = _store_vectors(word_vectors, staged)
        (staged / table.MANIFEST).write_bytes(json.dumps(manifest, indent=2, ensure_ascii=False).encode())
    return counts


def _check_nothing_is_lost(target: Location) -> None:
    ours = (table.MANIFEST, VECTORS, "part-", ".")
    if others := [name for name in target.names() if not name.startswith(ours)]:
        raise AttitudesError(f"{target} is replaced whole, and it holds {others[0]}. Move that, or give a new folder.")


def _tasks(corpora: Sequence[str]) -> list[tuple[str, Part]]:
    given: dict[str, str] = {}
    tasks: list[tuple[str, Part]] = []
    for corpus in dict.fromkeys(corpora):
        for name, parts in open_corpus(corpus).items():
            if given.setdefault(name, corpus) != corpus:
                raise AttitudesError(f"{given[name]} and {corpus} would share the name {name}. Rename one.")
            if not parts:
                raise AttitudesError(f"{corpus} holds no labelled sentence to train on.")
            tasks += [(name, part) for part in parts]
    return tasks


def _load_vectors(path: Path) -> WordVectors:
    from attitude_core.papers.word2vec import load_vectors  # gensim takes a second to import

    print(f"Loading {path}.", file=sys.stderr, flush=True)
    return load_vectors(path)


def _store_vectors(vectors: WordVectors, features: Location) -> dict[str, Any]:
    lemmas: set[str] = set()
    for name in features.names():
        with (features / name).parquet() as file:
            lemmas.update(pc.list_flatten(file.read(["lemmas"])["lemmas"]).unique().to_pylist())
    lemmas.discard("")
    stored = vector_table(vectors, lemmas)
    with (features / VECTORS).parquet_writer(stored.schema) as writer:
        writer.write_table(stored)
    known = sum(lemma in vectors.rows for lemma in lemmas)
    print(f"{vectors.name} has {known:,} of {len(lemmas):,} lemmas. The rest are averaged from parts.", file=sys.stderr)
    return {"name": vectors.name, "dimensions": vectors.dimensions, "lemmas": len(lemmas), "known": known}


_matcher = cache(frame_matcher)


@cache
def _pipeline() -> "Pipeline":
    from attitude_core.models.pipeline import Pipeline

    return Pipeline()


def _write_part(scratch: Location, frames: tuple[Frame, ...], task: tuple[str, Part]) -> Iterator[pa.Table]:
    from attitude_core.features.featurizer import feature_table

    corpus, part = task
    with gc_frozen():
        rows = feature_table(corpus, part(), _pipeline(), _matcher(frames))
    name = f"{uuid4().hex}.parquet"  # Spark may run a task twice
    with (scratch / name).parquet_writer(table.SCHEMA) as writer:
        writer.write_table(rows)
    yield pa.table({"corpus": [corpus], "file": [name], "rows": [len(rows)]})
