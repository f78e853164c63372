// Timelines, drawn by Plotly, and the small bars in lists.

const LABELS = ["pos", "neg", "neu"];
// Blue and vermilion from the Okabe-Ito palette. A sign, a direction or a dash always says the same as the colour.
const COLOURS = { pos: "#0072b2", neg: "#d55e00", neu: "#a9afb8", mixed: "#6e737d" };
const MAX_BARS = 72;
const MAX_GAP = 12, CUT_GAP = 3;

const isTone = (topic) => topic.subject === topic.object;
const wordsFor = (topic) => (isTone(topic) ? ["Positive", "Negative", "Neutral"] : ["For", "Against"]);
const topicName = (topic) => (isTone(topic) ? topic.subject.name : `${topic.subject.name} → ${topic.object.name}`);
// Plotly reads tags in its labels.
const plotText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// The chart is drawn once its element is on the page and has a width.
function chart(height, traces, layout, onClick) {
  const element = h("div.chart", { style: `height: ${height}px` });
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1c2430" };
  const look = { height, font, showlegend: false, dragmode: false, paper_bgcolor: "#fff", plot_bgcolor: "#fff" };
  queueMicrotask(async () => {
    if (!element.offsetWidth) return;
    await Plotly.newPlot(element, traces, { ...look, ...layout }, { displayModeBar: false, doubleClick: false });
    element.on?.("plotly_click", (event) => onClick(event.points[0]));
  });
  return element;
}

function redraw(parent, ...children) {
  parent.querySelectorAll(".js-plotly-plot").forEach((element) => Plotly.purge(element));
  replace(parent, ...children);
}

// The bars of a timeline as { step, from, to, name }: one for a period, or for a year where months would not fit.
function barSpans(filter) {
  const isYearly = data.by === "month" && stepOf(filter.to) - stepOf(filter.from) >= MAX_BARS;
  const spans = [];
  for (let period = filter.from; period <= filter.to; period++) {
    const year = data.periods[period].slice(0, 4);
    const step = isYearly ? Number(year) : stepOf(period);
    if (spans.at(-1)?.step === step) spans.at(-1).to = period;
    else spans.push({ step, from: period, to: period, name: isYearly ? year : periodName(period) });
  }
  return withGapsCut(spans);
}

// One stray date would squeeze all the other bars together, so a long time with no documents is cut short.
function withGapsCut(spans) {
  let skipped = 0;
  return spans.map((span, bar) => {
    const gap = bar ? span.step - spans[bar - 1].step : 0, followsCut = gap > MAX_GAP;
    if (followsCut) skipped += gap - CUT_GAP;
    return { ...span, step: span.step - skipped, followsCut };
  });
}

// Stories for above the line and against below it. `onPick` gets a label and a span.
function timeline(topic, filter, height, onPick) {
  const history = historyOf(topic, filter), spans = barSpans(filter);
  const traces = [POS, NEG].map((label) => {
    const counts = spans.map(({ from, to }) => sum(history.slice(from, to + 1).map((counts) => counts[label])));
    return {
      type: "bar",
      x: spans.map(({ step }) => step),
      y: counts.map((count) => (label === POS ? count : -count) || null),
      width: 0.7,
      marker: { color: COLOURS[LABELS[label]] },
      hoverinfo: "text",
      hovertext: spans.map(({ name }, bar) => `${name}<br>${wordsFor(topic)[label]}: ${stories(counts[bar])}`),
    };
  });
  const [up, down] = traces.map(({ y }) => largest(y.map(Math.abs)));
  const [first, last] = [spans[0].step, spans.at(-1).step];
  const ticks = [spans[0]], apart = (last - first) / 3.5;
  for (const span of spans) if (span.step - ticks.at(-1).step > apart && last - span.step > apart) ticks.push(span);
  if (last > first) ticks.push(spans.at(-1));
  const cuts = spans.filter(({ followsCut }) => followsCut).map(({ step }) => step - CUT_GAP / 2);
  const axis = { fixedrange: true, automargin: true, tickfont: { size: 11, color: "#5b6472" } };
  const ticktext = ticks.map(({ name }) => name.replace("week of ", ""));
  const layout = {
    barmode: "relative",
    margin: { l: 30, r: 30, t: 8, b: 22 },
    annotations: cuts.map((x) => ({ x, y: 0, text: "//", showarrow: false, bgcolor: "#fff" })),
    xaxis: { ...axis, range: [first - 0.6, last + 0.6], tickvals: ticks.map(({ step }) => step), ticktext, tickangle: 0, zeroline: false },
    yaxis: {
      ...axis,
      range: [-down - (up + down) / 20, up + (up + down) / 20],
      tickvals: [-down, up],
      ticktext: [down ? `−${number(down)}` : "0", up ? `+${number(up)}` : "0"],
      zerolinecolor: "#8b93a0",
    },
  };
  const undated = weightOf(history.at(-1));
  return [
    up + down && chart(height, traces, layout, (point) => onPick(point.curveNumber, spans[point.pointNumber])),
    undated && h("p.muted", `Not on the timeline: ${stories(undated)} with no date.`),
  ];
}

// Two numbers and a bar, whose full length stands for `most` stories.
function tally(counts, most) {
  const part = (label) => h(`i.${LABELS[label]}`, { style: `width: ${(100 * counts[label]) / most}%` });
  const figure = (label, sign) => h(`b.${LABELS[label]}`, counts[label] ? sign + number(counts[label]) : "");
  return h("span.tally", h("span.bar", part(POS), part(NEG)), figure(POS, "+"), figure(NEG, "−"));
}

// Rows that open their topics. `name` words a topic.
function topicList(rows, filter, step, name = topicName) {
  const most = largest(rows.map(({ counts }) => weightOf(counts)));
  const draw = ({ topic, counts }) =>
    h("button.row", { onclick: () => openTopic(topic, filter) }, h("span.name", name(topic)), tally(counts, most));
  return paged(rows, draw, step);
}
