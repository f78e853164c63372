"""The country that a state body or an official acts for, as far as the document shows."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from attitude_core.caches import cached
from attitude_core.entities.identity import Link
from attitude_core.entities.mentions import known_entity, split_owner
from attitude_core.morphology.analyzer import fold
from attitude_core.morphology.countries import seats, states
from attitude_core.morphology.declension import ALL_CASES
from attitude_core.morphology.forms import dictionary_forms, lemmas
from attitude_core.morphology.known import known_names, name_key
from attitude_core.morphology.nominatives import candidates, possible_cases
from attitude_core.records import EntityType

_BODIES = frozenset(
    """
    министерство ведомство правительство кабмин кабинет администрация парламент сенат конгресс сейм палата дума рада
    суд прокуратура генпрокуратура полиция жандармерия армия флот войско гвардия нацгвардия разведка контрразведка
    посольство консульство генконсульство постпредство дипмиссия дипломатия государство власть штаб генштаб
    командование служба спецслужба погранслужба таможня казначейство нацбанк госсовет совбез меджлис нацсобрание мо
    вс вмс ввс вкс сб свр гру гур кгб мгб скр гибдд фмс фссп ксо кс цру мид мвд мчс цик цб ск вмф центробанк
    """.split()
)
# Bodies whose nouns alone say nothing of the state.
_STATE_NAME = re.compile(
    r"мин(?!ск|ер|и)|(?:вооруженные|воздушные|сухопутные) силы|(?:национальный|народный|центральный|резервный) банк"
    r"|(?:национальное|федеральное|народное) собрание|совет (?:министров|национальной|нацбез)|офис президента"
    r"|(?:федеральн|государственн)\w+ (?:агентство|комиссия|комитет|управление|бюро|совет)|главное управление"
    r"|следственный комитет|совет безопасности"
)
_PRIVATE = frozenset(
    """
    сборная команда клуб федерация союз ассоциация партия компания корпорация банк фонд общество движение община
    церковь академия университет институт центр газета журнал телеканал организация профсоюз лига бизнес диаспора
    союзный тендерный красный молодой торговый промышленный общественный адвокатский нотариальный
    """.split()
)
# Whoever has one of these titles acts for the state. The next ones do only at the head of a state or its body.
_OFFICES = frozenset(
    """
    министр замминистра премьер канцлер госсекретарь замгоссекретаря посол поверенный генерал
    постпред зампостпреда полпред спецпредставитель спецпосланник консул генконсул дипломат сенатор конгрессмен
    генпрокурор прокурор король королева эмир султан император монарх главком главнокомандующий омбудсмен
    """.split()
)
_HEADS = frozenset(
    """
    президент глава замглавы лидер руководитель председатель зампред зампредседателя спикер
    представитель секретарь замсекретаря советник помощник заместитель директор замдиректора начальник
    замначальника командующий депутат член уполномоченный шеф коллега принц наследник координатор судья чиновник
    """.split()
)
_FORMER = re.compile(
    r"бывш|экс(?:-|$)|оппозиц|отставн|отставк|свергнут|беглы|самопровозг|кандидат|покойн|прошлом|тенев|претендент"
)
_DIVISIONS = frozenset("комитет комиссия департамент управление отдел аппарат делегация совет".split())
_PREPOSITIONS = frozenset("в во при по на с со о об для от из к у за против".split())
_LONGEST_TITLE, _FARTHEST_COUNTRY = 14, 9  # tokens before the name
_HOME = "Россия"
_RUSSIAN = re.compile(r"Мин(?!истерство)|(?:Верховный|Конституционный) суд|Счётная|Федеральная служба |Кабмин$|СВР$")
_ABOVE_ALL_RUSSIAN = frozenset({"Центробанк", "Дума", "Следственный комитет"})
# These are one of many, or lack what they are of.
_NOT_BARE = re.compile(r"^(?:(?:Министерств|Служб|Власт|Штаб|Палат|Главн.. управлени)\w*$|Правительство )")
_AMERICAN = frozenset({"Конгресс", "Сенат", "Палата представителей"})

_Role = Literal["office", "head", "body", "division", "private", "former", "preposition", "noun", "modifier", "end"]


class _Word(NamedTuple):
    role: _Role
    cases: int = 0  # of an office or a head, in the singular


def acting_for(words: list[str], links: list[Link], openings: set[int], bare: dict[str, str]) -> dict[str, str]:
    """The country that each name is or acts for, where it has one. `bare` has those of the bare bodies."""
    entities = {link.entity for link in links}
    found = {name: country for name, kind, _ in entities if kind != "PER" and (country := own_country(name, kind))}
    found |= bare
    if not found:
        return found
    # The first title that shows anything decides.
    shown: dict[str, str | None] = {}
    last = -_FARTHEST_COUNTRY  # where the latest name that has a country ends
    for number, (mention, text, (name, kind, _), _) in enumerate(links):
        if name in found:
            last = mention.stop
        elif kind == "PER" and name not in shown:
            title = (
                _title(words, links, number, mention.first, openings)
                if mention.first - last < _FARTHEST_COUNTRY
                else []
            )
            if title := title or _apposition(words, links, number, openings):
                # A foreign name in the nominative can look like another case, as Мика Линтиля does.
                country = _country_of_title(title, possible_cases(text, True) | (" " in text), found)
                if country != "":
                    shown[name] = country
    return found | {name: country for name, country in shown.items() if country}


def names_a_bare_body(text: str) -> bool:
    """In any case."""
    return any(is_bare_body(candidate.name) for candidate in candidates(text, False))


@cached
def is_bare_body(name: str) -> bool:
    """A kind of state body that any country may have: "МИД", "Верховный суд"."""
    if known := known_names().get(name_key(name)):
        return known.is_body and _is_state_body(known.name)
    first, *rest = name.split()
    plain = (
        not _NOT_BARE.search(name)
        and all(word.islower() for word in rest)
        and (not rest or not re.search("[сц]к(?:ий|ая|ое)$", first))
    )
    return plain and _is_state_body(name)


def _is_state_body(name: str) -> bool:
    roles = [_word(word).role for word in name.split()]
    head = next((role for role in roles if role != "modifier"), "end")
    if _STATE_NAME.match(fold(name)):
        return True
    return "«" not in name and "private" not in roles and (head == "body" or (head == "division" and "body" in roles))


@cached
def own_country(name: str, kind: EntityType) -> str | None:
    if known := known_names().get(name_key(name)):
        return known.name if known.name in states() else known.country
    owned = split_owner(name) if kind == "ORG" else None
    if owned and owned.known.name in states():
        body = known_names().get(name_key(owned.body))
        return owned.known.name if _is_state_body(owned.body) or (body and body.country) else None
    return owned.known.country if owned else None  # Комитет Госдумы


def homes(links: list[Link], bodies: set[str]) -> dict[str, str]:
    """Whose some bare bodies are. Russian news leaves unmarked Russia's, and those of the country that it is about."""
    names = [seats().get(link.entity.name, link.entity.name) for link in links]
    named = Counter(name for name in names if name in states())
    local = _HOME in named if named else any(link.entity.type == "LOC" for link in links)
    found, first = {}, None
    for name, link in zip(names, links, strict=True):
        if name in states():
            # In local news an adjective or a demonym further on is only a detail.
            first = first or (name if link.form in ("name", "seat") or link is links[0] else None)
        elif name not in bodies:
            continue
        elif name in _AMERICAN and "США" in named:
            found[name] = "США"
        elif first in (None, _HOME):
            usual = known_entity(name) or _RUSSIAN.match(name)
            if (local and usual) or (not named and name in _ABOVE_ALL_RUSSIAN):
                found[name] = _HOME
        elif first and first != "СССР" and _HOME not in named and named[first] > max(1, 0.7 * named.total()):
            found[name] = first
    return found


def _title(words: list[str], links: list[Link], number: int, at: int, openings: set[int]) -> list[_Word | Link]:
    """The words and names before token `at`, back to a verb, a mark or a person. `number` is the next link's."""
    title: list[_Word | Link] = []
    while at not in openings and len(title) < _LONGEST_TITLE:
        if number and links[number - 1].mention.stop == at:
            number -= 1
            if links[number].entity.type == "PER":
                break
            title.append(links[number])
            at = links[number].mention.first
        elif (word := _word(words[at - 1])).role != "end":
            title.append(word)
            at -= 1
        else:
            break
    return title[::-1]


def _apposition(words: list[str], links: list[Link], number: int, openings: set[int]) -> list[_Word | Link]:
    """A title that follows the name and ends with its country: "Ингрид Холм, министр обороны Норвегии, ..."."""
    stop = links[number].mention.stop
    if words[stop : stop + 1] not in ([","], ["—"]) or number + 1 == len(links):
        return []
    end = links[number + 1].mention.stop
    if end - stop > _FARTHEST_COUNTRY or words[end : end + 1] not in ([","], ["."]):
        return []
    title = _title(words, links, number + 2, end, openings)
    return title if len(title) == links[number + 1].mention.first - stop else []


def _country_of_title(title: list[_Word | Link], cases: int, found: dict[str, str]) -> str | None:
    """Empty if the title shows no country, and None if it shows that the person acts for none."""
    # The person's own title agrees with the name: "дочь президента США Иванка" holds none.
    own = [at for at, part in enumerate(title) if isinstance(part, _Word) and part.cases & cases]
    for start in reversed(own):  # "министр обороны Кубы генерал Лопес" has two titles
        if (country := _country_from(title, start, found)) != "":
            return country
    return ""


def _country_from(title: list[_Word | Link], start: int, found: dict[str, str]) -> str | None:
    while start and _leads_a_title(title[start - 1]):
        start -= 1
    if _Word("former") in title[start:] or title[start - 2 : start] == [_Word("former"), _Word("preposition")]:
        return None
    country, of_state, governed = "", False, False
    for at, part in enumerate(title[start:], start):
        if isinstance(part, _Word):
            if part.role == "private" or (part.role == "noun" and not of_state and not governed):
                return country if of_state else ""
            of_state |= part.role in ("office", "body")
            governed |= part.role == "preposition"
            if part.cases:
                governed = False  # советник по безопасности президента США
        elif part.form == "adjective":
            country = country or ("" if governed else found.get(part.entity.name, ""))
        elif part.entity.name not in found and is_bare_body(part.entity.name):
            of_state = True
        elif not governed or (not country and title[at - 1] != _Word("preposition") and at == len(title) - 1):
            return found.get(part.entity.name, "")
    return country


def _leads_a_title(part: _Word | Link) -> bool:
    if isinstance(part, Link):
        return part.form == "adjective"
    return part.role in ("former", "modifier", "head", "office")


@cached
def _word(word: str) -> _Word:
    lower, forms = fold(word), dictionary_forms(word.lower())
    if _FORMER.match(lower):
        return _Word("former")
    if lower in _PREPOSITIONS:
        return _Word("preposition")
    own = lemmas(lower.rpartition("-")[2])  # вице-премьер, пресс-служба
    for role, nouns in _ROLES:
        if not own.isdisjoint(nouns):
            forms = forms or dictionary_forms(lower.rpartition("-")[2])
            cases = sum({form.case_bit for form in forms if form.number == "sing"}) if forms else ALL_CASES
            return _Word(role, cases if role in ("office", "head") else 0)
    if lower.startswith(("мин", "гос", "сов")) and known_entity(word):
        return _Word("body")  # some agencies write "глава минфина"
    part_of_speech = forms[0].part_of_speech if forms else "NOUN" if word[0].isalpha() else ""
    if part_of_speech in ("ADJF", "PRTF") or lower in ("и", "«", "»", '"'):
        return _Word("modifier")
    return _Word("noun" if part_of_speech == "NOUN" else "end")


_ROLES: list[tuple[_Role, frozenset[str]]] = [
    ("office", _OFFICES),
    ("head", _HEADS),
    ("body", _BODIES),
    ("private", _PRIVATE),
    ("division", _DIVISIONS),
]
