"""RuSentiFrames 2.0: predicates, and what they imply about their participants."""

import json
from typing import NamedTuple

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.folder import corpus_file, read_text

_SIGNS = {"pos": 1, "+": 1, "neg": -1, "-": -1}


class Frame(NamedTuple):
    """A0 is the one who acts, A1 the one acted on. Signs are 1, -1, or 0 where the frame says nothing."""

    id: str
    variants: tuple[str, ...]
    polarity: int  # of A0 toward A1
    effect: int  # on A1
    author: int  # the author's opinion of A0


def read_frames() -> list[Frame]:
    path = corpus_file("rusentiframes", "collection.json")
    try:
        return [
            Frame(
                frame_id,
                tuple(variant.strip().lower() for variant in entry["variants"] if variant.strip()),
                _sign(entry["frames"].get("polarity", []), ["a0", "a1"]),
                _sign(entry["frames"].get("effect", []), ["a1"]),
                _sign(entry["frames"].get("polarity", []), ["author", "a0"]),
            )
            for frame_id, entry in json.loads(read_text(path)).items()
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise AttitudesError(f"{path} is not RuSentiFrames' collection.json: {error!r}") from error


def _sign(claims: list[list], roles: list[str]) -> int:
    """A claim is its roles, a sign and a confidence. Where a frame makes both claims, the first is the surer."""
    return next((_SIGNS[claim[len(roles)]] for claim in claims if claim[: len(roles)] == roles), 0)
