"""A text's MinHash over runs of three words. Signatures are stored, so all of this is part of the store's format."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from zlib import crc32

import numpy as np

from attitude_core.arrays import code_points
from attitude_core.io.batching import batched_by_size
from attitude_core.text.notices import without_notices

HASHES = 64
# Outlets retitle what they reprint, so a title counts only where the text is too short to speak for itself.
MIN_TEXT_WORDS = 30
SIGNED_CHARS = 200_000
# The hashes of this many words fit in the processor's cache.
_BATCH_WORDS = 2_000

_MARKUP = re.compile(r"<[^<>]{1,500}>|&\w{2,8};")
_draws = np.random.RandomState(1)  # NumPy promises that this generator's numbers never change
_FACTORS = 2 * _draws.randint(0, 2**31, (HASHES, 1), np.uint32) + 1  # odd, so that each is a permutation
_OFFSETS = _draws.randint(0, 2**32, (HASHES, 1), np.uint32)


def signatures(articles: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    """For each title and text, the low 16 bits of each minimum."""
    for batch in batched_by_size((_signed_words(*article) for article in articles), len, _BATCH_WORDS):
        yield from _minimums(batch)


def _signed_words(title: str, text: str) -> list[bytes]:
    found = words(without_notices(text[:SIGNED_CHARS]))  # a shared legal banner makes no reprint
    if len(found) < MIN_TEXT_WORDS:
        found = words(title) + found or [f"{title} {text}".encode()]
        found += [b""] * (3 - len(found))
    return found


def _minimums(texts: list[list[bytes]]) -> Iterator[bytes]:
    ends = np.cumsum([len(text) for text in texts])
    hashes = np.fromiter(map(crc32, chain.from_iterable(texts)), np.uint32, ends[-1])
    shingles = hashes[:-2] * np.uint32(0x9E3779B1) + hashes[1:-1] * np.uint32(0x85EBCA77) + hashes[2:]
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):  # MurmurHash3's last step
        shingles = (shingles ^ shingles >> shift) * np.uint32(factor)
    permuted = _FACTORS * shingles
    permuted += _OFFSETS
    # Every second range is the two runs that straddle two texts.
    bounds = np.column_stack([np.append(0, ends[:-1]), ends - 2]).ravel()[:-1]
    return map(np.ndarray.tobytes, np.minimum.reduceat(permuted, bounds, axis=1)[:, ::2].T.astype("<u2"))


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
