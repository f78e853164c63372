"""The one shape that every labelled corpus is read into."""

from typing import Literal, NamedTuple

from attitude_core.records import EntityType, Label

Tone = Literal["pos", "neg", "neu"]


class LabelledMention(NamedTuple):
    start: int  # characters of the sentence
    end: int
    type: EntityType
    entity: str  # equal for synonyms


class LabelledSentence(NamedTuple):
    text: str
    mentions: list[LabelledMention]


class LabelledCue(NamedTuple):
    """The words that state one of a document's attitudes."""

    subject: str
    object: str
    sentence: int
    start: int
    end: int
    kind: str | None
    doubtful: bool


class LabelledDocument(NamedTuple):
    id: str
    sentences: list[LabelledSentence]
    attitudes: dict[tuple[str, str], Label]  # every other pair of its entities is neutral
    sentiments: dict[str, Tone]  # every other entity is unlabelled
    cues: tuple[LabelledCue, ...] = ()
