"""Which titles are worth finding names in. Most hold no entry that could give a label, and a few look-ups show it."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision.titles import polar_matcher
from attitude_core.supervision.wording import STANCE_FRAMES
from attitude_core.text.cleaning import clean
from attitude_core.text.words import unmix

_WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")


class TitlePrefilter:
    """It passes every title on which the frame rule can fire with these guards."""

    def __init__(self, frames: Sequence[Frame], guards: Collection[str]) -> None:
        self._entries = polar_matcher([f for f in frames if "no-side" not in guards or f.id in STANCE_FRAMES])

    def passes(self, title: str) -> bool:
        between_names = _WORD.findall(clean(title).text)[1:-1]
        return any(self._entries.find(list(map(_plain, between_names))))


@lru_cache(100_000)
def _plain(word: str) -> str:
    return unmix(word).lower()
