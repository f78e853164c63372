// The filters, the tabs, and starting up.

const VIEWS = {
  Graph: graphView,
  Entity: entityView,
  Changes: changesView,
  Tone: toneView,
  Compare: compareView,
  About: aboutView,
};

let pageFilter;
let tab = "Graph";

const sourceOptions = () => [[ALL_SOURCES, "All sources"], ...data.sources.entries()];

function viewWidth() {
  const { paddingLeft, paddingRight } = getComputedStyle($("view"));
  return $("view").clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

// Choices of period and source, where there is more than one.
function scopeControls({ from, to, source }, change) {
  const periods = data.periods.map((_, period) => [period, periodName(period)]);
  return [
    periods.length > 1 && [
      choice("From", periods, from, (period) => change({ from: period, to: Math.max(period, to) })),
      choice("To", periods, to, (period) => change({ from: Math.min(period, from), to: period })),
    ],
    data.sources.length > 1 && choice("Source", sourceOptions(), source, (chosen) => change({ source: chosen })),
  ];
}

function setFilter(change) {
  pageFilter = { ...pageFilter, ...change };
  if ("from" in change) chosenStretch = comparedSides = null;
  if (opened) opened = { topic: opened.topic, filter: pageFilter };
  drawFilters();
  drawView();
}

function drawFilters() {
  const { level, types } = pageFilter;
  const levels = data.levels.map((least, index) => [index, least ? `${least * 100}% or more` : "Any"]);
  const boxes = Object.entries(TYPES).map(([type, word]) => {
    const checked = types.includes(type);
    const onchange = () => setFilter({ types: checked ? types.filter((other) => other !== type) : [...types, type] });
    return h("label", h("input", { type: "checkbox", checked, onchange }), h(`span.type.${type}`, word));
  });
  const isFiltered = level || types.length < 3 || volumeOf(pageFilter).documents < volumeOf(wholeArchive()).documents;
  keepingFocus($("filters"), () =>
    replace(
      $("filters"),
      scopeControls(pageFilter, setFilter),
      choice("Confidence", levels, level, (chosen) => setFilter({ level: chosen })),
      h("div.types", boxes),
      isFiltered && h("button.link", { onclick: () => setFilter(wholeArchive()) }, "Reset"),
    ),
  );

  const { documents, reprints } = volumeOf(pageFilter);
  const isCut = pairs.length < data.about.pairs.topics;
  const facts = [
    data.name,
    plural(documents, "document") + (reprints ? `, ${plural(reprints, "reprint")} among them` : ""),
    data.periods.length ? rangeName(pageFilter) : documents && "no dates",
    selectionWords() && `only ${selectionWords()}`,
    isCut && `the top ${number(pairs.length)} of ${plural(data.about.pairs.topics, "pair")}`,
  ];
  $("scope").textContent = facts.filter(Boolean).join(" · ");
}

// Controls are drawn anew at each change, and the keyboard should stay where it was.
function keepingFocus(parent, draw) {
  const controls = () => [...parent.querySelectorAll("select, input, nav > button")];
  const place = controls().indexOf(document.activeElement);
  draw();
  controls()[place]?.focus({ preventScroll: true });
}

function showTab(name) {
  tab = name;
  const button = (own) => {
    const onclick = () => ((opened = null), showTab(own));
    return h("button", { onclick, "aria-current": own === tab && "page" }, own);
  };
  keepingFocus($("tabs"), () => replace($("tabs"), Object.keys(VIEWS).map(button)));
  drawView();
}

function drawView() {
  const nothing = selectionWords() ? "No document was selected." : "This store has no documents yet.";
  const hasDocuments = data.volume.facet.length || tab === "About";
  keepingFocus($("view"), () => redraw($("view"), hasDocuments ? VIEWS[tab](pageFilter) : empty(nothing)));
  drawPanel();
}

async function start() {
  await loadCounts();
  pageFilter = wholeArchive();
  replace($("search"), searchBox());
  drawFilters();
  showTab(tab);
  // A phone's browser changes its height at every scroll.
  let width = innerWidth, timer;
  addEventListener("resize", () => {
    if (innerWidth === width) return;
    width = innerWidth;
    clearTimeout(timer);
    timer = setTimeout(drawView, 150);
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && closePanel());
  document.body.classList.add("ready");
}

start();
