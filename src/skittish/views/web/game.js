// Unpacks what page.py packed, and answers questions about a game at any tick without replaying it.
// Places and lengths are in the map's cells, whether or not the game was played in metres.

const GAUGES = ["danger", "boredom", "arrival"];
const END = -1;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const towards = ([x, y], angle, length) => [x + length * Math.cos(angle), y + length * Math.sin(angle)];

async function loadReplay(packed) {
  const blob = (base64) => new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
  const replay = await new Response(blob(packed).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  replay.terrain = await createImageBitmap(blob(replay.terrain));
  replay.modes = new Map(replay.modes);
  replay.games = replay.games.map((game) => new Game(game, replay));
  replay.ticks = Math.max(...replay.games.map((game) => Math.ceil(game.ticks * game.stride)));
  return replay;
}

// Numbers come as the steps from each to the next, in units of 1 / fine. A null is a gap, and becomes NaN.
function unpack({ steps, fine }) {
  let sum = 0;
  return Float64Array.from(steps, (step) => (step === null ? NaN : (sum += step) / fine));
}

// Where each tick's items begin in a list that holds those of all ticks.
const offsets = (counts) => unpack({ steps: [0].concat(counts), fine: 1 });

// Between two ticks, the value that far along the move.
function between(values, time) {
  const from = values[Math.floor(time)];
  return from + (values[Math.ceil(time)] - from || 0) * (time % 1);
}

class Points {
  constructor(axes) {
    [this.x, this.y] = axes.map(unpack);
  }

  has(time) {
    return !Number.isNaN(this.x[Math.floor(time)]);
  }

  at(time) {
    return [between(this.x, time), between(this.y, time)];
  }

  // The stretch from a tick to a later time, without the points at which it runs straight on or moves under `least`.
  bends(first, time, least) {
    const straight = (axis, i) => axis[i] - axis[i - 1] === axis[i + 1] - axis[i];
    const bends = [this.at(first)];
    for (let i = first + 1; i < time; i++) {
      if (!(straight(this.x, i) && straight(this.y, i)) && distance(this.at(i), bends.at(-1)) >= least) bends.push(this.at(i));
    }
    return [...bends, this.at(time)];
  }
}

// All of a robot's plans as one tree of points, in which plans that end alike share their ends.
class Plans {
  constructor({ counts, points, kept }) {
    this.points = new Points(points);
    this.next = new Int32Array(this.points.x.length);
    const starts = offsets(counts);
    const backwards = [];
    this.first = kept.map((length, tick) => {
      backwards.length = length;
      for (let node = starts[tick + 1] - 1; node >= starts[tick]; node--) {
        this.next[node] = backwards.at(-1) ?? END;
        backwards.push(node);
      }
      return backwards.at(-1);
    });
  }

  at(tick) {
    const plan = [];
    for (let node = this.first[tick] ?? END; node !== END; node = this.next[node]) plan.push(this.points.at(node));
    return plan;
  }
}

class Sight {
  constructor({ counts, starts, lengths, fades }, { terrain, merged }) {
    Object.assign(this, { offsets: offsets(counts), starts: unpack(starts), lengths, fades, width: terrain.width, merged });
    this.firstSeen = new Int32Array(terrain.width * terrain.height).fill(counts.length);
    for (let tick = counts.length - 1; tick >= 0; tick--) this.fill(this.firstSeen, tick, tick);
  }

  // Write a value to each of the terrain's pixels that is seen at a tick.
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

// A lidar's scans, of which a long drive keeps one in `stride`.
class Scans {
  constructor({ origins, headings, ranges, ...lidar }) {
    Object.assign(this, lidar, { origins: new Points(origins), headings: unpack(headings), ranges: unpack(ranges) });
  }

  // The outline of all that a scan swept, and the points of it at which a beam met something.
  at(tick) {
    const scan = Math.floor(tick / this.stride);
    const origin = this.origins.at(scan);
    const range = (beam) => this.ranges[scan * this.angles.length + beam];
    const ends = this.angles.map((angle, beam) => towards(origin, this.headings[scan] + angle, range(beam) || this.reach));
    return { outline: this.allRound ? ends : [...ends, origin], echoes: ends.filter((_, beam) => range(beam)) };
  }
}

class Beliefs {
  constructor({ counts, at, forecast, ...columns }) {
    Object.assign(this, { offsets: offsets(counts), places: new Points(at), legs: forecast.map((leg) => new Points(leg)), columns });
  }

  at(tick) {
    const beliefs = [];
    for (let i = this.offsets[tick]; i < this.offsets[tick + 1]; i++) {
      const belief = Object.fromEntries(Object.entries(this.columns).map(([name, column]) => [name, column[i]]));
      const forecast = [this.places.at(i)];
      for (const { x, y } of this.legs) forecast.push([forecast.at(-1)[0] + x[i], forecast.at(-1)[1] + y[i]]);
      beliefs.push({ ...belief, at: forecast[0], forecast });
    }
    return beliefs;
  }
}

class Game {
  constructor(data, replay) {
    Object.assign(this, data);
    this.robots = data.robots.map((robot) => ({
      ...robot,
      path: new Points(robot.path),
      headings: robot.headings && unpack(robot.headings),
      plans: new Plans(robot.plans),
      beliefs: new Beliefs(robot.beliefs),
      scans: robot.scans && new Scans(robot.scans),
    }));
    this.hazards = data.hazards.map((hazard, i) => ({ ...hazard, number: i + 1, path: new Points(hazard.path) }));
    this.sight = data.sight && new Sight(data.sight, replay);
    this.reported = new Set(GAUGES.filter((name) => data.robots.some((robot) => robot[name].some(Boolean)))); // often none
    if (data.robots.length > 1) this.reported.add("danger");
    this.believes = this.robots.some(({ beliefs }) => beliefs.places.x.length);
  }

  // What there is to show at a time on the page's clock, with the readings of one robot of the team.
  momentAt(clock, chosen) {
    const time = Math.min(clock / this.stride, this.ticks);
    const robot = this.robots[chosen] ?? this.robots[0];
    const over = time === this.ticks;
    const tick = Math.min(Math.floor(time), this.ticks - 1); // of the decision to show: once the game is over, the last
    return { time, tick, over, robot, beliefs: this.matched(robot.beliefs.at(tick), tick) };
  }

  // A robot is never told which hazard is which, so each belief goes with the one that stood nearest to it.
  matched(beliefs, tick) {
    const free = new Set(this.hazards);
    for (const belief of beliefs.toSorted((a, b) => a.unseen - b.unseen)) {
      let least = this.mismatch ?? Infinity;
      for (const hazard of free) {
        for (const then of [Math.max(tick - belief.unseen, 0), tick]) {
          const gap = distance(hazard.path.at(then), belief.at);
          if (gap < least) [least, belief.hazard] = [gap, hazard];
        }
      }
      free.delete(belief.hazard);
    }
    return beliefs;
  }
}
