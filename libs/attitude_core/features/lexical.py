"""The columns that only the papers' models read: lemmas, parts of speech and frames."""

from collections.abc import Sequence
from typing import Any

from attitude_core.morphology.analyzer import LONGEST_WORD, lemma, parses
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.text.frames import Matcher


def frame_matcher(frames: Sequence[Frame]) -> Matcher[Frame]:
    return Matcher((variant, frame) for frame in frames for variant in frame.variants)


def lexical_columns(words: list[str], frames: Matcher[Frame] | None) -> dict[str, list[Any]]:
    """`words` are a sentence's terms, with an empty string for each name."""
    kinds = ["entity" if not w else "word" if w[0].isalpha() and "://" not in w else "token" for w in words]
    plain = [word if kind == "word" else "" for word, kind in zip(words, kinds, strict=True)]
    signs = {name: [0] * len(words) for name in ("polarity", "effect", "author")}
    for first, stop, frame, negated in frames.find(plain) if frames else ():
        kinds[first:stop] = ["frame"] * (stop - first)
        for name, values in signs.items():
            values[first:stop] = [getattr(frame, name) * (-1 if negated else 1)] * (stop - first)
    return {
        "kinds": kinds,
        "lemmas": [lemma(word) if word else "" for word in plain],
        "parts_of_speech": [_part_of_speech(word) for word in plain],
        **signs,
    }


def _part_of_speech(word: str) -> str:
    return str(parses(word.lower())[0].tag.POS or "") if 0 < len(word) <= LONGEST_WORD else ""
