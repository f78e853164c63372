"""The corpora that `featurize` takes, by name or by path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from attitude_core.errors import AttitudesError
from attitude_core.io.batching import batched_by_size
from attitude_core.io.location import Location
from attitude_core.sources.corpora import collected, news
from attitude_core.sources.corpora.answers import is_answers, read_answers
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.near_copies import NearCopies
from attitude_core.sources.corpora.news import LabelledArticle, NewsCorpus
from attitude_core.sources.corpora.ruattitudes import read_ruattitudes
from attitude_core.sources.corpora.rusentne import read_rusentne
from attitude_core.sources.corpora.rusentrel import read_rusentrel

# RuSentNE's validation file and the split `test` of labelled news are left out, so that nothing can train on them.
PUBLIC: dict[str, Callable[[], Iterator[LabelledDocument]]] = {
    "rusentrel": read_rusentrel,
    "ruattitudes": read_ruattitudes,
    "rusentne": read_rusentne,
}
NEWS, UNLABELLED_NEWS = "news", "news-unlabelled"
_PART_SENTENCES, _PART_CHARS, _PART_FILE_BYTES = 10_000, 2_000_000, 4_000_000

# One task's share of a corpus. A corpus that can be of any size is read where the task runs.
Part = Callable[[], Sequence[LabelledDocument | LabelledArticle]]


def open_corpus(corpus: str) -> dict[str, list[Part]]:
    """The parts under each name that configs will know. Labelled news has a name for each split."""
    path = Path(corpus).expanduser()
    if corpus in PUBLIC:
        return {corpus: _parts(PUBLIC[corpus]())}
    if (path / news.MANIFEST).is_file():
        return _news_parts(path.resolve().name, NewsCorpus.open(path))
    if is_answers(path):
        return {path.stem if path.is_file() else path.resolve().name: _parts(read_answers(path))}
    if path.is_file():
        return {path.stem: _parts(read_ruattitudes(path))}
    location = Location.parse(corpus)
    if corpus in (NEWS, UNLABELLED_NEWS) and not collected.editions(location):
        return (
            _news_parts(NEWS, NewsCorpus.open()) if corpus == NEWS else {corpus: _unlabelled_parts(NewsCorpus.open())}
        )
    if location.exists():
        return {location.name: [partial(_collected, part) for part in collected.Corpus.open(location).parts]}
    known = ", ".join([NEWS, UNLABELLED_NEWS, *PUBLIC])
    raise AttitudesError(f"{corpus!r} is no file, folder or known corpus. The known ones: {known}.")


def _parts(documents: Iterable[LabelledDocument]) -> list[Part]:
    return [partial(list, batch) for batch in batched_by_size(documents, lambda d: len(d.sentences), _PART_SENTENCES)]


def _collected(part: Location) -> list[LabelledDocument]:
    return [collected.labelled_document(row) for row in collected.read_part(part)]


def _news_parts(name: str, corpus: NewsCorpus) -> dict[str, list[Part]]:
    train, dev = corpus.read("train"), corpus.read("dev")
    held_out = NearCopies(own.article for own in (*dev, *corpus.read("test")))
    splits = {"train": [own for own in train if own.article not in held_out], "dev": dev}
    return {
        f"{name}-{split}": [
            partial(list, b) for b in batched_by_size(found, lambda a: len(a.article.text), _PART_CHARS)
        ]
        for split, found in splits.items()
        if found or split == "train"
    }


def _unlabelled_parts(corpus: NewsCorpus) -> list[Part]:
    held_out = NearCopies(own.article for own in (*corpus.read("dev"), *corpus.read("test")))
    labelled, parts = frozenset(own.hash for own in corpus.labels("train")), []
    for source in corpus.manifest.unlabelled:
        if not (path := corpus.source_path(source)) or not path.is_file():
            raise AttitudesError(
                f"The source {source} has no file at {path}. Check ATTITUDES_DATA and {news.MANIFEST}."
            )
        count = 1 + path.stat().st_size // _PART_FILE_BYTES
        parts += [partial(_unlabelled, corpus, source, first, count, held_out, labelled) for first in range(count)]
    return list(parts)


def _unlabelled(
    corpus: NewsCorpus, source: str, first: int, step: int, held_out: NearCopies, labelled: frozenset[str]
) -> list[LabelledArticle]:
    articles = {news.text_hash(article): article for article in corpus.articles(source)}
    return [
        LabelledArticle(f"{source}:{digest}", article)
        for digest, article in islice(articles.items(), first, None, step)
        if digest not in labelled and article not in held_out
    ]
