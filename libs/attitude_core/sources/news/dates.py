"""Dates as archives and spreadsheets write them.

Only whole dates are read. General parsers fill in what is missing from today's date, and take far longer.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from attitude_core.sources.options import DateOrder

_MONTH_NAMES = (
    "янв jan", "фев feb", "мар mar", "апр apr", "май мая мае may", "июн jun",
    "июл jul", "авг aug", "сен sep", "окт oct", "ноя нояб nov", "дек dec",
)  # fmt: skip
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NUMBER = re.compile(r"\d{5,19}(?:[.,]\d+)?")
_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?\(?(?P<zone>z|utc|gmt|msk|мск)\b\)?)?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d./-]))?"
)
_FILLER = re.compile(
    r"(?<![^\W\d])(?:года?|г|в|at|of|t|st|nd|rd|th|го|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|пн|вт|ср|чт|пт|сб|вс|понедельник|вторник|среда|четверг|пятница|суббота|воскресенье)(?![^\W\d])"
)
_PART = re.compile(r"\d+|[^\W\d_]+")
_EITHER_ORDER = re.compile(r"(?<![\d/:-])(\d\d?)([/-])(\d\d?)\2\d\d(?:\d\d)?(?!\d)")
_URL_DATES = (
    re.compile(r"(?<=[/=_-])(?P<y>(?:19|20)\d\d)([/_.-])(?P<m>\d\d?)\2(?P<d>\d\d?)(?=$|\2|[/_.?&#])"),
    re.compile(r"/(?P<d>\d\d)([/.-])(?P<m>\d\d)\2(?P<y>(?:19|20)\d\d)(?=[/_-]|$)"),
    # As the last part of a path, eight digits are more often an article's number.
    re.compile(r"/(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)/(?=[^/?#])"),
)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MOSCOW = ZoneInfo("Europe/Moscow")


class AmbiguousDateError(Exception):
    """01/02/2024 is one day in Moscow and another in New York."""


def parse_date(value: Any, zone: tzinfo, order: DateOrder | None = None) -> datetime | None:
    """The moment in `zone`, or None where the value is no date."""
    try:
        moment = _parse(value, order)
        # Databases write year 1 or 9999 for "unknown".
        if moment is None or not 1700 <= moment.year <= 2200:
            return None
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        return None


def date_in_url(url: str, zone: tzinfo) -> datetime | None:
    for pattern in _URL_DATES:
        if found := pattern.search(url):
            with suppress(ValueError):
                return datetime(int(found["y"]), int(found["m"]), int(found["d"]), tzinfo=zone)
    return None


def order_shown(value: Any) -> DateOrder | None:
    """13/05/2024 can be read in one way only, and so shows how its file is written."""
    if isinstance(value, str) and (found := _EITHER_ORDER.search(value)):
        first, second = int(found[1]), int(found[3])
        if min(first, second) <= 12 < max(first, second) <= 31:
            return "day-first" if first > second else "month-first"
    return None


def _parse(value: Any, order: DateOrder | None) -> datetime | None:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, dict) and len(value) == 1:  # MongoDB's {"$date": ...}
        return _parse(value.get("$date") or value.get("$numberLong") or value.get("$numberInt"), order)
    written = str(value).strip().lstrip("'")
    if _NUMBER.fullmatch(written):
        return _from_number(written.replace(",", "."))
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        return _from_words(" ".join(written.lower().split()), order) if len(written) < 100 else None


def _from_number(digits: str) -> datetime | None:
    number, whole = float(digits), digits.partition(".")[0]
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(whole) in (8, 14) and whole.startswith(("19", "20")):
        return datetime.fromisoformat(f"{whole[:8]}T{whole[8:] or '00'}")
    if len(whole) < 9:
        return None
    while number >= 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return _UNIX_EPOCH + timedelta(seconds=number)


def _from_words(written: str, order: DateOrder | None) -> datetime | None:
    clock = _CLOCK.search(written)
    if clock:
        written = f"{written[: clock.start()]} {written[clock.end() :]}"
    parts = _PART.findall(_FILLER.sub(" ", written))
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        year, month, day = parts
    else:
        day, month, year = parts
        if not day.isdigit():
            day, month = month, day
        elif _EITHER_ORDER.search(written) and int(day) != int(month):
            order = order_shown(written) or order
            if order is None and max(int(day), int(month)) <= 12:
                raise AmbiguousDateError
            if order == "month-first":
                day, month = month, day
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year
    midnight = datetime(int(year), _MONTHS.get(month[:3]) or int(month), int(day))
    return datetime.combine(midnight, _time(clock)) if clock else midnight


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone: tzinfo | None = None
    if clock["zone"] in ("msk", "мск") and not clock["sign"]:
        zone = _MOSCOW
    elif clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        # Russian zones are counted from Moscow: МСК+2 is Yekaterinburg.
        base = timedelta(hours=3 if clock["zone"] in ("msk", "мск") else 0)
        zone = timezone(base - offset if clock["sign"] == "-" else base + offset)
    elif clock["zone"]:
        zone = UTC
    microsecond = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, zone)
