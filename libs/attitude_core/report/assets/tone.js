// Sankey diagrams of entities into positive, neutral and negative, with two sides lined up.

const SANKEY_ENTITIES = 10;
const SANKEY_ORDER = [POS, NEU, NEG];

// An outlet names itself all the time, without a tone and far more often than others name it.
function isOutlet(entity) {
  data.eachSource ??= data.sources.map((_, source) => ({ ...wholeArchive(), source })).map((filter) => ({ filter, total: storiesIn(filter) }));
  if (data.sources.some((source) => searchKey(source).folded === searchKey(entity.name).folded)) return true;
  const counts = data.eachSource.map(({ filter }) => countOf(entity.tone, filter));
  const mentions = sum(counts.flat()), all = sum(data.eachSource.map(({ total }) => total));
  return entity.type === "ORG" && data.eachSource.some(({ total }, source) => {
    const own = sum(counts[source]), elsewhere = (mentions - own) / (all - total || 1);
    return own >= Math.max(20, total / 10) && own / total > 5 * elsewhere && weightOf(counts[source]) < own / 5;
  });
}

function toneView(filter) {
  const isSplit = data.sources.length > 1 || data.periods.length > 1, showsNeutral = state.neutral !== "no";
  const sides = isSplit ? sideFilters(filter) : { a: filter };
  const rowOf = (topic) => ({ topic, counts: Object.values(sides).map((own) => countOf(topic, own).slice(0, 3)) });
  const all = data.topics.filter((topic) => isTone(topic) && hasTypes(topic, filter)).map(rowOf);
  for (const row of all) [row.weight, row.size] = [sum(row.counts.map(weightOf)), sum(row.counts.flat())];
  const leading = all.filter(({ weight, size }) => (showsNeutral ? size : weight)).sort((one, other) => other.weight - one.weight || other.size - one.size);
  const usual = () => leading.slice(0, 2 * SANKEY_ENTITIES).filter(({ topic }) => !isOutlet(topic.subject)).slice(0, SANKEY_ENTITIES);
  const rows = state.tones ? [...new Set(state.tones.split("\n").map((name) => entityNamed(name)?.tone))].filter(Boolean).map(rowOf) : usual();

  const names = rows.map(({ topic }) => topic.subject.name), choose = (own) => go({ tones: own.join("\n") });
  const chip = (name) => h("button.chip", { "aria-label": `Remove ${name}`, onclick: () => choose(names.filter((other) => other !== name)) }, name, " ×");
  const labels = SANKEY_ORDER.filter((label) => showsNeutral || label !== NEU), words = ["Positive", "Negative", "Neutral"];
  const width = isSplit && innerWidth > 620 ? (viewWidth() - 32) / 2 : viewWidth();
  function diagram([side, own], place) {
    const totals = [POS, NEG, NEU].map((label) => sum(all.map(({ counts }) => counts[place][label])));
    if (!sum(totals)) return empty(whyNoDocuments(own) ?? (own.types.length ? "No entity of these types is mentioned." : "No type of entity is ticked."));
    const shares = SANKEY_ORDER.map((label) => `${words[label].toLowerCase()} ${percent(totals[label], sum(totals))}`).join(", ");
    const picture = sankey(rows, place, labels, width, (event, topic, label) => openTopic(event, topic, side, label));
    const table = () => [["entity", "pos", "neg", "neu"], ...all.filter(({ counts }) => sum(counts[place])).map(({ topic, counts }) => [topic.subject.name, ...counts[place]])];
    const count = all.filter(({ counts }) => sum(counts[place])).length;
    return h(
      "section.diagram",
      picture,
      h("p.shares", `All ${plural(count, "entity", "entities")} that the page holds for this side: ${shares}.`),
      h("p", tableButtons(`tone-${side}`, table), pictureButtons(`tone-${side}`, picture, `Tone of stories · ${scopeOf({ ...own, kind: ANY })}`)),
    );
  }
  const content = [
    isSplit && sideControls(sides, filter),
    h(
      "div.bar-above",
      h("p.muted", state.tones ? "The entities that you chose." : "The entities most often praised or blamed, but for the outlets themselves.", filter.kind !== ANY && " A tone has no kind."),
      state.tones && h("button.link", { onclick: () => choose([]) }, "Show the usual ones"),
      h("label", h("input", { type: "checkbox", checked: showsNeutral, onchange: () => go({ neutral: showsNeutral ? "no" : null }) }), "Show neutral"),
    ),
    h("div.chips.chosen", searchBox((entity) => (entity.tone ? choose([...names, entity.name]) : showEntity(entity)), "Add an entity"), names.map(chip)),
    h(isSplit ? "div.sides" : "div", Object.entries(sides).map(diagram)),
  ];
  return { content, sides, usual: { topic: rows[0]?.topic, side: "a" } };
}

// An entity has the same row on both sides. Each side is scaled to its own total, and a row is as high as the higher.
function sankey(rows, side, labels, width, onPick) {
  const size = (counts) => sum(labels.map((label) => counts[label]));
  const scales = (rows[0]?.counts ?? []).map((_, own) => 260 / (sum(rows.map(({ counts }) => size(counts[own]))) || 1));
  const scale = scales[side], right = width - 10, caption = 19;
  const tops = [0];
  for (const { counts } of rows) tops.push(tops.at(-1) + caption + largest(counts.map((own, place) => size(own) * scales[place])));
  const height = Math.max(tops.at(-1), 260 + 3 * caption) + 4, gap = (height - 264) / labels.length;
  const totals = labels.map((label) => sum(rows.map(({ counts }) => counts[side][label])));
  const ends = totals.map((_, place) => gap * (place + 1) + scale * sum(totals.slice(0, place))), filled = [...ends];
  const bands = rows.flatMap(({ topic, counts }, row) => {
    let top = tops[row] + caption;
    return labels.flatMap((label, place) => {
      const count = counts[side][label], thickness = count * scale, [from, to] = [top + thickness / 2, filled[place] + thickness / 2];
      if (!count) return [];
      [top, filled[place]] = [top + thickness, filled[place] + thickness];
      const d = `M10 ${from}C${width * 0.55} ${from} ${width * 0.55} ${to} ${right} ${to}`;
      return svg(
        "path",
        { class: `mark band ${LABELS[label]}`, d, "stroke-width": Math.max(1.5, thickness), onclick: (event) => onPick(event, topic, label) },
        svg("title", {}, `${topic.subject.name}, ${wordsFor(topic)[label]}: ${stories(count)}`),
      );
    });
  });
  const short = (name) => ([...name].length > 24 ? `${[...name].slice(0, 23).join("")}…` : name);
  const starts = rows.map(({ topic, counts }, row) => {
    const own = counts[side], shares = [POS, NEG].filter((label) => own[label]).map((label) => ` ${"+−"[label]}${percent(own[label], sum(own))}`);
    return [
      svg("rect", { class: "start", y: tops[row] + caption, width: 10, height: size(own) * scale }),
      svg("text", { class: "caption", y: tops[row] + caption - 4 }, `${short(topic.subject.name)} ${number(size(own))}`, svg("tspan", { class: "tick" }, shares)),
    ];
  });
  const finishes = labels.map((label, place) => totals[place] && [
    svg("rect", { class: LABELS[label], x: right, y: ends[place], width: 10, height: totals[place] * scale }),
    svg("text", { class: "caption total", x: width, y: ends[place] - 4, "text-anchor": "end" }, `${wordsFor(rows[0].topic)[label]} ${number(totals[place])}`),
  ]);
  return svg("svg", { class: "sankey", width, height, viewBox: `0 0 ${width} ${height}` }, pickable(bands), starts, finishes);
}
