"""Which titles are worth finding names in. Most hold no entry that could give a label, and a few look-ups show it."""

import re
from functools import lru_cache

from attitude_core.supervision.labelling import FrameRule
from attitude_core.supervision.titles import takes_a_side
from attitude_core.text.cleaning import clean
from attitude_core.text.words import unmix

_WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")


class TitlePrefilter:
    """It passes every title on which the frame rule can fire."""

    def __init__(self, rule: FrameRule) -> None:
        self._rule = rule

    def passes(self, title: str) -> bool:
        words = list(map(_plain, _WORD.findall(clean(title).text)))
        if self._rule.as_published:
            return any(self._rule.entries.find(words[1:-1]))
        return any("no-side" not in self._rule.guards or takes_a_side(words, e) for e in self._rule.entries.find(words))


@lru_cache(100_000)
def _plain(word: str) -> str:
    return unmix(word).lower()
