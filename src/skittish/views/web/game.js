// Unpacks what page.py packed, and answers questions about a game at any tick without replaying it.

const GONE = -1;
const GAUGES = ["danger", "boredom", "arrival"];

async function loadReplay(packed) {
  const blob = (base64) => new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
  const replay = await new Response(blob(packed).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  replay.terrain = await createImageBitmap(blob(replay.terrain));
  replay.games = replay.games.map((game) => new Game(game, replay));
  replay.ticks = Math.max(...replay.games.map((game) => game.ticks));
  replay.modes = [...new Set(replay.games.flatMap((game) => game.mode))];
  return replay;
}

function runningSum(values) {
  let sum = 0;
  return Int32Array.from(values, (value) => (sum += value));
}

// Where each tick's items begin in a list that holds those of all ticks.
const offsets = (counts) => runningSum([0].concat(counts));

class Cells {
  constructor([dx, dy]) {
    this.x = runningSum(dx);
    this.y = runningSum(dy);
  }

  // Between two ticks, the point that far along the move.
  at(time) {
    const from = Math.floor(time);
    const to = this.x[Math.ceil(time)] === GONE ? from : Math.ceil(time);
    return [this.x, this.y].map((axis) => axis[from] + (axis[to] - axis[from]) * (time - from));
  }

  // The stretch from a tick to a later time, without the cells at which it runs straight on.
  bends(first, time) {
    const straight = (axis, i) => axis[i] - axis[i - 1] === axis[i + 1] - axis[i];
    const bends = [this.at(first)];
    for (let i = first + 1; i < time; i++) if (!straight(this.x, i) || !straight(this.y, i)) bends.push(this.at(i));
    return [...bends, this.at(time)];
  }
}

// All of a robot's plans as one tree of cells, in which plans that end alike share their ends.
class Plans {
  constructor({ counts, cells, kept }) {
    this.cells = new Cells(cells);
    this.next = new Int32Array(this.cells.x.length);
    const starts = offsets(counts);
    const backwards = [];
    this.first = kept.map((length, tick) => {
      backwards.length = length;
      for (let node = starts[tick + 1] - 1; node >= starts[tick]; node--) {
        this.next[node] = backwards.at(-1) ?? GONE;
        backwards.push(node);
      }
      return backwards.at(-1);
    });
  }

  at(tick) {
    const route = [];
    for (let node = this.first[tick] ?? GONE; node !== GONE; node = this.next[node]) {
      route.push([this.cells.x[node], this.cells.y[node]]);
    }
    return route;
  }
}

class Sight {
  constructor({ counts, starts, lengths }, { terrain, merged }) {
    Object.assign(this, { offsets: offsets(counts), starts: runningSum(starts), lengths, width: terrain.width, merged });
    this.firstSeen = new Int32Array(terrain.width * terrain.height).fill(counts.length);
    for (let tick = counts.length - 1; tick >= 0; tick--) this.fill(this.firstSeen, tick, tick);
  }

  // Write a value to each of the terrain's pixels that is in sight at a tick.
  fill(pixels, tick, value) {
    for (let run = this.offsets[tick]; run < this.offsets[tick + 1]; run++) {
      pixels.fill(value, this.starts[run], this.starts[run] + this.lengths[run]);
    }
  }

  holds(tick, [x, y]) {
    const pixel = Math.floor(y / this.merged) * this.width + Math.floor(x / this.merged);
    const starts = this.starts.subarray(this.offsets[tick], this.offsets[tick + 1]);
    return starts.some((start, i) => start <= pixel && pixel < start + this.lengths[this.offsets[tick] + i]);
  }
}

class Game {
  constructor(data, replay) {
    Object.assign(this, data);
    this.robots = data.robots.map(({ path, routes }) => ({ path: new Cells(path), plans: new Plans(routes) }));
    this.hazards = data.hazards.map((hazard, i) => ({ ...hazard, number: i + 1, path: new Cells(hazard.path) }));
    this.beliefs = { ...data.beliefs, offsets: offsets(data.beliefs.counts), cells: new Cells(data.beliefs.cells) };
    this.sight = data.sight && new Sight(data.sight, replay);
    this.reported = new Set(GAUGES.filter((name) => data[name].some(Boolean))); // many navigators fill in none
  }

  // The tick of the decision to show: once the game is over, the last.
  decisionAt(time) {
    return Math.min(Math.floor(time), this.ticks - 1);
  }

  // A navigator is never told which hazard is which, so each belief goes with the one that stood nearest to it.
  beliefsAt(time) {
    const { offsets, cells, behaviour, speed, trust, unseen } = this.beliefs;
    const tick = this.decisionAt(time);
    const beliefs = new Map();
    for (let i = offsets[tick]; i < offsets[tick + 1] && beliefs.size < this.hazards.length; i++) {
      const then = Math.max(tick - unseen[i], 0);
      const gap = ({ path }) => Math.hypot(path.x[then] - cells.x[i], path.y[then] - cells.y[i]);
      const hazard = this.hazards.filter((each) => !beliefs.has(each)).reduce((a, b) => (gap(b) < gap(a) ? b : a));
      beliefs.set(hazard, { cell: cells.at(i), behaviour: behaviour[i], speed: speed[i], trust: trust[i], unseen: unseen[i] });
    }
    return beliefs;
  }
}
