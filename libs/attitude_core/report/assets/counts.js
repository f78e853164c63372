// Counting stories under a filter. report/summary.py describes the data.

const POS = 0, NEG = 1, NEU = 2;
const ALL_SOURCES = -1;
const TYPES = { PER: "People", ORG: "Organisations", LOC: "Places" };
const TYPE_NAMES = { PER: "person", ORG: "organisation", LOC: "place" };

let data;
// A topic is a pair, or an entity's tone. Topics are { id, subject, object }, and entities { name, type, tone }.
let topics, pairs, entities;
const pairsByEnds = new Map();

async function unpack(id) {
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

async function loadCounts() {
  data = await unpack("counts");
  let facet = 0, firstCell = 0, firstFacet = 0;
  data.cellFacets = new Int32Array(data.facetSteps).map((step) => (facet += step));
  entities = data.entities.map(([name, type], id) => ({ id, name, type }));
  topics = data.topics.cells.map((cells, id) => {
    const [subject, object] = [entities[data.topics.subject[id]], entities[data.topics.object[id]]];
    const topic = { id, subject, object, firstCell, endCell: firstCell + cells, firstFacet };
    for (; firstCell < topic.endCell; firstCell++) firstFacet += data.cells.facets[firstCell];
    if (subject === object) subject.tone = topic;
    else pairsByEnds.set(`${subject.id} ${object.id}`, topic);
    return topic;
  });
  pairs = [...pairsByEnds.values()];
}

const reverseOf = (pair) => pairsByEnds.get(`${pair.object.id} ${pair.subject.id}`);
const lastPeriod = () => data.periods.length - 1;
const wholeArchive = () => ({ from: 0, to: lastPeriod(), source: ALL_SOURCES, level: 0, types: Object.keys(TYPES) });

// For each facet, whether the filter lets it through. Undated documents pass unless the range has been narrowed.
const masks = new WeakMap();
function maskOf(filter) {
  if (!masks.has(filter)) {
    const { period, source, level } = data.facets;
    const to = filter.from === 0 && filter.to === lastPeriod() && !filter.datedOnly ? Infinity : filter.to;
    const isInRange = (facet) => period[facet] >= filter.from && period[facet] <= to;
    const isInSource = (facet) => filter.source === ALL_SOURCES || source[facet] === filter.source;
    const passes = (facet) => isInRange(facet) && isInSource(facet) && level[facet] >= filter.level;
    masks.set(filter, Uint8Array.from(period, (_, facet) => passes(facet)));
  }
  return masks.get(filter);
}

// Each story once, in the first period where the filter finds it. `export --table pairs` has the same rule.
function visitStories(topic, filter, visit) {
  const mask = maskOf(filter), { cells, cellFacets } = data;
  for (let cell = topic.firstCell, start = topic.firstFacet; cell < topic.endCell; start += cells.facets[cell++]) {
    for (let place = start; place < start + cells.facets[cell]; place++) {
      if (mask[cellFacets[place]]) {
        visit(cells.label[cell], cells.stories[cell], data.facets.period[cellFacets[place]]);
        break;
      }
    }
  }
}

// Stories by label.
function countOf(topic, filter) {
  const counts = [0, 0, 0];
  if (topic) visitStories(topic, filter, (label, count) => (counts[label] += count));
  return counts;
}

// Stories by label for each period, and then for no date.
function historyOf(topic, filter) {
  const history = range(data.periods.length + 1).map(() => [0, 0, 0]);
  if (topic) visitStories(topic, filter, (label, count, period) => (history[period][label] += count));
  return history;
}

const hasTypes = (topic, filter) => [topic.subject, topic.object].every((end) => filter.types.includes(end.type));
const weightOf = (counts) => counts[POS] + counts[NEG];
const signOf = ([pos, neg]) => (pos > 2 * neg ? "pos" : neg > 2 * pos ? "neg" : "mixed");

// Those of the topics that have stories under the filter, as { topic, counts }, the strongest first.
function ranked(candidates, filter) {
  return candidates
    .filter((topic) => hasTypes(topic, filter))
    .map((topic) => ({ topic, counts: countOf(topic, filter) }))
    .filter(({ counts }) => sum(counts))
    .sort((one, other) => weightOf(other.counts) - weightOf(one.counts) || sum(other.counts) - sum(one.counts));
}

function volumeOf(filter) {
  const mask = maskOf(filter);
  const total = (column) => sum(column.filter((_, row) => mask[data.volume.facet[row]]));
  return { documents: total(data.volume.documents), reprints: total(data.volume.reprints) };
}

// Periods with no documents are not listed, so a span of time is measured in steps of the calendar.
function stepOf(period) {
  const start = new Date(data.periods[period]);
  if (data.by === "month") return start.getUTCFullYear() * 12 + start.getUTCMonth();
  return Math.floor(start / 864e5 / (data.by === "week" ? 7 : 1));
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const monthName = (iso) => `${MONTHS[iso.slice(5, 7) - 1]} ${iso.slice(0, 4)}`;
const dayName = (iso) => `${Number(iso.slice(8))} ${monthName(iso)}`;

function periodName(period) {
  const start = data.periods[period];
  return data.by === "month" ? monthName(start) : `${data.by === "week" ? "week of " : ""}${dayName(start)}`;
}

const rangeName = ({ from, to }) => (from === to ? periodName(from) : `${periodName(from)} – ${periodName(to)}`);
