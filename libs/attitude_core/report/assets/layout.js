// Placing a graph's nodes. Each takes a cell of a staggered grid, so names can't overlap at any width, and annealing
// looks for the cells that leave arrows short, uncrossed and clear of other names.

const CELL = { width: 148, narrowWidth: 108, height: 66 };
const CELLS_A_NODE = 1.8;
const ANNEALING_WORK = 120_000;

function gridFor(nodeCount, width) {
  const fitting = Math.floor(width / (width < 500 ? CELL.narrowWidth : CELL.width));
  const columns = Math.max(2, Math.min(fitting, Math.ceil(Math.sqrt(nodeCount * CELLS_A_NODE))));
  const cells = [];
  let rows = 0;
  for (; cells.length < nodeCount * CELLS_A_NODE; rows++) {
    const shift = rows % 2;
    for (const column of range(columns - shift)) {
      cells.push({ x: ((column + 0.5 + shift / 2) * width) / columns, y: (rows + 0.5) * CELL.height });
    }
  }
  return { cells, nodeWidth: Math.min(width / columns - (width < 500 ? 14 : 30), 132) };
}

const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
const cross = (a, b, c, d) => turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;

// Whether the line from a to b runs under a name at c.
function runsUnder(a, b, c, nodeWidth) {
  const along = (c.x - a.x) * (b.x - a.x) + (c.y - a.y) * (b.y - a.y);
  if (along <= 0 || along >= (b.x - a.x) ** 2 + (b.y - a.y) ** 2) return false;
  return Math.abs(turn(a, b, c)) < Math.abs(b.y - a.y) * nodeWidth * 0.5 + Math.abs(b.x - a.x) * 22;
}

// `links` are { from, to, pull, care } over nodes numbered from 0. The same graph always gets the same places.
function placeNodes(nodeCount, links, width) {
  const { cells, nodeWidth } = gridFor(nodeCount, width);
  const middle = { x: width / 2, y: (cells.at(-1).y + cells[0].y) / 2 };
  const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
  // Node n is at places[n], and the rest are free.
  const places = cells.sort((a, b) => distance(a, middle) - distance(b, middle));
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  // The part of the drawing's cost that depends on where two nodes are.
  function cost(one, other) {
    let total = 0;
    for (const { from, to, pull, care } of links) {
      const a = places[from], b = places[to];
      if (from !== one && from !== other && to !== one && to !== other) {
        if (runsUnder(a, b, places[one], nodeWidth)) total += care;
        if (other < nodeCount && runsUnder(a, b, places[other], nodeWidth)) total += care;
        continue;
      }
      total += (pull * distance(a, b)) / 200;
      for (let node = 0; node < nodeCount; node++) if (runsUnder(a, b, places[node], nodeWidth)) total += care;
      for (const link of links) if (cross(a, b, places[link.from], places[link.to])) total += 1;
    }
    return total;
  }

  const rounds = Math.min(6000, ANNEALING_WORK / links.length);
  for (let round = 0; round < rounds; round++) {
    const one = Math.floor(random() * nodeCount), other = Math.floor(random() * places.length);
    const swap = () => ([places[one], places[other]] = [places[other], places[one]]);
    const before = cost(one, other);
    swap();
    if (cost(one, other) - before > -Math.log(random()) * 5 * (1 - round / rounds) ** 2) swap();
  }

  // Spread what is used over the whole drawing.
  const used = places.slice(0, nodeCount);
  const rows = used.map(({ y }) => y), top = Math.min(...rows), depth = Math.max(...rows) - top;
  const stretch = width < 500 ? 1.1 : Math.min(1.6, Math.max(1, 440 / (depth || 1)));
  const columns = used.map(({ x }) => x), left = Math.min(...columns), breadth = Math.max(...columns) - left;
  const widen = Math.min(1.5, Math.max(1, (width - nodeWidth - 24) / (breadth || 1)));
  const points = used.map(({ x, y }) => ({ x: width / 2 + (x - left - breadth / 2) * widen, y: 36 + (y - top) * stretch }));
  return { points, nodeWidth, height: 72 + depth * stretch };
}
