// One game's board, with what its robots are doing, feel and believe. Users' words only ever go in as text.

const OUTCOME_TONES = { won: "goal", caught: "opponent", crashed: "opponent" };
const CROWD = 12; // with more hazards than this, the list leaves out passers-by that the robot knows nothing of

const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const percent = (share) => `${Math.round(100 * share)}%`;

// Writing the same text again would lay the page out again.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// What a belief is called on the map, if it is worth a label. Those in metres have a hostility, and no behaviour.
function labelOf({ behaviour, hostility, hazard }, replay) {
  if (behaviour === undefined) return hostility >= replay.hostile && `hunter? ${percent(hostility)}`;
  return hazard?.hunts && `${behaviour}?`;
}

function inWords({ behaviour, hostility, speed, trust, unseen }, replay, game) {
  const words = replay.metres
    ? `seen as ${percent(hostility)} hostile, ${speed.toFixed(1)} m/s`
    : `believed: ${behaviour}, speed ${speed} (trust ${percent(trust)})`;
  return `${words}${unseen ? `; unseen for ${reading(unseen * game.stride, replay)}${replay.metres ? " s" : ""}` : ""}`;
}

class Panel {
  constructor(game, replay, choose) {
    Object.assign(this, { game, replay, element: fromTemplate("panel") });
    this.board = new Board(this.find("canvas"), game, replay);
    this.find("canvas").ariaLabel = this.find(".status").title = game.story;
    this.find(".navigator").textContent = game.navigator;
    this.find(".setting").textContent = this.find(".setting").title = game.setting;
    // Panels that stand side by side show the same gauges, so that their maps are the same size.
    for (const name of GAUGES) this.find(`.gauge.${name}`).hidden = !replay.games.some((each) => each.reported.has(name));
    this.teamRows = (game.robots.length > 1 ? game.robots : []).map((robot, i) => {
      const row = this.find(".team").appendChild(fromTemplate("robot"));
      row.querySelector(".number").textContent = robot.name;
      row.addEventListener("click", () => choose(i));
      return row;
    });
    // Hunters come first, so that a crowd does not push them out of view.
    this.hazardRows = new Map();
    for (const hazard of game.hazards.toSorted((a, b) => b.hunts - a.hunts)) {
      const row = this.find(".hazards").appendChild(fromTemplate("hazard"));
      const [number, truth, belief] = row.children;
      row.className = hazard.hunts ? "opponent" : "obstacle";
      [number.textContent, truth.textContent, belief.hidden] = [hazard.number, hazard.truth, !game.believes];
      this.hazardRows.set(hazard, row);
    }
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  draw(clock, view) {
    const { game, replay } = this;
    const { theme } = this.board;
    const moment = game.momentAt(clock, view.robot);
    const { time, tick, over, robot, beliefs } = moment;
    this.board.draw(moment, view); // first, while the canvas's size is known without laying the page out
    const tone = over ? theme[OUTCOME_TONES[game.outcome] ?? "obstacle"] : replay.modes.get(robot.mode[tick]);
    setText(this.find(".status"), over ? game.headline : robot.mode[tick]);
    this.find(".status").style.setProperty("--tone", tone);
    for (const name of GAUGES) this.gauge(this.find(`.gauge.${name}`), name, robot, tick);
    this.teamRows.forEach((row, i) => {
      row.ariaPressed = game.robots[i] === robot;
      row.style.setProperty("--robot", robotColour(game, game.robots[i], theme));
      setText(row.querySelector(".mode"), game.robots[i].mode[tick] ?? "");
      this.gauge(row, "danger", game.robots[i], tick);
    });
    const believed = new Map(beliefs.map((belief) => [belief.hazard, inWords(belief, replay, game)]));
    for (const [hazard, row] of this.hazardRows) {
      const ignored = game.believes && game.hazards.length > CROWD && !hazard.hunts && !believed.has(hazard);
      row.hidden = ignored || !hazard.path.has(time);
      setText(row.lastChild, believed.get(hazard) ?? "not in view");
    }
  }

  gauge(element, name, robot, tick) {
    const level = this.game.reported.has(name) ? robot[name][tick] : null;
    setText(element.querySelector("b"), level === null ? "–" : percent(level));
    element.style.setProperty("--level", percent(level));
  }
}
