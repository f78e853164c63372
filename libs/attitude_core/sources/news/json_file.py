"""A JSON file of any size, one record at a time: a list, a list inside an object, or a Telegram export."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from attitude_core.io.delimited import fold_heading
from attitude_core.io.encodings import HEAD_BYTES
from attitude_core.io.faults import REJECTED_RECORD_CHARS, Fault, FileError, has_surrogates, too_long, undecodable
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news import telegram
from attitude_core.sources.news.columns import find_columns
from attitude_core.sources.news.json_lines import LENIENT, as_row
from attitude_core.sources.news.records import PRIVATE_CHAT, Row
from attitude_core.sources.news.streams import OpenText
from attitude_core.sources.options import ReadOptions

_CHAT_LISTS = {"chats", "leftchats"}
_RECORD_LISTS = {
    "articles", "data", "docs", "documents", "entries", "items", "list", "messages", "news", "posts", "records",
    "response", "result", "results", "rows", "данные", "новости", "статьи",
}  # fmt: skip
_NOT_PADDING = re.compile(r"[^ \t\r\n\ufeff\x00\x1a]")
_STRUCTURE = re.compile(r'["\[\]{}]')
_STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.S)
_TOO_LONG = object()


class _Item(NamedTuple):
    """`owner` is the object whose list the item is in. It fills up as the file is read."""

    value: Any
    raw: str
    owner: dict[str, Any]


def read_json(open_text: OpenText, options: ReadOptions) -> Iterator[Row | Fault]:
    with open_text() as text:
        owner: dict[str, Any] | None = None
        chat: dict[str, Any] | None = None
        for position, item in enumerate(Walker(text, options).items(), 1):
            if item.owner is not owner:
                owner = item.owner
                chat = None
            if "messages" in item.owner:
                chat = chat or (item.owner if "type" in item.owner else _whole_owner(open_text, options, position))
            if chat and telegram.is_private(chat) and not options.private_chats:
                yield Fault(position, PRIVATE_CHAT, "give --private-chats to read it", "")
            elif item.value is _TOO_LONG:
                yield too_long(position, item.raw)
            elif has_surrogates(item.raw):
                yield undecodable(position, item.raw)
            elif chat and telegram.is_message(item.value, item.owner):
                yield telegram.read_message(position, item.value, item.raw, chat)
            else:
                yield as_row(position, _named(item), item.raw)


def _named(item: _Item) -> Any:
    """pandas' layout `split` has each row as a list, and the names apart."""
    names = item.owner.get("columns")
    if isinstance(item.value, list) and isinstance(names, list) and len(names) == len(item.value):
        return dict(zip(map(str, names), item.value, strict=True))
    return item.value


def is_container_name(folded: str) -> bool:
    return folded in _RECORD_LISTS or folded in _CHAT_LISTS


def _whole_owner(open_text: OpenText, options: ReadOptions, position: int) -> dict[str, Any]:
    """A file saved again with sorted keys names its channel only after the messages."""
    with open_text() as text:
        owner: dict[str, Any] = {}
        for number, item in enumerate(Walker(text, options).items(), 1):
            if number == position:
                owner = item.owner
            elif number > position and item.owner is not owner:
                break
        return owner


class Walker:
    """Steps through the containers around the records, and leaves each record to the standard decoder."""

    def __init__(self, text: TextIO, options: ReadOptions) -> None:
        self._text = text
        self._options = options
        self._buffer = ""
        self._at = 0
        self._lines_dropped = 0

    def items(self) -> Iterator[_Item]:
        while opening := self._peek():
            if opening not in "[{":
                raise self._invalid("expecting a record or a list of records")
            yield from self._list({}) if opening == "[" else self._object()

    def names(self) -> Iterator[str]:
        """Stops before each value of the object that opens here. The caller reads it with `raw` or `names`."""
        if self._peek() != "{":
            raise self._invalid("expecting an object")
        for _ in self._members("}"):
            yield self._key()[0]

    def raw(self) -> str | None:
        """The value that begins here as it is written, or None if it is too long."""
        value, raw = self._value()
        return None if value is _TOO_LONG else raw

    def opens_object(self) -> bool:
        return self._peek() == "{"

    def at_end(self) -> bool:
        return not self._peek()

    def _key(self) -> tuple[str, str]:
        if self._peek() != '"':
            raise self._invalid("expecting a name in double quotes")
        key, raw_key = self._value()
        if key is _TOO_LONG or self._peek() != ":":
            raise self._invalid("expecting ':'")
        self._at += 1
        return key, raw_key

    def _list(self, owner: dict[str, Any]) -> Iterator[_Item]:
        for _ in self._members("]"):
            yield _Item(*self._value(), owner)

    def _object(self, of_chats: bool = False) -> Iterator[_Item]:
        """The records in an object's lists or, where it has no such list, the object as a record."""
        fields: dict[str, Any] = {}
        raw_fields = []
        is_record, size = True, 0
        for _ in self._members("}"):
            key, raw_key = self._key()
            name, opening = fold_heading(key), self._peek()
            holds_records = is_container_name(name) and opening in ("[", "{")
            if holds_records and not find_columns(fields, self._options).text:
                is_record = False
                if opening == "{":
                    yield from self._object(of_chats=name in _CHAT_LISTS)
                elif of_chats:
                    for _ in self._members("]"):
                        yield from self._object() if self._peek() == "{" else [_Item(*self._value(), fields)]
                else:
                    fields[key] = []
                    yield from self._list(fields)
                continue
            value, raw = self._value()
            if size <= MAX_RECORD_BYTES:
                fields[key] = value
                raw_fields.append(f"{raw_key}: {raw}")
            size += MAX_RECORD_BYTES + 1 if value is _TOO_LONG else len(raw_key) + len(raw)
        if is_record or any(isinstance(fields[name], str) for name in find_columns(fields, self._options).text):
            yield _Item(fields if size <= MAX_RECORD_BYTES else _TOO_LONG, "{" + ", ".join(raw_fields) + "}", {})

    def _members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the container that opens here."""
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() == ",":
                self._at += 1
            elif self._peek() != closing:
                raise self._invalid(f"expecting ',' or '{closing}'")
        self._at += 1

    def _value(self) -> tuple[Any, str]:
        self._peek()
        while True:
            start = self._at
            try:
                value, end = LENIENT.raw_decode(self._buffer, start)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - len("-Infinity")
                if cut_short and len(self._buffer) - start > MAX_RECORD_BYTES:
                    beginning = self._buffer[start : start + REJECTED_RECORD_CHARS]
                    self._skip_value()
                    return _TOO_LONG, beginning
                if not cut_short or not self._read_more():
                    self._at += error.pos - start
                    raise self._invalid("the file ends early" if cut_short else error.msg) from error
            except (ValueError, RecursionError) as error:
                raise self._invalid(str(error)) from error
            else:
                # A number at the buffer's end may go on in the next piece.
                if end + 2 < len(self._buffer) or not self._read_more():
                    raw = self._buffer[self._at : self._at + end - start]
                    self._at += end - start
                    return value, raw

    def _skip_value(self) -> None:
        depth = 0
        while True:
            while not (mark := _STRUCTURE.search(self._buffer, self._at)):
                self._at = len(self._buffer)
                self._require_more()
            self._at = mark.end()
            if mark[0] == '"':
                self._skip_string()
            else:
                depth += 1 if mark[0] in "[{" else -1
            if depth <= 0:
                return

    def _skip_string(self) -> None:
        while body := _STRING_BODY.match(self._buffer, self._at):
            self._at = body.end()
            if self._buffer.startswith('"', self._at):
                self._at += 1
                return
            self._require_more()

    def _peek(self) -> str:
        """The next character that isn't padding, or "" at the end of the file."""
        while not (found := _NOT_PADDING.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _read_more(self) -> bool:
        self._lines_dropped += self._buffer.count("\n", 0, self._at)
        rest = self._buffer[self._at :]
        # Doubling keeps the repeated attempts at a long record linear in its length.
        more = self._text.read(max(HEAD_BYTES // 8, len(rest)))
        self._buffer, self._at = rest + more, 0
        return bool(more)

    def _require_more(self) -> None:
        if not self._read_more():
            raise self._invalid("the file ends early")

    def _invalid(self, cause: str) -> FileError:
        line = self._lines_dropped + self._buffer.count("\n", 0, self._at) + 1
        near = self._buffer[max(0, self._at - 20) : self._at + 20]
        cause = cause if self._at < len(self._buffer) else "the file ends early"
        return FileError(f"is not valid JSON at line {line}, near {near!r}: {cause}. Mend it or export it again.")
