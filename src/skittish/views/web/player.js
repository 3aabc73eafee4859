// The clock, and the buttons, keys and gestures that drive it.

const TONES = ["opponent", "goal", "obstacle", "plan", "boredom", "self", "route", "card", "floor", "wall", "fog", "ink", "muted", "line"];
const LONGEST_SHOW = 45; // seconds that a game may take at the speed that is picked for it
const CLOSEST_VIEW = { cells: 10, metres: 3 }; // across the map's longer side, when fully zoomed in

const byId = (id) => document.getElementById(id);
const root = document.documentElement;
const main = document.querySelector("main");
const replay = await loadReplay(byId("data").textContent);
const sides = [replay.box[2] - replay.box[0], replay.box[3] - replay.box[1]];
const view = { zoom: 1, centre: null, robot: 0, layers: {} }; // with no centre, each board follows its robot
const panels = replay.games.map((game) => new Panel(game, replay, chooseRobot));
const lanes = replay.games.map(() => document.createElement("canvas"));
let theme;
let time = 0;
let playing = false;
let lastFrame = null;
let drawPending = false;
let addressTimer;

// A notebook's frame may keep no settings, and has no address of its own.
function ifAllowed(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

function frame(now) {
  drawPending = false;
  if (playing) {
    time = Math.min(time + (((now - (lastFrame ?? now)) / 1000) * byId("speed").value) / replay.period, replay.ticks);
    lastFrame = now;
    if (time === replay.ticks) setPlaying(false);
    redraw();
  }
  panels.forEach((panel) => panel.draw(time, view));
  byId("scrub").value = Math.floor(time);
  byId("now").textContent = byId("scrub").ariaValueText = reading(Math.floor(time), replay);
  byId("playhead").style.left = `${(100 * time) / Math.max(replay.ticks, 1)}%`;
}

// However many events come in between two frames, only one is drawn.
function redraw() {
  if (!drawPending) requestAnimationFrame(frame);
  drawPending = true;
}

// Put the panels in as many columns as make their maps largest, and draw all that depends on size or theme.
function layOut() {
  const style = getComputedStyle(root);
  const rem = parseFloat(style.fontSize);
  const mapScale = (columns) => {
    const height = main.clientHeight / Math.ceil(panels.length / columns) - 5 * rem; // less a title and readings
    return Math.min(main.clientWidth / columns / sides[0], height / sides[1]);
  };
  main.style.setProperty("--columns", panels.map((_, i) => i + 1).reduce((a, b) => (mapScale(b) > 0.9 * mapScale(a) ? b : a)));
  theme = Object.fromEntries(TONES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  theme.font = (size, weight = 550) => `${weight} ${size * rem}px ${style.fontFamily}`;
  Object.assign(theme, { rem, team: [theme.self, ...replay.teammates] });
  panels.forEach((panel) => panel.board.restyle(theme));
  drawAxis(byId("axis"), replay, theme);
  chooseRobot(view.robot);
}

function chooseRobot(index) {
  view.robot = index;
  lanes.forEach((lane, i) => drawTimeline(lane, replay.games[i], replay, theme, index));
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

// The address names the moment at which the viewer stopped. It waits for a scrub to end: browsers ration its changes.
function noteMoment() {
  clearTimeout(addressTimer);
  const address = location.href.split("#")[0] + (playing ? "" : `#${reading(time, replay)}`);
  addressTimer = setTimeout(ifAllowed, 100, () => history.replaceState(null, "", address));
}

function openMoment() {
  const asked = parseFloat(location.hash.slice(1));
  if (asked >= 0) seek(Math.round(asked / replay.period));
  else setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}

function seek(tick) {
  setPlaying(false);
  time = clamp(tick, 0, replay.ticks);
  noteMoment();
}

// To the next close call or end of a game, forwards (1) or backwards (-1).
function skip(way) {
  const marks = replay.games.flatMap((game) => [0, ...game.closeCalls, game.ticks].map((tick) => Math.ceil(tick * game.stride)));
  seek(way * Math.min(...marks.map((tick) => way * tick).filter((tick) => tick > way * Math.floor(time))));
}

function changeSpeed(notches) {
  const speed = byId("speed");
  speed.selectedIndex = clamp(speed.selectedIndex + notches, 0, speed.length - 1);
}

function zoomBy(factor) {
  const closest = replay.metres ? CLOSEST_VIEW.metres / replay.resolution : CLOSEST_VIEW.cells;
  view.zoom = clamp(view.zoom * factor, 1, Math.max(Math.max(...sides) / closest, 1));
  if (view.zoom === 1) view.centre = null;
  main.classList.toggle("zoomed", view.zoom > 1);
  redraw();
}

function listenForGestures(board) {
  const { canvas } = board;
  let grip; // where the pointer went down, and the place that was then in the middle
  canvas.addEventListener("pointerdown", (event) => {
    grip = { x: event.clientX, y: event.clientY, centre: board.pen.centre };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (view.zoom === 1 || !canvas.hasPointerCapture(event.pointerId)) return;
    view.centre = [grip.x - event.clientX, grip.y - event.clientY].map((pixels, axis) => grip.centre[axis] + pixels / board.pen.scale);
    redraw();
  });
  canvas.addEventListener("dblclick", () => {
    view.centre = null;
    redraw();
  });
  if (window === top) canvas.addEventListener("wheel", (event) => zoomBy(1.002 ** -event.deltaY), { passive: true }); // a notebook scrolls
}

const actions = {
  play() {
    setPlaying(!playing);
    noteMoment();
  },
  back: (event) => seek(Math.floor(time) - (event.shiftKey ? 10 : 1)),
  forward: (event) => seek(Math.floor(time) + (event.shiftKey ? 10 : 1)),
  in: () => zoomBy(1.5),
  out: () => zoomBy(1 / 1.5),
  theme() {
    const dark = root.classList.toggle("dark");
    ifAllowed(() => localStorage.setItem("skittish-theme", dark ? "dark" : "light"));
    layOut();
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
  n: () => skip(1),
  p: () => skip(-1),
  "+": actions.in,
  "=": actions.in,
  "-": actions.out,
  t: actions.theme,
  f: actions.full,
};

addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  const pressesControl = event.key === " " && event.target.matches("button, [type=checkbox]");
  if (!action || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});

// A control that has been clicked gives up the focus, so that Space goes on meaning play.
addEventListener("click", (event) => event.detail && document.activeElement.matches("button, input") && document.activeElement.blur());
addEventListener("hashchange", openMoment);
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("scrub").addEventListener("input", (event) => seek(event.target.valueAsNumber));
panels.forEach((panel) => listenForGestures(panel.board));

// The key names only what these games have. Its boxes turn layers on and off.
const anyRobot = (has) => (game) => game.robots.some(has);
const inKey = {
  goal: (game) => game.goals.length,
  opponent: (game) => game.hazards.some(({ hunts }) => hunts),
  obstacle: (game) => game.hazards.some(({ hunts }) => !hunts),
  rubble: (game) => game.rubble.length,
  danger: (game) => game.reported.has("danger"),
  boredom: (game) => game.reported.has("boredom"),
  close: (game) => game.closeCalls.length,
  lost: (game) => game.outcome !== "won",
  plan: anyRobot(({ plans }) => plans.next.length),
  beliefs: (game) => game.believes,
  scan: anyRobot(({ scans }) => scans),
  sight: (game) => game.sight,
};
for (const [name, has] of Object.entries(inKey)) byId("key").querySelector(`.${name}`).hidden = !replay.games.some(has);
for (const box of byId("key").querySelectorAll("input")) {
  view.layers[box.name] = box.checked;
  box.addEventListener("change", () => {
    view.layers[box.name] = box.checked;
    redraw();
  });
}

const [speeds, usual, perSecond] = replay.metres ? [[0.25, 0.5, 1, 2, 4, 8, 15, 30, 60], 1, "×"] : [[1, 2, 4, 8, 15, 30, 60, 120, 250, 500], 8, " / s"];
byId("speed").append(...speeds.map((speed) => new Option(speed + perSecond, speed)));
byId("speed").value = speeds.find((speed) => speed >= Math.max((replay.ticks * replay.period) / LONGEST_SHOW, usual)) ?? speeds.at(-1);
byId("scrub").max = replay.ticks;
byId("length").textContent = reading(replay.ticks, replay) + (replay.metres ? " s" : "");
byId("timeline").prepend(...lanes);
main.append(...panels.map((panel) => panel.element));
root.style.setProperty("--games", panels.length);
root.style.setProperty("--aspect", sides[0] / sides[1]);
root.style.setProperty("--rows", Math.max(...replay.games.map(({ hazards, robots }) => hazards.length + (robots.length > 1 ? robots.length : 0))));
root.classList.toggle("metres", replay.metres);
const kept = ifAllowed(() => localStorage.getItem("skittish-theme"));
root.classList.toggle("dark", kept ? kept === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
zoomBy(Math.min(...sides.map((side, axis) => side / (replay.action[axis + 2] - replay.action[axis]))));
layOut();
new ResizeObserver(layOut).observe(main);
openMoment();
