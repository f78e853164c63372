"""The frame rule and its guards, on invented titles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.supervision.guards import GUARDS, check_names
from attitude_core.supervision.prefilter import TitlePrefilter
from benchmarks.rules import count_agreement


def said(reading):
    return [f"{reading.entities[v.subject].name} {v.label} {reading.entities[v.object].name}" for v in reading.votes]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Франция осудила Турцию", ["Франция neg Турция"]),
        ("Франция поддержит Грецию", ["Франция pos Греция"]),
        ("Франция не поддержала Грецию", ["Франция neg Греция"]),
        ("Франция не осудила Турцию", ["Франция pos Турция"]),
        ("Франция обрушилась с критикой на Турцию", ["Франция neg Турция"]),
        ("Франция осудила поддержку Турции", ["Франция neg Турция"]),
        ("Франция и Греция осудили Турцию", ["Греция neg Турция"]),
        ("Турция осуждена Францией", ["Турция neg Франция"]),
        ("Франция начала переговоры с Турцией", []),
        ("Россия поддержала РФ", []),
    ],
)
def test_the_published_rule(read, title, expected):
    assert said(read(title, ())) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Новый спор: почему Франция осудила Турцию", "Франция neg Турция"),
        ("Франция ввела санкции против Турции", "Франция neg Турция"),
        ("Власти Франции осудили решение Турции", "Франция neg Турция"),
        ("Франция намерена помочь Греции", "Франция pos Греция"),
        ("Франция не поддержала Грецию", "Франция neg Греция"),
    ],
)
def test_the_guards_let_plain_titles_through(read, title, expected):
    assert said(read(title)) == [expected]


@pytest.mark.parametrize(
    ("guard", "title"),
    [
        ("passive", "Турция осуждена Францией"),
        ("passive", "Турция подверглась критике со стороны Франции"),
        ("object-first", "Турцию осудила Франция"),
    ],
)
def test_a_guard_turns_the_pair_round(read, guard, title):
    reading = read(title)
    assert said(reading) == ["Франция neg Турция"]
    assert reading.votes[0].turned_by == guard


@pytest.mark.parametrize(
    ("guard", "title"),
    [
        ("clause", "Франция молчит, осудить Турцию некому"),
        ("unreal", "Франция может поддержать Грецию"),
        ("unreal", "Франция поддержит Грецию?"),
        ("place", "Франция осудила теракт в Женеве"),
        ("not-the-actor", "Союзники Франции осудили Турцию"),
        ("no-side", "Франция использовала Грецию"),
        ("other-verb", "Франция сняла санкции с Турции"),
        ("not-the-target", "Франция осудила нападение на Грецию"),
    ],
)
def test_a_guard_stops_what_the_published_rule_gets_wrong(read, guard, title):
    assert said(read(title, ()))
    reading = read(title)
    assert (said(reading), reading.vetoes) == ([], [guard])


def test_an_unknown_guard_is_named_with_the_choices():
    with pytest.raises(AttitudesError, match=r"'pasive'.*passive"):
        check_names(["pasive"])


@given(
    st.sampled_from(["", "Спор: ", "<b>", "«Хватит»: "]),
    st.sampled_from(["осудила", "ос\u00adудила", "ocудила", "не поддержала", "использовала", "ввела санкции против"]),
    st.sampled_from([" ", "&nbsp;", "\u00a0", " *"]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from([(), tuple(GUARDS)]),
)
def test_the_sieve_loses_no_title_that_the_rule_labels(read, frames, opening, verb, gap, case, guards):
    title = opening + gap.join(map(case, ["Франция", verb, "Турцию"]))
    assert TitlePrefilter(frames, guards).passes(title) or not read(title, guards).votes


def test_the_sieve_drops_titles_with_no_usable_entry(frames):
    titles = ["Выпал первый снег", "Франция использовала Грецию", "Франция осудила Турцию"]
    assert [TitlePrefilter(frames, GUARDS).passes(title) for title in titles] == [False, False, True]
    assert [TitlePrefilter(frames, ()).passes(title) for title in titles] == [False, True, True]


def test_the_published_rule_gives_the_published_labels(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    counts = count_agreement()
    assert counts["fires"] >= 0.8 * counts["published"] > 10_000
    assert counts["agrees"] >= 0.97 * counts["fires"]
