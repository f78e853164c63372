"""Telling how a text file is encoded, and whether what came out reads as text."""

import re

import charset_normalizer

from attitude_core.io.faults import has_surrogates

HEAD_BYTES = 2**16
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# On a short text the library rates these alike. Of those that read as text, the more usual is taken.
_ONE_BYTE = ["cp1251", "mac_cyrillic", "koi8_r", "cp866"]
_CYRILLIC = re.compile("[а-яА-Я]")
_ASCII = re.compile(r"[\x00-\x7f]{4,}")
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
# In Russian the first are ten times as many as the second, and under twice when KOI8-R is taken for another encoding.
_COMMON_LETTERS, _RARE_LETTERS = "оеаинтсрвл", "бйжфхцщъэю"


def detect_encoding(head: bytes) -> str:
    """The encoding of a file that begins with `head`. Only those that Russian text is saved in are considered."""
    # A sample that is cut within a character would rule out the true encoding.
    cuts = (end for end in range(HEAD_BYTES - 4, 0, -4) if head[end : end + 2].isascii())
    sample = head[: next(cuts, None)]
    # In UTF-16, the high byte of a Latin letter is 0, and that of a Cyrillic one is 4.
    if len(re.findall(rb"[\0\4][^\0\4]", sample[:400])) > len(sample[:400]) / 8:
        match = charset_normalizer.from_bytes(sample, cp_isolation=_WIDE).best()
    elif has_surrogates(sample.decode(errors="surrogateescape")):
        match = min(charset_normalizer.from_bytes(sample, cp_isolation=_ONE_BYTE), key=_doubt, default=None)
    else:
        match = None
    return match.encoding if match else "utf_8"


def _doubt(match: charset_normalizer.CharsetMatch) -> tuple[bool, int]:
    return is_garbled(_ASCII.sub(" ", str(match))), _ONE_BYTE.index(match.encoding)


def is_garbled(text: str) -> bool:
    """Whether the text was decoded wrongly, here or by an earlier program. Only its start is looked at."""
    start = text[:300]
    if "\ufffd\ufffd\ufffd" in start or "??? ???" in start:
        return not _CYRILLIC.search(start)
    if _GARBLED_START.match(start):
        return True
    capitalized = len(_CAPITALIZED_WORD.findall(start))
    if len(_WRONG_LETTER.findall(start)) > capitalized:
        return True
    letters = [] if capitalized else _CYRILLIC.findall(start.lower())
    common, rare = (sum(map(letters.count, kind)) for kind in (_COMMON_LETTERS, _RARE_LETTERS))
    return common < 2.2 * rare and len(letters) >= 25 and len(set(letters)) >= 10
