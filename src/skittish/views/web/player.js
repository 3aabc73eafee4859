// The clock, and the buttons and keys that drive it.

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 500]; // ticks a second
const LONGEST_SHOW = 45; // seconds that a game may take at the speed that is picked for it
const TONES = ["robot", "opponent", "goal", "obstacle", "plan", "boredom", "self", "route", "card", "floor", "wall", "fog", "ink", "muted", "line"];

const byId = (id) => document.getElementById(id);
const root = document.documentElement;
const replay = await loadReplay(byId("data").textContent);
const panels = replay.games.map((game) => new Panel(game, replay));
const lanes = replay.games.map(() => document.createElement("canvas"));
const view = { zoom: 1, layers: {} };
let time = 0;
let playing = false;
let lastFrame = null;
let drawPending = false;

function frame(now) {
  drawPending = false;
  if (playing) {
    time = Math.min(time + ((now - (lastFrame ?? now)) / 1000) * byId("speed").value, replay.ticks);
    lastFrame = now;
    if (time === replay.ticks) setPlaying(false);
    redraw();
  }
  byId("tick").textContent = byId("scrub").value = Math.floor(time);
  byId("playhead").style.left = `${(100 * time) / Math.max(replay.ticks, 1)}%`;
  panels.forEach((panel) => panel.draw(time, view));
}

// However many events come in between two frames, only one is drawn.
function redraw() {
  if (!drawPending) requestAnimationFrame(frame);
  drawPending = true;
}

function restyle() {
  const style = getComputedStyle(root);
  const theme = Object.fromEntries(TONES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  Object.assign(theme, { font: style.fontFamily, rem: parseFloat(style.fontSize) });
  panels.forEach((panel) => panel.board.restyle(theme));
  lanes.forEach((lane, i) => drawTimeline(lane, replay.games[i], replay, theme));
  redraw();
}

function setPlaying(on) {
  playing = on;
  lastFrame = null;
  if (!on) time = Math.floor(time);
  else if (time === replay.ticks) time = 0;
  byId("play").ariaLabel = on ? "Pause" : "Play";
  redraw();
}

function seek(tick) {
  setPlaying(false);
  time = clamp(tick, 0, replay.ticks);
}

function step(ticks) {
  seek(Math.floor(time) + ticks);
}

function changeSpeed(notches) {
  byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + notches, 0, SPEEDS.length - 1);
}

function zoomBy(factor) {
  const [left, top, right, bottom] = replay.box;
  view.zoom = clamp(view.zoom * factor, 1, Math.max((right - left) / 10, (bottom - top) / 10, 1));
  redraw();
}

const actions = {
  play: () => setPlaying(!playing),
  back: (event) => step(event.shiftKey ? -10 : -1),
  forward: (event) => step(event.shiftKey ? 10 : 1),
  in: () => zoomBy(1.5),
  out: () => zoomBy(1 / 1.5),
  theme() {
    root.classList.toggle("dark");
    restyle();
  },
  full: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
};

const keys = {
  " ": actions.play,
  arrowleft: actions.back,
  arrowright: actions.forward,
  arrowup: () => changeSpeed(1),
  arrowdown: () => changeSpeed(-1),
  home: () => seek(0),
  end: () => seek(replay.ticks),
  "+": actions.in,
  "=": actions.in,
  "-": actions.out,
  t: actions.theme,
  f: actions.full,
};

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  const pressesControl = event.key === " " && event.target.matches("button, select, [type=checkbox]");
  if (!action || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});

// A control that has been clicked gives up the focus, so that Space goes on meaning play.
addEventListener("click", (event) => event.detail && document.activeElement.matches("button, input") && document.activeElement.blur());
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("scrub").addEventListener("input", (event) => seek(event.target.valueAsNumber));

const hasLayer = { path: () => true, plan: (game) => game.robots[0].plans.next.length, beliefs: (game) => game.beliefs.speed.length, sight: (game) => game.sight };
for (const box of byId("layers").querySelectorAll("input")) {
  box.parentElement.hidden = !replay.games.some(hasLayer[box.name]);
  view.layers[box.name] = box.checked;
  box.addEventListener("change", () => {
    view.layers[box.name] = box.checked;
    redraw();
  });
}

document.querySelector("main").append(...panels.map((panel) => panel.element));
byId("timeline").prepend(...lanes);
byId("ticks").textContent = byId("scrub").max = replay.ticks;
byId("speed").append(...SPEEDS.map((speed) => new Option(`${speed} / s`, speed)));
byId("speed").value = SPEEDS.find((speed) => speed >= Math.max(replay.ticks / LONGEST_SHOW, 8)) ?? SPEEDS.at(-1);
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
restyle();
new ResizeObserver(restyle).observe(document.querySelector("main"));

// replay.html#40 opens paused at tick 40.
const asked = parseInt(location.hash.slice(1), 10);
if (asked >= 0) seek(asked);
else setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
