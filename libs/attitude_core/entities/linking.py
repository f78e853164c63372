"""From the tagger's spans to mentions of entities. Scoring and featurizing both link here."""

from attitude_core.entities.adjectives import national_words, without_national_words
from attitude_core.entities.identity import Identity, Link, MentionForm, identify, usual_name
from attitude_core.entities.mentions import Mention, attach_owners, written
from attitude_core.entities.officials import acting_for, homes, is_bare_body, names_a_bare_body
from attitude_core.entities.seats import seats_of_power
from attitude_core.entities.wording import whole_names
from attitude_core.morphology.countries import NationalWord, states
from attitude_core.morphology.inflection import inflect
from attitude_core.morphology.known import known_names, name_key
from attitude_core.text.tokens import Tokens

__all__ = ["NAME_FORMS", "Link", "MentionForm", "link"]

NAME_FORMS = ("name", "seat")


def link(tokens: Tokens, tagged: list[Mention]) -> list[Link]:
    """The links are in text order and never overlap. One whose form is not in NAME_FORMS is a single token."""
    openings = set(tokens.bounds.tolist())
    mentions = attach_owners(tokens, without_national_words(tokens, tagged, openings), openings)
    texts = {mention: written(tokens, mention) for mention in mentions}
    whole = whole_names(tokens.words, texts)
    mentions = list(whole)
    national = dict(national_words(tokens, mentions, openings))
    for mention in mentions if national else ():
        if mention.first - 1 in national:
            whole[mention] = _with_owner(whole[mention], national[mention.first - 1])
    identities = identify(tokens, mentions, list(whole.values()))
    links = list(map(Link, mentions, [texts.get(m) or written(tokens, m) for m in mentions], identities))

    entities = {entity.name: entity for entity in identities}
    named = entities.keys() | {word.country for word in national.values()}
    for number, country in seats_of_power(tokens, mentions, [entity.name for entity in identities], named):
        links[number] = links[number]._replace(entity=_entity(country, entities), form="seat")
    for at, (country, form) in national.items():
        meant = "Евросоюз" if country == "Европа" and "Евросоюз" in entities and "Европа" not in entities else country
        links.append(Link(Mention(at, at + 1, "LOC"), tokens.words[at], _entity(meant, entities), form))
    links.sort()
    return _with_countries(tokens.words, links, entities, openings)


def _with_owner(text: str, before: NationalWord) -> str:
    """A body after an adjective, as in "польский МИД", is the same as "МИД Польши"."""
    owned = before.form == "adjective" and before.country in states() and names_a_bare_body(text)
    return f"{text} {inflect(before.country, 'gent')}" if owned else text


def _entity(name: str, entities: dict[str, Identity]) -> Identity:
    if name not in entities:
        known = known_names().get(name_key(name))
        entities[name] = Identity(name, known.type if known else "LOC")
    return entities[name]


def _with_countries(
    words: list[str], links: list[Link], entities: dict[str, Identity], openings: set[int]
) -> list[Link]:
    """A bare body that the document gives a country takes it into its name too."""
    bodies = {name for name, kind, _ in entities.values() if kind == "ORG" and is_bare_body(name)}
    bare = homes(links, bodies) if bodies else {}
    countries = acting_for(words, links, openings, bare)
    placed = {name: Identity(name, entities[name].type, country) for name, country in countries.items()}
    for body, country in bare.items():
        name = usual_name(f"{body} {inflect(country, 'gent')}")
        placed[body] = placed[name] = Identity(name, "ORG", country)
    return [Link(x.mention, x.text, placed[x.entity.name], x.form) if x.entity.name in placed else x for x in links]
