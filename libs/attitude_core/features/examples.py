"""Feature rows as arrays to learn from."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from attitude_core.morphology.forms import dictionary_forms
from attitude_core.nn.terms import NO_ENTITY, Terms, mask
from attitude_core.records import CLASSES
from attitude_core.text.words import MODEL_BITS, encode, word_code

FRAME_SIGNS = ("polarity", "effect", "author")
UNKNOWN_SIGN = -100  # the class number that torch's losses ignore


class Lesson(NamedTuple):
    """A teacher's chances of (pos, neg)."""

    pairs: np.ndarray  # ordered pairs of mentions, in the network's order
    mentions: np.ndarray


class Example(NamedTuple):
    document: str
    terms: Terms
    names: list[str]  # of the entities, by number
    attitudes: dict[tuple[int, int], int]  # class numbers; the other pairs are neutral
    sentiments: dict[int, int]
    frame_signs: np.ndarray  # terms, 3: class numbers
    lesson: Lesson | None = None
    tones_only: bool = False  # nothing is known of its pairs


def examples(rows: Iterable[dict[str, Any]], by_sentence: bool = False) -> list[Example]:
    """An example per document, or per sentence, in an order that does not depend on how the rows were stored."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["document"], row["sentence"] if by_sentence else 0].append(row)
    return [_example(sorted(groups[key], key=lambda row: row["sentence"])) for key in sorted(groups)]


def merge_repeats(rows: Iterable[Example]) -> list[Example]:
    """Rows that label the tones of different mentions in one sentence become one example, which is read once."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.terms.codes.tobytes()].append(row)
    merged = []
    for first, *others in groups.values():
        tones: dict[int, int | None] = {}
        for row in (first, *others):
            for place, entity in zip(row.terms.places.tolist(), row.terms.entities.tolist(), strict=True):
                tones[place] = row.sentiments.get(entity, tones.get(place))
        labelled = {place: tone for place, tone in sorted(tones.items()) if tone is not None}
        numbers = {place: number for number, place in enumerate(labelled)}
        entities = np.array([numbers.get(place, NO_ENTITY) for place in sorted(tones)], int)
        terms = first.terms._replace(places=np.array(sorted(tones), int), entities=entities)
        sentiments = dict(enumerate(labelled.values()))
        merged.append(first._replace(terms=terms, names=[], sentiments=sentiments, tones_only=True))
    return merged


def _describes(word: str) -> bool:
    known = dictionary_forms(word.lower())
    is_common = bool(known) and not any(form.is_proper for form in known)
    return word.islower() or (is_common and len(word) > 5 and known[0].part_of_speech in ("NOUN", "ADJF"))


def _example(rows: list[dict[str, Any]]) -> Example:
    bounds = np.cumsum([0] + [len(row["terms"]) for row in rows])
    mentions = [mention for row in rows for mention in row["mentions"]]
    places = np.array(
        [start + m["term"] for start, row in zip(bounds, rows, strict=False) for m in row["mentions"]], int
    )
    names = list(dict.fromkeys(mention["entity"] for mention in mentions if mention["entity"]))
    numbers = {name: number for number, name in enumerate(names)}
    terms = [term for row in rows for term in row["terms"]]
    codes = mask(encode(terms), bounds, places, [m["type"] for m in mentions], [m["cases"] for m in mentions])
    for place, mention in zip(places, mentions, strict=True):
        # A corpus may label those whom the text only describes ("террористы"). Scoring would read that as a word.
        word = terms[place].split()[0]
        if terms[place].islower() or (mention["type"] == "PER" and _describes(word)):
            codes[place] = word_code(word) & MODEL_BITS
    entities = np.array([numbers.get(mention["entity"], NO_ENTITY) for mention in mentions], int)
    signs = np.array([list(chain.from_iterable(row[name] for row in rows)) for name in FRAME_SIGNS], np.int8)
    return Example(
        rows[0]["document"],
        Terms(codes, bounds, places, entities, np.array(terms, object)),
        names,
        {
            (numbers[a["subject"]], numbers[a["object"]]): CLASSES.index(a["label"])
            for row in rows
            for a in row["attitudes"]
        },
        {numbers[s["entity"]]: CLASSES.index(s["label"]) for row in rows for s in row["sentiments"]},
        signs.T % len(CLASSES),  # -1 becomes 2, "neg"
    )
