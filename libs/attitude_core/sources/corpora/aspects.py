"""The second paper's example: a sentence, some words of it, and the sentiment toward them."""

from typing import NamedTuple


class Aspect(NamedTuple):
    text: str
    start: int  # characters
    end: int
    label: str  # pos, neg, neu or both
    source: str = ""
