"""An article as tokens and sentences, with offsets into the fields as they were given."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from attitude_core.arrays import code_points, counts, distinct, sums
from attitude_core.records import Article, Field, Span
from attitude_core.text.casing import restore_case
from attitude_core.text.cleaning import clean
from attitude_core.text.furniture import story
from attitude_core.text.lexicon import lexicon
from attitude_core.text.scanning import scan
from attitude_core.text.sentences import sentence_starts
from attitude_core.text.words import FOREIGN, LATIN, MIXED_SCRIPT, NEWLINE, RUSSIAN, UNKNOWN, has, unmix, word_code


@dataclass(frozen=True)
class Tokens:
    article: Article
    words: list[str]  # cleaned, with letter case restored
    codes: np.ndarray  # see text.words
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray  # sentence n is tokens bounds[n] to bounds[n + 1]
    russian: np.ndarray  # per sentence
    title_tokens: int

    def span(self, first: int, stop: int) -> Span:
        field: Field = "title" if first < self.title_tokens else "text"
        start, end = self.starts.item(first), self.ends.item(stop - 1)
        return {"field": field, "start": start, "end": end, "text": getattr(self.article, field)[start:end]}

    def spans(self, firsts: np.ndarray, stops: np.ndarray) -> list[Span]:
        """Of many ranges in text order, three times as fast as `span`."""
        edges = list(zip(self.starts[firsts].tolist(), self.ends[stops - 1].tolist(), strict=True))
        titled = firsts.searchsorted(self.title_tokens)
        parts: list[tuple[Field, str, list[tuple[int, int]]]] = [
            ("title", self.article.title, edges[:titled]),
            ("text", self.article.text, edges[titled:]),
        ]
        return [
            {"field": field, "start": start, "end": end, "text": text[start:end]}
            for field, text, own in parts
            for start, end in own
        ]


def tokenize(article: Article) -> Tokens:
    return tokenize_all([article])[0]


def tokenize_all(articles: Sequence[Article]) -> list[Tokens]:
    """The titles and texts are laid end to end, so that each step is one operation on arrays."""
    cleaned = [clean(field) for article in articles for field in article]
    words, codes, starts, ends, fields = _read([story(field.text) for field in cleaned])
    opens = sentence_starts(words, codes, starts, ends, fields)

    # Line breaks are tokens only until the sentences are found.
    breaks, kept = np.flatnonzero(has(codes, NEWLINE)), ~has(codes, NEWLINE)
    words, codes, starts, ends = (column[kept] for column in (words, codes, starts, ends))
    fields = fields - breaks.searchsorted(fields)
    bounds = distinct(np.append(opens - breaks.searchsorted(opens), fields))
    restore_case(words, codes, bounds, fields)
    for field, (first, stop) in zip(cleaned, pairwise(fields.tolist()), strict=True):
        if field.starts is not None:
            starts[first:stop], ends[first:stop] = field.locate(starts[first:stop], ends[first:stop])

    sentences = bounds.searchsorted(fields[::2])
    russian = _russian_sentences(codes, bounds, sentences)
    documents = []
    for number, article in enumerate(articles):
        (first, text, stop), (low, high) = fields[2 * number : 2 * number + 3].tolist(), sentences[number : number + 2]
        columns = codes[first:stop], starts[first:stop], ends[first:stop], bounds[low : high + 1] - first
        documents.append(Tokens(article, words[first:stop].tolist(), *columns, russian[low:high], text - first))
    return documents


def _read(texts: list[str]) -> tuple[np.ndarray, ...]:
    """Words, codes, starts and ends within their own texts, and the bounds of each text's tokens."""
    joined = " ".join(["", *texts, ""])
    offsets = np.cumsum([1] + [len(text) + 1 for text in texts])
    characters = code_points(joined)
    starts, ends = scan(characters)
    words, codes = lexicon().look_up(joined, characters, starts, ends)
    for at in np.flatnonzero(has(codes, MIXED_SCRIPT)).tolist():
        words[at] = unmix(words[at])
        codes[at] = word_code(words[at])
    fields = starts.searchsorted(offsets)
    shifts = np.repeat(offsets[:-1], np.diff(fields))
    return words, codes, starts - shifts, ends - shifts, fields


def _russian_sentences(codes: np.ndarray, bounds: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """`documents` are bounds in sentences."""
    russian, unknown, foreign, latin = (counts(has(codes, flag), bounds) for flag in (RUSSIAN, UNKNOWN, FOREIGN, LATIN))
    strange = unknown + 2 * foreign
    # In the text of a sister language, a short sentence can consist of words that Russian has too.
    sister = np.repeat(sums(3 * strange - russian, documents) > 0, np.diff(documents))
    return np.where(sister, (russian >= 5) & (strange == 0), (russian >= strange) & (2 * russian >= latin))
