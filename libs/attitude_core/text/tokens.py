"""An article as tokens and sentences, with offsets into the fields as they were given."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from attitude_core.records import Article, Field, Span
from attitude_core.text.casing import restore_case
from attitude_core.text.cleaning import clean
from attitude_core.text.datelines import dateline_length
from attitude_core.text.sentences import sentence_starts
from attitude_core.text.words import (
    FOREIGN,
    LATIN,
    MIXED_SCRIPT,
    NEWLINE,
    RUSSIAN,
    UNKNOWN,
    encode,
    has,
    unmix,
    word_code,
)

# Asterisks and underscores are footnote marks or Markdown, and count as spaces.
_TOKEN = re.compile(
    r"(https?://[^\s<>\"«»)]{0,500}[\w/]|\d{1,20}(?:[.,:]\d{1,20}){1,5}|[^\W_]{1,100}(?:[-'’][^\W_]{1,100}){0,5}"
    r"|\n|\.\.\.|[^\w\s*])"
)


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


def tokenize(article: Article) -> Tokens:
    title, text = _tokenize_field(article.title), _tokenize_field(article.text)
    words = title[0] + text[0]
    codes, starts, ends = (np.concatenate([title[column], text[column]]) for column in (1, 2, 3))
    bounds = np.concatenate([title[4], text[4] + len(title[0]), [len(words)]])
    return Tokens(article, words, codes, starts, ends, bounds, _russian_sentences(codes, bounds), len(title[0]))


def _tokenize_field(raw: str) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Words, codes, starts, ends, and each sentence's first token."""
    cleaned = clean(raw)
    skipped = dateline_length(cleaned.text)
    parts = _TOKEN.split(cleaned.text[skipped:])  # gap, token, gap, ..., gap
    edges = skipped + np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    words, starts, ends = parts[1::2], edges[:-1:2], edges[1::2]
    codes = encode(words)
    for at in np.flatnonzero(has(codes, MIXED_SCRIPT)).tolist():
        words[at] = unmix(words[at])
        codes[at] = word_code(words[at])

    kept = ~has(codes, NEWLINE)
    kept_before = np.concatenate([[0], kept.cumsum()])
    firsts = np.unique(kept_before[sentence_starts(words, codes, starts, ends)])
    words, codes = list(compress(words, kept.tolist())), codes[kept]
    firsts = firsts[firsts < len(words)]
    restore_case(words, codes, firsts)
    return words, codes, *cleaned.locate(starts[kept], ends[kept]), firsts


def _russian_sentences(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    if not len(codes):
        return np.zeros(0, bool)
    russian, unknown, foreign, latin = (
        np.add.reduceat(has(codes, flag), bounds[:-1]) for flag in (RUSSIAN, UNKNOWN, FOREIGN, LATIN)
    )
    strange = unknown + 2 * foreign
    if 3 * strange.sum() > russian.sum():
        # In the text of a sister language, a short sentence can consist of words that Russian has too.
        return (russian >= 5) & (strange == 0)
    return (russian >= strange) & (2 * russian >= latin)
