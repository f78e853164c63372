"""All news here is invented."""

from datetime import UTC, date, datetime

import pytest

from attitude_core.store.alarms import find_alarms, tally
from attitude_core.store.versions import Version, assign_ids, is_same_article
from tests.store.test_reprints import story

DAY, NEXT, NOON = date(2024, 5, 13), date(2024, 5, 14), datetime(2024, 5, 13, 12, tzinfo=UTC)
SHORT = "Франция осудила Турцию."


def one(text, title="", day=None, date=None, file=None):
    return Version(None, hash(text), title, text, day, date, {file} if file else set())


CASES = {
    "a corrected word": (one(SHORT), one("Франция поддержала Турцию."), True),
    "an added paragraph": (one(story(1), day=DAY), one(story(2) + " " + story(1), day=NEXT), True),
    "a stub that grew": (one(SHORT[:-3]), one(f"{SHORT} {story(1)}"), True),
    "rewritten under its title": (one(story(1), "Встреча", DAY), one(story(2), "Встреча", DAY), True),
    "rewritten at its moment": (one(story(1), "", DAY, NOON), one(story(2), "", DAY, NOON), True),
    "two rows of one moment": (one(story(1), "", DAY, NOON, "a"), one(story(2), "", DAY, NOON, "a"), False),
    "a section's address": (one(SHORT), one("Чили осудила Перу."), False),
    "a row number": (one(SHORT, day=DAY), one("Франция осудила Кипр.", day=date(2019, 1, 1)), False),
    "a live page": (one(story(1), "Онлайн", DAY), one(story(2), "Онлайн", NEXT), False),
    "an error page": (one(story(1), "", DAY, NOON), one("Страница не найдена", "", DAY, NOON), False),
    "news that starts with a number": (one("400 человек пришли"), one("Человек 400 пришли"), True),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_the_same_article(case):
    old, new, expected = CASES[case]
    assert is_same_article(old, new) == is_same_article(new, old) == expected


def test_the_first_article_keeps_the_id_and_an_edit_finds_its_own():
    ids = [doc_id for _, doc_id in assign_ids("id-1", map(one, [story(1), story(2), story(1) + " Ещё.", story(2)]))]
    assert ids[0] == ids[2] == "id-1" != ids[1] == ids[3]


def test_a_deleted_row_does_not_keep_out_another_days_row():
    deleted = Version("id-1", None, day=DAY, gone=True, deleted=True)
    (_, same), (_, other) = assign_ids("id-1", [deleted, one(story(1), day=DAY), one(story(2), day=NEXT)])
    assert same == "id-1" != other


@pytest.mark.parametrize(
    ("symptom", "bad", "good", "limit", "is_raised"),
    [
        ("were rejected", 9, 1, None, True),
        ("were rejected", 9, 1, 1, False),
        ("were rejected", 2, 1, None, False),
        ("were rejected", 1, 0, None, True),
        ("were rejected", 10, 30, None, True),
        ("were rejected", 1, 10, 0.05, True),
        ("have no Russian text", 300, 0, None, True),
        ("have no Russian text", 30, 70, None, False),
        ("name nobody", 10, 2, None, True),
        ("name nobody", 3, 0, None, False),
    ],
)
def test_when_an_alarm_is_raised(symptom, bad, good, limit, is_raised):
    flagged = tally((symptom, None, "file", version) for version in range(bad))
    alarms = find_alarms(flagged, {("source", "file"): bad + good}, {("source", "file"): good}, limit)
    assert bool(alarms) == is_raised
