// Sankey diagrams of entities into positive, neutral and negative, with sources side by side.

const SANKEY_ENTITIES = 10;
const SANKEY_ORDER = [POS, NEU, NEG];

let toneSources = null;
let showsNeutral = true;

function toneView(filter) {
  const sides = data.sources.length > 1 ? (toneSources ?? [0, 1]) : [ALL_SOURCES];
  if (filter.source !== ALL_SOURCES && !sides.includes(filter.source)) sides[0] = filter.source;
  const filters = sides.map((source) => ({ ...filter, source }));
  const tones = topics.filter((topic) => isTone(topic) && hasTypes(topic, filter));
  // Both diagrams have the same entities in the same order.
  const rows = tones
    .map((topic) => ({ topic, counts: filters.map((own) => countOf(topic, own)) }))
    .map((row) => ({ ...row, weight: sum(row.counts.map(weightOf)), all: sum(row.counts.flat()) }))
    .filter(({ weight, all }) => (showsNeutral ? all : weight))
    .sort((one, other) => other.weight - one.weight || other.all - one.all)
    .slice(0, SANKEY_ENTITIES);
  if (!opened && !isNarrow() && rows.length) openTopic(rows[0].topic, filter);

  function diagram(own, side) {
    const pick = (source) => {
      toneSources = sides.map((earlier, at) => (at === side ? source : earlier));
      setFilter({ source: ALL_SOURCES });
    };
    const flows = rows.map(({ topic, counts }) => ({ topic, counts: counts[side] }));
    const control = sides.length > 1 && choice(side ? "Second source" : "First source", sourceOptions(), own.source, pick);
    return h("section", control, sankey(flows, own));
  }
  const onchange = () => ((showsNeutral = !showsNeutral), drawView());
  return [
    h(
      "div.bar-above",
      h("p.muted", "The entities most often praised or blamed. A story counts once for each."),
      h("label", h("input", { type: "checkbox", checked: showsNeutral, onchange }), "Show neutral"),
    ),
    h(sides.length > 1 ? "div.sides" : "div", filters.map(diagram)),
  ];
}

function sankey(flows, filter) {
  const size = (counts) => (showsNeutral ? sum(counts) : weightOf(counts));
  const rows = flows.filter(({ counts }) => size(counts));
  if (!rows.length) return empty("No entity passes these filters.");
  const totalOf = (label) => sum(rows.map(({ counts }) => counts[label]));
  const labels = SANKEY_ORDER.filter((label) => totalOf(label) && (showsNeutral || label !== NEU));
  const words = wordsFor(rows[0].topic), total = sum(labels.map(totalOf));
  const links = rows.flatMap(({ topic, counts }, row) =>
    labels.filter((label) => counts[label]).map((label) => ({ topic, label, row, value: counts[label] })),
  );

  // Plotly would reorder the nodes, so each is given its middle, as a share of the height.
  const height = 480, pad = 16, filled = height - pad * (Math.max(rows.length, labels.length) - 1);
  function middles(sizes) {
    let top = (height - filled - pad * (sizes.length - 1)) / 2;
    return sizes.map((count) => {
      const own = (filled * count) / total;
      top += own + pad;
      return (top - pad - own / 2) / height;
    });
  }
  const short = (name) => ([...name].length > 24 ? `${[...name].slice(0, 23).join("")}…` : name);
  const trace = {
    type: "sankey",
    arrangement: "fixed",
    valueformat: ",d",
    node: {
      pad,
      thickness: 10,
      line: { width: 0 },
      hoverinfo: "none",
      label: [
        ...rows.map(({ topic, counts }) => `${plotText(short(topic.subject.name))} ${number(size(counts))}`),
        ...labels.map((label) => `${words[label]} ${Math.round((100 * totalOf(label)) / total)}%`),
      ],
      color: [...rows.map(() => "#39424f"), ...labels.map((label) => COLOURS[LABELS[label]])],
      x: [...rows.map(() => 0.001), ...labels.map(() => 0.999)],
      y: [...middles(rows.map(({ counts }) => size(counts))), ...middles(labels.map(totalOf))],
    },
    link: {
      source: links.map(({ row }) => row),
      target: links.map(({ label }) => rows.length + labels.indexOf(label)),
      value: links.map(({ value }) => value),
      color: links.map(({ label }) => ["rgba(0,114,178,.4)", "rgba(213,94,0,.4)", "rgba(169,175,184,.25)"][label]),
      customdata: links.map(({ topic, label, value }) => `${plotText(topic.subject.name)}<br>${words[label]}: ${stories(value)}`),
      hovertemplate: "%{customdata}<extra></extra>",
    },
  };
  return chart(height + 24, [trace], { margin: { l: 6, r: 6, t: 12, b: 12 } }, (point) => {
    const picked = point.source ? links[point.pointNumber] : rows[point.pointNumber];
    if (picked) openTopic(picked.topic, filter, picked.label);
  });
}
