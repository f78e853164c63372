from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.sources.news.dates import date_in_url, parse_date

MOSCOW = ZoneInfo("Europe/Moscow")
DAY = [
    "2024-05-13", "13.05.2024", "13.5.24", "13 мая 2024", "13 Мая 2024 г.", "13\xa0мая\xa02024 года", "2024/05/13",
    "13/05/2024", "5/13/2024", "13-May-24", "May 13th, 2024", "20240513", 20240513, "45425", "'13.05.2024",
    "понедельник, 13 мая 2024г.", "2024.05.13",
]  # fmt: skip
MOMENT = [
    "2024-05-13T14:30:00", "2024-05-13T11:30:00Z", "2024-05-13 16:30:00+05", "2024-05-13 11:30:00 UTC",
    "13.05.2024 14:30", "13 мая 2024 в 14:30", "14:30, 13 мая 2024", "14:30 13.05.2024", "14:30 13-05-2024",
    "13.05.2024 14:30 (МСК)", "13.05.2024 16:30 МСК+2", "Mon, 13 May 2024 11:30:00 GMT", "5/13/2024 2:30 PM",
    "Mon, 13 May 2024 07:30:00 -0400", "Mon May 13 11:30:00 +0000 2024", 1715599800, "1715599800", 1715599800000.0,
    1715599800 * 10**9, "45425,6041666667", "20240513143000", {"$date": "2024-05-13T11:30:00Z"},
]  # fmt: skip


@pytest.mark.parametrize(("values", "expected"), [(DAY, "00:00"), (MOMENT, "14:30")])
def test_ways_to_write_a_date(values, expected):
    parsed = [(value, str(parse_date(value, MOSCOW))) for value in values]
    assert parsed == [(value, f"2024-05-13 {expected}:00+03:00") for value in values]


@pytest.mark.parametrize(
    "value", ["вчера", "13 мая", "май 2024", "2024", "31.02.2024", "0001-01-01", 0, True, [], "13 мая 14:30", "1e999"]
)
def test_what_is_not_a_whole_date_is_not_guessed(value):
    assert parse_date(value, MOSCOW) is None


@given(st.datetimes(datetime(1974, 1, 1), datetime(2060, 1, 1)), st.sampled_from(["%d.%m.%Y", "%d %b %Y", "%d.%m.%y"]))
def test_dotted_and_worded_dates_are_day_first(moment, layout):
    moment = moment.replace(microsecond=0, fold=0, tzinfo=MOSCOW)
    assert parse_date(moment.strftime(layout + " %H:%M:%S"), MOSCOW) == moment


@given(st.text("0123456789./-:+ TZмаяpm²٣", max_size=30) | st.floats() | st.integers())
def test_any_value_gives_a_date_in_the_zone_or_none(value):
    date = parse_date(value, MOSCOW, "day-first")
    assert date is None or date.tzinfo is MOSCOW


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("/news/2024/05/13/x/", 13),
        ("/20240513/155.html", 13),
        ("/politics/13/05/2024/5cd9", 13),
        ("/a/2024-05-13-x", 13),
        ("/doc/20240513", None),
        ("/2024/13/45/", None),
        ("/2024/05/13-prichin", None),
    ],
)
def test_date_in_url(path, day):
    assert date_in_url("https://example.org" + path, MOSCOW) == (day and datetime(2024, 5, day, tzinfo=MOSCOW))


def test_slashed_dates_follow_the_file_the_url_or_the_option(read):
    rows = "date,url,text\n01/02/2024,{url},Раз\n{other},,Два\n"
    assert read("a.csv", rows.format(url="", other="13/02/2024"))[0].date.month == 2
    assert read("a.csv", rows.format(url="", other="02/13/2024"))[0].date.month == 1
    assert read("a.csv", rows.format(url="example.org/2024/01/02/x", other=""))[0].date.month == 1
    assert read("a.csv", rows.format(url="", other=""), date_order="day-first")[0].date.month == 2
    rejected, _ = read("a.csv", rows.format(url="", other=""))
    assert (rejected.reason, rejected.position) == ("ambiguous date", 2)
    assert "01/02/2024" in rejected.detail and "--date-order" in rejected.detail


def test_a_time_column_completes_the_date_in_the_given_zone(read):
    [document] = read("a.csv", "Дата;Время;Текст\n13.05.2024;9:30;Раз\n", timezone="Asia/Omsk")
    assert document.date.isoformat() == "2024-05-13T09:30:00+06:00"


def test_an_unreadable_date_is_reported_once_and_costs_no_document(read, caplog):
    documents = read("a.csv", "date,url,text\nвчера,,Раз\nдавно,,Два\nвчера,example.org/2024/05/13/x,Три\n")
    assert [document.date and document.date.day for document in documents] == [None, None, 13]
    assert ["'вчера' is not a date" in message for message in caplog.messages] == [True]
