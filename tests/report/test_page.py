"""The page as an analyst uses it. `opened` fails on any network request or console error."""

import csv
from collections import Counter
from datetime import date
from itertools import combinations

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from attitude_core.export import export_table
from attitude_core.export.selection import Selection
from benchmarks.browser import PATIENCE_MS, PHONE, opened

pytestmark = pytest.mark.slow
PAIR = "Анна Светлова", "Вельтранс"
TABS = "Graph", "Entity", "Changes", "Tone", "Compare", "About"
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def page(browser, folder):
    with opened(browser, folder / "report.html") as page:
        yield page


@pytest.fixture
def exported(folder, tmp_path):
    def rows(table, **selection):
        file = tmp_path / "table.parquet"
        export_table(folder / "store", table, file, folder / "aliases.csv", selection=Selection(**selection))
        return pq.read_table(file).to_pylist()

    return rows


def of_pair(rows):
    return [row for row in rows if (row["subject"], row["object"]) == PAIR]


def show(page, tab):
    page.click(f"nav >> text={tab}")


def choose(page, **filters):
    for name, option in filters.items():
        page.locator("#filters").get_by_label(name).select_option(label=option)


def click_middle(page, path):
    """The middle of a curve's box may be off the curve."""
    path.scroll_into_view_if_needed()
    point = path.evaluate(
        """(path) => {
            const { x, y } = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM());
            return [x, y];
        }"""
    )
    page.mouse.click(*point)


def click_edge(page, subject, target):
    click_middle(page, page.get_by_role("button", name=f"{subject} → {target}:").locator(".halo"))


def texts(page, selector):
    page.wait_for_selector(".sentences:not([aria-busy])", state="attached")
    return page.locator(selector).all_text_contents()


def test_edges_and_their_sentences_agree_with_export_under_each_filter(page, exported):
    cases = [
        ({}, {}, (9, 11)),
        ({"Source": "Берег"}, {"sources": ("Берег",)}, (1, 3)),
        ({"Confidence": "70% or more"}, {"min_confidence": 0.7}, (9, 10)),
        ({"From": "Feb 2024", "To": "May 2024"}, {"since": date(2024, 2, 1), "until": date(2024, 5, 31)}, (1, 3)),
    ]
    for filters, selection, (pos, neg) in cases:
        choose(page, **filters)
        totals = Counter()
        for row in exported("pairs", **selection):
            totals.update({(row["subject"], row["object"], label): row[label] for label in ("pos", "neg")})
        assert (totals[*PAIR, "pos"], totals[*PAIR, "neg"]) == (pos, neg)
        assert set(texts(page, ".edge title")) == {
            f"{one} → {other}: {totals[one, other, 'pos']} for, {totals[one, other, 'neg']} against"
            for one, other, _ in totals
        }

        click_edge(page, *reversed(PAIR))
        expect(page.locator("aside h2")).to_have_text("Вельтранс → Анна Светлова")
        click_edge(page, *PAIR)
        assert texts(page, ".forward .chip") == [f"For {pos}", f"Against {neg}"]
        assert texts(page, ".reverse") == ["The other direction: 0 for, 3 against"]
        stories = {}
        for row in sorted(of_pair(exported("attitudes", **selection)), key=lambda row: str(row["date"])):
            stories.setdefault(row["story"], row["evidence"][0]["text"])
        assert sorted(texts(page, ".quote blockquote")) == sorted(stories.values())
        if filters:
            page.click("text=Reset")


def test_a_bar_opens_its_sentences_with_both_ends_marked(page, exported):
    page.get_by_role("button", name="Apr 2024, Against").click()
    expect(page.locator(".sentences h3")).to_contain_text("Against, Apr 2024: 1 story")
    [row] = of_pair(exported("attitudes", since=date(2024, 4, 1), until=date(2024, 4, 30)))
    assert texts(page, ".quote blockquote") == [row["evidence"][0]["text"]]
    assert texts(page, ".quote mark.subject") + texts(page, ".quote mark.object") == ["Мэрия", "Вельтранс"]
    assert texts(page, ".quote .facts") == [f"Against · {row['date'].day} Apr 2024 · Берег · confidence 95%"]
    assert page.get_attribute(".quote a", "href") == row["url"]


def test_search_finds_an_entity_with_its_friends_and_foes(page):
    page.fill("#search input", "атлантида")
    expect(page.locator("#search .suggestions")).to_contain_text("No such entity")
    page.fill("#search input", "вельтр")
    page.keyboard.press("Enter")
    expect(page.locator("h2.entity")).to_contain_text("Вельтранс")
    assert texts(page, "section:has(h3:text-is('Is against')) .row") == ["Анна Светлова−3"]
    assert texts(page, "section:has(h3:text-is('Is opposed by')) .row") == ["Анна Светлова+9−11", "Норвель+2−2"]
    assert texts(page, "section.tone .chip") == ["Positive 11", "Negative 13", "Neutral 3"]
    page.get_by_label("People").uncheck()
    assert set(texts(page, "main .row .name")) == {"Норвель"}


def test_changes_rank_a_turn_of_many_stories_above_a_turn_of_few(page):
    show(page, "Changes")
    rows = texts(page, ".list .name")
    assert rows[0] == "Анна Светлова → ВельтрансTurned against"
    assert "Норвель → ВельтрансTurned against · may be chance" in rows[1:]


def test_each_source_has_a_sankey_that_agrees_with_export(page, exported):
    show(page, "Tone")
    words = {"pos": "Positive", "neg": "Negative", "neu": "Neutral"}
    for side, source in enumerate(("Вестник", "Берег")):
        stories = {(row["entity"], row["label"], row["story"]) for row in exported("entities", sources=(source,))}
        expected = {f"{name}, {words[label]}: {n}" for (name, label), n in Counter(own[:2] for own in stories).items()}
        diagram = page.locator(".diagram").nth(side)
        assert {title.rpartition(" ")[0] for title in diagram.locator("title").all_text_contents()} == expected
    diagram.get_by_role("button", name="Вельтранс, Positive").press("Enter")
    expect(page.locator("aside .scope")).to_contain_text("Берег")
    assert texts(page, ".sentences h3") == ["Positive: 1 story"]
    assert texts(page, ".quote mark") == ["Вельтранс"]


def test_two_sources_or_periods_are_compared(page):
    def listed(heading):
        return texts(page, f".shared:has(h3:has-text('{heading}')) .list .name")

    show(page, "Compare")
    # One story against one is no disagreement.
    assert listed("Of those") == ["Озерия → Лесландияopposite signs"]
    assert listed("In both") == ["Анна Светлова → Вельтранс", *listed("Of those"), "Норвель → Озерия"]
    assert (listed("Only in A"), listed("Only in B")) == (["Норвель → Вельтранс"], ["Вельтранс → Анна Светлова"])
    second = page.locator(".compared").nth(1)
    second.get_by_label("Source").select_option(label="Вестник")
    second.get_by_label("From").select_option(label="May 2024")
    assert listed("Only in") == ["Озерия → Лесландия", "Норвель → Озерия"]


def test_markup_and_formulas_stay_text(page, folder, odd, tmp_path):
    assert page.title() == f"Attitudes: {odd['title']}"
    page.get_by_label("Find an entity").fill("</script>")
    page.keyboard.press("Enter")
    assert texts(page, "aside .end.subject") == texts(page, ".quote mark.subject") == [odd["subject"]]
    assert texts(page, ".quote .origin") == [odd["title"]]
    assert odd["source"] in texts(page, ".quote .facts")[0]
    choose(page, Source=odd["source"])
    for tab in TABS:
        show(page, tab)
        if tab == "Tone":
            expect(page.locator(".diagram:first-child .caption", has_text="=1+1 </script><img")).to_have_count(1)
        assert page.locator("a, img").count() == 0 and page.locator("script").count() == 3

    export_table(folder / "store", "attitudes", tmp_path / "a.csv", selection=Selection(sources=(odd["source"],)))
    [row] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["subject"], row["title"]) == (f"'{odd['subject']}", f"'{odd['title']}")


def test_a_phone_shows_every_tab_within_its_width(browser, folder):
    with opened(browser, folder / "report.html", PHONE) as page:
        boxes = [node.bounding_box() for node in page.locator(".node").all()]
        assert len(boxes) == 6
        for one, other in combinations(boxes, 2):
            assert any(
                one[start] + one[size] <= other[start] or other[start] + other[size] <= one[start]
                for start, size in (("x", "width"), ("y", "height"))
            )
        click_edge(page, *PAIR)
        expect(page.locator(".quote").first).to_be_in_viewport()
        # A tap on the dimmed area closes the panel, and reaches nothing under it.
        page.evaluate("scrollTo(0, 0)")
        under = page.locator("#search input").bounding_box()
        page.mouse.click(under["x"] + 9, min(under["y"] + 2, PHONE[1] / 10 - 2))
        expect(page.locator("aside")).to_be_hidden()
        expect(page.locator("#search input")).not_to_be_focused()
        for tab in TABS:
            show(page, tab)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
