// The sampled sentences. They are unpacked after the first view is drawn.

function loadQuotes(own = data) {
  own.quotes ??= unpack(`quotes-${own.parties}`).then((columns) => {
    const byTopic = own.topics.map(() => []);
    columns.topic.forEach((topic, row) => byTopic[topic].push(row));
    return { ...columns, byTopic };
  });
  return own.quotes;
}

// One quote for a story, from its earliest document that the filter finds. The newest come first, and the
// neutral ones last.
// `span` keeps only the stories that are first found in those periods, as a timeline counts them.
async function quotesOf(topic, filter, labels, span) {
  const mask = maskOf(filter), { facets, kinds } = data;
  const { documents, byTopic, ...columns } = await loadQuotes();
  const found = byTopic[topic.id]
    .filter((row) => labels.includes(mask[columns.facet[row]]))
    .map((row) => ({
      ...Object.fromEntries(Object.entries(documents).map(([name, values]) => [name, values[columns.document[row]]])),
      ...Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]])),
      period: facets.period[columns.facet[row]],
      label: mask[columns.facet[row]],
      kind: kinds[facets.kind[columns.facet[row]]],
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
  const marks = [null, "mark.subject", "mark.object", "u.cue"];
  const sentence = quote.pieces.map((text, index) => (quote.roles[index] ? h(marks[quote.roles[index]], text) : text));
  const title = quote.title || quote.url;
  const isLink = /^https?:\/\//i.test(quote.url ?? "");
  const facts = [
    quote.label > NEU && "by background, not stated here",
    quote.kind,
    quote.subject_name,
    quote.object_name,
    quote.day ? dayName(quote.day) : "no date",
    quote.source,
    quote.label !== NEU && `confidence ${quote.percent}%`,
  ];
  return h(
    `article.quote.${LABELS[quote.label]}`,
    h("blockquote", { lang: "ru" }, sentence),
    h("p.facts", h("b", wordsFor(topic)[quote.label]), facts.filter(Boolean).map((fact) => ` · ${fact}`)),
    isLink
      ? h("a.origin", { href: quote.url, target: "_blank", rel: "noopener noreferrer", title: quote.url }, title)
      : title && h("p.origin", title),
  );
}

// The first four columns are those of a corrections file.
function quoteTable(quotes, topic) {
  const ends = [isTone(topic) ? "" : topic.subject.name, topic.object.name];
  const row = ({ url, label, kind, pieces, day, source, title, percent: sure }) =>
    [url, ...ends, LABELS[label], kind, pieces.join(""), day, source, title, label === NEU ? null : sure / 100, label > NEU ? "background" : "text"];
  return ["url subject object label kind sentence date source title confidence basis".split(" "), ...quotes.map(row)];
}
