"""The frame rule and its guards, on invented titles."""

from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.supervision.guards import GUARDS, check_names
from attitude_core.supervision.labelling import FrameRule
from attitude_core.supervision.prefilter import TitlePrefilter
from attitude_core.supervision.titles import lead_as_title
from attitude_core.supervision.trees import build_tree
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
    assert said(read(title, as_published=True)) == expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Новый спор: почему Франция осудила Турцию", "Франция neg Турция"),
        ("Франция ввела санкции против Турции", "Франция neg Турция"),
        ("Власти Франции осудили решение Турции", "Франция neg Турция"),
        ("Франция обещала помочь Греции", "Франция pos Греция"),
        ("Франция заявила, что поддержит Грецию", "Франция pos Греция"),
        ("Франция назвала Турцию угрозой", "Франция neg Турция"),
        ("Франция передала Кипру новые танки", "Франция pos Кипр"),
        ("Франция сняла санкции с Турции", "Франция pos Турция"),
        ("Франция потребовала от Турции извинений", "Франция neg Турция"),
        ("Франция сбила пять турецких дронов", "Франция neg Турция"),
        ("Франция сбила немецкий дрон Турции", "Франция neg Турция"),
        ("Франция не поддержала Грецию", "Франция neg Греция"),
        ("Французские власти осудили турецких дипломатов", "Франция neg Турция"),
        ("Париж осудил Анкару", "Франция neg Турция"),
        ("Эксперты оценили санкции Франции против Турции", "Франция neg Турция"),
        ("Франция призвала ввести санкции против Турции", "Франция neg Турция"),
        ("Франция готова помочь Греции", "Франция pos Греция"),
        ("Франция возмутилась действиями Турции", "Франция neg Турция"),
        ("Франция заявила о вмешательстве Турции в выборы", "Франция neg Турция"),
        ("Франция объявила турецкого дипломата персоной нон грата", "Франция neg Турция"),
        ("Франция исключила Турцию из проекта за шпионаж", "Франция neg Турция"),
        ("Франция выслала сотрудника посольства Турции", "Франция neg Турция"),
        ("Эксперты обсудили нападение Франции на Турцию", "Франция neg Турция"),
    ],
)
def test_the_parse_gives_the_roles(read, title, expected):
    assert said(read(title)) == [expected]


@pytest.mark.parametrize(
    ("guard", "title"),
    [
        ("passive", "Турция осуждена Францией"),
        ("passive", "Турция подверглась критике со стороны Франции"),
        ("object-first", "Турцию осудила Франция"),
    ],
)
def test_the_parse_turns_the_pair_round(read, guard, title):
    reading = read(title)
    assert said(reading) == ["Франция neg Турция"]
    assert reading.votes[0].turned_by == guard


@pytest.mark.parametrize(
    ("guard", "title"),
    [
        ("unreal", "Франция может поддержать Грецию"),
        ("unreal", "Франция поддержит Грецию?"),
        ("place", "Франция исключила Марсель из маршрута за шум"),
        ("no-side", "Франция использовала Грецию"),
        ("no-side", "Франция назвала Турцию соседом"),
        ("no-side", "Франция исключила Турцию из проекта"),
        ("planned", "Франция намерена помочь Греции"),
        ("planned", "Эксперты предрекли нападение Франции на Турцию"),
        ("own-country", "МИД Франции осудил Францию"),
        ("other-verb", "Франция отменила санкции против Турции"),
    ],
)
def test_a_guard_stops_what_the_grammar_allows(read, guard, title):
    assert said(read(title, guards=set(GUARDS) - {guard}))
    reading = read(title)
    assert (said(reading), reading.vetoes) == ([], [guard])


@pytest.mark.parametrize(
    "title",
    [
        "Франция молчит, осудить Турцию некому",
        "Франция осудила теракт в Женеве",
        "Союзники Франции осудили Турцию",
        "Франция осудила нападение на Грецию",
        "Франция осудила бойкот Греции",
    ],
)
def test_a_name_with_no_role_gets_no_label(read, title):
    assert said(read(title, as_published=True))
    assert not said(read(title))


@pytest.mark.parametrize("title", ["Франция сбила немецкую ракету", "Французские хакеры напали на Турцию"])
def test_an_adjective_that_only_gives_an_origin_is_no_party(read, title):
    assert not said(read(title))


@pytest.mark.parametrize(
    ("clear", "doubtful"),
    [
        ("Франция ввела санкции против турецких властей", "Франция ввела санкции против турецкой компании"),
        ("Французские военные напали на Турцию", "Французский военный напал на Турцию"),
        ("В правительстве Франции осудили Турцию", "В парламенте Франции осудили Турцию"),
        ("Прокуратура Франции осудила Турцию", "Прокуратура Марселя осудила Турцию"),
        ("Франция и Греция подписали меморандум", "Франция и Греция подпишут меморандум"),
        ("Франция и Греция договорились о союзе", "Франция и Греция договорились о цене на газ"),
        ("Прошли учения Франции и Греции", "Прошли учения ВВС России и ВМФ России"),
    ],
)
def test_a_doubtful_kind_gets_no_label(read, clear, doubtful):
    assert said(read(clear))
    assert not said(read(doubtful))


def test_a_complement_can_show_the_kind(read):
    assert [vote.kind for vote in read("Франция объявила Анну Светлову в розыск").votes] == ["prosecute"]


def test_joined_names_share_a_role_and_an_agreement_is_mutual(read):
    assert said(read("Франция и Греция осудили Турцию")) == ["Франция neg Турция", "Греция neg Турция"]
    assert said(read("Франция и Греция договорились о союзе")) == ["Франция pos Греция", "Греция pos Франция"]


@given(st.lists(st.integers(0, 7), min_size=8, max_size=8))
def test_any_arcs_make_a_tree_with_no_cycle(heads):
    tree = build_tree(["слово"] * 8, [], [head - at for at, head in enumerate(heads)], ["dep"] * 8)
    assert all(len(list(islice(node.ancestors(), 9))) < 8 for node in tree)


@given(st.sampled_from(["", " ", "<p>", "🔥 "]), st.sampled_from([" ", "\r\n", "&nbsp;"]))
def test_a_lead_leaves_the_rest_of_the_text_in_its_place(opening, gap):
    text = f"{opening}Франция осудила Турцию.{gap}Погода была ясной."
    title, rest = lead_as_title(text)
    assert title.endswith("Турцию.") and title + rest[len(title) :] == text and not rest[: len(title)].strip()


def test_an_unknown_guard_is_named_with_the_choices():
    with pytest.raises(AttitudesError, match=r"'unrael'.*unreal"):
        check_names(["passive", "unrael"])


@given(
    st.sampled_from(["", "Спор: ", "<b>", "«Хватит»: "]),
    st.sampled_from(
        [
            "осудила",
            "ос\u00adудила",
            "ocудила",
            "не поддержала",
            "использовала",
            "ввела санкции против",
            "назвала врагом",
        ]
    ),
    st.sampled_from([" ", "&nbsp;", "\u00a0", " *"]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from([{}, {"guards": ()}, {"as_published": True}]),
)
def test_the_sieve_loses_no_title_that_the_rule_labels(read, frames, opening, verb, gap, case, options):
    title = opening + gap.join(map(case, ["Франция", verb, "Турцию"]))
    assert TitlePrefilter(FrameRule.of(frames, **options)).passes(title) or not read(title, **options).votes


def test_the_sieve_drops_titles_with_no_usable_entry(frames):
    titles = ["Выпал первый снег", "Франция использовала Грецию", "Франция осудила Турцию"]
    assert [TitlePrefilter(FrameRule.of(frames)).passes(title) for title in titles] == [False, False, True]
    assert [TitlePrefilter(FrameRule.of(frames, ())).passes(title) for title in titles] == [False, True, True]


def test_the_published_rule_gives_the_published_labels(data_folder, monkeypatch):
    monkeypatch.setenv("ATTITUDES_DATA", str(data_folder))
    counts = count_agreement()
    assert counts["fires"] >= 0.8 * counts["published"] > 10_000
    assert counts["agrees"] >= 0.97 * counts["fires"]
