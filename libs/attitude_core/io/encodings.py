"""Telling how a text file is encoded."""

import charset_normalizer

HEAD_BYTES = 2**16
# KOI8-R is left out: on a short text it is taken for cp1251, and cp1251 for it.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1251", "cp866"]


def detect_encoding(head: bytes) -> str:
    """The encoding of a file that begins with `head`. Only those that Russian text is saved in are considered."""
    # A sample that is cut within a character would rule out the true encoding.
    cuts = (end for end in range(HEAD_BYTES - 4, 0, -4) if head[end : end + 2].isascii())
    match = charset_normalizer.from_bytes(head[: next(cuts, None)], cp_isolation=_ENCODINGS).best()
    return match.encoding if match else "utf_8"
