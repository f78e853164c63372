// The side panel: one pair or entity, with its counts, its timeline and its sentences.

let opened = null;

// `label` and `span` narrow the sentences to one point of a chart.
function openTopic(topic, filter, label = null, span = null) {
  opened = { topic, filter, label, span };
  drawPanel();
  $("panel").scrollTop = 0;
}

function closePanel() {
  opened = null;
  drawPanel();
}

function drawPanel() {
  $("panel").classList.toggle("open", Boolean(opened));
  markOpenedEdge();
  if (!opened) return redraw($("panel"), empty("Choose an arrow, a bar or a row to read the sentences behind it."));
  const { topic, filter } = opened;
  const link = (entity, role) => h(`button.end.${role}`, { onclick: () => showEntity(entity) }, entity.name);
  const heading = isTone(topic) ? ["Tone toward "] : [link(topic.subject, "subject"), " → "];
  const reverse = !isTone(topic) && reverseOf(topic);
  const scope = [
    data.periods.length && rangeName(filter),
    filter.source !== ALL_SOURCES && data.sources[filter.source],
    filter.level && `confidence from ${data.levels[filter.level] * 100}%`,
  ];
  redraw(
    $("panel"),
    h("button.close", { onclick: closePanel, "aria-label": "Close" }, "×"),
    h("h2", heading, link(topic.object, "object")),
    h("p.muted", ["Stories", ...scope].filter(Boolean).join(" · ")),
    h("section.forward", overview(topic, filter)),
    reverse && sum(countOf(reverse, filter))
      ? h("section.reverse", h("h3", topicName(reverse)), overview(reverse, filter))
      : !isTone(topic) && h("p.muted", "This page holds no story in the other direction."),
    sentences(opened),
  );
}

// A topic's counts and its timeline, which open their sentences.
function overview(topic, filter, height = 104) {
  const counts = countOf(topic, filter);
  const chips = wordsFor(topic).map((word, label) => {
    const isChosen = opened?.topic === topic && opened.label === label;
    const onclick = () => openTopic(topic, filter, isChosen ? null : label);
    const attributes = { onclick, "aria-pressed": String(isChosen), disabled: !counts[label] };
    return h(`button.chip.${LABELS[label]}`, attributes, `${word} `, h("b", number(counts[label])));
  });
  const onPick = (label, span) => openTopic(topic, filter, label, span);
  return [h("div.chips", chips), filter.to > filter.from && weightOf(counts) && timeline(topic, filter, height, onPick)];
}

function sentences({ topic, filter, label, span }) {
  const periods = historyOf(topic, filter).slice(span?.from, span ? span.to + 1 : undefined);
  const total = sum(periods.map((counts) => (label == null ? sum(counts) : counts[label])));
  const narrowed = [label != null && wordsFor(topic)[label], span?.name].filter(Boolean).join(", ");
  const section = h("section.sentences", { "aria-busy": "true" });
  quotesOf(topic, filter, label, span).then((quotes) => {
    const isSample = quotes.length < total;
    replace(
      section,
      h(
        "h3",
        narrowed && `${narrowed}: `,
        isSample ? `${number(quotes.length)} of ${stories(total)}` : stories(total),
        narrowed && h("button.link", { onclick: () => openTopic(topic, filter) }, "Show all"),
      ),
      isSample && h("p.muted", "The page quotes a sample, the surest first. The export has every sentence."),
      quotes.length && paged(quotes, (quote) => quoteCard(quote, topic), 25),
    );
    section.removeAttribute("aria-busy");
  });
  return section;
}
