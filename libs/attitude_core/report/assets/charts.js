// Timelines, and lists with small bars.

const LABELS = ["pos", "neg", "neu", "pos", "neg"];
const MAX_BARS = 72;
const MAX_GAP = 12, CUT_GAP = 3;
const COARSER = { day: "month", week: "month", month: "quarter", quarter: "year" };

const wordsFor = (topic) => (isTone(topic) ? ["Positive", "Negative", "Neutral"] : ["For", "Against", null, "Implied for", "Implied against"]);
const topicName = (topic) => (isTone(topic) ? topic.subject.name : `${topic.subject.name} → ${topic.object.name}`);

// The bars of a timeline as { slot, from, to, name }, in the finest unit that fits.
// One stray date would squeeze all the other bars together. So a long time with no documents is cut short, and a run
// of periods between two such gaps is left out if the topic has no story in it.
function barSpans(filter, history, unit = data.by) {
  const volume = historyOf(data.allStories, filter), runs = [];
  for (const period of range(data.periods.length).filter((own) => volume[own][NEU] || weightOf(history[own]))) {
    if (!runs.length || stepOf(period) - stepOf(runs.at(-1).at(-1)) > MAX_GAP) runs.push([]);
    runs.at(-1).push(period);
  }
  const spans = [];
  for (const period of runs.filter((run) => run.some((own) => weightOf(history[own]))).flat()) {
    const last = spans.at(-1), gap = last ? stepOf(period, unit) - stepOf(last.to, unit) : 0, followsCut = gap > MAX_GAP;
    if (last && !gap) last.to = period;
    else spans.push({ slot: (last?.slot ?? 0) + (followsCut ? CUT_GAP : gap), from: period, to: period, name: periodName(period, unit), followsCut });
  }
  return spans.at(-1)?.slot >= MAX_BARS && COARSER[unit] ? barSpans(filter, history, COARSER[unit]) : spans;
}

// Stories for above the line and against below it. `onPick` gets a label and a span.
function timeline(topic, filter, width, height, onPick) {
  const history = historyOf(topic, filter), spans = barSpans(filter, history), undated = weightOf(history.at(-1));
  const note = undated && h("p.muted", `Not on the timeline: ${stories(undated)} with no date.`);
  if (!spans.length || filter.from === filter.to) return note;
  for (const span of spans) span.counts = [POS, NEG].map((label) => sum(history.slice(span.from, span.to + 1).map((own) => own[label])));
  const [up, down] = [POS, NEG].map((label) => largest(spans.map(({ counts }) => counts[label])));
  const left = 40, slot = (width - left - 6) / (spans.at(-1).slot + 1), unit = (height - 30) / (up + down), zero = 8 + up * unit;
  const middle = (span) => left + (span.slot + 0.5) * slot, thickness = Math.min(0.75 * slot, 36);
  const bar = (span, label) =>
    svg(
      "g",
      { class: "mark", onclick: (event) => onPick(label, span, event) },
      svg("title", {}, `${span.name}, ${wordsFor(topic)[label]}: ${stories(span.counts[label])}`),
      // A low bar is hard to hit, so its whole column takes the click.
      svg("rect", { class: "halo", x: middle(span) - slot / 2, y: label === POS ? 0 : zero, width: slot, height: label === POS ? zero : height - 18 - zero }),
      svg("rect", { class: LABELS[label], x: middle(span) - thickness / 2, y: zero - (label === POS) * span.counts[label] * unit, width: thickness, height: Math.max(1, span.counts[label] * unit) }),
    );
  const ticks = [spans[0]], apart = 96;
  for (const span of spans) if (middle(span) - middle(ticks.at(-1)) > apart && middle(spans.at(-1)) - middle(span) > apart) ticks.push(span);
  if (spans.length > 1) ticks.push(spans.at(-1));
  const picture = svg(
    "svg",
    { class: "timeline", width, height, viewBox: `0 0 ${width} ${height}` },
    svg("path", { class: "axis", d: `M${left} ${zero}H${width}` }),
    [[up && `+${number(up)}`, 12], [down && `−${number(down)}`, height - 18]].map(([text, y]) => svg("text", { class: "tick", x: left - 4, y, "text-anchor": "end" }, text || "0")),
    ticks.map((span) => svg("text", { class: "tick", x: Math.min(middle(span), width - 34), y: height - 3, "text-anchor": "middle" }, span.name.replace("week of ", ""))),
    spans.filter(({ followsCut }) => followsCut).map((span) => svg("text", { x: middle(span) - (CUT_GAP * slot) / 2 - 3, y: zero + 4 }, "//")),
    pickable(spans.flatMap((span) => [POS, NEG].filter((label) => span.counts[label]).map((label) => bar(span, label)))),
  );
  const table = () => [["period", "pos", "neg"], ...spans.map(({ name, counts }) => [name, ...counts])];
  const caption = `${topicName(topic)}: stories ${wordsFor(topic).slice(0, 2).join(" (above) and ").toLowerCase()} (below) · ${scopeOf(filter)}`;
  return [picture, h("div.bar-above", note || h("span"), h("span", tableButtons("timeline", table), pictureButtons("timeline", picture, caption)))];
}

// Two numbers and a bar, whose full length stands for `most` stories.
function tally(counts, most) {
  const part = (label) => h(`i.${LABELS[label]}`, { style: `width: ${(100 * counts[label]) / most}%` });
  const figure = (label, sign) => h(`b.${LABELS[label]}`, counts[label] ? sign + number(counts[label]) : "");
  return h("span.tally", h("span.bar", part(POS), part(NEG)), figure(POS, "+"), figure(NEG, "−"));
}

const heaviest = (rows) => largest(rows.map(({ counts }) => weightOf(counts)));

// A heading and rows that open their pairs. `name` words a pair, and a full bar stands for `most` stories.
function pairList(heading, file, rows, step, { name = topicName, most = heaviest(rows), label = () => null } = {}) {
  const draw = ({ topic, counts }) =>
    h("button.row", { onclick: (event) => openTopic(event, topic, null, label(counts)) }, h("span.name", name(topic)), tally(counts, most));
  const table = () => [["subject", "object", "pos", "neg"], ...rows.map(({ topic, counts }) => [topic.subject.name, topic.object.name, ...counts])];
  return [h("div.bar-above", heading, rows.length && tableButtons(file, table)), paged(rows, draw, step)];
}

// A pair under two filters. Its name opens it on the side `whole`, and each of the `cells` on its own side.
function twoSidedRow(topic, remark, whole, cells) {
  const opens = (side) => ({ onclick: (event) => openTopic(event, topic, side) });
  const buttons = Object.entries(cells).map(([side, cell]) => h("button", opens(side), cell));
  return h("div.row.two", h("button.name", opens(whole), topicName(topic), h("small", remark)), buttons);
}
