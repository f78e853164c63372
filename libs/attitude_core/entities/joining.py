"""Join names across documents, by rule. A wrong join credits a stranger, so each needs strong evidence."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from attitude_core.entities.shortening import acronyms, person_words, short_forms, shortens
from attitude_core.morphology.forms import Form, dictionary_forms
from attitude_core.morphology.known import known_name, name_key

# A full name stands for its short form if it is this many times as frequent as all its rivals together,
DOMINANCE = 10
# and is well known: it is in this many documents, or, in a small store, in a few that are this share of all names.
WELL_KNOWN, FEW_DOCUMENTS, WELL_KNOWN_SHARE = 20, 3, 0.02
# A full name seen twenty times says little about a short form seen a thousand times.
_LEAST_SHARE_OF_SURNAME = 0.2
# A surname that is also a common noun, as Волк is, needs this many times more documents.
_COMMON_NOUN_FACTOR = 5
# "Гагарина" may be a case of Гагарин, so about this share of the men count as rivals of the women.
_MISREAD_SHARE = 0.2


def join_names(counts: Mapping[tuple[str, str], int]) -> dict[tuple[str, str], str]:
    """From the documents that hold each (name, type), the names that should be shown as another."""

    def group(name: str, entity_type: str) -> tuple[str, str]:
        """The tagger mixes up places and bodies, so a name goes by its commoner type. Фобос is then not ФОБОС."""
        if entity_type == "PER" or counts.get((name, "LOC"), 0) <= counts.get((name, "ORG"), 0):
            return _spelling_key(name), "PER" if entity_type == "PER" else "ORG"
        # A capital on its last word makes another place: Ладожское озеро is a lake, and Ладожское Озеро a station.
        is_plain = " " in name and name.rpartition(" ")[2].islower()
        return _spelling_key(name), "plain LOC" if is_plain else "LOC"

    groups = {entity: group(*entity) for entity in sorted(counts)}
    spellings: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for (name, entity_type), key in groups.items():
        spellings[key][name] = spellings[key].get(name, 0) + counts[name, entity_type]
    usual = {key: max(names, key=names.__getitem__) for key, names in spellings.items()}
    people, others = (
        {usual[key]: sum(own.values()) for key, own in spellings.items() if key[0] and (key[1] == "PER") == is_person}
        for is_person in (True, False)
    )
    # A surname that is more often a place or a body, as Невский may be, is likely one here too.
    people = {name: count for name, count in people.items() if " " in name or count >= others.get(name, 0)}
    least = min(WELL_KNOWN, max(FEW_DOCUMENTS, WELL_KNOWN_SHARE * sum(counts.values())))
    joined = {True: _join_people(people, least), False: _join_abbreviations(others, least)}
    result = {}
    for name, entity_type in counts:
        shown = usual[groups[name, entity_type]] if name_key(name) else name
        if (shown := joined[entity_type == "PER"].get(shown, shown)) != name:
            result[name, entity_type] = shown
    return result


def _spelling_key(name: str) -> str:
    """Transliterations vary in е and э, and English titles in their article. МИР and Мир are two names."""
    key = name_key(name)
    if name.isupper():
        return key.upper() if dictionary_forms(key) and not known_name(name) else key
    return key.removeprefix("the ").replace("э", "е")


def _dominant(options: Mapping[str, int], least: float, other_rivals: float = 0) -> str | None:
    best = max(options, key=options.__getitem__, default=None)
    if best and options[best] >= max(least, DOMINANCE * (sum(options.values()) - options[best] + other_rivals)):
        return best
    return None


def _join_people(counts: Mapping[str, int], least: float) -> dict[str, str]:
    by_surname: dict[str, list[str]] = defaultdict(list)
    for name in counts:
        by_surname[person_words(name)[-1]].append(name)
    first_names = Counter(person_words(name)[0] for name in counts if " " in name)

    joined: dict[str, str] = {}
    for surname, names in by_surname.items():
        joined |= _join_full_names({name: counts[name] for name in names if " " in name and "." not in name}, least)
        people: Counter[str] = Counter()
        for name in filter(joined.__contains__, names):
            people[joined[name]] += counts[name]
        for name in (name for name in names if people and name not in joined):
            needed, men = max(least, _LEAST_SHARE_OF_SURNAME * counts[name]), 0
            if " " not in name and "." not in name:
                forms = dictionary_forms(surname)
                if first_names[surname] > 2 or _is_first_name(forms) or len(surname) < 3:
                    continue
                if any(not form.is_proper and {"NOUN", "nomn"} <= form.grammemes for form in forms):
                    needed = max(needed, _COMMON_NOUN_FACTOR * least)
                men = sum(counts[man] for man in by_surname.get(surname[:-1], ())) if surname.endswith("а") else 0
            fitting = {full: count for full, count in people.items() if shortens(name, full)}
            joined[name] = _dominant(fitting, needed, _MISREAD_SHARE * men) or name
    return joined


def _is_first_name(forms: Sequence[Form]) -> bool:
    return any("Name" in form.grammemes for form in forms) and not any("Surn" in form.grammemes for form in forms)


def _join_full_names(counts: Mapping[str, int], least: float) -> dict[str, str]:
    """Among bearers of one surname, a well-known name takes those that differ by a middle name or in spelling."""
    joined: dict[str, str] = {}
    for usual in sorted(counts, key=lambda name: -counts[name]):
        if joined.setdefault(usual, usual) == usual and counts[usual] >= least:
            first = person_words(usual)[0]
            rest = [name for name in counts if name not in joined]
            longer = [name for name in rest if person_words(name)[0] == first and shortens(usual, name)]
            for name in rest:
                shorter = person_words(name)[0] == first and shortens(name, usual)
                if shorter or longer == [name] or _spelled_otherwise(person_words(name), person_words(usual)):
                    joined[name] = usual
    return joined


def _spelled_otherwise(one: list[str], other: list[str]) -> bool:
    """Эммануэль and Эмманюэль, or Джо and Джозеф, but not Валентин and Валентина."""
    short, long = sorted((one[0], other[0]), key=len)
    is_clipped = long.startswith(short) and 3 <= len(short) <= len(long) - 3
    is_close = short[0] == long[0] and short[-1] == long[-1] and SequenceMatcher(None, short, long).ratio() > 0.85
    return one[1:] == other[1:] and (is_clipped or is_close)


def _join_abbreviations(counts: Mapping[str, int], least: float) -> dict[str, str]:
    """A listed abbreviation has its own meaning, and a bare "Минфин" may be any country's, so neither is joined."""
    longer: dict[str, dict[str, int]] = defaultdict(dict)
    # Russian writes an institution with one capital. A brand with a capital in every word is not abbreviated.
    names = {name: count for name, count in counts.items() if name.isascii() or not name.istitle()}
    # Finding a name's owner is slow. It matters only for a common name's rivals, which end as its short form does.
    common = (form for name, count in names.items() if count >= least for form in short_forms(name))
    endings = {
        form.rpartition(" ")[2] for form in common if " " in form and form in counts and form.split()[0].isupper()
    }
    for name, count in names.items():
        for form in short_forms(name) if name.rpartition(" ")[2] in endings else acronyms(name):
            if form in counts and not known_name(form) and not name.startswith(form):
                longer[form][name] = count
    return {short: full for short, options in longer.items() if (full := _dominant(options, max(least, counts[short])))}
