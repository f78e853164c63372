"""The ways in which a name is shortened. Documents and views join names by the same rules."""

from attitude_core.caches import cached
from attitude_core.entities.mentions import split_owner
from attitude_core.morphology.analyzer import fold
from attitude_core.morphology.forms import dictionary_forms
from attitude_core.morphology.known import name_key

_LINKS = frozenset("по и в на за для о об при с из of the and for".split())
_RUSSIAN_SURNAMES = ("ов", "ев", "ёв", "ова", "ева", "ёва", "ский", "ская")
_LONG_INITIALS = frozenset({"дж", "вл", "дм", "вяч"})


@cached
def person_words(name: str) -> list[str]:
    return fold(name).replace(".", " ").split()


@cached
def shortens(short: str, full: str) -> bool:
    """Whether a person's name is `full` with the words before the surname left out or cut to initials."""
    short_words, full_words = person_words(short), person_words(full)
    if short_words[-1] != full_words[-1]:
        return False
    if len(short_words) > len(full_words):
        # "В. В. Петров" beside "Виктор Петров"
        return len(short_words[0]) == 1 < len(full_words[0]) and full_words[0].startswith(short_words[0])
    rest = iter(full_words[:-1])
    return all(any(word == other or _is_initial(word, other) for other in rest) for word in short_words[:-1])


def _is_initial(short: str, full: str) -> bool:
    return (len(short) == 1 or short in _LONG_INITIALS) and full.startswith(short)


def addresses(short: str, full: str) -> bool:
    """Whether a name is the first word of `full`, alone or with a patronymic: "Ким", "Иван Петрович"."""
    (first, *rest), full_words = person_words(short), person_words(full)
    if rest and not (len(rest) == 1 and _is_patronymic(rest[0])):
        return False
    return first == full_words[0] and (len(full_words) == 2 or rest in ([], full_words[1:2]))


@cached
def fullness(name: str) -> int:
    """Orders a person's forms so that each comes after those that it may shorten."""
    words = person_words(name)
    polite = len(words) == 2 and _is_patronymic(words[1])
    return 10 * sum(len(word) > 1 and word not in _LONG_INITIALS for word in words) + len(words) - 5 * polite


@cached
def first_name_first(name: str) -> str:
    """Official papers write "Петров Иван Ильич"."""
    words = name.split()
    if (
        len(words) == 3
        and _is_patronymic(words[2])
        and any("Name" in f.grammemes for f in dictionary_forms(fold(words[1])))
    ):
        return " ".join([*words[1:], words[0]])
    if len(words) == 2 and _name_kinds(words[0]) == {"Surn"} and _name_kinds(words[1]) == {"Name"}:
        return f"{words[1]} {words[0]}" if words[0].endswith(_RUSSIAN_SURNAMES) else name
    return name


def _name_kinds(word: str) -> set[str]:
    return {kind for form in dictionary_forms(fold(word)) for kind in form.grammemes & {"Name", "Surn"}}


@cached
def without_patronymic(name: str) -> str:
    words = name.split()
    return f"{words[0]} {words[2]}" if len(words) == 3 and words[1].endswith(("ич", "вна", "чна")) else name


def _is_patronymic(word: str) -> bool:
    """Янукович is a surname, and Абрамович may be one."""
    known = dictionary_forms(word.lower())
    return any("Patr" in form.grammemes for form in known) and not any("Surn" in form.grammemes for form in known)


@cached
def short_forms(name: str) -> frozenset[str]:
    """What else an organisation or place may be called: "Верховный суд Индии" as ВСИ, ВС Индии or Верховный суд."""
    if name.isalpha():
        return frozenset()
    found = acronyms(name)
    if owned := split_owner(name):
        found |= {owned.body} | {f"{form} {owned.owner}" for form in _initials(owned.body)}
    return frozenset(found)


def acronyms(name: str) -> set[str]:
    """Two letters fit too many names, and an abbreviation inside a name is not abbreviated again."""
    if name.isalpha() or any(word.isupper() for word in name.split()):
        return set()
    return {form for form in _initials(name) if len(form) > 2}


def _initials(name: str) -> set[str]:
    """With and without its prepositions, and the second halves of its hyphenated words."""
    spellings = (name_key(name).split(), name_key(name.replace("-", "")).split())
    wordings = (kept for words in spellings for kept in (words, [word for word in words if word not in _LINKS]))
    return {"".join(word[0] for word in words).upper() for words in wordings if len(words) > 1}
