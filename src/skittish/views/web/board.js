// Draws one game's map and what is on it.

const SMALLEST_MARK = 15; // pixels to the side of the cell that marks are sized for, however small the real ones are
const TRACK_TICKS = 24; // how long an opponent's track lasts, unless that would take more than MOST_STROKES in all
const MOST_STROKES = 300;
const BOLD_TICKS = 60; // how long a robot's path stays bold; longer where the cells are small
const MEMORY_TICKS = 120; // how long a place takes to dim once it is out of sight
const MARGIN = 7; // pixels round the map, for marks that overhang it
const MOST_LABELS = 3;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Match a canvas to its size on screen, clear it, and return a context that draws in CSS pixels.
function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
}

class Board {
  constructor(canvas, game, replay) {
    Object.assign(this, { canvas, game, replay });
    const { width, height } = replay.terrain;
    this.walls = new OffscreenCanvas(width, height);
    if (game.sight) this.fog = { canvas: new OffscreenCanvas(width, height), image: new ImageData(width, height) };
  }

  restyle(theme) {
    this.theme = theme;
    const context = this.walls.getContext("2d");
    context.reset();
    context.drawImage(this.replay.terrain, 0, 0);
    Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: theme.wall }); // inks the stencil
    context.fillRect(0, 0, this.walls.width, this.walls.height);
    if (this.fog) this.fog.tick = null;
  }

  draw(time, beliefs, { zoom, layers }) {
    const { game } = this;
    this.context = freshContext(this.canvas);
    this.aim(time, zoom);
    this.drawGround(Math.floor(time), layers.sight);
    if (layers.path) this.drawPaths(time);
    if (layers.plan) this.drawPlans(time);
    if (game.goal) this.drawGoal();
    if (layers.beliefs) beliefs.forEach((belief) => belief.unseen && this.drawGhost(belief));
    game.hazards.forEach((hazard) => this.drawHazard(hazard, time));
    game.robots.forEach((robot) => this.drawRobot(robot, time));
    const labelled = layers.beliefs ? [...beliefs].filter(([{ kind }]) => kind !== "obstacle") : [];
    if (labelled.length > MOST_LABELS) return;
    for (const [{ path }, belief] of labelled) this.drawLabel(belief, belief.unseen ? belief.cell : path.at(time));
  }

  // Fit the map to the canvas or, when zoomed in, follow the first robot as far as the map's edges allow.
  aim(time, zoom) {
    const { box } = this.replay;
    const room = [this.canvas.clientWidth, this.canvas.clientHeight];
    const cells = [box[2] - box[0], box[3] - box[1]];
    const robot = this.game.robots[0].path.at(time);
    this.scale = Math.min((room[0] - 2 * MARGIN) / cells[0], (room[1] - 2 * MARGIN) / cells[1]) * zoom;
    this.unit = Math.max(this.scale, SMALLEST_MARK);
    const size = cells.map((count, axis) => Math.min(count * this.scale, room[axis] - 2 * MARGIN));
    const corner = size.map((side, axis) => (room[axis] - side) / 2);
    this.origin = [0, 1].map((axis) => {
      const half = size[axis] / this.scale / 2;
      return room[axis] / 2 - clamp(robot[axis] + 0.5, box[axis] + half, box[axis + 2] - half) * this.scale;
    });
    this.frame = [...corner, ...size].map(Math.round); // clipping to whole pixels is quicker
  }

  point([x, y]) {
    return [this.origin[0] + (x + 0.5) * this.scale, this.origin[1] + (y + 0.5) * this.scale];
  }

  // Fill or stroke the path that `trace` makes, with other canvas settings for that path alone.
  paint(settings, trace) {
    const { context } = this;
    context.save();
    Object.assign(context, settings).beginPath();
    trace(context);
    if (settings.fillStyle) context.fill();
    if (settings.strokeStyle) context.stroke();
    context.restore();
  }

  disc(cell, radius, settings) {
    this.paint(settings, (context) => context.arc(...this.point(cell), radius * this.unit, 0, 2 * Math.PI));
  }

  square(cell, radius, turn, settings) {
    const half = radius * this.unit;
    this.paint(settings, (context) => {
      context.translate(...this.point(cell));
      context.rotate(turn);
      context.roundRect(-half, -half, 2 * half, 2 * half, half / 4);
    });
  }

  line(cells, width, settings) {
    this.paint({ ...settings, lineWidth: width * this.unit }, (context) => {
      cells.forEach((cell) => context.lineTo(...this.point(cell)));
    });
  }

  drawGround(tick, withFog) {
    const { context, game, theme, scale } = this;
    const [left, top, width, height] = this.frame;
    context.save();
    context.fillStyle = theme.floor;
    context.fillRect(...this.frame);
    context.beginPath();
    context.rect(...this.frame);
    context.clip();
    if (scale >= 9) {
      context.fillStyle = `${theme.wall}14`;
      for (let x = this.origin[0] % scale; x < left + width; x += scale) context.fillRect(x, top, 1, height);
      for (let y = this.origin[1] % scale; y < top + height; y += scale) context.fillRect(left, y, width, 1);
    }
    const sheets = [this.walls];
    // Fog hides the walls only from a robot that has no map.
    if (this.fog && withFog) sheets.splice(game.mapped ? 0 : 1, 0, this.fogAt(tick));
    const pixel = scale * this.replay.merged;
    for (const sheet of sheets) {
      // Smoothing keeps walls that are thinner than a pixel from vanishing.
      context.imageSmoothingEnabled = sheet === this.walls && pixel * devicePixelRatio < 1;
      context.imageSmoothingQuality = "medium";
      context.drawImage(sheet, ...this.origin, sheet.width * pixel, sheet.height * pixel);
    }
    const rubble = game.collapses.filter((collapse) => collapse.tick <= tick).flatMap((collapse) => collapse.cells);
    this.paint({ fillStyle: theme.wall, strokeStyle: theme.obstacle, lineWidth: 1.5 }, () => {
      rubble.forEach(([x, y]) => context.rect(...this.point([x - 0.5, y - 0.5]), scale, scale));
    });
    this.paint({ strokeStyle: theme.wall, lineWidth: 2 }, () => context.rect(...this.frame));
    context.restore();
  }

  // Thick where the robots have never looked, and thin where they have not looked of late.
  fogAt(tick) {
    const { fog } = this;
    const { sight } = this.game;
    if (fog.tick !== tick) {
      const pixels = new Int32Array(fog.image.data.buffer);
      const [red, green, blue] = this.theme.fog.match(/\w\w/g).map((digits) => parseInt(digits, 16));
      const haze = (opacity) => (opacity << 24) | (blue << 16) | (green << 8) | red;
      const [never, stale] = [haze(215), haze(100)];
      const { firstSeen } = sight;
      for (let i = 0; i < pixels.length; i++) pixels[i] = firstSeen[i] > tick ? never : stale;
      for (let age = Math.min(MEMORY_TICKS, tick); age >= 0; age--) {
        sight.fill(pixels, tick - age, haze(age && 40 + (60 * age) / MEMORY_TICKS));
      }
      fog.canvas.getContext("2d").putImageData(fog.image, 0, 0);
      fog.tick = tick;
    }
    return fog.canvas;
  }

  drawPaths(time) {
    const { game, theme } = this;
    const tick = Math.floor(time);
    const hunters = game.hazards.filter(({ kind, path }) => kind !== "obstacle" && path.x[tick] !== GONE);
    const lasts = Math.min(TRACK_TICKS, Math.floor(MOST_STROKES / hunters.length));
    for (const { path } of hunters) {
      for (let then = Math.max(tick - lasts + 1, 0); then < time; then++) {
        const settings = { strokeStyle: theme.opponent, globalAlpha: 0.6 * (1 - (tick - then) / lasts), lineCap: "butt" };
        this.line([path.at(then), path.at(Math.min(then + 1, time))], 0.14, settings);
      }
    }
    for (const { path } of game.robots) {
      const width = this.scale < 3 ? 1 / this.unit : 0.16; // a hairline hides less of a large map, and draws sooner
      const lately = Math.max(tick - Math.ceil((BOLD_TICKS * this.unit) / this.scale), 0);
      this.line(path.bends(0, lately), width, { strokeStyle: theme.self, globalAlpha: 0.35 });
      this.line(path.bends(lately, time), width, { strokeStyle: theme.self, globalAlpha: 0.8 });
      this.disc(path.at(0), 0.2, { fillStyle: theme.floor, strokeStyle: theme.self, lineWidth: 0.1 * this.unit });
    }
  }

  drawPlans(time) {
    const spacing = Math.ceil((0.45 * this.unit) / this.scale);
    const radius = 0.13 * this.unit;
    for (const { plans } of this.game.robots) {
      // Dots that are counted from the far end stand still as the robot advances.
      const dots = plans.at(Math.floor(time)).reverse().filter((_, i) => i % spacing === 0);
      this.line(dots, 1 / this.unit, { strokeStyle: this.theme.route, globalAlpha: 0.6 });
      this.paint({ fillStyle: this.theme.route }, (context) => {
        for (const [x, y] of dots.map((cell) => this.point(cell))) {
          context.moveTo(x + radius, y);
          context.arc(x, y, radius, 0, 2 * Math.PI);
        }
      });
    }
  }

  drawGoal() {
    const { goal } = this.theme;
    this.disc(this.game.goal, 0.85, { fillStyle: goal, globalAlpha: 0.18 });
    this.disc(this.game.goal, 0.42, { strokeStyle: goal, lineWidth: 0.17 * this.unit });
  }

  drawHazard({ kind, path, number }, time) {
    const { context, game, theme, unit } = this;
    const tick = Math.floor(time);
    if (path.x[tick] === GONE) return;
    const inSight = !game.sight || game.sight.holds(tick, path.at(tick));
    const settings = { strokeStyle: theme.card, lineWidth: 0.07 * unit, globalAlpha: inSight ? 1 : 0.5 };
    if (kind === "obstacle") this.square(path.at(time), 0.44, 0, { ...settings, fillStyle: theme.obstacle });
    else this.square(path.at(time), 0.44, Math.PI / 4, { ...settings, fillStyle: theme.opponent });
    if (game.hazards.length > 1) {
      Object.assign(context, { font: `700 ${0.55 * unit}px ${theme.font}`, textAlign: "center", fillStyle: "#fff" });
      context.fillText(number, ...this.point(path.at(time)));
    }
  }

  drawRobot({ path }, time) {
    const { game, theme, unit } = this;
    const cell = path.at(time);
    const over = time === game.ticks;
    const danger = over ? Number(game.outcome === "caught") : clamp(game.danger[game.decisionAt(time)], 0, 1);
    this.disc(cell, 0.55 + 0.75 * danger, { fillStyle: theme.opponent, globalAlpha: 0.25 * Math.sqrt(danger) });
    this.disc(cell, over ? 0.33 : 0.45, { fillStyle: theme.self, strokeStyle: theme.card, lineWidth: 0.1 * unit });
  }

  // Where the robot last saw something that is now out of sight.
  drawGhost({ cell }) {
    this.square(cell, 0.4, Math.PI / 4, { strokeStyle: this.theme.opponent, lineWidth: 0.09 * this.unit });
  }

  drawLabel({ behaviour }, cell) {
    const { context, theme } = this;
    const [left, top, width] = this.frame;
    const text = `${behaviour}?`;
    Object.assign(context, { font: `550 ${0.85 * theme.rem}px ${theme.font}`, textAlign: "center" });
    const [across, down] = [context.measureText(text).width / 2 + 0.5 * theme.rem, 0.68 * theme.rem];
    const lift = 0.8 * this.unit + down;
    let [x, y] = this.point(cell);
    if (x < left || x > left + width || y < top) return;
    x = clamp(x, left + across, left + width - across);
    y += y - lift - down < top ? lift : -lift;
    this.paint({ fillStyle: theme.card, strokeStyle: theme.opponent, globalAlpha: 0.88 }, () => {
      context.roundRect(x - across, y - down, 2 * across, 2 * down, down);
    });
    context.fillStyle = theme.ink;
    context.fillText(text, x, y);
  }
}
