"""The corpora that `featurize` takes, by name or by path."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.location import Location
from attitude_core.sources.corpora import collected
from attitude_core.sources.corpora.answers import is_answers, read_answers
from attitude_core.sources.corpora.generated import read_generated
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from attitude_core.sources.corpora.rusentne import read_rusentne
from attitude_core.sources.corpora.rusentrel import read_rusentrel
from attitude_core.sources.corpora.written import read_written

# RuSentNE's validation file is left out, so that nothing can train on it.
NAMED: dict[str, Callable[[], Iterator[LabelledDocument]]] = {
    "rusentrel": read_rusentrel,
    "ruattitudes": read_ruattitudes,
    "rusentne": read_rusentne,
    "generated": read_generated,
    "written": read_written,
}
_PART_SENTENCES = 10_000

# One task's share of a corpus. A collected corpus can be of any size, so its files are read where the task runs.
Part = list[LabelledDocument] | Location


def open_corpus(corpus: str) -> tuple[str, Iterator[Part]]:
    """The name that configs know it by, and its parts."""
    if corpus in NAMED:
        return corpus, _batches(NAMED[corpus]())
    location, path = Location.parse(corpus), Path(corpus).expanduser()
    if is_answers(path):
        return path.stem if path.is_file() else location.name, _batches(read_answers(path))
    if path.is_file():
        return path.stem, _batches(read_ruattitudes(path))
    if location.exists():
        return location.name, iter(collected.Corpus.open(location).parts)
    raise AttitudesError(f"{corpus!r} is no file, folder or known corpus. The known ones: {', '.join(NAMED)}.")


def part_documents(part: Part) -> list[LabelledDocument]:
    return part if isinstance(part, list) else [collected.labelled_document(row) for row in collected.read_part(part)]


def _batches(documents: Iterable[LabelledDocument]) -> Iterator[list[LabelledDocument]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.sentences)
        if size >= _PART_SENTENCES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
