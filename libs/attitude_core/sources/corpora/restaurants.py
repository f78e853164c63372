"""SentiRuEval-2015's restaurant reviews: the sentiment toward each aspect term."""

import re
from collections.abc import Iterator
from typing import Literal
from xml.etree import ElementTree

import numpy as np

from attitude_core.errors import AttitudesError
from attitude_core.records import Article
from attitude_core.sources.corpora.aspects import Aspect
from attitude_core.sources.corpora.folder import corpus_file
from attitude_core.text.tokens import tokenize

_LABELS = {"positive": "pos", "negative": "neg", "both": "both", "neutral": "neu"}


def read_restaurants(part: Literal["train", "test"]) -> list[Aspect]:
    """As in the competition: explicit terms, about the visit under review. The source is the review's id."""
    path = corpus_file("sentirueval2015", f"SentiRuEval_rest_markup_{part}.xml")
    try:
        return [aspect for review in ElementTree.parse(path).iter("review") for aspect in _aspects(review)]
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AttitudesError(f"{path} is not SentiRuEval-2015's markup: {error!r}") from error


def _aspects(review: ElementTree.Element) -> Iterator[Aspect]:
    text = review.findtext("text", "")
    tokens = tokenize(Article(text=text))
    edges = np.array([0, *tokens.starts[tokens.bounds[1:-1]], len(text)])
    for aspect in (element.attrib for element in review.iter("aspect")):
        if aspect["type"] == "explicit" and aspect["mark"] == "Rel":
            # A few published offsets are slightly out, so the term is looked for near them.
            places = [match.span() for match in re.finditer(re.escape(aspect["term"]), text)]
            if not places:
                raise ValueError(f"review {review.get('id')} lacks the term {aspect['term']!r}")
            start, end = places[np.abs(np.array(places)[:, 0] - int(aspect["from"])).argmin()]
            first, last = int(edges[edges <= start][-1]), int(edges[edges >= end][0])
            label = _LABELS[aspect["sentiment"]]
            yield Aspect(text[first:last].rstrip(), start - first, end - first, label, review.get("id", ""))
