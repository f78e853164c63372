"""Sizes past which a record is rejected at once. Each is well above real news."""

MAX_DOCUMENT_CHARS = 1_000_000
MAX_SENTENCE_ENTITIES = 250
# A record of the longest document still fits when every character is escaped as \uXXXX.
MAX_RECORD_BYTES = 16 * 2**20
