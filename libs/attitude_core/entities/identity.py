"""One name per entity within a document."""

import re
from collections import Counter, defaultdict
from operator import mul
from typing import Literal, NamedTuple

from attitude_core.caches import cached
from attitude_core.entities.mentions import Mention, split_owner
from attitude_core.entities.shortening import (
    addresses,
    first_name_first,
    fullness,
    person_words,
    short_forms,
    shortens,
    without_patronymic,
)
from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import GENITIVE, fold
from attitude_core.morphology.declension import PERSON_CASES, THING_CASES
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.morphology.inflection import inflect
from attitude_core.morphology.known import compound_name, known_name, known_names, name_key, names_one_entity
from attitude_core.morphology.nominatives import Candidate, candidates
from attitude_core.records import EntityType
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import to_cyrillic

CaseOdds = tuple[float, ...]
Use = tuple[str, bool, CaseOdds]  # a name as written, whether it is a person's, and what the word before it implies

_SELDOM = 0.003
_PREPOSITIONS = {
    preposition: tuple(odds or _SELDOM for odds in case_odds)
    for prepositions, case_odds in {
        "из от до у для против без около вокруг после из-за среди возле вместо кроме": (0, 1, 0, 0, 0, 0),
        "к ко по благодаря вопреки согласно": (0, 0, 1, 0, 0, 0),
        "в во на": (0, 0, 0, 0.4, 0, 0.6),
        "о об при": (0, 0, 0, 0, 0, 1),
        "с со": (0, 0.15, 0, 0, 0.85, 0),
        "за под": (0, 0, 0, 0.5, 0.5, 0),
        "над перед между": (0, 0, 0, 0, 1, 0),
        "про через": (0, 0, 0, 1, 0, 0),
    }.items()
    for preposition in prepositions.split()
}
_LIKELY_SUBJECT = (0.75, 0.05, 0.06, 0.09, 0.04, 0.01)
_AFTER_A_NOUN = (0.15, 0.7, 0.05, 0.04, 0.04, 0.02)
_QUOTED_TITLE = (0.85, 0.08, 0.05, _SELDOM, _SELDOM, _SELDOM)  # газета «Известия»
_OPENING_QUOTES = ("«", '"', "“", "„")
_CYRILLIC = re.compile("[А-я]")
_LEGAL_FORMS = "пао|оао|зао|ооо|ао|нао|гк|фгуп|гуп|муп|фгбу|фку|ано|иа|миа|фк|хк"
_KINDS_OF_BODY = "компания|корпорация|госкорпорация|концерн|холдинг|движение|группировка|партия"
_TITLED = re.compile(f"(?:{_LEGAL_FORMS}|{_KINDS_OF_BODY}) «([^»]+»*)»|(?:{_LEGAL_FORMS}) ((?-i:[А-ЯA-Z])[^«]+)", re.I)
_LATIN_LEGAL_FORM = re.compile(
    r"(?:,? (?:Inc|Ltd|LLC|Corp|[Pp]lc|PLC|GmbH|AG|SE|Limited|(?<!& )Co|S\. ?A|N\. ?V)\.?)+$"
)
_OPENING_QUOTE = re.compile(r'(?<![^ (])["“„]')
_PARTICLES = frozenset("фон ван де ди да дер ден дель ла ле дю бен бин ибн аль эль аш".split())
_STILL_OBLIQUE = 0.02
_SUPPORT = 30
_MOST_NAMESAKES = 50


class Identity(NamedTuple):
    name: str
    type: EntityType
    country: str | None = None  # the country that it is or acts for


# A seat is a capital or a seat of power that stands for its country. "Anti" and "pro" are adjectives with that prefix.
# Features store these words and networks number them, so new ones go at the end.
MentionForm = Literal["name", "seat", "adjective", "anti", "pro", "demonym"]


class Link(NamedTuple):
    mention: Mention
    text: str  # as written, after cleaning
    entity: Identity
    form: MentionForm = "name"


def identify(tokens: Tokens, mentions: list[Mention], texts: list[str]) -> list[Identity]:
    """The entity of each mention, written as in `texts`. No two entities share a name."""
    people = _which_are_people(texts, mentions)
    uses = [_use(tokens.words, m.first, text, person) for text, person, m in zip(texts, people, mentions, strict=True)]
    chosen = _choose_nominatives(uses)
    counts: Counter[tuple[str, int]] = Counter()
    for use, count in Counter(uses).items():
        if use[1]:
            counts[chosen[use].name, chosen[use].genders] += count
    full_names = _full_names(counts)
    by_use = {use: full_names[c.name, c.genders] if use[1] else usual_name(c.name) for use, c in chosen.items()}
    names = [by_use[use] for use in uses]
    expansions = _expansions(tokens, mentions, names, people)

    keys: dict[str, str] = {}
    spellings: dict[str, str] = {}
    votes: dict[str, dict[EntityType, int]] = {}
    for (name, kind, person), count in Counter(zip(names, [m.type for m in mentions], people, strict=True)).items():
        key = keys[name] = name_key(expansions.get(name, name))
        spellings.setdefault(key, expansions.get(name, name))
        types, kind = votes.setdefault(key, {}), "PER" if person else "LOC" if kind == "PER" else kind
        types[kind] = types.get(kind, 0) + count
    identities = {}
    for key, name in spellings.items():
        known = known_names().get(key)
        identities[key] = Identity(name, known.type if known else max(votes[key], key=votes[key].__getitem__))
    return [identities[keys[name]] for name in names]


def _which_are_people(texts: list[str], mentions: list[Mention]) -> list[bool]:
    """The tagger sees a few words at a time; the rest of the document can correct it."""
    votes = dict.fromkeys(texts, 0)
    for text, mention in zip(texts, mentions, strict=True):
        if mention.type == "PER":
            votes[text] += 1
            if " " in text and (surname := text.rpartition(" ")[2]) in votes:
                votes[surname] += 2
        else:
            votes[text] -= 1
    people = {text for text, vote in votes.items() if vote > 0 and not _is_listed(text)}
    return [text in people for text in texts]


def _is_listed(text: str) -> bool:
    known = known_names().get(name_key(text))
    return known is not None and not any("Name" in form.grammemes for form in dictionary_forms(text.lower()))


def _use(words: list[str], first: int, text: str, person: bool) -> Use:
    if len(candidates(text, person)) == 1:
        return text, person, ()  # there is nothing to choose, so the word before need not be parsed
    quoted = first > 0 and words[first - 1] in _OPENING_QUOTES
    before = first - 1 - quoted
    return text, person, _odds_after(words[before].lower() if before >= 0 else ".", quoted, person)


@cached
def _odds_after(word: str, quoted: bool, person: bool) -> CaseOdds:
    if word in _PREPOSITIONS:
        return _PREPOSITIONS[word]
    known = dictionary_forms(word)
    part_of_speech = known[0].part_of_speech if known else None
    if part_of_speech == "NOUN" and not person:
        return _QUOTED_TITLE if quoted else _AFTER_A_NOUN
    if part_of_speech == "NOUN" and "anim" in known[0].grammemes:
        # A name agrees with the title before it, or is the genitive that the title governs.
        agreeing = sum({form.case_bit for form in known if form.number == "sing"}) | GENITIVE
        return tuple(odds if agreeing >> case & 1 else odds / 20 for case, odds in enumerate(PERSON_CASES))
    if part_of_speech == "VERB" or word in ".!?:—–»" or word in ("что", "а", "но"):
        return _LIKELY_SUBJECT
    return PERSON_CASES if person else THING_CASES


@cached
def _chances(text: str, person: bool, odds: CaseOdds) -> list[tuple[Candidate, list[str], float]]:
    """Each candidate, the parts of it that other mentions can confirm, and its probability."""
    options = candidates(text, person)
    weights = [sum(map(mul, option.case_weights, odds)) for option in options] if odds else [1.0]
    if person and " " in text and _is_oblique_first_name(first := text.partition(" ")[0]):
        weights = [
            w * _STILL_OBLIQUE if o.name.startswith(f"{first} ") else w for o, w in zip(options, weights, strict=True)
        ]
    parts = [fold(option.name).split() if person else [_title(fold(option.name))] for option in options]
    return [(option, part, weight / sum(weights)) for option, part, weight in zip(options, parts, weights, strict=True)]


def _title(name: str) -> str:
    """Without the kind of body, since that declines in its place: ПАО «Уралнефть»."""
    return name.removesuffix("»").rpartition("«")[2].removesuffix('"').rpartition('"')[2]


def _is_oblique_first_name(word: str) -> bool:
    """A name like "Валентину Мороз" is a woman in the accusative, even where a subject is expected."""
    cases = [form.case_bit for form in dictionary_forms(word.lower()) if {"Name", "sing"} <= form.grammemes]
    return any(cases) and 1 not in cases


def _choose_nominatives(uses: list[Use]) -> dict[Use, Candidate]:
    """Prefer the nominative that the document's other forms share: "Кольц" settles "Кольца"."""
    chances = {use: _chances(*use) for use in dict.fromkeys(uses)}
    support: dict[str, dict[str, float]] = defaultdict(dict)
    for (text, _, _), options in chances.items():
        for _, parts, chance in options:
            for part in parts:
                if chance >= (by_text := support[part]).get(text, 0):
                    by_text[text] = chance
    written = {text for text, _, _ in chances}
    totals = {part: sum(by_text.values()) for part, by_text in support.items()}

    def best(text: str, options: list[tuple[Candidate, list[str], float]]) -> Candidate:
        merits = []
        for option, parts, chance in options:
            # Little but the last syllable of a name like Чхве Мин Сок tells its cases apart.
            if len(parts) > 2 and option.name != text and option.name in written:
                return option
            backing = 0.0
            for part in parts:
                backing += min(totals[part] - support[part][text], 2)
            merits.append(chance * (1 + _SUPPORT * backing))
        return options[merits.index(max(merits))][0]

    return {use: best(use[0], options) if len(options) > 1 else options[0][0] for use, options in chances.items()}


def _full_names(counts: Counter[tuple[str, int]]) -> dict[tuple[str, int], str]:
    """Give a short form the full name that it fits; among namesakes, the one that the document uses most."""
    by_word: dict[str, list[tuple[str, int]]] = defaultdict(list)
    fullest: dict[tuple[str, int], str] = {}
    for person in sorted(counts, key=lambda person: -fullness(person[0])):
        name, genders = first_name_first(person[0]), person[1]
        words = person_words(name)
        others = [other for other in by_word[words[-1]] + by_word[words[0]] if other[1] & genders]
        fitting = [other for other in others if shortens(name, first_name_first(other[0]))]
        fitting = fitting or [other for other in others if addresses(name, first_name_first(other[0]))]
        fullest[person] = fullest[max(fitting, key=counts.__getitem__)] if fitting else name
        for word in {words[0], words[-1]} if len(words) > 1 else ():
            if len(by_word[word]) < _MOST_NAMESAKES:
                by_word[word].append(person)

    # The form that the document uses most is the one that other documents will use, unless namesakes need more.
    forms: dict[str, dict[str, int]] = defaultdict(dict)
    for (name, genders), full in fullest.items():
        form = without_patronymic(first_name_first(name))
        has_first_name = " " in form and "." not in form and form.split()[0].lower() not in _PARTICLES
        if form == without_patronymic(full) or (has_first_name and shortens(form, full)):
            forms[full][form] = forms[full].get(form, 0) + counts[name, genders]
    usual = {full: max(used, key=lambda form: (used[form], -len(form))) for full, used in forms.items()}
    shared = Counter(usual.values())
    return {person: usual[full] if shared[usual[full]] == 1 else full for person, full in fullest.items()}


@cached
def usual_name(name: str) -> str:
    """Apply the listed aliases, to the whole name or to a body and its country."""
    name = _LATIN_LEGAL_FORM.sub("", name if name.isalpha() else _with_guillemets(name))
    if (titled := _TITLED.fullmatch(name)) and not _has_a_namesake(title := titled[1] or titled[2]):
        name = title  # ПАО «Газпром»
    if name.isascii() and name.isupper() and not known_name(name) and not navec.frequency(name.lower()):
        name = cyrillic if names_one_entity(cyrillic := to_cyrillic(name)) else name  # HATO, all in look-alikes
    name = compound_name(name) or name
    if not known_name(name) and (owned := split_owner(name)):
        body = known_name(owned.body)
        # "Голос Америки" is a title, where "МИД РФ" is a body and its country.
        official = owned.owner.isupper() or (" " in owned.owner and not owned.owner.endswith("столицы"))
        aliased = owned.known.spelling != owned.known.name and (body or official)
        name = f"{body or owned.body} {inflect(owned.known.name, 'gent') if aliased else owned.owner}"
    name = known_name(name) or name
    return name if name.isascii() else name[0].upper() + name[1:]


def _with_guillemets(name: str) -> str:
    """Nested titles often share one closing quote, as in ЗАО "Торговый дом "Заря"."""
    name = re.sub('["”“]', "»", _OPENING_QUOTE.sub("«", name))
    unclosed = name.count("«") - name.count("»")
    return name + "»" * unclosed if unclosed >= 0 else re.sub("[«»]", "", name)


def _has_a_namesake(name: str) -> bool:
    """A place or a person. Then the kind of body is all that keeps the two apart."""
    known = known_names().get(name_key(name))
    if known:
        return known.type == "LOC"
    return any({"Geox", "Name", "Surn"} & form.grammemes for form in dictionary_forms(name.lower()))


def _expansions(tokens: Tokens, mentions: list[Mention], names: list[str], people: list[bool]) -> dict[str, str]:
    """Names that the document defines in brackets, or that are a short form of exactly one of its other names."""
    things = dict.fromkeys(name for name, person in zip(names, people, strict=True) if not person)
    longer: dict[str, list[str]] = defaultdict(list)
    for name in things:
        for form in short_forms(name):
            longer[form].append(name)
    found = {name: longer[name][0] for name in things if len(longer.get(name, ())) == 1}
    # A bare "МИД" that comes before "МИД Турции" is some other country's.
    order = {name: number for number, name in enumerate(things)}
    found = {
        short: long for short, long in found.items() if not long.startswith(f"{short} ") or order[long] < order[short]
    }
    for at in range(1, len(mentions)):
        before, inside = mentions[at - 1], mentions[at]
        if tokens.words[inside.first - 1] != "(" or inside.first - before.stop > 2 or before.type != inside.type:
            continue
        long, short = names[at - 1], names[at]
        abbreviates = short.isupper() and " " not in short and " " in long
        translates = not _CYRILLIC.search(short) and _CYRILLIC.search(long)
        if (abbreviates or translates) and tokens.words[inside.stop : inside.stop + 1] == [")"]:
            found[short] = long
    return {short: found.get(long, long) for short, long in found.items() if not names_one_entity(short)}
