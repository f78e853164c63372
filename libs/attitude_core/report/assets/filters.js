// The controls that set the state, and the reason why a view is empty.

// A year in one step, or a start and an end. `prefix` is that of a side's own keys.
function dateControls(prefix, unset) {
  if (data.periods.length < 2) return null;
  const [from, to] = [`${prefix}from`, `${prefix}to`], { from: first, to: last, datedOnly } = between(state[from], state[to]);
  const years = [...new Set(data.periods.map((start) => start.slice(0, 4)))].reverse();
  const year = years.find((own) => state[from] === `${own}-01-01` && state[to] === `${own}-12-31`);
  const yearOptions = [["", unset], ...(datedOnly && !year ? [["other", "As chosen"]] : []), ...years.map((own) => [own, own])];
  const setYear = (own) => own !== "other" && go({ [from]: own && `${own}-01-01`, [to]: own && `${own}-12-31` });
  const periods = data.periods.map((start, period) => [start, periodName(period)]).reverse();
  const limit = (label, key, period) => choice(label, [["", unset], ...periods], state[key] && data.periods[period], (start) => go({ [key]: start }));
  return [
    years.length > 1 && choice("Year", yearOptions, year ?? (datedOnly ? "other" : ""), setYear),
    limit("From", from, first),
    limit("To", to, last),
  ];
}

const named = (names) => names.map((name) => [name, name]);

function drawFilters(filter) {
  const levels = data.levels.map((least) => [least || "", least ? `${least * 100}% or more` : "Any"]);
  const kinds = data.kinds.filter((_, kind) => data.facets.kind.includes(kind) || kind === filter.kind);
  const parties = PARTIES.map((own) => [own, own === "country" ? "Countries" : "Names"]);
  const boxes = Object.entries(TYPES).map(([type, word]) => {
    const checked = filter.types.includes(type);
    const hidden = Object.keys(TYPES).filter((other) => (other === type ? checked : !filter.types.includes(other)));
    return h("label", h("input", { type: "checkbox", checked, onchange: () => go({ hide: hidden.join() }) }), h(`span.type.${type}`, word));
  });
  const keys = ["from", "to", "source", "kind", "confidence", "hide"].filter((key) => key in state);
  keepingFocus($("filters"), () =>
    replace(
      $("filters"),
      dateControls("", "Any"),
      data.sources.length > 1 && choice("Source", [["", "All sources"], ...named(data.sources)], state.source, (source) => go({ source })),
      kinds.length && choice("Kind", [["", "Any"], ...named(kinds)], state.kind, (kind) => go({ kind })),
      choice("Confidence", levels, state.confidence, (confidence) => go({ confidence })),
      parties.length > 1 && choice("Show", parties, data.parties, (own) => go({ parties: own })),
      h("div.types", boxes),
      keys.length && h("button.link", { onclick: () => go(Object.fromEntries(keys.map((key) => [key, null]))) }, "Reset"),
    ),
  );

  const { about } = data, documents = documentsIn(filter);
  const facts = [
    about.name,
    `${plural(documents, "document")} in ${stories(storiesIn(filter))}`,
    data.periods.length ? rangeName(filter) : documents && "no dates",
    about.selection && `only ${about.selection}`,
    data.pairs.length < about.pairs.topics && `the top ${number(data.pairs.length)} of ${plural(about.pairs.topics, "pair")}`,
  ];
  $("scope").textContent = facts.filter(Boolean).join(" · ");
  const strangers = [["source", data.sources], ["kind", data.kinds]].filter(([key, known]) => key in state && !known.includes(state[key]));
  $("notes").textContent = [
    ...about.notes.map((note) => `When this page was made: ${note}.`),
    ...strangers.map(([key]) => `The address asks for the ${key} “${state[key]}”, which this page lacks.`),
    undatedNote(filter),
  ].filter(Boolean).join(" ");
}

function sideControls(sides, page) {
  const sections = Object.entries(sides).map(([side, filter]) => {
    const sources = [["*", "All sources"], ...named(data.sources)], isFixed = side === "a" && page.source !== ANY;
    const setSource = (source) => go({ [`${side}.source`]: source });
    const volume = [scopeOf({ ...filter, kind: ANY, level: 0 }), stories(storiesIn(filter))].filter(Boolean).join(" · ");
    return h(
      "section.compared",
      h("h3", side.toUpperCase(), h("small", volume)),
      h(
        "div.controls",
        data.sources.length > 1 && choice("Source", sources, data.sources[filter.source] ?? "*", setSource, isFixed),
        dateControls(`${side}.`, "Not set"),
      ),
      h("p.note", undatedNote(filter)),
    );
  });
  return h("div.sides", sections);
}

// Why the filter takes no documents, if it takes none.
function whyNoDocuments(filter) {
  if (documentsIn(filter)) return null;
  if (!data.volume.facet.length) return data.about.selection ? "No document was selected." : "This store has no documents yet.";
  if (filter.isReversed) return "The start is after the end. Change one of the dates.";
  const source = data.sources[filter.source], dated = documentsIn({ ...wholeArchive(), source: filter.source, datedOnly: true });
  return source && !dated ? `${source} has no dated documents. Clear the dates.` : `No document${source ? ` of ${source}` : ""} is of these dates.`;
}

// Names the filter that hides these pairs.
function whyNoPairs(pairs, filter) {
  if (!filter.types.length) return "No type of entity is ticked.";
  const loosened = [
    [{ types: Object.keys(TYPES) }, "No attitude is between the types of entity that are ticked."],
    [{ kind: ANY }, `No attitude here is of the kind “${data.kinds[filter.kind]}”.`],
    [{ level: 0 }, "No attitude here is that sure. Lower the confidence."],
    [wholeArchive(), "No attitude passes these filters."],
  ];
  const found = loosened.find(([change]) => ranked(pairs, { ...filter, ...change }).length);
  return whyNoDocuments(filter) ?? found?.[1] ?? "This page holds no stated attitude here.";
}
