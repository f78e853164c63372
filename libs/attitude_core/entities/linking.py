"""From the tagger's spans to mentions of entities. Scoring and featurizing both link here."""

from typing import Literal, NamedTuple

from attitude_core.entities.identity import Identity, identify
from attitude_core.entities.mentions import Mention, attach_owners, written
from attitude_core.text.tokens import Tokens

# A seat is a capital or a seat of power that stands for its country. "Anti" and "pro" are adjectives with that prefix.
# Features store these words and networks number them, so new ones go at the end.
MentionForm = Literal["name", "seat", "adjective", "anti", "pro", "demonym"]
NAME_FORMS = ("name", "seat")


class Link(NamedTuple):
    mention: Mention
    text: str  # as written, after cleaning
    entity: Identity
    form: MentionForm = "name"


def link(tokens: Tokens, tagged: list[Mention]) -> list[Link]:
    """The links are in text order and never overlap. One whose form is not in NAME_FORMS is a single token."""
    mentions = attach_owners(tokens, tagged)
    texts = [written(tokens, mention) for mention in mentions]
    return list(map(Link, mentions, texts, identify(tokens, mentions, texts)))
