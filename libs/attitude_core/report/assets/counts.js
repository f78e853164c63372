// Counting stories under a filter. report/summary.py describes the data.

const POS = 0, NEG = 1, NEU = 2, IMPLIED_POS = 3, IMPLIED_NEG = 4;
const ANY = -1;
const TYPES = { PER: "People", ORG: "Organisations", LOC: "Places" };
const TYPE_NAMES = { PER: "person", ORG: "organisation", LOC: "place" };
// The page may hold its counts twice: by names and by countries. It opens on the first.
const PARTIES = [...document.querySelectorAll("[id^=counts-]")].map(({ id }) => id.replace("counts-", ""));

// A topic is a pair, or an entity's tone. Topics are { id, subject, object }, and entities { name, type, forms, tone }.
let data;
const loaded = {};

async function unpack(id) {
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

async function loadCounts(parties) {
  const own = await unpack(`counts-${parties}`);
  let facet = 0, firstCell = 0, firstFacet = 0;
  const entities = own.entities.map(([name, type, ...forms], id) => ({ id, name, type, forms }));
  const topics = own.topics.cells.map((cells, id) => {
    const [subject, object] = [entities[own.topics.subject[id]], entities[own.topics.object[id]]];
    const topic = { id, subject, object, firstCell, endCell: firstCell + cells, firstFacet };
    for (; firstCell < topic.endCell; firstCell++) firstFacet += own.cells.facets[firstCell];
    if (subject === object) subject.tone = topic;
    return topic;
  });
  return Object.assign(own, {
    parties,
    entities,
    topics,
    pairs: topics.filter((topic) => !isTone(topic)),
    byName: new Map(entities.map((entity) => [entity.name, entity])),
    byEnds: new Map(topics.map((topic) => [`${topic.subject.id} ${topic.object.id}`, topic])),
    allStories: { firstCell, endCell: own.cells.stories.length, firstFacet },
    cellFacets: new Int32Array(own.facetSteps).map((step) => (facet += step)),
  });
}

const isTone = (topic) => topic.subject === topic.object;
const topicOf = (subject, object) => data.byEnds.get(`${subject?.id} ${object?.id}`);
const reverseOf = (pair) => topicOf(pair.object, pair.subject);
const lastPeriod = () => data.periods.length - 1;
const wholeArchive = () => ({ from: 0, to: lastPeriod(), datedOnly: false, source: ANY, kind: ANY, level: 0, types: Object.keys(TYPES) });

// For each facet, the label that it counts as under the filter, or -1. A tone that is not sure enough is neutral.
const masks = new WeakMap();
function maskOf(filter) {
  if (!masks.has(filter)) {
    const { period, source, label, kind, level } = data.facets, mask = new Int8Array(period.length).fill(-1);
    const to = filter.datedOnly ? filter.to : Infinity, tone = data.kinds.length + 1;
    for (let facet = 0; facet < mask.length && period[facet] <= to; facet++) {
      if (period[facet] < filter.from || (filter.source !== ANY && source[facet] !== filter.source)) continue;
      const isSure = level[facet] >= filter.level;
      if (kind[facet] === tone) mask[facet] = isSure ? label[facet] : NEU;
      else if (isSure && (filter.kind === ANY || kind[facet] === filter.kind)) mask[facet] = label[facet];
    }
    masks.set(filter, mask);
  }
  return masks.get(filter);
}

// Each story once for a label, in the first period where the filter finds it. `export --table pairs` has the same rule.
function visitStories(topic, filter, visit, kind = ANY) {
  const mask = maskOf(filter), { cells, cellFacets, facets } = data;
  for (let cell = topic.firstCell, start = topic.firstFacet; cell < topic.endCell; start += cells.facets[cell++]) {
    for (let place = start, seen = 0; place < start + cells.facets[cell]; place++) {
      const facet = cellFacets[place], label = mask[facet];
      if (label < 0 || seen & (1 << label) || (kind !== ANY && facets.kind[facet] !== kind)) continue;
      seen |= 1 << label;
      visit(label, cells.stories[cell], facets.period[facet]);
    }
  }
}

// Stories by label.
function countOf(topic, filter, kind = ANY) {
  const counts = [0, 0, 0, 0, 0];
  if (topic) visitStories(topic, filter, (label, count) => (counts[label] += count), kind);
  return counts;
}

// Stories by label for each period, and then for no date.
function historyOf(topic, filter) {
  const history = range(data.periods.length + 1).map(() => [0, 0, 0, 0, 0]);
  if (topic) visitStories(topic, filter, (label, count, period) => (history[period][label] += count));
  return history;
}

const storiesIn = (filter) => countOf(data.allStories, filter)[NEU];
const hasTypes = (topic, filter) => filter.types.includes(topic.subject.type) && filter.types.includes(topic.object.type);
const weightOf = (counts) => counts[POS] + counts[NEG];
const signOf = ([pos, neg]) => (pos > 2 * neg ? "pos" : neg > 2 * pos ? "neg" : "mixed");

// Those of the pairs that have stories under the filter, as { topic, counts }, the strongest first.
// With `first` set to IMPLIED_POS, the counts are of what background implies.
function ranked(candidates, filter, first = POS) {
  return candidates
    .filter((topic) => hasTypes(topic, filter))
    .map((topic) => ({ topic, counts: countOf(topic, filter).slice(first, first + 2) }))
    .filter(({ counts }) => weightOf(counts))
    .sort((one, other) => weightOf(other.counts) - weightOf(one.counts));
}

function documentsIn(filter) {
  const mask = maskOf(filter);
  return sum(data.volume.documents.filter((_, row) => mask[data.volume.facet[row]] >= 0));
}

// What the filter's dates leave out, in words.
function undatedNote(filter) {
  const undated = { ...filter, from: data.periods.length, datedOnly: false }, mask = maskOf(undated);
  const rows = data.volume.facet
    .map((facet, row) => ({ facet, count: data.volume.documents[row] }))
    .filter(({ facet }) => filter.datedOnly && mask[facet] >= 0)
    .sort((one, other) => other.count - one.count);
  const sources = rows.map(({ facet, count }) => `${number(count)} from ${data.sources[data.facets.source[facet]]}`);
  return rows.length ? `The dates leave out ${plural(documentsIn(undated), "undated document")}: ${sources.join(", ")}.` : "";
}

// A count per 100 stories, and Wilson's 95% interval around it, as `export --table pairs --by source` gives them.
function rateOf(count, total) {
  const z = 1.96, own = Math.min(count, total), spread = z * Math.sqrt(own * (1 - own / total) + (z * z) / 4);
  const [low, high] = [-spread, spread].map((side) => Math.abs(own + (z * z) / 2 + side) / (total + z * z));
  return [own / total, low, high].map((share) => 100 * share);
}

// Periods with no documents are not listed, so a span of time is measured in steps of the calendar.
function stepOf(period, unit = data.by) {
  const start = new Date(data.periods[period]), months = { month: 1, quarter: 3, year: 12 }[unit];
  if (months) return Math.floor((start.getUTCFullYear() * 12 + start.getUTCMonth()) / months);
  return Math.floor(start / 864e5 / (unit === "week" ? 7 : 1));
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const monthName = (iso) => `${MONTHS[iso.slice(5, 7) - 1]} ${iso.slice(0, 4)}`;
const dayName = (iso) => `${Number(iso.slice(8))} ${monthName(iso)}`;

function periodName(period, unit = data.by) {
  const start = data.periods[period], year = start.slice(0, 4), quarter = `Q${Math.ceil(start.slice(5, 7) / 3)} ${year}`;
  return { day: dayName(start), week: `week of ${dayName(start)}`, month: monthName(start), quarter, year }[unit];
}

function rangeName({ from, to }) {
  if (from > to) return "no period";
  return from === to ? periodName(from) : `${periodName(from)} – ${periodName(to)}`;
}

// The filter in words.
function scopeOf(filter) {
  return [
    filter.datedOnly ? rangeName(filter) : data.periods.length && "all dates",
    filter.source !== ANY && data.sources[filter.source],
    filter.kind !== ANY && data.kinds[filter.kind],
    filter.level && `confidence from ${data.levels[filter.level] * 100}%`,
  ].filter(Boolean).join(" · ");
}
