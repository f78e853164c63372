"""What goes into the model and what comes out of it."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

EntityType = Literal["PER", "ORG", "LOC"]
Label = Literal["pos", "neg"]
Basis = Literal["text", "background"]
Field = Literal["title", "text"]
CLASSES = ("neu", "pos", "neg")


class Article(NamedTuple):
    title: str = ""
    text: str = ""


class Span(TypedDict):
    """Offsets count characters in the field as it was given, before any cleaning."""

    field: Field
    start: int
    end: int
    text: str


class Entity(TypedDict):
    name: str
    type: EntityType
    mentions: list[Span]


class Attitude(TypedDict):
    """`subject` and `object` are entity names, which are unique in a document. The best evidence comes first."""

    subject: str
    object: str
    label: Label
    confidence: float
    evidence: list[Span]
    basis: Basis  # whether the evidence states it, or only shows the pair and background implies it


class Sentiment(TypedDict):
    entity: str
    label: Label
    confidence: float
    evidence: list[Span]


class Result(TypedDict):
    """An article that can't be scored has empty lists and an `error`, worded "short reason: details"."""

    entities: list[Entity]
    attitudes: list[Attitude]
    sentiments: list[Sentiment]
    error: NotRequired[str]


def failure(error: str) -> Result:
    return {"entities": [], "attitudes": [], "sentiments": [], "error": error}
