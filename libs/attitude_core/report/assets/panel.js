// The side panel: one pair or entity, with its counts, its timeline and its sentences.

// What the panel shows now, and the control that opened it.
let opened = null, opener = null;

// `side` names one of the view's filters. `label` and `span` narrow the sentences to one point of a chart.
function openTopic(event, topic, side = null, label = null, span = null) {
  const isFromView = $("view").contains(event.target);
  const [first, last] = [data.periods[span?.from], data.periods[span?.to]];
  go({ subject: topic.subject.name, object: topic.object.name, side, label, first, last });
  $("panel").scrollTop = 0;
  // A click that the keyboard made has no count, and the keyboard should follow it to the sentences.
  if (isFromView && (!event.detail || isNarrow())) {
    opener = document.activeElement;
    $("panel").focus({ preventScroll: true });
  }
}

function closePanel() {
  go(CLOSED);
  opener?.focus();
  opener = null;
}

function chosenTopic() {
  const topic = topicOf(data.byName.get(state.subject), data.byName.get(state.object));
  if (!topic) return !isNarrow() && drawn.usual?.topic ? drawn.usual : null;
  const span = state.first && between(state.first, state.last);
  return { topic, side: state.side, label: wordsFor(topic)[Number(state.label)] ? Number(state.label) : null, span };
}

function drawPanel() {
  opened = chosenTopic();
  document.body.classList.toggle("opened", Boolean(opened));
  markOpenedEdge();
  if (!opened) return replace($("panel"), empty("Choose an arrow, a bar or a row to read the sentences behind it."));
  const { topic, side } = opened, filter = Object.hasOwn(drawn.sides, side) ? drawn.sides[side] : drawn.filter;
  const link = (entity, role) => h(`button.end.${role}`, { onclick: () => showEntity(entity) }, entity.name);
  const heading = isTone(topic) ? ["Tone toward "] : [link(topic.subject, "subject"), " → "];
  replace(
    $("panel"),
    h("button.close", { onclick: closePanel, "aria-label": "Close" }, "×"),
    h("h2", heading, link(topic.object, "object")),
    h("p.muted.scope", ["Stories", scopeOf(isTone(topic) ? { ...filter, kind: ANY } : filter)].filter(Boolean).join(" · ")),
    !isTone(topic) && otherDirection(reverseOf(topic), filter, side),
    h("section.forward", overview(topic, filter, side, innerWidthOf($("panel")), 96)),
    sentences(opened, filter),
  );
}

function otherDirection(reverse, filter, side) {
  const counts = countOf(reverse, filter), onclick = (event) => openTopic(event, reverse, side);
  if (!weightOf(counts)) return h("p.muted.reverse", "No story here has the other direction.");
  return h("button.link.reverse", { onclick }, `The other direction: ${number(counts[POS])} for, ${number(counts[NEG])} against`);
}

// A topic's counts and its timeline, which open their sentences.
function overview(topic, filter, side, width, height) {
  const counts = countOf(topic, filter);
  const chips = wordsFor(topic).map((word, label) => {
    const isChosen = opened?.topic === topic && opened.label === label;
    const onclick = (event) => openTopic(event, topic, side, isChosen ? null : label);
    const attributes = { onclick, "aria-pressed": String(isChosen), disabled: !counts[label] };
    return word && (label <= NEU || counts[label]) && h(`button.chip.${LABELS[label]}`, attributes, `${word} `, h("b", number(counts[label])));
  });
  const kinds = data.kinds
    .map((name, kind) => [name, weightOf(countOf(topic, filter, kind))])
    .filter(([, count]) => count)
    .sort((one, other) => other[1] - one[1]);
  return [
    h("div.chips", chips),
    h("p.muted.kinds", kinds.map(([name, count]) => `${name}\u00a0${number(count)}`).join(" · ")),
    timeline(topic, filter, width, height, (label, span, event) => openTopic(event, topic, side, label, span)),
  ];
}

// Implied attitudes are listed only when their own chip is chosen.
function sentences({ topic, side, label = null, span }, filter) {
  const labels = label == null ? [POS, NEG, NEU] : [label];
  const periods = span ? historyOf(topic, filter).slice(span.from, span.to + 1) : historyOf(topic, filter);
  const total = sum(periods.flatMap((counts) => labels.map((own) => counts[own])));
  const narrowed = [label != null && wordsFor(topic)[label], span && rangeName(span)].filter(Boolean).join(", ");
  const section = h("section.sentences", { "aria-busy": "true" });
  quotesOf(topic, filter, labels, span).then((quotes) => {
    const isSample = quotes.length < total;
    replace(
      section,
      h(
        "div.bar-above",
        h("h3", narrowed && `${narrowed}: `, isSample ? `${number(quotes.length)} of ${stories(total)}` : stories(total)),
        narrowed && h("button.link", { onclick: (event) => openTopic(event, topic, side) }, "Show all"),
        quotes.length && tableButtons("sentences", () => quoteTable(quotes, topic)),
      ),
      isSample && h("p.muted", "The page quotes a sample. The export has every sentence."),
      quotes.length && paged(quotes, (quote) => quoteCard(quote, topic), 25),
    );
    section.removeAttribute("aria-busy");
  });
  return section;
}
