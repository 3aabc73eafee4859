"""Takes over from the robot's own intent when hazards could interfere with it."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream
from skittish.drives.danger import Budget
from skittish.lookahead.imagination import Aim
from skittish.lookahead.planner import SURVIVAL, Planner, P
from skittish.lookahead.shield import find_race, new_region, stays_ahead
from skittish.lookahead.stage import Stage
from skittish.lookahead.watch import Watch
from skittish.world.chart import Chart
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import Path

_LEG = 96  # ticks of a long route that are thought about at once
_ERRAND = 12  # the same, for a route that has no goal at its end
_LEAD = 6  # ticks that must be in hand at the end of a leg for it to need no thought
_TAIL = 10  # ticks that a plan must last beyond the end of a leg


class Intent(NamedTuple):
    """What the robot would do if nothing hunted it. With an empty route, it would stay where it is."""

    route: NDArray[np.int32]
    goal: Cell | None = None
    ticks: NDArray[np.int32] | None = None  # to the goal, from each cell of the map


class Evasion(NamedTuple):
    route: NDArray[np.int32]  # [n, 2], never empty
    mode: str
    chance: float  # of reaching the goal
    boredom: float = 0.0
    work: int = 0


class Evader:
    """Watches the hazards, races when that is provably safe, and otherwise has the planner deliberate."""

    def __init__(self, chart: Chart, sight: int | None, seed: int, budget: Budget, without: frozenset[str]) -> None:
        stream = new_stream(0 if "protean" in without else seed, Purpose.NAVIGATOR)
        self._chart, self._stage = chart, Stage(chart)
        self._region = new_region(len(self._stage.dullness))
        self._race = np.empty(len(self._stage.dullness), np.int32)
        self.watch = Watch(self._stage, chart, sight, "history" not in without, stream)
        self._planner = Planner(self._stage, self.watch, self._region, budget, without, stream)
        self._goal: Cell | None = None

    def respond(
        self, position: Cell, opponents: list[Cell], obstacles: list[Cell], intent: Intent, until: float
    ) -> tuple[float, Evasion | None]:
        """The danger, and what to do about it; None if the intent can stand. `until` is on `time.perf_counter`."""
        stage, watch = self._stage, self.watch
        if stage.follow(position) or intent.goal != self._goal:
            self._planner.forget()
        self._goal = intent.goal
        path = stage.indices(intent.route[: _ERRAND if intent.goal is None else _LEG])
        errand = tuple(intent.route[len(path) - 1].tolist()) if len(path) else None
        stage.aim(intent.goal or errand, intent.ticks)
        watch.update(position, opponents, obstacles)
        return watch.danger, self._evade(position, intent, path, until) if len(watch.threats) else None

    def _evade(self, position: Cell, intent: Intent, path: Path, until: float) -> Evasion | None:
        stage, threats, robot = self._stage, self.watch.threats, self._stage.index(position)
        aim = self._aim(intent, path)
        lead = _LEAD if aim.tail or aim is SURVIVAL else 0
        if len(path) or position == intent.goal:
            if stays_ahead(stage.atlas, threats, path if len(path) else np.array([robot], np.int32), lead):
                self._planner.forget()
                return None if lead else Evasion(intent.route, "race", 1.0)
        if aim is not SURVIVAL:
            race = self._race[: find_race(stage.atlas, threats, robot, aim.finish, lead, self._region, self._race)]
            route = stage.cells(race)
            if len(route) and tuple(route[0].tolist()) in self._chart.options(position):
                self._planner.forget()
                return Evasion(route, "evade" if lead else "race", 1.0)
        exits = int(self._chart.exits[position[1] * self._chart.width + position[0]])
        plan, work = self._planner.plan(robot, exits, aim, until)
        boredom = 1 - math.exp(-float(stage.dullness[robot] - 1) / 3)
        return Evasion(stage.cells(plan.path), self._describe(plan.path, plan.aim, robot), min(max(plan.worth, 0), 1), max(boredom, 0), work)

    def _aim(self, intent: Intent, path: Path) -> Aim:
        left = int(self._stage.atlas.to_goal[path[-1]]) if len(path) else None
        if left is None:
            return SURVIVAL
        if intent.goal is None:
            return Aim(0, _TAIL, P["errand"])
        return Aim(0, 0, P["alive"]) if left == 0 else Aim(left + 3, _TAIL, P["leg"])

    def _describe(self, path: Path, aim: Aim, robot: int) -> str:
        if path[0] == robot:
            return "freeze"
        to_goal = self._stage.atlas.to_goal
        return "lure" if aim.tail == 0 and to_goal[path].max() > to_goal[robot] + 1 or (aim.tail == 0 and len(path) > to_goal[robot] + 4) else "evade"


@functools.cache
def load_kernels() -> None:
    """Compile or load all that a tick can need, by playing one in a corridor."""
    chart, to_goal = Chart(Grid(np.zeros((1, 64), np.bool_))), np.arange(64, dtype=np.int32)
    route = np.array([(x, 0) for x in range(9, -1, -1)], np.int32)
    evader = Evader(chart, None, 0, lambda _: 20_000, frozenset())
    evader.respond((10, 0), [(1, 0)], [], Intent(route, (0, 0), to_goal), math.inf)
