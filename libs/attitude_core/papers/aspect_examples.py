"""Aspects as ranges of words in their sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attitude_core.errors import AttitudesError
from attitude_core.records import Article
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.text.tokens import tokenize

EXAMPLE = np.dtype([("sentence", "i8"), ("first", "i8"), ("stop", "i8")])


class AspectExamples(NamedTuple):
    sentences: list[list[str]]  # each once, however many aspects it has
    examples: np.ndarray


def aspect_examples(aspects: Sequence[Aspect]) -> AspectExamples:
    numbers = {text: number for number, text in enumerate(dict.fromkeys(aspect.text for aspect in aspects))}
    tokens = [tokenize(Article(text=text)) for text in numbers]
    examples = []
    for aspect in aspects:
        found = tokens[numbers[aspect.text]]
        if not found.words:
            raise AttitudesError(f"The sentence {aspect.text[:80]!r} has no words. Remove it from the corpus.")
        # An aspect that cleaning removed, such as an emoji, is stood in for by the nearest word.
        first = min(int(found.ends.searchsorted(aspect.start, side="right")), len(found.words) - 1)
        examples.append((numbers[aspect.text], first, max(int(found.starts.searchsorted(aspect.end)), first + 1)))
    return AspectExamples([found.words for found in tokens], np.array(examples, EXAMPLE))
