"""A vector for any lemma: from those stored beside the features, or else from Navec. It needs no gensim."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from attitude_core.errors import AttitudesError
from attitude_core.features.table import read_manifest
from attitude_core.morphology import navec

VECTORS = "_vectors.parquet"  # the underscore keeps it out of the feature table
LONGEST_PART = 3


@dataclass(frozen=True)
class WordVectors:
    name: str
    dimensions: int
    rows: Mapping[str, int]  # of the words that the model knows
    take: Callable[[np.ndarray], np.ndarray]  # rows to (len(rows), dimensions)

    def lookup(self, lemmas: Sequence[str]) -> np.ndarray:
        """(len(lemmas), dimensions). An unknown word is the mean of its known parts, or zeros if it has none."""
        found = np.zeros((len(lemmas), self.dimensions), np.float32)
        for number, lemma in enumerate(lemmas):
            if rows := [self.rows[part] for part in self.parts(lemma)]:
                found[number] = self.take(np.array(rows)).mean(axis=0)
        return found

    def parts(self, lemma: str) -> Iterator[str]:
        """The word itself, or else the paper's n-grams: from left to right, three letters if known, then fewer."""
        if lemma in self.rows:
            yield lemma
            return
        at = 0
        while at < len(lemma):
            part = next((p for size in range(LONGEST_PART, 0, -1) if (p := lemma[at : at + size]) in self.rows), "")
            if part:
                yield part
            at += len(part) or 1


def navec_vectors() -> WordVectors:
    return WordVectors("navec", navec.DIMENSIONS, navec.vocabulary()[0], navec.vectors)


def read_vectors(features: Path) -> WordVectors:
    """The vectors that `featurize --vectors` stored with these features, or Navec if it was given none."""
    about = read_manifest(features).get("vectors")
    if not about:
        return navec_vectors()
    try:
        stored = pq.read_table(features / VECTORS)
    except (pa.ArrowException, OSError) as error:
        raise AttitudesError(f"{features / VECTORS} is missing or damaged. Run `attitudes featurize` again.") from error
    matrix = stored["vector"].combine_chunks().flatten().to_numpy().reshape(len(stored), about["dimensions"])
    words, known = stored["lemma"].to_pylist(), stored["known"].to_pylist()
    rows = {word: row for row, word in enumerate(words) if known[row]}
    return WordVectors(about["name"], about["dimensions"], rows, matrix.__getitem__)


def vector_table(vectors: WordVectors, lemmas: Iterable[str]) -> pa.Table:
    """A row for each lemma. The model's shortest words come too, as the parts of words that are met only later."""
    words = sorted({*lemmas, *(word for word in vectors.rows if len(word) <= LONGEST_PART)} - {""})
    return pa.table(
        {
            "lemma": pa.array(words, pa.string()),
            "known": pa.array([word in vectors.rows for word in words], pa.bool_()),
            "vector": pa.FixedSizeListArray.from_arrays(vectors.lookup(words).ravel(), vectors.dimensions),
        }
    )
