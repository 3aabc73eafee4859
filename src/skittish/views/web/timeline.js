// One game from start to end: danger and boredom above, and the navigator's modes in a band below.

function drawTimeline(canvas, game, replay, theme) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const band = 1.25 * theme.rem;
  const floor = height - band - 2;
  const across = (tick) => (tick / Math.max(replay.ticks, 1)) * width;
  const end = across(game.ticks);
  context.font = `550 ${0.8 * theme.rem}px ${theme.font}`;
  context.fillStyle = `${theme.line}66`;
  context.fillRect(0, 0, end, floor);

  // Where ticks are narrower than pixels, a pixel shows its highest value, so that no spike is lost.
  const stride = Math.ceil(1 / across(1));
  const series = [["danger", theme.opponent, "40"], ["boredom", theme.boredom, "00"]].filter(([name]) => game.reported.has(name));
  for (const [name, colour, opacity] of series) {
    const curve = new Path2D();
    for (let tick = 0; tick < game.ticks; tick += stride) {
      const y = floor - 1 - (floor - 2) * clamp(Math.max(...game[name].slice(tick, tick + stride)), 0, 1);
      curve.lineTo(across(tick), y);
      if (tick + stride >= game.ticks) curve.lineTo(end, y);
    }
    Object.assign(context, { strokeStyle: colour, fillStyle: colour + opacity, lineWidth: stride > 1 ? 1 : 1.75 });
    context.stroke(curve);
    curve.lineTo(end, floor);
    curve.lineTo(0, floor);
    context.fill(curve);
  }

  for (let first = 0, last = 1; last <= game.ticks; last++) {
    const mode = game.mode[first];
    if (game.mode[last] === mode) continue;
    const room = across(last - first);
    context.fillStyle = `${modeColour(mode, replay, theme)}59`;
    context.fillRect(across(first), height - band, room, band);
    context.fillStyle = theme.ink;
    if (room > 20 && context.measureText(mode).width + 10 < room) context.fillText(mode, across(first) + 5, height - band / 2);
    first = last;
  }

  const captions = series.map(([name, colour]) => [name, colour]);
  if (replay.games.length > 1) captions.unshift([game.navigator, theme.ink]);
  let x = 6;
  for (const [text, colour] of captions) {
    Object.assign(context, { fillStyle: colour, strokeStyle: theme.card, lineWidth: 3 });
    context.strokeText(text, x, 0.75 * theme.rem);
    context.fillText(text, x, 0.75 * theme.rem);
    x += context.measureText(text).width + 0.7 * theme.rem;
  }
}
