"""From a row of any format to a document."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from attitude_core.io.encodings import is_garbled
from attitude_core.io.faults import Fault, FileError, has_surrogates
from attitude_core.limits import MAX_DOCUMENT_CHARS
from attitude_core.sources.news import identity
from attitude_core.sources.news.columns import Columns, find_columns, listed
from attitude_core.sources.news.dates import AmbiguousDateError, date_in_url, order_shown, parse_date
from attitude_core.sources.news.files import partition_values, readable_name
from attitude_core.sources.news.privacy import is_private_column, other_columns
from attitude_core.sources.news.records import Document, Row
from attitude_core.sources.news.streams import DAMAGE
from attitude_core.sources.options import DateOrder, ReadOptions

logger = logging.getLogger(__name__)

_PLACEHOLDERS = {"", "-", "–", "—", "?", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "\\n", "нет", "н/д", "#н/д"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d\b[^./]*")
_WHOLE_NUMBER = re.compile(r"(\d{1,15})[.,]0+")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+", re.I)


class DocumentBuilder:
    """`read_rows` starts the file again. It is called only when a date could be read in two ways."""

    def __init__(self, file: str, options: ReadOptions, read_rows: Callable[[], Iterator[Row | Fault]]) -> None:
        self._file = file
        self._options = options
        self._read_rows = read_rows
        self._zone = ZoneInfo(options.timezone)
        folders = partition_values(file)
        folder_columns = find_columns(folders, options)
        self._folder_source = _label(folders, folder_columns.source)
        self._folder_date = _first(folders, folder_columns.date)
        self._warned_of_date = False
        self._find_columns = lru_cache(256)(
            lambda names, fixed: find_columns(names, ReadOptions() if fixed else options)
        )

    def build(self, row: Row) -> Document | Fault:
        fields = row.fields
        columns = self._columns(row)
        title, text = _prose(fields, columns.title, numbers=True), _prose(fields, columns.text)
        if title is None or text is None:
            return row.fault("not text", f"the {'title' if title is None else 'text'} is not a string")
        if (length := len(title) + len(text)) > MAX_DOCUMENT_CHARS:
            return row.fault("too long", f"{length:,} characters, and the limit is {MAX_DOCUMENT_CHARS:,}")
        if not columns.text and _has_other_prose(fields, columns, title):
            return row.fault("no text column", f"the record has {listed(fields)}. Name one with --text-column")
        if not text.strip() and not title.strip():
            return row.fault("empty", "the record has neither title nor text")
        if is_garbled(text or title):
            return row.fault("bad encoding", "the letters are garbled. Save the file as UTF-8, or give --encoding")

        url = _label(fields, columns.url)
        address = identity.parse_url(url) if url else None
        source = self._source(fields, columns, address)
        try:
            date = self._date(row, columns, url)
        except AmbiguousDateError:
            detail = f"{_first(fields, columns.date)!r} may be day-first or month-first. Say which with --date-order"
            return row.fault("ambiguous date", detail)

        if address and address.page:
            doc_id = identity.id_from_page(address.page)
        elif (owner := row.channel or source) and (own_id := _own_id(fields, columns.id)):
            doc_id = identity.id_from_source(owner, own_id)
        else:
            doc_id = identity.id_from_content(title, text, source, date)
        others = other_columns(fields, _other_names(tuple(fields), columns))
        return Document(doc_id, url, title, text, date, source, self._file, others or None)

    def source(self, row: Row) -> str | None:
        url = _label(row.fields, (columns := self._columns(row)).url)
        return self._source(row.fields, columns, identity.parse_url(url) if url else None)

    def _source(self, fields: dict[str, Any], columns: Columns, address: identity.Address | None) -> str | None:
        source = _label(fields, columns.source) or self._folder_source
        if source is None:
            return address.source if address else None
        site = identity.parse_url(source) if source.startswith("http") else None
        return site.source if site else source

    def _columns(self, row: Row) -> Columns:
        return self._find_columns(tuple(row.fields), row.fixed)

    def _date(self, row: Row, columns: Columns, url: str | None) -> datetime | None:
        unread = None
        for name in columns.date:
            value = row.fields[name]
            if _is_blank(value):
                continue
            if columns.time and name not in columns.time:
                value = _with_time(value, _first(row.fields, columns.time))
            if date := self._parse_date(value, url):
                return date
            unread = unread or value
        date = date_in_url(url, self._zone) if url else None
        if date is None and self._folder_date:
            date = parse_date(self._folder_date, self._zone, self._options.date_order or "day-first")
        if date is None and unread and not self._warned_of_date:
            self._warned_of_date = True
            message = "%s, record %d: %.60r is not a date. Such documents are scored without one."
            logger.warning(message, readable_name(self._file), row.position, unread)
        return date

    def _parse_date(self, value: Any, url: str | None) -> datetime | None:
        try:
            return parse_date(value, self._zone, self._options.date_order)
        except AmbiguousDateError:
            if self._order_in_file:
                return parse_date(value, self._zone, self._order_in_file)
            day = date_in_url(url or "", self._zone)
            for date in parse_date(value, self._zone, "day-first"), parse_date(value, self._zone, "month-first"):
                if date and day and date.date() == day.date():
                    return date
            raise

    @cached_property
    def _order_in_file(self) -> DateOrder | None:
        orders: set[DateOrder | None] = set()
        # Damage further on is for the main pass to report, when it has given the records before it.
        with suppress(FileError, UnicodeError, *DAMAGE):
            for row in self._read_rows():
                if isinstance(row, Row):
                    orders.update(order_shown(row.fields[name]) for name in self._columns(row).date)
        orders.discard(None)
        return orders.pop() if len(orders) == 1 else None


@lru_cache(256)
def _other_names(names: tuple[str, ...], columns: Columns) -> list[str]:
    others = (name for name in names if name not in columns.names() and 0 < len(name) <= 60)
    return [name for name in others if not is_private_column(name) and not has_surrogates(name)]


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _PLACEHOLDERS
    return value is None or value != value  # NaN is how pandas writes an empty cell


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if not _is_blank(fields[name]):
            return fields[name]
    return None


def _prose(fields: dict[str, Any], names: tuple[str, ...], numbers: bool = False) -> str | None:
    """The first of these columns that has words in it, as it is. None where it holds something other than text."""
    for name in names:
        value = fields[name]
        if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
            value = "\n".join(value)
        elif isinstance(value, dict) and "rendered" in value:  # WordPress
            value = value["rendered"]
        if isinstance(value, str):
            if value and not value.isspace():
                return _without_surrogates(value)
        elif numbers and type(value) is int:
            return str(value)
        elif not _is_blank(value):
            return None
    return ""


def _without_surrogates(text: str) -> str:
    """Half of an emoji, left where a program cut the text, becomes a space so that offsets stay as they were."""
    return _SURROGATE.sub(" ", text) if len(text) <= MAX_DOCUMENT_CHARS and has_surrogates(text) else text


def _label(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    value = _first(fields, names)
    if isinstance(value, dict):
        value = value.get("name") or value.get("title") or value.get("href")
    if isinstance(value, str):
        return _without_surrogates(value).strip()
    return str(value) if type(value) is int else None


def _own_id(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    value = _first(fields, names)
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal | UUID):
        return None
    written = str(value).strip()
    # A long id that went through a spreadsheet or a float has lost the digits that told it from its neighbours.
    if _ROUNDED_NUMBER.fullmatch(written) or (isinstance(value, float) and abs(value) >= 2**53):
        return None
    whole = _WHOLE_NUMBER.fullmatch(written)
    return whole[1] if whole else written


def _with_time(day: Any, clock: Any) -> Any:
    is_clock = isinstance(clock, time) or (isinstance(clock, str) and _TIME_OF_DAY.fullmatch(clock.strip()))
    return f"{day} {clock}" if is_clock and ":" not in str(day) and not str(day).isdigit() else day


def _has_other_prose(fields: dict[str, Any], columns: Columns, title: str) -> bool:
    """Scoring the title alone would hide that the body is there under a name we don't know."""
    known = columns.names()
    others = (value for name, value in fields.items() if name not in known and isinstance(value, str))
    return any(len(value) > len(title) and " " in value for value in others)
