// The page's one state. It lives in the address, as names and dates, and every view is drawn from it.

// These say what the panel shows. `side` names the filter of the row that opened it.
const PANEL_KEYS = ["subject", "object", "side", "label", "first", "last"];
const CLOSED = Object.fromEntries(PANEL_KEYS.map((key) => [key, null]));

let state = {};

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// A key that is null or empty goes back to its default.
function go(change) {
  const entries = Object.entries({ ...readAddress(), ...change }).filter(([, value]) => value != null && value !== "");
  const address = new URLSearchParams(entries).toString();
  if (address !== location.hash.slice(1)) history.pushState(null, "", `#${address}`);
  return render();
}

// The periods between two dates, either of which may be missing. Undated documents pass only if both are.
function between(first, last) {
  const from = first ? data.periods.filter((start) => start < first).length : 0;
  const to = last ? data.periods.filter((start) => start <= last).length - 1 : lastPeriod();
  return { from, to, datedOnly: Boolean(first || last), isReversed: first > last };
}

function pageFilter() {
  return {
    ...between(state.from, state.to),
    source: data.sources.indexOf(state.source),
    kind: data.kinds.indexOf(state.kind),
    level: Math.max(0, data.levels.indexOf(Number(state.confidence))),
    types: Object.keys(TYPES).filter((type) => !(state.hide ?? "").includes(type)),
  };
}

// The two sides of Tone and Compare. Each has the page's filters, but for the source and the dates that it sets itself.
// A source that is chosen for the page is side A's. With one source, the sides start as the halves of the period.
function sideFilters(filter) {
  const own = (side, usual) => (`${side}.source` in state ? data.sources.indexOf(state[`${side}.source`]) : usual);
  const hasSources = data.sources.length > 1, middle = Math.floor((filter.from + filter.to) / 2);
  const a = filter.source !== ANY || !hasSources ? filter.source : own("a", 0);
  const halves = hasSources || filter.from >= filter.to ? [] : [{ to: middle, datedOnly: true }, { from: middle + 1, datedOnly: true }];
  const sides = [["a", a], ["b", hasSources ? own("b", a === 0 ? 1 : 0) : a]].map(([side, source], place) => {
    const [first, last] = [state[`${side}.from`], state[`${side}.to`]];
    return [side, { ...filter, source, ...(first || last ? between(first, last) : halves[place]) }];
  });
  return Object.fromEntries(sides);
}
