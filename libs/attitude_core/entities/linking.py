"""From the tagger's spans to mentions of entities. Scoring and featurizing both link here."""

from attitude_core.entities.adjectives import national_words
from attitude_core.entities.identity import Identity, Link, MentionForm, identify
from attitude_core.entities.mentions import Mention, attach_owners, known_entity, written
from attitude_core.entities.officials import acting_for, is_bare_body
from attitude_core.entities.seats import seats_of_power
from attitude_core.morphology.countries import NationalWord, states
from attitude_core.morphology.inflection import inflect
from attitude_core.morphology.known import known_names, name_key
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import NATIONAL

__all__ = ["NAME_FORMS", "Link", "MentionForm", "link"]

NAME_FORMS = ("name", "seat")


def link(tokens: Tokens, tagged: list[Mention]) -> list[Link]:
    """The links are in text order and never overlap. One whose form is not in NAME_FORMS is a single token."""
    openings = set(tokens.bounds.tolist())
    mentions = attach_owners(tokens, _without_national_words(tokens, tagged, openings), openings)
    national = dict(national_words(tokens, mentions, openings))
    texts = [written(tokens, mention) for mention in mentions]
    owned = [_with_owner(text, national.get(m.first - 1)) for m, text in zip(mentions, texts, strict=True)]
    links = list(map(Link, mentions, texts, identify(tokens, mentions, owned)))

    entities = {found.entity.name: found.entity for found in links}
    named = entities.keys() | {word.country for word in national.values()}
    for number, country in list(seats_of_power(tokens, mentions, [found.entity.name for found in links], named)):
        links[number] = links[number]._replace(entity=_entity(country, entities), form="seat")
    for at, (country, form) in national.items():
        meant = "Евросоюз" if country == "Европа" and "Евросоюз" in entities and "Европа" not in entities else country
        links.append(Link(Mention(at, at + 1, "LOC"), tokens.words[at], _entity(meant, entities), form))
    links.sort()

    countries = acting_for(tokens, links, openings)
    placed = {name: Identity(name, entities[name].type, country) for name, country in countries.items()}
    return [Link(x.mention, x.text, placed[x.entity.name], x.form) if x.entity.name in placed else x for x in links]


def _without_national_words(tokens: Tokens, tagged: list[Mention], openings: set[int]) -> list[Mention]:
    """The capital that opens a sentence misleads the tagger, as in "Россиянин Петров" and "Польский МИД"."""
    kept = []
    for mention in tagged:
        if mention.first in openings and tokens.codes.item(mention.first) & NATIONAL:
            rest = mention._replace(first=mention.first + 1)
            if rest.first == rest.stop and not known_entity(written(tokens, mention)):
                continue
            if not known_entity(written(tokens, mention)):
                text = written(tokens, rest)
                whole = text[0].isupper() and (mention.type == "PER" or known_entity(text) or is_bare_body(text))
                mention = rest if whole else mention
        kept.append(mention)
    return kept


def _with_owner(text: str, before: NationalWord | None) -> str:
    """ "Польский МИД" is the same body as "МИД Польши"."""
    if before and before.form == "adjective" and before.country in states() and is_bare_body(text):
        return f"{text} {inflect(before.country, 'gent')}"
    return text


def _entity(country: str, entities: dict[str, Identity]) -> Identity:
    if country not in entities:
        known = known_names().get(name_key(country))
        entities[country] = Identity(country, known.type if known else "LOC")
    return entities[country]
