"""The parties of a generated sentence: a name, perhaps with an office, an owner or a companion."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from attitude_core.morphology.inflection import head_parse, inflect, inflect_person
from attitude_core.records import EntityType


class Name(NamedTuple):
    text: str
    type: EntityType
    entity: str
    case: str | None = None  # where it does not follow the party's case
    female: bool = False


class Party(NamedTuple):
    parts: list[str | Name]
    bearers: list[str]  # the entities that the party's labels go to
    agreement: frozenset[str]  # the grammemes that its verb takes

    def declined(self, case: str) -> list[str | Name]:
        return [_declined(part, case) for part in self.parts]


def make_party(role: str, pick: Callable[[str], str], random: Random) -> Party:
    """`role` is a letter of the grammar, and `pick` draws from its word lists."""
    if role in "LMNO":
        return _named(pick("outlet" if role == "O" else "country"), "ORG" if role == "O" else "LOC", role)
    if role == "P":
        return _person(role, pick, random)
    if random.random() < 0.1:
        members = [_single(f"{role}{number}", pick, random) for number in range(random.choice((2, 2, 2, 3)))]
        parts = [part for member in members[:-1] for part in (",", *member.parts)][1:]
        bearers = [bearer for member in members for bearer in member.bearers]
        return Party([*parts, "и", *members[-1].parts], bearers, frozenset({"plur"}))
    return _single(role, pick, random)


def _single(entity: str, pick: Callable[[str], str], random: Random) -> Party:
    kind = random.choices(("country", "organisation", "person", "organ", "firm"), (44, 13, 32, 9, 2))[0]
    if kind == "person":
        return _person(entity, pick, random)
    if kind in ("country", "organisation"):
        return _named(pick(kind), "LOC" if kind == "country" else "ORG", entity)
    noun = pick(kind)
    if kind == "firm":
        return Party([noun, "«", Name(pick("organisation"), "ORG", entity, "nomn"), "»"], [entity], _agreement(noun))
    return Party([noun, _owner(entity, pick, random)], [entity], _agreement(noun))


def _person(entity: str, pick: Callable[[str], str], random: Random) -> Party:
    female = random.random() < 0.2
    name = Name(pick("woman" if female else "man"), "PER", entity, female=female)
    # In "президент Польши Петров" the attitude is the person's, and is not counted again for the country.
    titles: list[list[str | Name]] = [[], [pick("role")], [pick("office"), _owner(f"{entity}'", pick, random)]]
    title = random.choices(titles, (5, 1, 4))[0]
    return Party([*title, name], [entity], frozenset({"sing", "femn" if female else "masc"}))


def _owner(entity: str, pick: Callable[[str], str], random: Random) -> Name:
    if random.random() < 0.7:
        return Name(pick("country"), "LOC", entity, "gent")
    return Name(pick("organisation"), "ORG", entity, "gent")


def _named(text: str, entity_type: EntityType, entity: str) -> Party:
    return Party([Name(text, entity_type, entity)], [entity], _agreement(text))


def _agreement(phrase: str) -> frozenset[str]:
    head = head_parse(phrase)
    if head and head.tag.number == "plur":
        return frozenset({"plur"})
    return frozenset({"sing", str((head and head.tag.gender) or "masc")})


def _declined(part: str | Name, case: str) -> str | Name:
    if isinstance(part, str):
        return part if part in ",и«»" else inflect(part, case)
    if part.type == "PER":
        return part._replace(text=inflect_person(part.text, case, part.female))
    return part._replace(text=inflect(part.text, part.case or case))
