"""Sizes past which a record is rejected at once. Each is well above real news."""

MAX_DOCUMENT_CHARS = 1_000_000
MAX_SENTENCE_ENTITIES = 250
# A record of the longest document still fits when every character is escaped as \uXXXX.
MAX_RECORD_BYTES = 16 * 2**20
# A feed is parsed whole.
MAX_FEED_BYTES = 64 * 2**20
# A file may unpack to so many bytes, and so many times its own size besides. News packs to a fifth or a tenth.
MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO = 256 * 2**20, 200
