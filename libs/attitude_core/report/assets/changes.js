// What changed: the last stretch of the chosen range against the stretch before it.

// Values of the G statistic, with one degree of freedom, for p = 0.05 and p = 0.001.
const NOTABLE = 3.84, STRONG = 10.83;
const MIN_CHANGE_STORIES = 4;
const ENOUGH_STORIES = 300;
const STRETCHES = { day: [1, 3, 7, 14, 30, 90], week: [1, 2, 4, 8, 13, 26, 52], month: [1, 2, 3, 6, 12, 24, 60, 120] };

let chosenStretch = null;

// G grows with the size of a shift and with the stories behind it, so one story turning can't outrank fifty.
function gStatistic(observed, expected) {
  return 2 * sum(observed.map((count, index) => (count ? count * Math.log(count / expected[index]) : 0)));
}

// `share` is the later stretch's part of all stories, so that a growing archive does not make every pair rise.
function shiftOf(before, after, share) {
  const earlier = weightOf(before), later = weightOf(after), total = earlier + later;
  const volume = gStatistic([earlier, later], [total * (1 - share), total * share]);
  const expected = [earlier, later].flatMap((size) => [POS, NEG].map((at) => (size * (before[at] + after[at])) / total));
  const sign = gStatistic([before[POS], before[NEG], after[POS], after[NEG]], expected);
  const loudness = !earlier ? "Appeared" : !later ? "Went quiet" : later > total * share ? "Louder" : "Quieter";
  const isWarmer = after[POS] / later > before[POS] / earlier;
  const hasTurned = (before[POS] - before[NEG]) * (after[POS] - after[NEG]) < 0;
  const warmth = hasTurned ? (isWarmer ? "Turned for" : "Turned against") : isWarmer ? "Warmer" : "Colder";
  const [first, second] = [
    { score: volume, what: loudness, look: "plain" },
    { score: sign, what: warmth, look: isWarmer ? "pos" : "neg" },
  ].sort((one, other) => other.score - one.score);
  return { score: first.score, shifts: second.score >= STRONG ? [first, second] : [first] };
}

// Filters for the `length` steps that end the range, and for the same number before them.
function stretchesOf(filter, length) {
  const end = stepOf(filter.to);
  const firstAfter = (step) => data.periods.findIndex((_, period) => stepOf(period) > step);
  const [start, middle] = [firstAfter(end - 2 * length), firstAfter(end - length)];
  const dated = { ...filter, datedOnly: true };
  return [{ ...dated, from: start, to: middle - 1 }, { ...dated, from: middle }];
}

function storiesIn(filter) {
  const { documents, reprints } = volumeOf(filter);
  return documents - reprints || documents;
}

function changesView(filter) {
  if (!data.periods.length) return empty("These documents have no dates, so there is no before and after.");
  const reach = stepOf(filter.to) - stepOf(0) + 1, own = stepOf(filter.to) - stepOf(filter.from) + 1;
  const fitting = STRETCHES[data.by].filter((length) => 2 * length <= reach);
  if (!fitting.length) return empty("There is no earlier period to compare with.");
  const isFull = (length) => stretchesOf(filter, length).every((stretch) => storiesIn(stretch) >= ENOUGH_STORIES);
  const usual = filter.from ? own : (fitting.find(isFull) ?? fitting.at(-1));
  const lengths = [...new Set([...fitting, usual])].sort((a, b) => a - b);
  const length = lengths.includes(chosenStretch) ? chosenStretch : usual;
  const options = lengths.map((steps) => [steps, plural(steps, data.by)]);
  const control = choice("Compare the last", options, length, (steps) => ((chosenStretch = steps), drawView()));
  const [before, after] = stretchesOf(filter, length);
  if (!storiesIn(before) || !storiesIn(after)) {
    return [h("div.bar-above", control), empty("One of the two stretches has no documents. Choose a longer one.")];
  }

  const share = storiesIn(after) / (storiesIn(before) + storiesIn(after));
  const both = { ...after, from: before.from };
  const rows = ranked(pairs, both)
    .filter(({ counts }) => weightOf(counts) >= MIN_CHANGE_STORIES)
    .map(({ topic }) => ({ topic, before: countOf(topic, before), after: countOf(topic, after) }))
    .map((row) => ({ ...row, ...shiftOf(row.before, row.after, share) }))
    .filter(({ score }) => score >= NOTABLE)
    .sort((one, other) => other.score - one.score);
  if (!opened && !isNarrow() && rows.length) openTopic(rows[0].topic, both);

  function draw(row) {
    const most = Math.max(weightOf(row.before), weightOf(row.after));
    const verdict = [
      row.shifts.map(({ what, look }, index) => [index && " · ", h(`b.${look}`, what)]),
      row.score < STRONG && " · may be chance",
    ];
    const name = h("span.name", topicName(row.topic), h("small", verdict));
    return h("button.row.two", { onclick: () => openTopic(row.topic, both) }, name, tally(row.before, most), tally(row.after, most));
  }
  const column = (stretch) => h("span", rangeName(stretch), h("small", stories(storiesIn(stretch))));
  return [
    h("div.bar-above", h("p.muted", "Pairs whose sign or share of the news shifted, the clearest first."), control),
    h("div.row.two.heading", h("span.name", "Pair"), column(before), column(after)),
    paged(rows, draw, 20, "No pair shifted by more than chance would explain."),
  ];
}
