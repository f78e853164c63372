// Two sources or periods: the pairs that they share, and those that only one has.

// One story against one is no disagreement.
const MIN_OPPOSED_STORIES = 3;

function compareView(filter) {
  if (data.sources.length < 2 && data.periods.length < 2) {
    return { content: empty("There is nothing to compare: these documents have neither two sources nor two periods.") };
  }
  const sides = sideFilters(filter), filters = Object.values(sides), totals = filters.map(storiesIn);
  const found = filters.map((own) => new Map(ranked(data.pairs, own).map(({ topic, counts }) => [topic, counts])));
  const rows = [...new Set(found.flatMap((own) => [...own.keys()]))].map((topic) => {
    const counts = found.map((own) => own.get(topic) ?? [0, 0]);
    return { topic, counts, support: Math.min(...counts.map(weightOf)) };
  });
  const shared = rows.filter(({ support }) => support).sort((one, other) => other.support - one.support);
  const isOpposed = ({ counts, support }) => support >= MIN_OPPOSED_STORIES && counts.map(signOf).sort().join() === "neg,pos";

  // Sources differ in size, so bars and small figures are per 100 of each side's stories.
  function draw(row) {
    const most = largest(row.counts.map((counts, side) => weightOf(counts) / (totals[side] || 1)));
    const [a, b] = row.counts.map((counts, side) => {
      const rates = [POS, NEG].filter((label) => counts[label]).map((label) => {
        const [rate, low, high] = rateOf(counts[label], totals[side]).map((own) => Number(own.toPrecision(2)));
        return h("small", `${"+−"[label]}${rate} per 100 (${low}–${high})`);
      });
      return [tally(counts, most * totals[side] || 1), rates];
    });
    return twoSidedRow(row.topic, isOpposed(row) && "opposite signs", weightOf(row.counts[0]) ? "a" : "b", { a, b });
  }
  function section(title, own) {
    const columns = ["a", "b"].flatMap((side) => ["stories", ...["pos", "neg"].flatMap((label) => [label, `${label}_per_100`, `${label}_low`, `${label}_high`])].map((name) => `${side}_${name}`));
    const figures = (counts, side) => [totals[side], ...counts.flatMap((count) => [count, ...rateOf(count, totals[side]).map((rate) => (totals[side] ? Number(rate.toFixed(3)) : null))])];
    const table = () => [["subject", "object", ...columns], ...own.map(({ topic, counts }) => [topic.subject.name, topic.object.name, ...counts.flatMap(figures)])];
    const buttons = own.length && tableButtons(title.toLowerCase().replace(/\W+/g, "-"), table);
    const heading = h("div.row.two.heading", h("div.name", h("h3", title, h("small", plural(own.length, "pair"))), buttons), h("span", "A"), h("span", "B"));
    return h("section.shared", heading, paged(own, draw, 6));
  }
  const reasons = filters.map((own, side) => !found[side].size && h("p.note", `${"AB"[side]}: ${whyNoPairs(data.pairs, own)}`));
  const only = (side) => section(`Only in ${"AB"[side]}`, rows.filter(({ counts }) => !weightOf(counts[1 - side])));
  const content = [
    sideControls(sides, filter),
    reasons,
    rows.length && [section("In both", shared), shared.some(isOpposed) && section("Of those, with opposite signs", shared.filter(isOpposed)), only(0), only(1)],
  ];
  return { content, sides, usual: { topic: (shared[0] ?? rows[0])?.topic, side: found[0].size ? "a" : "b" } };
}
