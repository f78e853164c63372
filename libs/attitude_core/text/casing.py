"""Restore letter case in text that is all capitals or all lower case, since names are found by their capitals."""

import re
from functools import cache

import numpy as np

from attitude_core.arrays import counts, sums
from attitude_core.caches import cached
from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import (
    LONGEST_WORD,
    PROPER,
    copy_case,
    dictionary_parses,
    fold,
    in_dictionary,
    lemma,
    parses,
)
from attitude_core.morphology.known import known_names
from attitude_core.text.words import ALL_CAPITALS, CAPITAL, RUSSIAN, WORD, encode, has, word_code

_REGION_NOUNS = frozenset("область край округ район республика море залив пролив полуостров губерния".split())
_LATIN_PARTICLES = frozenset("of and for de la in on van von".split())
_SHORTEST_SHOUTED_WORD = 4
_LONGEST_KNOWN_NAME = 7


def restore_case(words: np.ndarray, codes: np.ndarray, bounds: np.ndarray, fields: np.ndarray) -> None:
    """Rewrites `words` and `codes` in place. `bounds` part them into sentences, and `fields` into titles and texts."""
    letters, capitals, shouted = (counts(has(codes, flag), bounds) for flag in (WORD, CAPITAL, ALL_CAPITALS))
    by_field = bounds.searchsorted(fields)
    lower_case_text = np.repeat(sums(100 * capitals - letters, by_field) < 0, np.diff(by_field))
    caseless = ((shouted > 1) & (shouted >= 0.8 * letters)) | (lower_case_text & (capitals == 0))
    for sentence in np.flatnonzero(caseless).tolist():
        first, stop = bounds[sentence : sentence + 2]
        words[first:stop] = recased = _recase_sentence([word.lower() for word in words[first:stop]])
        codes[first:stop] = encode(recased)
    for at in np.flatnonzero((codes & (ALL_CAPITALS | RUSSIAN)) == (ALL_CAPITALS | RUSSIAN)).tolist():
        if len(words[at]) >= _SHORTEST_SHOUTED_WORD and (calm := _calm(words[at])) != words[at]:
            words[at], codes[at] = calm, word_code(calm)


@cached
def _calm(word: str) -> str:
    """One word in capitals, for emphasis, in an ordinary sentence. Abbreviations stay as they are."""
    lower = word.lower()
    if len(word) == _SHORTEST_SHOUTED_WORD:  # most such are abbreviations, whatever else they spell
        return _title(lower) if _is_place(lower) else word
    return _recase_word(lower) if any("Abbr" not in parse.tag for parse in dictionary_parses(lower)) else word


def _recase_sentence(words: list[str]) -> list[str]:
    lemmas = [lemma(word) for word in words]
    cased = [_recase_word(word) for word in words]
    quoted = False
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", lemmas[at + 1] if at + 1 < len(words) else ""
        quoted ^= before == '"'
        if (
            before == "«"
            or (before == '"' and quoted and '"' in words[at + 1 : at + 4])
            or (after in _REGION_NOUNS and re.search("[сц]кий$", lemmas[at]))
            or (lemmas[at] in ("нижний", "верхний") and after and _is_place(words[at + 1]))
            or (at and _is_first_name(before) and (word in _surnames() or (word.isalpha() and not in_dictionary(word))))
            or (len(word) == 1 and after == "." and word not in "гт" and not before.isdigit())
        ):
            cased[at] = _capitalize(cased[at])
    for at in range(len(words)):
        for size in range(2, _LONGEST_KNOWN_NAME + 1) if lemmas[at] in _known_openers() else ():
            for offset, model in enumerate(_known_spellings().get(tuple(lemmas[at : at + size]), ())):
                cased[at + offset] = copy_case(model, words[at + offset])
    first_word = next((at for at, word in enumerate(words) if word[0].isalnum()), 0)
    cased[first_word] = _capitalize(cased[first_word])
    return cased


@cached
def _recase_word(word: str) -> str:
    if not word[0].isalpha() or len(word) == 1 or len(word) > LONGEST_WORD or word.startswith("http"):
        return word
    if word.isascii():
        return word if word in _LATIN_PARTICLES else word.upper() if len(word) <= 3 else word.title()
    known = dictionary_parses(word)
    proper = [parse for parse in known if PROPER & parse.tag.grammemes]
    if known and sum(parse.score for parse in proper) < 0.4:
        # A listed name wins over a rare common word (Китай, Катар), not over an everyday one (того, рада).
        spelling = _known_spellings().get((lemma(word),))
        is_noun = known[0].tag.POS == "NOUN" and known[0].tag.number == "sing"
        return copy_case(spelling[0], word) if spelling and is_noun and word not in ("рада", "мэр") else word
    if spelling := _known_spellings().get((fold(word),)):
        return copy_case(spelling[0], word)
    if known:
        return word.upper() if all("Abbr" in parse.tag and "Fixd" in parse.tag for parse in proper) else _title(word)
    if len(word) <= 5 and len(re.findall("[аеиоуыэюя]", word)) <= (len(word) <= 3):
        return word.upper()
    return word if _looks_common(word) else _title(word)


def _looks_common(word: str) -> bool:
    """A word outside the dictionary that is built like an ordinary one: кибератака, вице-спикер, антироссийский."""
    if word in _surnames():
        return False
    prefix, _, last = word.rpartition("-")
    if prefix:
        return not _recase_word(last)[0].isupper()
    guess = parses(word)[0]
    by_prefix = any(type(step[0]).__name__ == "KnownPrefixAnalyzer" for step in guess.methods_stack)
    return len(word) > 7 and not PROPER & guess.tag.grammemes and (by_prefix or guess.tag.POS != "NOUN")


def _is_first_name(word: str) -> bool:
    return _recase_word(word) != word and any("Name" in parse.tag for parse in dictionary_parses(word))


def _is_place(word: str) -> bool:
    known = dictionary_parses(word)
    return any("Geox" in parse.tag for parse in known) and "Abbr" not in known[0].tag


def _capitalize(word: str) -> str:
    return word[0].upper() + word[1:]


def _title(word: str) -> str:
    parts = word.split("-")
    return "-".join(part if 0 < at < len(parts) - 1 else _capitalize(part) for at, part in enumerate(parts))


@cache
def _known_spellings() -> dict[tuple[str, ...], list[str]]:
    """The listed names' words, under their lemmas and as they are written."""
    spellings = [known.spelling.split() for known in known_names().values()]
    by_lemma = {tuple(lemma(word.lower()) for word in words): words for words in spellings if not words[0].isupper()}
    return by_lemma | {tuple(map(fold, words)): words for words in spellings}


@cache
def _known_openers() -> frozenset[str]:
    return frozenset(lemmas[0] for lemmas in _known_spellings() if len(lemmas) > 1)


@cache
def _surnames() -> frozenset[str]:
    return frozenset(navec.natasha_file("dict/last.txt").read_text("utf-8").split())
