"""The ways in which a name is shortened. Documents and views join names by the same rules."""

import re
from functools import lru_cache

from attitude_core.text.known import name_key

_PATRONYMIC = re.compile(r"\w+(?:[ое]вич|ьич|мич|итич|[ое]вна|ичн[а])")
_LINKS = frozenset("по и в на за для о об при с из of the and for".split())


def shortens(short: str, full: str) -> bool:
    """Whether a person's name is `full` with words left out or cut to initials."""
    short_words, full_words = name_key(short).split(), name_key(full).split()
    if short_words[-1] != full_words[-1]:
        return short_words == full_words[: len(short_words)]  # Ким, Владимир Владимирович
    if len(short_words) > len(full_words):
        # "В. В. Путин" beside "Владимир Путин"
        return len(short_words[0]) == 1 < len(full_words[0]) and full_words[0].startswith(short_words[0])
    rest = iter(full_words[:-1])
    return all(any(word in (other, other[0]) for other in rest) for word in short_words[:-1])


def without_patronymic(name: str) -> str:
    words = name.split()
    if len(words) == 3 and _PATRONYMIC.fullmatch(words[1]):
        return f"{words[0]} {words[2]}"
    return name


@lru_cache(100_000)
def abbreviations(name: str) -> frozenset[str]:
    """A name's initials, with and without its prepositions and the second halves of hyphenated words."""
    found = set()
    for words in (name_key(name).split(), name_key(name.replace("-", "")).split()):
        for kept in (words, [word for word in words if word not in _LINKS]):
            if len(kept) > 1:
                found.add("".join(word[0] for word in kept).upper())
    return frozenset(found)
