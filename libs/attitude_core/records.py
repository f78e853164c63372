"""What goes into the model and what comes out of it."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

EntityType = Literal["PER", "ORG", "LOC"]
Label = Literal["pos", "neg"]
Basis = Literal["text", "background"]
Split = Literal["train", "dev", "test"]
Field = Literal["title", "text"]
CLASSES = ("neu", "pos", "neg")
LABELS: tuple[Label, ...] = ("pos", "neg")
# Networks number the kinds in this order, so new ones go at the end. docs/guide.md defines them.
KINDS: dict[str, Label] = {
    "criticise": "neg",
    "oppose": "neg",
    "threaten": "neg",
    "sanction": "neg",
    "prosecute": "neg",
    "attack": "neg",
    "praise": "pos",
    "support": "pos",
    "cooperate": "pos",
    "aid": "pos",
}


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
    country: str | None  # the country that it is or acts for
    mentions: list[Span]


class Attitude(TypedDict):
    """`subject` and `object` are entity names, which are unique in a document. The best evidence comes first."""

    subject: str
    object: str
    label: Label
    confidence: float
    evidence: list[Span]
    basis: Basis  # whether the evidence states it, or only shows the pair and background implies it
    # These are about the first evidence. Background has none of them, nor has a model that scores pairs of names.
    kind: str | None
    cue: Span | None  # the words that state it
    subject_words: Span | None  # a name, a pronoun or a description; none for a speaker or a subject that is left out
    object_words: Span | None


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
    # Findings below the model's threshold are given only when they are asked for.
    weak_attitudes: NotRequired[list[Attitude]]
    weak_sentiments: NotRequired[list[Sentiment]]
    error: NotRequired[str]


def failure(error: str) -> Result:
    return {"entities": [], "attitudes": [], "sentiments": [], "error": error}
