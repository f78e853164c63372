// Drawing the page from its state, and starting up.

const VIEWS = {
  Graph: graphView,
  Entity: entityView,
  Changes: changesView,
  Tone: toneView,
  Compare: compareView,
  About: aboutView,
};

// A view gives its `content`, the filters of its `sides` by name, and what the panel shows until a row is chosen.
let drawn = {};

async function render() {
  const asked = readAddress().parties, parties = PARTIES.includes(asked) ? asked : PARTIES[0];
  if (data?.parties !== parties) {
    document.body.classList.remove("ready");
    data = await (loaded[parties] ??= loadCounts(parties));
    return render();
  }
  state = readAddress();
  // A choice in the panel leaves the view as it is, with its lists unfolded and its focus.
  const key = JSON.stringify([innerWidth, Object.entries(state).filter(([name]) => !PANEL_KEYS.includes(name))]);
  if (key !== drawn.key) {
    const filter = pageFilter(), tab = Object.hasOwn(VIEWS, state.tab) ? state.tab : "Graph";
    const button = (own) => h("button", { onclick: () => go({ tab: own, ...CLOSED }), "aria-current": own === tab && "page" }, own);
    keepingFocus($("tabs"), () => replace($("tabs"), Object.keys(VIEWS).map(button)));
    drawFilters(filter);
    // The sides of Tone and Compare may have dates of their own.
    const isFiltered = !["About", "Tone", "Compare"].includes(tab) || (tab !== "About" && !data.volume.facet.length);
    const reason = isFiltered && whyNoDocuments(filter);
    drawn = { key, filter, sides: {}, ...(reason ? { content: empty(reason) } : VIEWS[tab](filter)) };
    keepingFocus($("view"), () => replace($("view"), drawn.content));
  }
  keepingFocus($("panel"), drawPanel);
  document.body.classList.add("ready");
}

function start() {
  replace($("search"), searchBox(showEntity, "Find a person, organisation or place", "Find an entity"));
  $("skip").addEventListener("click", () => $("panel").focus());
  $("backdrop").addEventListener("click", closePanel);
  addEventListener("popstate", render);
  addEventListener("keydown", ({ key }) => key === "Escape" && closePanel());
  let timer;
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(() => JSON.parse(drawn.key ?? "[]")[0] !== innerWidth && render(), 150);
  });
  render();
}

start();
