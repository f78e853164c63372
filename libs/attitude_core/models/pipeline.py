"""The steps that fill a `Doc`: tokens, mentions, their entities and the parse."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from attitude_core.entities.linking import link
from attitude_core.entities.tagger import Tagger
from attitude_core.io.batching import batched_by_size
from attitude_core.limits import MAX_DOCUMENT_CHARS, MAX_SENTENCE_ENTITIES
from attitude_core.models.doc import Doc
from attitude_core.morphology.word_cache import KEPT_WORDS
from attitude_core.records import Article
from attitude_core.slovnet.parser import Parser
from attitude_core.text.tokens import tokenize_all

_BATCH_CHARS = 350_000
_ARTICLE_OVERHEAD_CHARS = 100


class Pipeline:
    def __init__(self, syntax: bool = True, kept_words: int = KEPT_WORDS) -> None:
        self._tagger, self._parser = Tagger(kept_words), Parser(kept_words) if syntax else None

    def __call__(self, articles: Sequence[Article]) -> Iterator[Doc]:
        for batch in article_batches(articles):
            yield from self.annotate(tokenized(batch))

    def annotate(self, docs: list[Doc]) -> list[Doc]:
        for doc, mentions in zip(docs, self._tagger.mentions([doc.tokens for doc in docs]), strict=True):
            crowd = np.diff(np.searchsorted([mention.first for mention in mentions], doc.tokens.bounds)).max(initial=0)
            if crowd > MAX_SENTENCE_ENTITIES:
                doc.error = f"too many entities: {crowd:,} in one sentence, and the limit is {MAX_SENTENCE_ENTITIES}"
            else:
                doc.links = link(doc.tokens, mentions)
        if self._parser:
            for doc, parse in zip(docs, self._parser.parse([doc.tokens for doc in docs]), strict=True):
                doc.parse = parse
        return docs


def tokenized(articles: Sequence[Article]) -> list[Doc]:
    sizes = [len(article.title) + len(article.text) for article in articles]
    fitting = [a if size <= MAX_DOCUMENT_CHARS else Article() for a, size in zip(articles, sizes, strict=True)]
    docs = list(map(Doc, tokenize_all(fitting)))
    for doc, size in zip(docs, sizes, strict=True):
        if size > MAX_DOCUMENT_CHARS:
            doc.error = f"too long: {size:,} characters, and the limit is {MAX_DOCUMENT_CHARS:,}"
    return docs


def article_batches(articles: Sequence[Article]) -> Iterable[list[Article]]:
    """They are of about equal size, since a small one costs more for each article."""

    def size(article: Article) -> int:
        return len(article.title) + len(article.text) + _ARTICLE_OVERHEAD_CHARS

    total = sum(map(size, articles))
    return batched_by_size(articles, size, total / (total // _BATCH_CHARS + 1))
