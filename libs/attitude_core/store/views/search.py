"""What a user types, in the forms that the news may have it in."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from babel import Locale

from attitude_core.errors import AttitudesError
from attitude_core.morphology.analyzer import fold, parses
from attitude_core.morphology.known import entity_key, known_name, known_names, name_key
from attitude_core.store.views.names import ShownEntity, StoredEntity

# The page's search cuts the same endings. All of them go, since Газпром ends like a case, but three letters stay.
ENDING = r"(?<=\S\S\S)(?:[аяыи]ми|[ое]го|[ое]му|[аяоеыи]м|[аяыи]х|[аеиоуыэюяйь])+(?= |$)"
_USUAL_ENGLISH = {
    "US": ["USA", "US", "U.S.", "America"],
    "GB": ["UK", "Britain", "Great Britain"],
    "TR": ["Turkey"],
    "CZ": ["Czech Republic"],
    "EU": ["EU"],
    "UN": ["UN"],
    "AE": ["UAE"],
    "PS": ["Palestine"],
    "MM": ["Myanmar"],
    "HK": ["Hong Kong"],
    "RU": ["Russian Federation"],
}
_NO_LETTER = r"[^\pL\pN]"


def listed_forms(name: str) -> list[str]:
    """A country's or a major body's built-in aliases, and a country's English names."""
    return _listed_forms().get(entity_key(name), [])


def find_entities(asked: Sequence[str], shown: Mapping[StoredEntity, ShownEntity]) -> dict[str, set[str]]:
    """The shown names that answer to each name asked for.

    An entity answers to its shown, stored and listed names. Failing that, they may be in any case and word order.
    """
    if not asked:
        return {}
    by_key: defaultdict[str, set[str]] = defaultdict(set)
    for stored, name in {(stored[0], name) for stored, (name, _) in shown.items()}:
        for key in {entity_key(stored), entity_key(name)}:
            by_key[key].add(name)
    for key in by_key.keys() & _listed_forms().keys():
        for form in _listed_forms()[key]:
            by_key.setdefault(name_key(form), by_key[key])
    found = {name: set(by_key.get(entity_key(name), ())) for name in asked}
    missing = {name: _stems(name_key(name)) for name in asked if not found[name]}
    for key, names in by_key.items() if missing else ():
        stems = _stems(key)
        for name in (name for name, wanted in missing.items() if wanted == stems):
            found[name] |= names
    return found


def words_pattern(phrases: Sequence[str]) -> str:
    """An RE2 pattern that finds any of the phrases, with each of its words in any form."""
    patterns = []
    for phrase in phrases:
        if not (words := re.findall(r"[^\W_]+", fold(phrase))):
            raise AttitudesError(f"--contains needs a word, and {phrase!r} has none.")
        patterns.append(f"{_NO_LETTER}+".join(map(_any_form, words)))
    return f"(?i)(?:^|{_NO_LETTER})(?:{'|'.join(patterns)})(?:$|{_NO_LETTER})"


def _any_form(word: str) -> str:
    forms = {word, *(fold(form.word) for parse in parses(word) for form in parse.lexeme)}
    return f"(?:{'|'.join(map(re.escape, sorted(forms))).replace('е', '[её]')})"


def _stems(key: str) -> list[str]:
    return sorted(re.sub(ENDING, "", key).split())


@cache
def _listed_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for known in known_names().values():
        forms[name_key(known.name)].append(known.spelling)
    english = Locale("en").territories
    for code, name in Locale("ru").territories.items():
        if known_name(name):
            forms[entity_key(name)] += [english.get(code, name), *_USUAL_ENGLISH.get(code, ())]
    return dict(forms)
