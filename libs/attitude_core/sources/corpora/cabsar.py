"""The format of the second paper's own corpus, CABSAR: a JSON list of records, or JSON Lines."""

import json
from pathlib import Path
from typing import Any

from attitude_core.errors import AttitudesError
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.sources.corpora.folder import read_text

_LABELS = {0.0: "neu", 1.0: "pos", 2.0: "neg"}


def read_cabsar(path: Path) -> list[Aspect]:
    text = read_text(path).strip()
    try:
        listed = text.startswith("[")
        records = json.loads(text) if listed else [json.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError as error:
        raise AttitudesError(f"{path} is neither a JSON list nor JSON Lines: {error}") from error
    found = []
    for number, record in enumerate(records, 1):
        try:
            found.append(_aspect(record))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise AttitudesError(
                f"{path}, record {number}: {error!r}. A record needs context.text, aspect.text, "
                "aspect.aspect_loc (a list of pos_start and pos_end) and a label of 0, 1 or 2."
            ) from error
    return found


def _aspect(record: dict[str, Any]) -> Aspect:
    text, name = record["context"]["text"], record["aspect"]["text"]
    places = [(int(place["pos_start"]), int(place["pos_end"])) for place in record["aspect"]["aspect_loc"]]
    # Several places are the words of one name, or else its mentions, of which the first is taken.
    for start, end in ((places[0][0], places[-1][1]), *places):
        if name.strip() and start >= 0 and text[start:end].casefold().split() == name.casefold().split():
            return Aspect(text, start, end, _LABELS[float(record["label"])], str(record.get("source") or ""))
    raise ValueError(f"the offsets select {text[slice(*places[0])]!r}, not {name!r}")
