// The graph of the strongest attitudes. Names are buttons over a drawing of arrows.

const GRAPH_SIZES = [15, 30, 60];
const PRINTED_WIDTH = 680;

function graphView(filter) {
  const rows = ranked(data.pairs, filter);
  const implied = data.facets.label.some((label) => label > NEU) ? ranked(data.pairs, filter, IMPLIED_POS) : [];
  const size = GRAPH_SIZES.find((own) => own === Number(state.arrows)) ?? (isNarrow() ? 15 : 30), shown = strongest(rows, size);
  const control = choice("Arrows", GRAPH_SIZES.map((own) => [own, `${own} strongest`]), size, (arrows) => go({ arrows }));
  const heading = h("h2", plural(rows.length, "pair"), h("small", `${number(shown.length)} drawn above`));
  const apart = h("h2", "Implied by background", h("small", "not stated, and in no other count"));
  const content = [
    rows.length ? [graph(shown, filter, control), h("div.pairs", pairList(heading, "pairs", rows, 15))] : empty(whyNoPairs(data.pairs, filter)),
    implied.length && h("div.pairs.implied", pairList(apart, "implied", implied, 5, { label: ([pos, neg]) => (pos > neg ? IMPLIED_POS : IMPLIED_NEG) })),
  ];
  return { content, usual: { topic: rows[0]?.topic } };
}

// Unconnected pairs would fill the drawing with names, so there is a limit on those too.
function strongest(rows, count) {
  const ends = new Set();
  const end = rows.findIndex(({ topic }, index) => {
    ends.add(topic.subject).add(topic.object);
    return index === count || ends.size > count * 0.8;
  });
  return end < 0 ? rows : rows.slice(0, end);
}

function legend() {
  const key = (sign, word) =>
    h("span", svg("svg", { width: 30, height: 8 }, svg("path", { class: `line ${sign}`, d: "M0 4H30" })), word);
  const note = h("span.muted", "Thicker arrows have more stories");
  return h("div.legend", key("pos", "For"), key("neg", "Against"), key("mixed", "Mixed"), note);
}

// `lead` stands before the legend.
function graph(rows, filter, lead) {
  const nodes = [...new Set(rows.flatMap(({ topic }) => [topic.subject, topic.object]))];
  const links = new Map();
  for (const { topic, counts } of rows) {
    const [from, to] = [nodes.indexOf(topic.subject), nodes.indexOf(topic.object)].sort((a, b) => a - b);
    // Friends pull harder than foes, so that camps gather.
    const pull = signOf(counts) === "pos" ? 2 : 1;
    // The stronger an arrow, the more it matters that no name lies over it.
    const care = 3 + 9 * (weightOf(counts) / weightOf(rows[0].counts)) ** 2;
    if (!links.has(`${from} ${to}`)) links.set(`${from} ${to}`, { from, to, pull, care });
  }
  const width = viewWidth();
  const { points, nodeWidth, height } = placeNodes(nodes.length, [...links.values()], width);
  const drawing = svg("svg", { width, height });
  const element = h("div.graph", { style: `width: ${width}px; height: ${height}px; --printed: ${Math.min(1, PRINTED_WIDTH / width)}` }, drawing);

  const buttons = nodes.map((entity, node) => {
    const spotlight = (isOn) => () =>
      rows.forEach(({ topic }, edge) => {
        const isOwn = topic.subject === entity || topic.object === entity;
        drawing.children[rows.length - 1 - edge].classList.toggle("faded", isOn && !isOwn);
      });
    const style = `left: ${points[node].x}px; top: ${points[node].y}px; max-width: ${nodeWidth}px`;
    const events = { onclick: () => showEntity(entity), onmouseenter: spotlight(true), onmouseleave: spotlight(false) };
    const isLong = entity.name.length > 22 || /[^\s-]{12}/.test(entity.name);
    return h(`button.node.${entity.type}`, { style, title: entity.name, ...events }, h(isLong ? "span.long" : "span", entity.name));
  });
  element.append(...buttons);

  // Arrows end at the names, whose sizes are known only on the page.
  queueMicrotask(() => {
    const boxes = buttons.map((button, node) => ({ ...points[node], w: button.offsetWidth, h: button.offsetHeight }));
    const most = Math.max(4, weightOf(rows[0].counts));
    const arrows = rows.map(({ topic, counts }) => {
      const [from, to] = [topic.subject, topic.object].map((end) => boxes[nodes.indexOf(end)]);
      const hasReverse = rows.some((row) => row.topic === reverseOf(topic));
      const thickness = 0.8 + 5.2 * Math.sqrt(weightOf(counts) / most), curve = clearestCurve(from, to, boxes, hasReverse, width);
      return { topic, curve, element: edge(topic, counts, arrowShape(curve, from, to, thickness), thickness) };
    });
    drawing.append(...pickable(arrows.map((arrow) => arrow.element)).reverse());
    // The margins of two arrows may overlap, so the pointer means the one whose line is nearest.
    function meant(event) {
      const own = arrows.find((arrow) => arrow.element.contains(event.target)), corner = drawing.getBoundingClientRect();
      if (!own || own.element === event.target) return own;
      const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
      const distances = arrows.map(({ curve }) => Math.min(...curve.map((point) => Math.hypot(point.x - x, point.y - y))));
      return arrows[distances.indexOf(Math.min(...distances))];
    }
    const point = (near) => arrows.forEach((arrow) => arrow.element.classList.toggle("pointed", arrow === near));
    const onclick = (event) => meant(event) && openTopic(event, meant(event).topic);
    fill(drawing, { onclick, onmousemove: (event) => point(meant(event)), onmouseleave: () => point(null) }, []);
    markOpenedEdge();
  });
  const caption = `Blue and solid is for, vermilion and dashed against, grey and dotted mixed · ${scopeOf(filter)}`;
  const saving = pictureButtons("graph", drawing, caption, () => buttons.map((button, node) => drawnNode(button, points[node])));
  return [h("div.bar-above", lead, legend(), saving), element];
}

// A name as a saved picture has it.
function drawnNode(button, { x, y }) {
  const { backgroundColor, color, borderTopLeftRadius } = getComputedStyle(button), size = parseFloat(getComputedStyle(button.firstChild).fontSize) - 1;
  const [width, height] = [button.offsetWidth, button.offsetHeight], lines = wrapped(button.textContent, width / (0.6 * size)).slice(0, 3);
  return [
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: parseFloat(borderTopLeftRadius), fill: backgroundColor, stroke: "#8b93a0" }),
    lines.map((line, place) => svg("text", { x, y: y + size * (place + 0.85 - lines.length / 2), fill: color, "font-size": size, "text-anchor": "middle" }, line)),
  ];
}

const isOver = (point, box, margin) =>
  Math.abs(point.x - box.x) <= box.w / 2 + margin && Math.abs(point.y - box.y) <= box.h / 2 + margin;

// An arrow that ran under a third name would seem to end there, so it takes the least bend that passes clear.
// The two directions of a pair each bend to their own right, and so lie side by side.
function clearestCurve(from, to, boxes, hasReverse, width) {
  const dx = to.x - from.x, dy = to.y - from.y, length = Math.hypot(dx, dy);
  const others = boxes.filter((box) => box !== from && box !== to);
  const isHidden = (point) => point.x < 0 || point.x > width || point.y < 0 || others.some((box) => isOver(point, box, 6));
  let best;
  for (const bend of hasReverse ? [8, 20, 36, 56, 80] : [0, 16, -16, 34, -34, 56, -56, 80, -80]) {
    const curve = range(201).map((step) => {
      const t = step / 200, aside = (hasReverse ? 4 : 0) + 4 * bend * t * (1 - t);
      return { x: from.x + t * dx - (aside * dy) / length, y: from.y + t * dy + (aside * dx) / length };
    });
    const hidden = curve.filter(isHidden).length;
    if (!hidden) return curve;
    if (!best || hidden < best.hidden) best = { curve, hidden };
  }
  return best.curve;
}

function arrowShape(curve, from, to, thickness) {
  const visible = curve.filter((point) => !isOver(point, from, 2) && !isOver(point, to, 2));
  if (visible.length < 2) return { line: "", head: "" };
  const tip = visible.at(-1), size = 7 + 1.5 * thickness;
  const shaft = visible.filter((point, index) => !index || Math.hypot(point.x - tip.x, point.y - tip.y) >= size);
  const base = shaft.at(-1), wing = { x: (tip.y - base.y) / 2, y: (base.x - tip.x) / 2 };
  const path = (points) => `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  const wings = [1, -1].map((side) => ({ x: base.x + side * wing.x, y: base.y + side * wing.y }));
  return { line: path(shaft), head: `${path([tip, ...wings])}Z` };
}

function edge(topic, counts, { line, head }, thickness) {
  const sign = signOf(counts), title = `${topicName(topic)}: ${number(counts[POS])} for, ${number(counts[NEG])} against`;
  return svg(
    "g",
    { class: "edge", "data-topic": topic.id },
    svg("title", {}, title),
    svg("path", { class: "halo", d: line }),
    svg("path", { class: `line ${sign}`, d: line, style: `stroke-width: ${thickness}` }),
    svg("path", { class: `head ${sign}`, d: head }),
  );
}

function markOpenedEdge() {
  for (const element of document.querySelectorAll(".edge")) {
    element.classList.toggle("opened", Number(element.dataset.topic) === opened?.topic.id);
  }
}
