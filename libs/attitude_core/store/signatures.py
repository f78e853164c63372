"""A text's MinHash over runs of three words. Signatures are stored, so all of this is part of the store's format."""

import re
import sys
from functools import cache
from zlib import crc32

import numpy as np

from attitude_core.arrays import code_points
from attitude_core.text.notices import without_notices

HASHES = 64
# Outlets retitle what they reprint, so a title counts only where the text is too short to speak for itself.
MIN_TEXT_WORDS = 30
SIGNED_CHARS = 200_000

_MARKUP = re.compile(r"<[^<>]{1,500}>|&\w{2,8};")
_draws = np.random.RandomState(1)  # NumPy promises that this generator's numbers never change
_FACTORS = 2 * _draws.randint(0, 2**31, (HASHES, 1), np.uint32) + 1  # odd, so that each is a permutation
_OFFSETS = _draws.randint(0, 2**32, (HASHES, 1), np.uint32)


def signature(title: str, text: str) -> bytes:
    """The low 16 bits of each minimum."""
    found = words(without_notices(text[:SIGNED_CHARS]))  # a shared legal banner makes no reprint
    if len(found) < MIN_TEXT_WORDS:
        found = words(title) + found or [f"{title} {text}".encode()]
    hashes = np.zeros(max(len(found), 3), np.uint32)
    hashes[: len(found)] = np.fromiter(map(crc32, found), np.uint32, len(found))
    shingles = hashes[:-2] * np.uint32(0x9E3779B1) + hashes[1:-1] * np.uint32(0x85EBCA77) + hashes[2:]
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):  # MurmurHash3's last step
        shingles = (shingles ^ shingles >> shift) * np.uint32(factor)
    permuted = _FACTORS * shingles
    permuted += _OFFSETS
    return bytes(permuted.min(axis=1).astype("<u2").tobytes())


def words(text: str) -> list[bytes]:
    """Runs of letters, digits and underscores, in lower case, without ё, as UTF-8."""
    text = text[:SIGNED_CHARS]
    plain = _MARKUP.sub(" ", text) if "<" in text or "&" in text else text
    return _letters().take(code_points(plain.lower())).tobytes().decode("utf-32-le").encode().split()


@cache
def _letters() -> np.ndarray:
    """For each character, itself or a space."""
    table = np.arange(sys.maxunicode + 1, dtype="<u4")
    table[~np.strings.isalnum(table.view("<U1"))] = ord(" ")
    table[code_points("_ё")] = code_points("_е")
    return table
