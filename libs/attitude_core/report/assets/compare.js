// Two sources or periods: the pairs that they share, and those that only one has.

// What each side sets for itself. The rest comes from the page's filters.
let comparedSides = null;

function usualSides(filter) {
  if (data.sources.length > 1) {
    const first = Math.max(filter.source, 0);
    return [{ source: first }, { source: first ? 0 : 1 }];
  }
  const middle = Math.floor((filter.from + filter.to) / 2);
  return [{ to: middle }, { from: Math.min(middle + 1, filter.to) }];
}

function compareView(filter) {
  if (data.sources.length < 2 && data.periods.length < 2) {
    return empty("There is nothing to compare: these documents have neither two sources nor two periods.");
  }
  const sides = comparedSides ?? usualSides(filter);
  const filters = sides.map((side) => ({ ...filter, ...side }));
  const [first, second] = filters.map((own) => ranked(pairs, own));
  const [inFirst, inSecond] = [first, second].map((rows) => new Map(rows.map(({ topic, counts }) => [topic, counts])));
  const isOpposed = ({ counts }) => counts.map(signOf).sort().join() === "neg,pos";
  const support = ({ counts }) => Math.min(...counts.map(weightOf));
  const shared = first
    .filter(({ topic }) => inSecond.has(topic))
    .map(({ topic, counts }) => ({ topic, counts: [counts, inSecond.get(topic)] }))
    .sort((one, other) => support(other) - support(one));
  if (!opened && !isNarrow() && first.length) openTopic((shared[0] ?? first[0]).topic, filters[0]);

  function controls(own, side) {
    const change = (part) => {
      comparedSides = sides.map((earlier, at) => (at === side ? { ...earlier, ...part } : earlier));
      drawView();
    };
    const volume = h("small", plural(volumeOf(own).documents, "document"));
    return h("section.compared", h("h3", "AB"[side], volume), h("div.controls", scopeControls(own, change)));
  }
  function draw({ topic, counts }) {
    const most = largest(counts.map(weightOf));
    const button = (own, side) => h("button", { onclick: () => openTopic(topic, filters[side]) }, tally(own, most));
    return h("div.row.two", h("button.name", { onclick: () => openTopic(topic, filter) }, topicName(topic)), counts.map(button));
  }
  function both(title, rows) {
    const heading = h("div.row.two.heading", h("h3.name", title, h("small", plural(rows.length, "pair"))), h("span", "A"), h("span", "B"));
    return h("section.shared", heading, paged(rows, draw, 6));
  }
  function only(rows, others, side) {
    const own = rows.filter(({ topic }) => !others.has(topic));
    const heading = h("h3", `Only in ${"AB"[side]}`, h("small", plural(own.length, "pair")));
    return h("section.only", heading, topicList(own, filters[side], 8));
  }
  const opposed = shared.filter(isOpposed);
  return [
    h("div.sides", filters.map(controls)),
    both("In both", shared.filter((row) => !isOpposed(row))),
    opposed.length && both("In both, with opposite signs", opposed),
    h("div.sides", only(first, inSecond, 0), only(second, inFirst, 1)),
  ];
}
