"""The page of a store with an undated source and reprints across sources: its numbers, its state and its files."""

import csv
import io
import re
from calendar import monthrange
from collections import Counter
from datetime import date
from random import Random
from urllib.parse import urlencode
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from attitude_core.export import export_table
from attitude_core.export.selection import Selection
from benchmarks.browser import BROWSER, opened
from tests.report.test_page import choose, click_middle, show, texts

pytestmark = pytest.mark.slow
PAIR = {"subject": "Россия", "object": "Турция"}
YEAR = {"from": "2023-01-01", "to": "2023-12-31"}


@pytest.fixture(scope="module")
def shared_page(browser, varied):
    with opened(browser, varied / "report.html", (1280, 720)) as page:
        yield page


@pytest.fixture
def page(shared_page):
    visit(shared_page)
    shared_page.evaluate("scrollTo(0, 0)")
    return shared_page


@pytest.fixture
def exported(varied, tmp_path):
    def rows(table, selection, by=None):
        export_table(varied / "store", table, tmp_path / "table.parquet", selection=selection, by=by)
        return pq.read_table(tmp_path / "table.parquet").to_pylist()

    return rows


def visit(page, **state):
    page.evaluate("(address) => (history.pushState(null, '', `#${address}`), render())", urlencode(state))


def table_of(page, label):
    """The rows that a Copy button hands to the clipboard."""
    script = """(button) => new Promise((done) => {
        navigator.clipboard.writeText = async (text) => (delete navigator.clipboard.writeText, done(text));
        button.click();
    })"""
    button = page.get_by_label(f"Copy: {label}", exact=True)
    texts(page, ".quote")
    return list(csv.DictReader(io.StringIO(button.first.evaluate(script)), delimiter="\t")) if button.count() else []


def counted(rows, *columns):
    totals = Counter()
    for row in rows:
        for place, column in enumerate(columns):
            totals[row["subject"], row["object"], place] += int(row[column])
    return +totals


def random_filters(seed):
    """The same filters as the page's state and as a selection. Each is off about half the time."""
    rng = Random(seed)
    first, last = sorted(date(rng.choice([2022, 2023]), rng.randint(1, 12), 1) for _ in range(2))
    options = {
        "from": (first, "since", first),
        "to": (last, "until", last.replace(day=monthrange(last.year, last.month)[1])),
        "source": (source := rng.choice(["Вестник", "Берег"]), "sources", (source,)),
        "kind": (kind := rng.choice(["criticise", "aid"]), "kinds", (kind,)),
        "confidence": (least := rng.choice([0.6, 0.8]), "min_confidence", least),
        "parties": ("country", "level", "country"),
    }
    chosen = {key: own for key, own in options.items() if rng.random() < 0.45}
    return {key: own[0] for key, own in chosen.items()}, {own[1]: own[2] for own in chosen.values()}


@pytest.mark.parametrize("seed", range(8))
def test_the_pages_numbers_equal_the_exports(page, exported, seed):
    state, filters = random_filters(seed)
    toneless = Selection(**filters | {"kinds": ()})
    pairs = exported("pairs", Selection(**filters))
    visit(page, **state)
    assert counted(table_of(page, "pairs"), "pos", "neg") == counted(pairs, "pos", "neg") != {}
    assert counted(table_of(page, "implied"), "pos", "neg") == counted(pairs, "implied_pos", "implied_neg")
    documents = exported("documents", Selection(**filters | {"kinds": (), "min_confidence": None}))
    assert f"{len(documents)} documents in {len({row['story'] for row in documents})} stories" in page.inner_text(
        "#scope"
    )

    def of_opened(rows):
        return [row for row in rows if [row["subject"], row["object"]] == texts(page, "aside .end")]

    months = {f"{row['period']:%b %Y}": (row["pos"], row["neg"]) for row in of_opened(pairs) if row["period"]}
    bars = {row["period"]: (int(row["pos"]), int(row["neg"])) for row in table_of(page, "timeline")}
    if bars:
        assert {name: own for name, own in bars.items() if any(own)} == {
            n: own for n, own in months.items() if any(own)
        }
    assert len(table_of(page, "sentences")) == sum(row["pos"] + row["neg"] for row in of_opened(pairs))
    kinds = of_opened(exported("pairs", Selection(**filters), "kind"))
    assert set(texts(page, ".kinds")[0].split(" · ")) == {
        f"{r['kind']}\xa0{r['pos'] + r['neg']}" for r in kinds if r["kind"]
    }

    sides = state | {"a.source": "*", "b.source": "Берег"}
    visit(page, tab="Tone", **sides)
    tones = Counter(own[:2] for own in {(r["entity"], r["label"], r["story"]) for r in exported("entities", toneless)})
    shown = {
        (row["entity"], label): int(row[label]) for row in table_of(page, "tone-a") for label in ("pos", "neg", "neu")
    }
    assert +Counter(shown) == tones
    negative = 100 * sum(count for (_, label), count in tones.items() if label == "neg") / tones.total()
    assert float(re.search(r"negative ([\d.]+)%", texts(page, ".shares")[0])[1]) == pytest.approx(negative, abs=0.51)

    visit(page, tab="Compare", **sides)
    compared = {(row["subject"], row["object"]): row for row in table_of(page, "in-both") + table_of(page, "only-in-b")}
    rates = exported("pairs", Selection(**filters | {"sources": ("Берег",)}), "source")
    assert counted(compared.values(), "b_pos", "b_neg") == counted(rates, "pos", "neg")
    for row in (row for row in rates if row["pos"] + row["neg"]):
        for name in ("stories", "neg_per_100", "neg_low", "neg_high"):
            assert float(compared[row["subject"], row["object"]][f"b_{name}"]) == pytest.approx(row[name], abs=0.002)


def test_dates_say_what_they_leave_out_and_a_sentence_says_it_has_none(page, exported):
    undated = len(exported("documents", Selection(sources=("Слово",))))
    assert page.inner_text("#notes") == ""
    choose(page, Year="2023")
    assert page.inner_text("#notes") == f"The dates leave out {undated} undated documents: {undated} from Слово."
    assert "Jan 2023 – Dec 2023" in page.inner_text("#scope")
    visit(page, source="Слово")
    assert {" · no date · " in facts for facts in texts(page, ".quote .facts")} == {True}


def test_back_and_a_reload_keep_the_view(page):
    choose(page, Source="Берег", Show="Countries")
    page.wait_for_selector("body.ready")
    show(page, "Compare")
    page.locator(".list .row").nth(1).get_by_role("button").last.click()
    seen = texts(page, "main, aside")
    assert "Дональд Трамп" not in seen[0]
    page.reload()
    page.wait_for_selector("body.ready")
    assert texts(page, "main, aside") == seen
    page.evaluate("history.go(-2)")
    expect(page.locator("nav [aria-current]")).to_have_text("Graph")
    expect(page.locator("#filters").get_by_label("Source")).to_have_value("Берег")


def test_an_address_with_strange_values_gives_a_page(page):
    odd = {"tab": "constructor", "side": "__proto__", "label": "length", "source": "Нет", "parties": "x", "first": "?"}
    visit(page, **odd, **PAIR)
    assert "“Нет”, which this page lacks" in page.inner_text("#notes") and texts(page, "aside .end") == [*PAIR.values()]


def test_search_knows_other_names_cases_and_word_orders(page):
    names = {"РФ": "Россия", "Америка": "США", "ЕС": "Евросоюз", "Turkey": "Турция", "Турцией": "Турция"}
    for query, name in (names | dict.fromkeys(["Трампа", "Трамп Дональд", "дон"], "Дональд Трамп")).items():
        page.fill("#search input", query)
        page.keyboard.press("Enter")
        expect(page.locator("h2.entity")).to_contain_text(name)


def test_changes_compare_a_period_with_all_before_it(page, exported):
    visit(page, tab="Changes", source="Берег", against="all", **YEAR)
    sides = [
        Selection(sources=("Берег",), **own) for own in ({"until": date(2022, 12, 31)}, {"since": date(2023, 1, 1)})
    ]
    totals = [len({row["story"] for row in exported("documents", side)}) for side in sides]
    assert texts(page, ".heading small") == [f"{total} stories" for total in totals]
    rows = table_of(page, "changes")
    for name, side in zip(("before", "after"), sides, strict=True):
        expected = counted(exported("pairs", side), "pos", "neg")
        assert {} != counted(rows, f"{name}_pos", f"{name}_neg").items() <= expected.items()
    page.locator(".list .row").first.get_by_role("button").last.click()
    assert page.inner_text("aside .scope") == "Stories · Jan 2023 – Dec 2023 · Берег"
    page.get_by_label("with", exact=True).select_option("")
    options = page.get_by_label("Compare", exact=True).locator("option").all_text_contents()
    assert options[-2:] == ["the last 6 months", "the chosen period"]


@pytest.mark.parametrize("tab", ["Compare", "Tone"])
def test_the_sides_and_the_top_filters_do_not_fight(page, tab):
    visit(page, tab=tab, source="Берег")
    second = page.locator(".compared").nth(1)
    second.get_by_label("Source").select_option(label="All sources")
    second.get_by_label("Year").select_option(label="2022")
    choose(page, Year="2023")
    assert [own.rpartition(" · ")[0] for own in texts(page, ".compared h3 small")] == [
        "Jan 2023 – Dec 2023 · Берег",
        "Jan 2022 – Dec 2022",
    ]
    page.locator(".list .row > button:last-child, .diagram:last-child .band").first.press("Enter")
    choose(page, Confidence="60% or more")
    assert page.inner_text("aside .scope") == "Stories · Jan 2022 – Dec 2022 · confidence from 60%"


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"tab": "Changes", "hide": "PER,ORG,LOC"}, "No type of entity is ticked."),
        ({"tab": "Tone", "hide": "PER,ORG,LOC"}, "No type of entity is ticked."),
        ({"hide": "ORG,LOC"}, "No attitude is between the types"),
        ({"kind": "attack"}, "of the kind “attack”"),
        ({"source": "Слово", **YEAR}, "Слово has no dated documents."),
        ({"tab": "Entity", "entity": "Атлантида"}, "does not hold “Атлантида”"),
    ],
)
def test_an_empty_view_gives_its_reason(page, state, reason):
    visit(page, **state)
    assert reason in page.inner_text("main")


def test_a_start_after_the_end_moves_no_date(page):
    choose(page, To="Mar 2022", From="Apr 2022")
    assert "The start is after the end" in page.inner_text("main")
    expect(page.locator("#filters").get_by_label("To", exact=True)).to_have_value("2022-03-01")


def test_a_stray_date_stretches_no_timeline(page):
    periods = [row["period"] for row in table_of(page, "timeline")]
    assert (periods[0], len(periods)) == ("Jan 2022", 24)


def test_tone_leaves_out_the_outlet_and_lines_up_the_chosen_entities(page):
    visit(page, tab="Tone")
    assert len(texts(page, ".chosen .chip")) == 8 and "Вести ×" not in texts(page, ".chosen .chip")
    page.get_by_label("Remove США").click()
    page.get_by_label("Add an entity").fill("вести")
    page.keyboard.press("Enter")
    script = "(all) => all.map((own) => [own.textContent, own.getAttribute('y')])"
    first, second = (own.locator(".caption:not(.total)").evaluate_all(script) for own in page.locator(".diagram").all())
    assert [y for _, y in first] == [y for _, y in second] and first[-1][0].startswith("Вести")
    assert not [name for name, _ in first if "США" in name]


def test_a_click_on_any_arrow_opens_that_arrow(page):
    visit(page, arrows=15)
    for edge in page.locator(".edge").all():
        click_middle(page, edge.locator(".line"))
        assert edge.get_attribute("aria-label").startswith(f"{page.inner_text('aside h2')}:")


def test_an_entitys_lists_share_one_scale(page):
    visit(page, tab="Entity", entity="Россия")
    script = """(rows) => rows.flatMap((row) => ["pos", "neg"].map((own) =>
        [row.querySelector(`b.${own}`).textContent.slice(1), parseFloat(row.querySelector(`i.${own}`).style.width)]))"""
    scales = [width / int(count) for count, width in page.locator(".sides .row").evaluate_all(script) if count]
    assert len(scales) > 8 and max(scales) == pytest.approx(min(scales), rel=1e-3)


def test_a_sentence_shows_its_kind_cue_pronoun_and_mended_link(page):
    visit(page, subject="Анна Светлова", object="Норвель")
    assert (texts(page, ".cue"), texts(page, "mark.subject")) == (["осудила"], ["Анна Светлова", "она"])
    assert "criticise · “она” is Анна Светлова · 16 Sep 1914" in page.inner_text(".facts")
    assert page.get_attribute(".quote a", "href") == "https://news.example/1914"


def test_implied_sentences_are_apart(page):
    assert not [facts for facts in texts(page, ".facts") if "Implied" in facts]
    page.locator(".implied .row").first.click()
    assert {"not stated here" in facts for facts in texts(page, ".facts")} == {True}


def test_the_keyboard_reaches_bars_and_the_first_sentence_soon(page):
    page.reload()
    expect(page.locator(".quote blockquote").first).to_be_in_viewport(ratio=1)
    page.locator("#skip").press("Enter")
    reached = []
    for _ in range(16):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.getAttribute('class')"))
    assert "origin" in reached and reached.count("mark") == 1
    page.locator("aside .mark").first.press("ArrowRight")
    page.keyboard.press("Enter")
    month = page.locator("aside .mark").nth(1).get_attribute("aria-label").partition(",")[0]
    assert month in texts(page, ".sentences h3")[0]


@pytest.fixture
def download(page, downloads):
    def content(label):
        button = page.get_by_label(label, exact=True).first
        if BROWSER == "chromium":
            with page.expect_download() as started:
                button.click()
            return started.value.path().read_bytes()
        # Playwright hears nothing of Firefox's downloads.
        button.click()
        file = downloads / "{2}.{0}".format(*label.lower().partition(": "))
        for _ in range(600):
            if file.exists() and file.stat().st_size:
                break
            page.wait_for_timeout(100)
        return file.read_bytes()

    return content


def test_sentences_are_copied_and_saved_with_their_links(page, download):
    visit(page, **PAIR)
    rows = list(csv.DictReader(io.StringIO(download("CSV: sentences").decode("utf-8-sig"))))
    assert rows == table_of(page, "sentences") and rows[0]["sentence"] == texts(page, ".quote blockquote")[0]
    assert rows[0]["url"] == page.get_attribute(".quote a", "href")
    page.get_by_label("Copy: sentences").click()
    expect(page.get_by_label("Copy: sentences")).to_have_text("Copied")
    if BROWSER == "chromium":
        page.context.grant_permissions(["clipboard-read"])
    assert rows[-1]["url"] in page.evaluate("navigator.clipboard.readText()")
    assert page.evaluate("delimited([['=1', 'a;@b', -1]], ',')") == "'=1,a;'@b,-1\r\n"


@pytest.mark.parametrize(("tab", "name"), [("Graph", "graph"), ("Graph", "timeline"), ("Tone", "tone-b")])
def test_pictures_are_saved(page, download, tab, name):
    visit(page, tab=tab, **PAIR)
    picture = ElementTree.fromstring(download(f"SVG: {name}"))
    assert "Турция" in "".join(text.text or "" for text in picture.iterfind(".//{*}text"))
    assert b"213, 94, 0" in ElementTree.tostring(picture)
    image = download(f"PNG: {name}")
    assert image.startswith(b"\x89PNG") and int.from_bytes(image[16:20]) == 2 * int(float(picture.get("width")))


def test_print_has_the_graph_within_the_sheet_and_the_panel_below_it(page):
    # Not every browser can be told to emulate print, so the rules for it are switched on for the screen.
    switch = """([from, to]) => [...document.styleSheets[0].cssRules]
        .filter(({ media }) => media?.mediaText === from).forEach(({ media }) => (media.mediaText = to))"""
    assert page.pdf().startswith(b"%PDF")
    page.evaluate(switch, ["print", "all"])
    graph, panel = (
        page.eval_on_selector(own, "(own) => own.getBoundingClientRect().toJSON()") for own in (".graph", "aside")
    )
    page.evaluate(switch, ["all", "print"])
    assert graph["bottom"] <= panel["top"] and graph["right"] <= 700
