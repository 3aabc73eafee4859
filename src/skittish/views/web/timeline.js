// Each game from start to end: danger and boredom above, modes in a band below, and marks where it came close.

// A time on the page's clock as people read it: in seconds for a game in metres, and otherwise in ticks.
const reading = (clock, { metres, period }) => (metres ? (clock * period).toFixed(period < 0.1 ? 2 : 1) : `${clock}`);

function drawTimeline(canvas, game, replay, theme, chosen) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const { robot } = game.momentAt(0, chosen);
  const band = Math.min(1.15 * theme.rem, height / 2);
  const floor = height - band - 1;
  const across = (tick) => ((tick * game.stride) / Math.max(replay.ticks, 1)) * width;
  const end = across(game.ticks);
  context.font = theme.font(Math.min(0.8, (0.85 * band) / theme.rem));
  context.fillStyle = `${theme.line}66`;
  context.fillRect(0, 0, end, floor);

  // Where ticks are narrower than pixels, a pixel shows its highest value, so that no spike is lost.
  const stride = Math.ceil(1 / across(1));
  const plot = (levels, colour, opacity) => {
    const curve = new Path2D();
    for (let tick = 0; tick < game.ticks; tick += stride) {
      const y = floor - 1 - (floor - 2) * clamp(Math.max(...levels.slice(tick, tick + stride)), 0, 1);
      curve.lineTo(across(tick), y);
      if (tick + stride >= game.ticks) curve.lineTo(end, y);
    }
    Object.assign(context, { strokeStyle: colour, fillStyle: colour + opacity, lineWidth: stride > 1 ? 1 : 1.5 });
    context.stroke(curve);
    curve.lineTo(end, floor);
    curve.lineTo(0, floor);
    context.fill(curve);
  };
  if (game.reported.has("danger")) plot(robot.danger, theme.opponent, "33");
  if (game.reported.has("boredom")) plot(robot.boredom, theme.boredom, "00");

  for (let first = 0, last = 1; last <= game.ticks; last++) {
    const mode = robot.mode[first];
    if (robot.mode[last] === mode) continue;
    const room = across(last - first);
    context.fillStyle = `${replay.modes.get(mode)}66`;
    context.fillRect(across(first), height - band, room, band);
    context.fillStyle = theme.ink;
    if (first && room > 3) context.fillRect(Math.round(across(first)), height - band, 1, band);
    if (room > 20 && context.measureText(mode).width + 10 < room) context.fillText(mode, across(first) + 5, height - band / 2 + 1);
    first = last;
  }

  const write = (text, x, y, colour) => {
    Object.assign(context, { fillStyle: colour, strokeStyle: theme.card, lineWidth: 3 });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  };
  const caption = [replay.games.length > 1 && game.navigator, game.robots.length > 1 && `robot ${robot.name}`];
  write(caption.filter(Boolean).join(", "), 13, Math.min(0.7 * theme.rem, floor / 2 + 1), theme.ink);
  Object.assign(context, { textAlign: "center", font: theme.font(0.8, 700) });
  const mark = (sign, tick, colour) => write(sign, clamp(across(tick), 6, width - 6), floor - 0.3 * theme.rem, colour);
  for (const tick of game.closeCalls) mark("▼", tick, theme.ink);
  context.font = theme.font(1.3, 700);
  if (game.outcome !== "won") mark("×", game.ticks, theme.opponent);
}

function drawAxis(canvas, replay, theme) {
  const context = Object.assign(freshContext(canvas), { font: theme.font(0.7, 400), fillStyle: theme.muted });
  const { clientWidth: width, clientHeight: height } = canvas;
  const span = Math.max(replay.ticks, 1) * replay.period;
  const step = roundUp(Math.max((70 * span) / width, replay.period));
  for (let i = 0, x = 0; x < width - 30; x = (++i * step * width) / span) {
    context.fillRect(x, 0, 1, height / 2);
    context.fillText(`${+(i * step).toFixed(3)}${replay.metres ? " s" : ""}`, x + 4, height / 2 + 1);
  }
}
