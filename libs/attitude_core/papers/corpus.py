"""RuSentRel and a distant corpus as contexts, streamed from the Parquet features a document at a time."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.dataset as ds

from attitude_core.errors import AttitudesError
from attitude_core.features import table
from attitude_core.papers.contexts import RECORDS, Contexts, ContextWriter
from attitude_core.papers.settings import Architecture
from attitude_core.papers.vectors import WordVectors, read_vectors
from attitude_core.papers.vocabulary import embed, principal_axes
from attitude_core.progress import progress
from attitude_core.sources.corpora.rusentrel import read_rusentrel

Pair = tuple[str, str]
_COLUMNS = ["document", "terms", "kinds", "lemmas", "parts_of_speech", "polarity", "mentions", "attitudes"]
_ROWS_AT_ONCE = 1024


class DocumentPairs(NamedTuple):
    pairs: dict[Pair, int]  # those that have a context, with their numbers in the table
    answers: dict[Pair, str]  # all of them, with a context or not


class ContextCorpus(NamedTuple):
    table: Contexts
    word_vectors: WordVectors
    vectors: np.ndarray  # of the table's words
    axes: np.ndarray  # see vocabulary.principal_axes
    documents: dict[int, DocumentPairs]  # RuSentRel's
    first_distant: int  # the pairs from this one on are the distant corpus's
    fingerprints: dict[str, str]  # by mode


def load_corpus(features: Path, limits: Architecture, distant: str | None, scratch: Path) -> ContextCorpus:
    """The contexts go to nameless files in `scratch`, which last as long as the result does."""
    corpora = table.read_manifest(features)["corpora"]
    word_vectors = read_vectors(features)
    documents = {int(document.id): DocumentPairs({}, dict(document.attitudes)) for document in read_rusentrel()}
    answers = [sorted(document.answers.items()) for document in documents.values()]
    digest = hashlib.sha256(orjson.dumps([word_vectors.name, answers]) + word_vectors.take(np.arange(1)).tobytes())
    fingerprints, first_distant = {}, 0
    with ExitStack() as stack:
        writer = ContextWriter(limits, (stack.enter_context(tempfile.TemporaryFile(dir=scratch)) for _ in RECORDS))
        for mode, name in {"sl": "rusentrel", **({"ds": distant} if distant else {})}.items():
            table.check_has(features, name)
            with progress(f"contexts of {name}", corpora[name]) as advance:
                for document, group in groupby(_rows(features, name), lambda row: row["document"]):
                    sentences, first = list(group), writer.pair_count
                    if sentences[0]["kinds"] is None:
                        raise AttitudesError(f"{name} does not mark its own names, as the papers' models need.")
                    rows = [row for row in sentences if any(mention["entity"] for mention in row["mentions"])]
                    digest.update(orjson.dumps(rows))
                    pairs = writer.add(rows)
                    if mode == "sl":
                        documents[int(document)].pairs.update({pair: first + n for n, pair in enumerate(pairs)})
                        first_distant = writer.pair_count
                    advance(len(sentences))
            fingerprints[mode] = digest.hexdigest()[:16]
        contexts = writer.finish()
    vectors, axes = embed(contexts.words, word_vectors), principal_axes(word_vectors)
    return ContextCorpus(contexts, word_vectors, vectors, axes, documents, first_distant, fingerprints)


def _rows(features: Path, corpus: str) -> Iterator[dict[str, Any]]:
    """In the order written, in which a document's rows lie together."""
    try:
        for part in sorted(ds.dataset(features, table.SCHEMA).get_fragments(), key=lambda part: part.path):
            wanted = ds.field("corpus") == corpus
            for batch in part.to_batches(columns=_COLUMNS, filter=wanted, batch_size=_ROWS_AT_ONCE, use_threads=False):
                yield from batch.to_pylist()
    except pa.ArrowInvalid as error:
        raise AttitudesError(f"{features} is damaged: {error} Run `attitudes featurize` again.") from error
