"""word2vec on an archive's lemmas. The text goes through a temporary file, so memory holds only the vocabulary."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from attitude_core.errors import AttitudesError
from attitude_core.morphology.analyzer import lemma
from attitude_core.progress import progress
from attitude_core.records import Article
from attitude_core.sources.news import Document, ReadOptions, list_files, read_file
from attitude_core.text.tokens import tokenize

_SUFFIXES = {".bin": True, ".vec": False, ".txt": False}  # whether the format is binary


class VectorSettings(NamedTuple):
    dimensions: int = 300
    window: int = 5
    min_count: int = 5
    epochs: int = 5


class _Epochs(CallbackAny2Vec):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self._advance = advance

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._advance(1)


def train_vectors(inputs: Sequence[str], out: Path, settings: VectorSettings, reading: ReadOptions) -> Counter[str]:
    """Counts `documents`, `rejected` and `lemmas`. A file already at `out` is replaced only by a whole new one."""
    if out.suffix not in _SUFFIXES or out.is_dir():
        raise AttitudesError(f"Can't tell the format of {out}. End its name in .bin, or in .vec or .txt for text.")
    files = list(list_files(inputs))
    counts: Counter[str] = Counter()
    out.parent.mkdir(parents=True, exist_ok=True)
    # Beside the result, since the system's temporary folder may be too small for an archive.
    with TemporaryDirectory(prefix=".unfinished-", dir=out.parent) as scratch:
        text = Path(scratch, "lemmas.txt")
        with text.open("w", encoding="utf-8") as lines, progress("files read", len(files)) as advance:
            for file in files:
                for record in read_file(file, reading):
                    counts["documents" if isinstance(record, Document) else "rejected"] += 1
                    if isinstance(record, Document):
                        lines.writelines(_sentences(Article(record.title, record.text)))
                    advance(0)
                advance(1)
        model = Word2Vec(
            vector_size=settings.dimensions,
            window=settings.window,
            min_count=settings.min_count,
            workers=os.cpu_count() or 1,
        )
        if text.stat().st_size:
            model.build_vocab(corpus_file=str(text))
        if not len(model.wv):
            raise AttitudesError(
                f"No Russian word occurs {settings.min_count} times in the {counts['documents']:,} documents of "
                f"{', '.join(inputs)}. Give a larger archive or a lower --min-count."
            )
        with progress("epochs", settings.epochs) as advance:
            words = model.corpus_total_words
            model.train(corpus_file=str(text), total_words=words, epochs=settings.epochs, callbacks=[_Epochs(advance)])
        model.wv.save_word2vec_format(f"{scratch}/vectors", binary=_SUFFIXES[out.suffix])
        Path(scratch, "vectors").replace(out)
    counts["lemmas"] = len(model.wv)
    return counts


def _sentences(article: Article) -> Iterator[str]:
    tokens = tokenize(article)
    for (first, stop), russian in zip(pairwise(tokens.bounds.tolist()), tokens.russian, strict=True):
        words = [lemma(word) for word in tokens.words[first:stop] if word[0].isalpha() and "://" not in word]
        if russian and words:
            yield " ".join(words) + "\n"
