// One game's board, with what the navigator is doing, feels and believes. Users' words only ever go in as text.

const OUTCOME_TONES = { won: "goal", caught: "opponent" };

const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const percent = (share) => `${Math.round(100 * share)}%`;

// A mode is free text, so modes take their colours in order of appearance.
function modeColour(mode, replay, theme) {
  const tones = [theme.plan, theme.obstacle, theme.goal, theme.boredom, theme.muted, theme.opponent, theme.robot];
  return tones[replay.modes.indexOf(mode) % tones.length];
}

function inWords({ behaviour, speed, trust, unseen }) {
  const words = `believed: ${behaviour}, speed ${speed} (trust ${percent(trust)})`;
  return unseen ? `${words}; unseen for ${unseen}` : words;
}

class Panel {
  constructor(game, replay) {
    Object.assign(this, { game, replay, element: fromTemplate("panel") });
    const [left, top, right, bottom] = replay.box;
    this.board = new Board(this.find("canvas"), game, replay);
    this.find("canvas").ariaLabel = `Map of the game: ${game.headline}`;
    this.find(".stage").style.setProperty("--aspect", (right - left) / (bottom - top));
    this.find(".navigator").textContent = game.navigator;
    // Panels that stand side by side show the same gauges, so that their maps are the same size.
    for (const name of GAUGES) this.find(`.gauge.${name}`).hidden = !replay.games.some((each) => each.reported.has(name));
    this.find(".key .goal").hidden = !game.goal;
    this.find(".key .opponent").hidden = game.hazards.every(({ kind }) => kind === "obstacle");
    this.find(".key .obstacle").hidden = game.hazards.every(({ kind }) => kind !== "obstacle");
    this.rows = game.hazards.slice(0, replay.games.length > 1 ? 3 : 4).map(() => fromTemplate("hazard"));
    for (const row of this.rows) row.querySelector(".belief").hidden = !game.beliefs.speed.length;
    this.find(".hazards").append(...this.rows);
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  draw(clock, view) {
    const { game, replay } = this;
    const { theme } = this.board;
    const time = Math.min(clock, game.ticks);
    const tick = game.decisionAt(time);
    const over = time === game.ticks;
    const tone = over ? theme[OUTCOME_TONES[game.outcome] ?? "obstacle"] : modeColour(game.mode[tick], replay, theme);
    this.find(".status").textContent = over ? game.headline : game.mode[tick];
    this.find(".status").style.setProperty("--tone", tone);
    for (const name of GAUGES) {
      const level = game.reported.has(name) ? game[name][tick] : null;
      this.find(`.gauge.${name} b`).textContent = level === null ? "–" : percent(level);
      this.find(`.gauge.${name}`).style.setProperty("--level", percent(level));
    }
    const beliefs = game.beliefsAt(time);
    this.listHazards(Math.floor(time), beliefs);
    this.board.draw(time, over ? new Map() : beliefs, view);
  }

  // Those nearest to a robot, if there is no room for all.
  listHazards(tick, beliefs) {
    const { hazards, robots } = this.game;
    const gap = ({ path }) => Math.min(...robots.map((robot) => Math.hypot(robot.path.x[tick] - path.x[tick], robot.path.y[tick] - path.y[tick])));
    const nearest = new Set(hazards.toSorted((a, b) => gap(a) - gap(b)).slice(0, this.rows.length));
    hazards.filter((hazard) => nearest.has(hazard)).forEach((hazard, i) => {
      const [number, truth, belief] = this.rows[i].children;
      this.rows[i].className = hazard.kind === "obstacle" ? "obstacle" : "opponent";
      number.textContent = hazard.number;
      const state = hazard.path.x[tick] === GONE ? ", buried" : hazard.kind === "still" ? "" : `, speed ${hazard.speed}`;
      truth.textContent = hazard.kind + state;
      belief.textContent = beliefs.has(hazard) ? inWords(beliefs.get(hazard)) : "";
    });
  }
}
