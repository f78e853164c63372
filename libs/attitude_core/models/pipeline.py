"""From articles to their entities: everything that comes before the attitude model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from attitude_core.entities.identity import Identity
from attitude_core.entities.linking import link
from attitude_core.entities.mentions import Mention
from attitude_core.entities.tagger import Tagger
from attitude_core.limits import MAX_DOCUMENT_CHARS, MAX_SENTENCE_ENTITIES
from attitude_core.morphology.nominatives import possible_cases
from attitude_core.nn.terms import Terms, mask, term_starts
from attitude_core.records import Article
from attitude_core.text.tokens import Tokens, tokenize_all

BATCH_CHARS = 700_000


class Analysis(NamedTuple):
    tokens: Tokens
    mentions: list[Mention]
    entities: list[Identity]
    terms: Terms  # its `entities` number the list above


def batches(articles: Sequence[Article]) -> Iterator[Sequence[Article]]:
    """Of about equal size, since a small one costs more for each article."""
    sizes = [len(article.title) + len(article.text) + 100 for article in articles]
    share, start, size = sum(sizes) / (sum(sizes) // BATCH_CHARS + 1), 0, 0
    for number, own in enumerate(sizes, 1):
        size += own
        if size >= share or number == len(articles):
            yield articles[start:number]
            start, size = number, 0


def analyse(tagger: Tagger, articles: Sequence[Article]) -> list[Analysis | str]:
    """Each article's analysis, or the reason why it is refused."""
    sizes = [len(article.title) + len(article.text) for article in articles]
    tokens = tokenize_all([a if n <= MAX_DOCUMENT_CHARS else Article() for a, n in zip(articles, sizes, strict=True)])
    return [
        _analysis(document, mentions)
        if size <= MAX_DOCUMENT_CHARS
        else f"too long: {size:,} characters, and the limit is {MAX_DOCUMENT_CHARS:,}"
        for document, mentions, size in zip(tokens, tagger.mentions(tokens), sizes, strict=True)
    ]


def _analysis(tokens: Tokens, mentions: list[Mention]) -> Analysis | str:
    crowd = np.diff(np.searchsorted([mention.first for mention in mentions], tokens.bounds)).max(initial=0)
    if crowd > MAX_SENTENCE_ENTITIES:
        return f"too many entities: {crowd:,} in one sentence, and the limit is {MAX_SENTENCE_ENTITIES}"
    links = link(tokens, mentions)
    mentions, texts, identities = [x.mention for x in links], [x.text for x in links], [x.entity for x in links]
    numbers = {identity: number for number, identity in enumerate(dict.fromkeys(identities))}

    starts = term_starts(len(tokens.words), mentions)
    bounds = np.searchsorted(starts, tokens.bounds)
    places = np.searchsorted(starts, [mention.first for mention in mentions])
    types = [identity.type for identity in identities]
    cases = [possible_cases(text, kind == "PER") for text, kind in zip(texts, types, strict=True)]
    entities = np.array([numbers[identity] for identity in identities], int)
    terms = Terms(mask(tokens.codes[starts], bounds, places, types, cases), bounds, places, entities)
    return Analysis(tokens, mentions, list(numbers), terms)
