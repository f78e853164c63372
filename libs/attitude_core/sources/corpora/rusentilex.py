"""RuSentiLex 2017: Russian words and phrases with their sentiment."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.folder import corpus_file, read_text

_SIGNS = {"pos": 1, "neg": -1, "neu": 0}
# The published file has misspelt sentiments ("postive"), stray commas and missing columns, so the pattern is loose.
_LINE = re.compile(
    r"(?P<text>[^,]+(?:,[^,A-Z]+(?=, *[A-Z]))?)[, ]+(?P<tag>[A-Za-z]+)?[^\"]*?[,.] *"
    r"(?P<tone>(?:pos|neg|neu)[a-z/]*)[,. ]*(?P<source>[a-z]*)"
)


class SentimentWord(NamedTuple):
    text: str  # a word or a phrase, in its dictionary form
    part_of_speech: str  # Noun, Adj, Verb; NG and VG for phrases
    sign: int  # 1 or -1; 0 where it is neutral, or depends on the context
    source: str  # opinion, feeling or fact
    ambiguous: bool  # its senses have different signs


def read_rusentilex() -> list[SentimentWord]:
    """An entry per word. The lexicon has a line per sense, and a word takes the sign that most of its senses have."""
    path = corpus_file("rusentilex", "rusentilex_2017.txt")
    senses = defaultdict(list)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.startswith("!") or not line.strip():
            continue
        match = _LINE.match(line)
        if not match:
            raise AttitudesError(
                f"{path}, line {number}: {line[:80]!r} is not `word, part of speech, lemma, sentiment, source`."
            )
        text = match["text"].strip().lower()
        sign = 0 if "/" in match["tone"] else _SIGNS[match["tone"][:3]]
        senses[text].append(SentimentWord(text, match["tag"] or "", sign, match["source"], False))
    return [_commonest(found) for found in senses.values()]


def _commonest(senses: list[SentimentWord]) -> SentimentWord:
    counts = Counter(sense.sign for sense in senses)
    lead = 1 if counts[1] > counts[-1] else -1 if counts[-1] > counts[1] else 0
    sign = lead if counts[lead] >= counts[0] else 0
    chosen = next((sense for sense in senses if sense.sign == sign), senses[0])
    return chosen._replace(sign=sign, ambiguous=len(counts) > 1)
