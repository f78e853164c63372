// What changed: the chosen period, or its last stretch, against what came before.

// Values of the G statistic, with one degree of freedom, for p = 0.05 and p = 0.001.
const NOTABLE = 3.84, STRONG = 10.83;
const MIN_CHANGE_STORIES = 4;
const ENOUGH_STORIES = 300;
const STRETCHES = { day: [1, 3, 7, 14, 30, 90], week: [1, 2, 4, 8, 13, 26, 52], month: [1, 2, 3, 6, 12, 24, 60, 120], quarter: [1, 2, 4, 8, 20, 40], year: [1, 2, 3, 5, 10] };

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

// Filters for the `length` steps that end the period, for what they are compared with, and for both together.
function stretchesOf(filter, length, isAgainstAll) {
  const end = stepOf(filter.to);
  const firstAfter = (step) => data.periods.findIndex((_, period) => stepOf(period) > step);
  const [start, middle] = [isAgainstAll ? 0 : firstAfter(end - 2 * length), firstAfter(end - length)];
  const dated = { ...filter, datedOnly: true };
  return { before: { ...dated, from: start, to: middle - 1 }, after: { ...dated, from: middle }, both: { ...dated, from: start } };
}

// The lengths that may be compared, and the usual one. A stretch and its like both lie inside the chosen period.
function lengthsFor(filter, isAgainstAll) {
  const whole = stepOf(filter.to) - stepOf(filter.from) + 1;
  const inside = STRETCHES[data.by].filter((length) => (isAgainstAll ? length < whole : 2 * length <= whole));
  const options = inside.map((length) => [length, `the last ${plural(length, data.by)}`]);
  const least = (length) => Math.min(...Object.values(stretchesOf(filter, length, isAgainstAll)).map(storiesIn));
  if (filter.from) options.push([whole, "the chosen period"]);
  const usual = filter.from && least(whole) ? whole : (inside.find((length) => least(length) >= ENOUGH_STORIES) ?? inside.findLast(least) ?? options.at(-1)?.[0]);
  return { options, length: options.some(([length]) => length === Number(state.stretch)) ? Number(state.stretch) : usual };
}

function changesView(page) {
  // With no end chosen, the period ends where the source's own documents do.
  const last = historyOf(data.allStories, page).slice(0, -1).findLastIndex(sum), isAgainstAll = state.against === "all";
  if (last < 0) return { content: empty("These documents have no dates, so there is no before and after.") };
  const filter = state.to ? page : { ...page, to: last }, { options, length } = lengthsFor(filter, isAgainstAll);
  if (!length) return { content: empty("There is no earlier period to compare with.") };
  const sides = stretchesOf(filter, length, isAgainstAll), { before, after, both } = sides;
  const controls = h(
    "div.controls.stretches",
    choice("Compare", options, length, (stretch) => go({ stretch })),
    choice("with", [["", "as long a time before"], ["all", "all that came before"]], state.against, (against) => go({ against })),
  );
  const head = [controls, !page.datedOnly && h("p.note", undatedNote(both))], [earlier, later] = [before, after].map(storiesIn);
  if (!earlier || !later) return { content: [head, empty(`The ${later ? "earlier" : "later"} stretch has no documents. Choose another.`)] };

  const present = ranked(data.pairs, both), tested = present.filter(({ counts }) => weightOf(counts) >= MIN_CHANGE_STORIES);
  const rows = tested
    .map(({ topic }) => ({ topic, before: countOf(topic, before), after: countOf(topic, after) }))
    .map((row) => ({ ...row, ...shiftOf(row.before, row.after, later / (earlier + later)) }))
    .filter(({ score }) => score >= NOTABLE)
    .sort((one, other) => other.score - one.score);
  let nothing = "No pair shifted by more than chance would explain.";
  if (!tested.length) nothing = present.length ? `No pair has the ${MIN_CHANGE_STORIES} stories that a test needs.` : whyNoPairs(data.pairs, both);

  function draw(row) {
    const most = Math.max(weightOf(row.before) / earlier, weightOf(row.after) / later);
    const verdict = [row.shifts.map(({ what, look }, index) => [index && " · ", h(`b.${look}`, what)]), row.score < STRONG && " · may be chance"];
    return twoSidedRow(row.topic, verdict, "both", { before: tally(row.before, most * earlier), after: tally(row.after, most * later) });
  }
  const table = () => [
    "subject object change may_be_chance before before_stories before_pos before_neg after after_stories after_pos after_neg".split(" "),
    ...rows.map((row) => [
      ...[row.topic.subject.name, row.topic.object.name, row.shifts.map(({ what }) => what).join(", "), row.score < STRONG],
      ...[rangeName(before), earlier, ...row.before.slice(0, 2), rangeName(after), later, ...row.after.slice(0, 2)],
    ]),
  ];
  const column = (stretch, total) => h("span", rangeName(stretch), h("small", stories(total)));
  const content = [
    head,
    h("div.bar-above", h("p.muted", "Pairs whose sign or share of the news shifted, the clearest first. Bars show the share."), rows.length && tableButtons("changes", table)),
    h("div.row.two.heading", h("span.name", "Pair"), column(before, earlier), column(after, later)),
    paged(rows, draw, 20, nothing),
  ];
  return { content, sides, usual: { topic: rows[0]?.topic, side: "both" } };
}
