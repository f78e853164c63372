"""The words of a text and their codes, looked up by hash, so that a word seen before makes no new string."""

from functools import cache, lru_cache

import numpy as np

from attitude_core.caches import register
from attitude_core.morphology.analyzer import LONGEST_WORD
from attitude_core.text.words import word_code

_SLOT_BITS = 19
_BASE, _MIXER = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93


class Lexicon:
    """Each word has one slot, and takes it from any other. Words with equal 64-bit hashes count as one."""

    def __init__(self, slot_bits: int = _SLOT_BITS) -> None:
        self._slot_bits = slot_bits
        self.clear()

    def __len__(self) -> int:
        return int(np.count_nonzero(self._entries[:, 1]))

    def clear(self) -> None:
        self._entries = np.zeros((1 << self._slot_bits, 2), np.int64)  # hash, code
        self._entries[0, 0] = -1  # a hash of zero would lead here
        self._words = np.empty(len(self._entries), object)

    def look_up(
        self, text: str, characters: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The words of a text, as an array of strings, and their codes. The first of its `characters` is a space."""
        hashes = _hashes(characters, starts, ends)
        slots, keys = (hashes >> 64 - self._slot_bits).astype(np.intp), hashes.view(np.int64)
        entries, words = self._entries.take(slots, axis=0), self._words.take(slots)
        codes, missing = entries[:, 1].copy(), np.flatnonzero(entries[:, 0] != keys)

        _, firsts, types = np.unique(keys[missing], return_index=True, return_inverse=True)
        new = missing[firsts]
        spelled = [text[start:end] for start, end in zip(starts[new].tolist(), ends[new].tolist(), strict=True)]
        words[missing] = np.array(spelled, object)[types]
        codes[missing] = np.fromiter(map(word_code, spelled), np.int64, len(new))[types]

        kept = new[ends[new] - starts[new] <= LONGEST_WORD]
        kept = kept[np.unique(slots[kept], return_index=True)[1]]
        self._entries[slots[kept]], self._words[slots[kept]] = np.stack([keys[kept], codes[kept]], axis=1), words[kept]
        return words, codes


@cache
def lexicon() -> Lexicon:
    return register(Lexicon())


def _hashes(characters: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each range as a polynomial in `_BASE`, modulo 2**64, from the differences of one running sum."""
    powers, inverses = _powers(len(characters).bit_length())
    sums = powers[: len(characters)] * characters
    sums.cumsum(out=sums)
    hashes: np.ndarray = (sums[ends - 1] - sums[starts - 1]) * inverses[starts] * np.uint64(_MIXER)
    return hashes


@lru_cache(2)
def _powers(length_bits: int) -> list[np.ndarray]:
    return [np.full(1 << length_bits, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64))]
