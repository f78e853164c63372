// The sampled sentences. They are unpacked after the first view is drawn.

let quotesLoading;

function loadQuotes() {
  quotesLoading ??= unpack("quotes").then((columns) => {
    const byTopic = topics.map(() => []);
    columns.topic.forEach((topic, row) => byTopic[topic].push(row));
    return { ...columns, byTopic };
  });
  return quotesLoading;
}

// One quote for a story, from its earliest document that the filter finds. The newest come first, and the
// neutral ones last.
// `span` keeps only the stories that are first found in those periods, as a timeline counts them.
async function quotesOf(topic, filter, label, span) {
  const { documents, byTopic, ...columns } = await loadQuotes();
  const mask = maskOf(filter);
  const found = byTopic[topic.id]
    .filter((row) => mask[columns.facet[row]] && (label == null || columns.label[row] === label))
    .map((row) => ({
      ...Object.fromEntries(Object.entries(documents).map(([name, values]) => [name, values[columns.document[row]]])),
      ...Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]])),
      period: data.facets.period[columns.facet[row]],
    }))
    .sort((one, other) => one.period - other.period || (one.day ?? "").localeCompare(other.day ?? ""));
  const firsts = new Map();
  for (const quote of found) {
    const key = `${quote.story} ${quote.label}`;
    if (!firsts.has(key)) firsts.set(key, quote);
  }
  return [...firsts.values()]
    .filter(({ period }) => !span || (period >= span.from && period <= span.to))
    .sort((one, other) => (other.day ?? "").localeCompare(one.day ?? "") || other.percent - one.percent)
    .sort((one, other) => (one.label === NEU) - (other.label === NEU));
}

function quoteCard(quote, topic) {
  const marks = [null, "mark.subject", "mark.object"];
  const sentence = quote.pieces.map((text, index) => (quote.roles[index] ? h(marks[quote.roles[index]], text) : text));
  const title = quote.title || quote.url;
  const isLink = /^https?:\/\//i.test(quote.url ?? "");
  const facts = [quote.kind, quote.day && dayName(quote.day), quote.source, quote.percent != null && `confidence ${quote.percent}%`];
  if (quote.implied) facts.unshift("implied by background, not stated here");
  return h(
    `article.quote.${LABELS[quote.label]}`,
    h("blockquote", { lang: "ru" }, sentence),
    h("p.facts", h("b", wordsFor(topic)[quote.label]), facts.filter(Boolean).map((fact) => ` · ${fact}`)),
    isLink
      ? h("a.origin", { href: quote.url, target: "_blank", rel: "noopener noreferrer", title: quote.url }, title)
      : title && h("p.origin", title),
  );
}
