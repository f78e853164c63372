"""The corpora that `featurize` takes, by name or by path."""

from collections.abc import Callable, Iterator
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.generated import read_generated
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from attitude_core.sources.corpora.rusentne import read_rusentne
from attitude_core.sources.corpora.rusentrel import read_rusentrel

# RuSentNE's validation file is left out, so that nothing can train on it.
NAMED: dict[str, Callable[[], Iterator[LabelledDocument]]] = {
    "rusentrel": read_rusentrel,
    "ruattitudes": read_ruattitudes,
    "rusentne": read_rusentne,
    "generated": read_generated,
}


def open_corpus(corpus: str) -> tuple[str, Iterator[LabelledDocument]]:
    """The name that configs know it by, and its documents."""
    if corpus in NAMED:
        return corpus, NAMED[corpus]()
    path = Path(corpus)
    if path.is_file():
        return path.stem, read_ruattitudes(path)
    raise AttitudesError(f"{corpus!r} is neither a file nor a known corpus. The known ones: {', '.join(NAMED)}.")
