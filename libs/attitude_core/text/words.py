"""Everything that depends only on a word's type, worked out once and packed into one integer, its code.

A text is then an array of codes, and no later step needs a Python object per token.
"""

import gzip
import re
from functools import cache

import numpy as np

from attitude_core.caches import Table
from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import LONGEST_WORD, in_dictionary
from attitude_core.morphology.countries import national_word

NER_ARCHIVE = "model/slovnet_ner_news_v1.tar"

_SHAPE_SHIFT, _ENDING_SHIFT, _FLAG_SHIFT = 18, 25, 36
SHAPES, ENDINGS = 1 << (_ENDING_SHIFT - _SHAPE_SHIFT), 1 << (_FLAG_SHIFT - _ENDING_SHIFT)
ROW_BITS = (1 << _SHAPE_SHIFT) - 1
MODEL_BITS = (1 << _FLAG_SHIFT) - 1
RESERVED_ENDINGS = 64  # for entities, which show their possible cases in place of an ending

WORD, CAPITAL, ALL_CAPITALS, STOP, NEWLINE, MIXED_SCRIPT, RUSSIAN, UNKNOWN, FOREIGN, LATIN, NATIONAL = (
    1 << (_FLAG_SHIFT + bit) for bit in range(11)
)

_ALPHABET = {letter: number for number, letter in enumerate("абвгдежзийклмнопрстуфхцчшщъыьэюя", 1)}
USED_ENDINGS = RESERVED_ENDINGS + (len(_ALPHABET) + 1) ** 2
_PLAIN_WORD = re.compile(f"[А-яЁё][а-яё]{{1,{LONGEST_WORD - 1}}}")
_CYRILLIC = re.compile("[а-яё]")
# Letters of Ukrainian, Belarusian, Serbian, Kazakh and their kin, and Bulgarian's hard sign as a vowel.
_NOT_RUSSIAN = re.compile("[ђ-ќўџґғқңүұһәөҗҳҷӣӯ]|ъ[^еёюя]")
_TO_CYRILLIC = str.maketrans("aceopxykmáéóýàèòëѐѝABCEHKMOPTXYÁÉÓοΟΑΡ", "асеорхукмаеоуаеоёеиАВСЕНКМОРТХУАЕОоОАР")
_TO_LATIN = str.maketrans("асеорхуАВСЕНКМОРТХ", "aceopxyABCEHKMOPTX")
_RUSSIAN_PART = re.compile(r"[а-яё\d]*", re.IGNORECASE)


def pack(row: int, shape: int, ending: int) -> int:
    return row | shape << _SHAPE_SHIFT | ending << _ENDING_SHIFT


def unpack(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Navec rows, slovnet shapes and endings."""
    return codes & ROW_BITS, codes >> _SHAPE_SHIFT & SHAPES - 1, codes >> _ENDING_SHIFT & ENDINGS - 1


def encode(words: list[str]) -> np.ndarray:
    return np.fromiter(map(_codes.__getitem__, words), np.int64, len(words))


def has(codes: np.ndarray, flags: int) -> np.ndarray:
    return (codes & flags) != 0


def may_hold_a_capital(codes: np.ndarray) -> np.ndarray:
    """Also inside the word, as in iPhone and аль-Асад."""
    mixed_case = np.zeros(SHAPES, bool)
    mixed_case[[_shapes()["RU_OTHER"], _shapes()["EN_OTHER"]]] = True
    return has(codes, CAPITAL) | mixed_case[codes >> _SHAPE_SHIFT & SHAPES - 1]


def word_code(word: str) -> int:
    lower = word.lower()
    row, national = navec.row(lower), NATIONAL if national_word(lower) else 0
    if _PLAIN_WORD.fullmatch(word) and in_dictionary(lower):
        return row | _plain_code(word[0] != lower[0], lower[-2:]) | national
    if not word[0].isalpha():
        flags = NEWLINE if word == "\n" else STOP if word[0] in ".!?…" else 0
        return pack(row, _shapes().get(_symbol_shape(word), _shapes()["OTHER"]), RESERVED_ENDINGS) | flags

    flags = WORD | national | (CAPITAL if word[0].isupper() else 0) | (ALL_CAPITALS if word.isupper() else 0)
    script = "RU" if _CYRILLIC.match(lower) else "EN" if "a" <= lower[0] <= "z" else ""
    if word.isascii():
        flags |= MIXED_SCRIPT if word in ("c", "o", "a", "y") else 0 if flags & CAPITAL else LATIN
    elif len(word) <= LONGEST_WORD and in_dictionary(lower):
        flags |= RUSSIAN
    elif unmix(word) != word:
        flags |= MIXED_SCRIPT
    elif _NOT_RUSSIAN.search(lower):
        flags |= FOREIGN
    elif not flags & CAPITAL and row == navec.UNKNOWN_ROW and "-" not in word:
        flags |= UNKNOWN if script == "RU" else LATIN

    return pack(row, _shapes()[f"{script}_{_outline(word)}" if script else "OTHER"], _ending(lower[-2:])) | flags


_codes = Table(word_code)


@cache
def _plain_code(capital: bool, tail: str) -> int:
    """All but the row, for nine new words in ten."""
    return pack(0, _shapes()["RU_Xx" if capital else "RU_xx"], _ending(tail)) | WORD | RUSSIAN | CAPITAL * capital


def _ending(tail: str) -> int:
    tail = tail.replace("ё", "е")
    return RESERVED_ENDINGS + _ALPHABET.get(tail[0], 0) * (len(_ALPHABET) + 1) + _ALPHABET.get(tail[-1], 0)


def unmix(word: str) -> str:
    """Put look-alike letters into the script of the rest of the word. Parts around a hyphen may differ."""
    if word in ("c", "o", "a", "y"):
        return word.translate(_TO_CYRILLIC)
    return "-".join(map(_unmix_part, word.split("-")))


def to_cyrillic(word: str) -> str:
    return word.translate(_TO_CYRILLIC)


def _unmix_part(part: str) -> str:
    if not _CYRILLIC.search(part.lower()):
        return part
    cyrillic, latin = part.translate(_TO_CYRILLIC), part.translate(_TO_LATIN)
    if _RUSSIAN_PART.fullmatch(cyrillic):
        return cyrillic
    return latin if latin.isascii() else part


@cache
def _shapes() -> dict[str, int]:
    names = gzip.decompress(navec.read_member(NER_ARCHIVE, "vocabs/shape.gz")).decode().splitlines()
    return {name: number for number, name in enumerate(names)}


def _symbol_shape(token: str) -> str:
    if token[0].isdigit():
        return "NUM"
    return f"PUNCT_{token}" if len(token) == 1 else "PUNCT_OTHER"


def _outline(word: str) -> str:
    """The letter-case pattern, under the names that slovnet's weights know."""
    if word.islower():
        return "xx" if len(word) > 1 else "x"
    if word.isupper():
        return "XX" if len(word) > 1 else "X"
    if _is_title(word):
        return "Xx"
    return "Xx-Xx" if all(map(_is_title, word.split("-", 1))) else "OTHER"


def _is_title(word: str) -> bool:
    return word[:1].isupper() and word[1:].islower()
