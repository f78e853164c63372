"""Telling how a text file is encoded, and whether what came out reads as text."""

import re
from collections import Counter
from collections.abc import Sequence

import charset_normalizer

from attitude_core.io.faults import has_surrogates

HEAD_BYTES = 2**16
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# Libraries mistake these for each other on a headline, so the dictionary decides. In a tie the first is taken.
_NARROW = ["cp1251", "mac_cyrillic", "koi8_r", "cp866", "iso8859_5", "utf_8"]
_CYRILLIC = re.compile("[а-яА-Я]")
# A wrong encoding leaves the tails of words after odd signs, as in „евушка.
_WHOLE_WORD = re.compile(r"(?<![^\0-\x7f«])(?:[А-ЯЁа-яё][а-яё]+|[А-ЯЁ]{2,}|(?i:[авикосуя]))(?![^\0-\x7f\xa0»…])")
_STRAY_SIGN = re.compile(r"[^\0-\x7f\xa0«»“”–—…№€]")
# UTF-8 read as cp1251, cp866, Latin-1 or Mac Cyrillic; cp1251 read as Latin-1; KOI8-R read as cp1251.
_GARBLED_START = re.compile(
    r"[\x00-\x7f]*+.{0,8}?(?:(?:[РС][^\x00-\x7fА-я]){3}|(?:[╨╤ÐÑ].){4}|(?:[–—][^\s\d–—]){4}"
    r"|[à-ÿ]{6}|\b[а-я][А-Я]{5,}\W+[а-я]?[А-Я]{2})"
)
_CAPITALIZED_WORD = re.compile(r"(?<![\w‚†‡‰’”™›])[А-Ю][а-я]{2}")
_WRONG_LETTER = re.compile(
    # Mac Cyrillic and cp1251 share only the small letters from а to ю.
    r"(?<![а-я])[ЂЃЉЊЌЋЏЅђѓљњќћџѕ‚†‡√ƒ∆¬]|[€‰™≈÷ј][а-я]|(?<![\w.,!?])[’”›‘‹][а-я]{2}|[а-я](?:[ЯИ€]|Ё[а-я])"
    r"|\b[а-я][А-Я]{3,}\W+[а-я]?[А-Я]{3}"  # KOI8-R has its cases the other way round
    r"|[┌┐┘┤┬┴┼▀▄▌▐░▒▓╒-╬][а-яА-Я]"  # frames, where other encodings have letters
    r"|(?:\x04.){3}"  # the high byte of a Cyrillic letter in UTF-16
)
# Each of those has an unusual sign, or a capital after a small letter. This is found ten times as fast.
_SUSPECT_SIGN = re.compile(r"[^\x05-\x7fа-яё«»—–…№\xa0](?<![^а-я][А-ЯЁ])(?<!^[А-ЯЁ])")
# In Russian the first are ten times as many as the second, and under twice when KOI8-R is taken for another encoding.
_COMMON_LETTERS, _RARE_LETTERS = "оеаинтсрвл", "бйжфхцщъэю"


def detect_encoding(head: bytes, declared: Sequence[str] = ()) -> str:
    """The encoding of a file that begins with `head`: one that Russian text is saved in, or one that it declares."""
    # A sample that is cut within a character would rule out the true encoding.
    cuts = (end for end in range(HEAD_BYTES - 4, 0, -4) if head[end : end + 2].isascii())
    sample = head[: next(cuts, None)]
    # In UTF-16, the high byte of a Latin letter is 0, and that of a Cyrillic one is 4.
    if len(re.findall(rb"[\0\4][^\0\4]", sample[:400])) > len(sample[:400]) / 8:
        match = charset_normalizer.from_bytes(sample, cp_isolation=_WIDE).best()
        return match.encoding if match else "utf_8"
    if has_surrogates(sample.decode(errors="surrogateescape")):
        return max([*declared, *_NARROW], key=lambda encoding: _likeness(sample.decode(encoding, "replace")))
    return "utf_8"


def _likeness(text: str) -> tuple[int, int]:
    """The letters in known Russian words and then, for a text of rare names, how little is no word at all."""
    from attitude_core.morphology.analyzer import in_dictionary  # most files are UTF-8, and need no dictionary

    words = Counter(map(str.lower, _WHOLE_WORD.findall(text)))
    known = sum(len(word) * count for word, count in words.items() if len(word) > 1 and in_dictionary(word))
    return known, -len(_STRAY_SIGN.findall(_WHOLE_WORD.sub("", text)))


def is_garbled(text: str) -> bool:
    """Whether the text was decoded wrongly, here or by an earlier program. Only its start is looked at."""
    start = text[:300]
    if "\ufffd\ufffd\ufffd" in start or "??? ???" in start:
        return not _CYRILLIC.search(start)
    if _GARBLED_START.match(start):
        return True
    if _SUSPECT_SIGN.search(start) and len(_WRONG_LETTER.findall(start)) > len(_CAPITALIZED_WORD.findall(start)):
        return True
    letters = [] if _CAPITALIZED_WORD.search(start) else _CYRILLIC.findall(start.lower())
    common, rare = (sum(map(letters.count, kind)) for kind in (_COMMON_LETTERS, _RARE_LETTERS))
    return common < 2.2 * rare and len(letters) >= 25 and len(set(letters)) >= 10
