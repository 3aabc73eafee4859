// Draws one moment of a game on its map.

const SMALLEST_BODY = 4; // pixels of radius; above that, bodies are to scale
const WAKE_TICKS = 24; // how long an opponent's trail lasts, unless that would take more than MOST_STROKES in all
const MOST_STROKES = 300;
const BOLD_TICKS = 60; // how long a robot's trail stays bold; longer where its steps are small
const LABEL_SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];

const robotColour = (game, robot, theme) => theme.team[game.robots.indexOf(robot) % theme.team.length];

class Board {
  constructor(canvas, game, replay) {
    Object.assign(this, { canvas, game, replay });
  }

  restyle(theme) {
    Object.assign(this, { theme, ground: new Ground(this.game, this.replay, theme) });
  }

  draw(moment, { zoom, centre, layers }) {
    const { game } = this;
    const { time, tick, over, robot } = moment;
    const beliefs = layers.beliefs ? moment.beliefs : [];
    const hazards = game.hazards.filter(({ path }) => path.has(time));
    this.pen = new Pen(this.canvas, this.replay, zoom, centre ?? robot.path.at(time));
    this.ground.draw(this.pen, Math.floor(time), layers.sight);
    if (layers.scan && robot.scans && tick >= 0) this.drawScan(robot.scans.at(tick));
    if (layers.trails) this.drawTrails(hazards, time);
    if (layers.plan) game.robots.forEach((each) => this.drawPlan(each, time));
    this.drawGoals(time);
    beliefs.forEach((belief) => this.drawBelief(belief));
    hazards.forEach((hazard) => this.drawHazard(hazard, time));
    if (!over) this.drawLabels(beliefs, hazards, time);
    game.robots.forEach((each) => this.drawRobot(each, moment));
  }

  // The radius in pixels of a body, or of the mark for a thing that has none.
  sizeOf({ radius }) {
    return radius ? Math.max(radius * this.pen.scale, SMALLEST_BODY) : 0.45 * this.pen.unit;
  }

  drawScan({ outline, echoes }) {
    const { pen, theme } = this;
    pen.line(outline, { fillStyle: theme.plan, globalAlpha: 0.13 });
    pen.discs(echoes, 1.3, { fillStyle: theme.plan });
  }

  drawTrails(hazards, time) {
    const { game, pen, theme } = this;
    const tick = Math.floor(time);
    const hunters = hazards.filter(({ hunts }) => hunts);
    const lasts = Math.min(WAKE_TICKS, Math.floor(MOST_STROKES / hunters.length));
    for (const { path } of hunters) {
      for (let then = Math.max(tick - lasts + 1, 0); then < time; then++) {
        const settings = { strokeStyle: theme.opponent, globalAlpha: 0.6 * (1 - (tick - then) / lasts), lineCap: "butt" };
        pen.line([path.at(then), path.at(Math.min(then + 1, time))], { ...settings, lineWidth: 0.14 * pen.unit });
      }
    }
    const lately = Math.max(tick - Math.ceil((BOLD_TICKS * pen.unit) / pen.scale), 0);
    for (const robot of game.robots) {
      const { path } = robot;
      const settings = { strokeStyle: robotColour(game, robot, theme), lineWidth: 0.16 * pen.unit };
      const faint = pen.scale < 3 ? { lineWidth: 1 } : {}; // a hairline hides less of a large map, and draws sooner
      pen.line(path.bends(0, lately, 2 / pen.scale), { ...settings, ...faint, globalAlpha: 0.35 });
      pen.line(path.bends(lately, time, 2 / pen.scale), { ...settings, globalAlpha: 0.8 });
      pen.discs([path.at(0)], 0.2 * pen.unit, { ...settings, fillStyle: theme.floor, lineWidth: 0.1 * pen.unit });
    }
  }

  drawPlan(robot, time) {
    const { game, pen, theme } = this;
    const colour = game.robots.length > 1 ? robotColour(game, robot, theme) : theme.route;
    const plan = robot.plans.at(Math.floor(time)).reverse(); // dots that are counted from the far end stand still
    const spacing = Math.ceil((0.45 * pen.unit) / (game.planStep * pen.scale));
    pen.line(plan, { strokeStyle: colour, globalAlpha: 0.6 });
    pen.discs(plan.filter((_, i) => i % spacing === 0), 0.13 * pen.unit, { fillStyle: colour });
  }

  // Those that are left. Several are drawn small, since every cell may be one.
  drawGoals(time) {
    const { game, pen, theme } = this;
    const left = game.goals.filter(({ reached }) => reached === null || time < reached);
    const places = left.map(({ at }) => at);
    const size = left.length === 1 ? Math.max(left[0].radius * pen.scale, 0.42 * pen.unit) : 0.24 * pen.unit;
    if (left.length === 1) pen.discs(places, 2 * size, { fillStyle: theme.goal, globalAlpha: 0.18 });
    pen.discs(places, size, { strokeStyle: theme.goal, lineWidth: Math.min(0.4 * size, 0.17 * pen.unit) });
  }

  // In metres, a ring and a fan that widens as the forecast grows unsure. In cells, where a hazard was last seen.
  drawBelief(belief) {
    const { pen, theme } = this;
    const { at, forecast, spread, hostility, unseen } = belief;
    if (forecast.length === 1) {
      if (unseen) pen.square(at, 0.4 * pen.unit, Math.PI / 4, { strokeStyle: theme.opponent, lineWidth: 0.09 * pen.unit });
      return;
    }
    const colour = `color-mix(in srgb, ${theme.opponent} ${percent(hostility)}, ${theme.muted})`;
    const radius = (i) => (spread * pen.scale * i) / (forecast.length - 1);
    pen.paint({ fillStyle: colour, globalAlpha: 0.07 + 0.13 * hostility }, (context) => {
      // Each leg is the hull of the discs at its ends.
      for (let i = 1; i < forecast.length; i++) {
        const [from, to] = [pen.point(forecast[i - 1]), pen.point(forecast[i])];
        const heading = Math.atan2(to[1] - from[1], to[0] - from[0]);
        const side = Math.acos(Math.max(-radius(1) / (distance(from, to) || 1e-9), -1));
        context.moveTo(...towards(from, heading + side, radius(i - 1)));
        context.arc(...from, radius(i - 1), heading + side, heading - side + 2 * Math.PI);
        context.arc(...to, radius(i), heading - side, heading + side);
      }
    });
    const settings = { strokeStyle: colour, lineWidth: 1.25 + hostility, globalAlpha: unseen ? 0.45 : 0.9 };
    pen.line(forecast, settings);
    pen.discs([at], this.sizeOf(belief) + 3, { ...settings, fillStyle: theme.floor });
  }

  // A hunter is a diamond, on its body if it has one. Anything else is a square, or else just its body.
  drawHazard(hazard, time) {
    const { game, pen, theme } = this;
    const { path, hunts, radius, number } = hazard;
    const [at, size, tick] = [path.at(time), this.sizeOf(hazard), Math.floor(time)];
    const globalAlpha = game.sight?.fades && !game.sight.holds(tick, path.at(tick)) ? 0.5 : 1;
    const settings = { fillStyle: hunts ? theme.opponent : theme.obstacle, globalAlpha };
    if (radius) pen.discs([at], size, settings);
    const edged = { ...settings, strokeStyle: theme.card, lineWidth: radius ? 1.25 : 0.15 * size };
    const numbered = game.hazards.length > 1;
    if (!radius || (hunts && (!numbered || size > 12))) pen.square(at, (radius ? 0.72 : 1) * size, hunts ? Math.PI / 4 : 0, edged);
    if (numbered) this.drawName(number, at, (radius ? 0.9 : 1) * size, hunts ? "#fff" : "#1b2230");
  }

  drawRobot(robot, { time, tick, over }) {
    const { game, pen, theme } = this;
    const [at, size] = [robot.path.at(time), this.sizeOf(robot)];
    const danger = over ? Number(game.casualty === game.robots.indexOf(robot)) : clamp(robot.danger[tick], 0, 1);
    const halo = { fillStyle: theme.opponent, globalAlpha: 0.25 * Math.sqrt(danger) };
    pen.discs([at], size + (0.1 + 0.75 * danger) * pen.unit, halo);
    const edged = { fillStyle: robotColour(game, robot, theme), strokeStyle: theme.card, lineWidth: robot.radius ? 1 : 0.2 * size };
    pen.discs([at], over && !robot.radius ? 0.75 * size : size, edged); // shrunk, to show what it ended on
    const alone = game.robots.length === 1;
    if (robot.headings) {
      const nose = [alone ? 0 : 0.7, 1].map((share) => towards(at, between(robot.headings, time), (share * size) / pen.scale));
      pen.line(nose, { strokeStyle: theme.card, lineWidth: Math.max(0.22 * size, 1.5), lineCap: "butt" });
    }
    if (!alone) this.drawName(robot.name, at, size, theme.card);
  }

  drawName(name, at, size, colour) {
    const { pen, theme } = this;
    if (size >= 5) pen.write(name, pen.point(at), theme.font(Math.min((1.2 * size) / theme.rem, 1.2), 700), colour);
  }

  // Each label takes the first side of its hazard where it covers nothing. With no such side, the list still has it.
  drawLabels(beliefs, hazards, time) {
    const { game, pen, theme } = this;
    const [left, top, width, height] = pen.frame;
    const boxOf = (body, margin) => [...pen.point(body.path.at(time)), ...Array(2).fill(this.sizeOf(body) + margin)];
    const taken = [...game.robots.map((robot) => boxOf(robot, 0.4 * pen.unit)), ...hazards.map((hazard) => boxOf(hazard, 0))];
    const font = (pen.context.font = theme.font(0.8));
    for (const belief of beliefs) {
      const text = labelOf(belief, this.replay);
      if (!text) continue;
      const [across, down] = [pen.context.measureText(text).width / 2 + 0.45 * theme.rem, 0.62 * theme.rem];
      const [x, y] = pen.point(belief.unseen || !belief.hazard ? belief.at : belief.hazard.path.at(time));
      const reach = 1.4 * this.sizeOf(belief.hazard ?? belief) + 2;
      const box = LABEL_SIDES.map(([dx, dy]) => [x + dx * (reach + across), y + dy * (reach + down), across, down]).find(
        ([x, y]) =>
          x === clamp(x, left + across, left + width - across) &&
          y === clamp(y, top + down, top + height - down) &&
          taken.every((other) => Math.abs(other[0] - x) >= other[2] + across || Math.abs(other[1] - y) >= other[3] + down),
      );
      if (!box) continue;
      taken.push(box);
      pen.paint({ fillStyle: theme.card, strokeStyle: theme.opponent, globalAlpha: 0.88 }, (context) => {
        context.roundRect(box[0] - across, box[1] - down, 2 * across, 2 * down, down);
      });
      pen.write(text, box, font, theme.ink);
    }
  }
}
