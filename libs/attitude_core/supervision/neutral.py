"""Pairs in raw news that are safe to call neutral, since no word near them takes a side.

The labelled corpora are about politics or invented. Without these pairs a model finds attitudes in any match report.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.wording import NO_SIDE, STANCE_FRAMES
from attitude_core.text.frames import Matcher
from attitude_core.text.morphology import lemma

_REACH = 5  # terms on the outer side of a pair
_LEAST_USES, _LEAST_SHARE = 5, 0.85
_ALWAYS_CHARGED = frozenset("против сторона конфликт противостояние сотрудничество партнер противник враг".split())
_QUOTES = frozenset('«»"“”„')
_SAYING = frozenset(
    "заявить сказать отметить подчеркнуть добавить написать считать полагать указать рассказать признаться пояснить "
    "назвать называть говорить уверенный мнение слово".split()
)


def charged_words(frames: Iterable[Frame], examples: Iterable[LabelledDocument]) -> list[str]:
    """The entries of frames that take a side, and lemmas that `examples` seldom use without an attitude."""
    uses, charged = Counter[str](), Counter[str]()
    for document in examples:
        for text, mentions in document.sentences:
            for start, end, _, _ in reversed(mentions):
                text = text[:start] + text[end:]
            lemmas = set(map(lemma, re.findall(r"[а-яё-]{4,}", text.lower())))
            uses.update(lemmas)
            charged.update(lemmas if document.attitudes else ())
    learned = {word for word, count in uses.items() if count >= _LEAST_USES and charged[word] >= _LEAST_SHARE * count}
    listed = {variant for frame in frames if frame.id in STANCE_FRAMES for variant in frame.variants}
    return sorted((learned | listed | _ALWAYS_CHARGED) - NO_SIDE)


def neutral_entities(words: Sequence[str], mentions: Sequence[tuple[int, str]], charged: Matcher[None]) -> set[str]:
    """Entities of which no two seem to have an attitude. A mention is its entity and the place of its empty word."""
    near = np.zeros(len(words) + 1, int)
    for first, stop, _, _ in charged.find(words):
        near[first + 1 : stop + 1] = 1
    before = near.cumsum().tolist()
    # A speaker's opinion can be anywhere in what is quoted.
    speaks = not _QUOTES.isdisjoint(words) or any(word.isalpha() and lemma(word) in _SAYING for word in words)
    reach = len(words) if speaks else _REACH
    doubts: dict[str, set[str]] = {entity: set() for _, entity in mentions}
    for (at, one), (later, other) in combinations(mentions, 2):
        if one != other and before[min(later + reach + 1, len(words))] > before[max(at - reach, 0)]:
            doubts[one].add(other)
            doubts[other].add(one)
    found: set[str] = set()
    for entity in sorted(doubts, key=lambda entity: len(doubts[entity])):
        if found.isdisjoint(doubts[entity]):
            found.add(entity)
    return found
