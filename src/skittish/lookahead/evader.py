"""Takes over from the robot's own intent when hazards could interfere with it."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream
from skittish.drives.danger import Budget
from skittish.lookahead.contest import Plan
from skittish.lookahead.imagination import Aim
from skittish.lookahead.planner import SURVIVAL, Planner
from skittish.lookahead.shield import Shield
from skittish.lookahead.stage import Stage
from skittish.lookahead.watch import Watch
from skittish.world.chart import Chart
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import NO_ROUTE, Path

_LEG = 96  # ticks of a long route that are thought about at once
_ERRAND = 12  # the same, for a route that has no goal at its end
_LEAD = 6  # ticks that must be in hand at the end of a leg for it to need no thought
_TAIL = 10  # ticks that a plan must last beyond the end of a leg
# The worth of being merely alive: beside winning now, finishing a leg of the way, and finishing an errand.
_ALIVE, _ALIVE_ON_A_LEG, _ALIVE_ON_AN_ERRAND = 0.58, 0.8, 0.9


class Intent(NamedTuple):
    """What the robot would do if nothing hunted it. With an empty route, it would stay where it is."""

    route: NDArray[np.int32]
    goal: Cell | None = None
    ticks: NDArray[np.int32] | None = None  # to the goal, from each cell of the map


class Evasion(NamedTuple):
    """What to do instead."""

    route: NDArray[np.int32]  # [n, 2], never empty
    mode: str
    chance: float  # of reaching the goal
    boredom: float = 0.0
    work: int = 0


class Evader:
    """Watches the hazards, races when that is provably safe, and otherwise has the planner deliberate."""

    def __init__(
        self, chart: Chart, sight: int | None, seed: int, budget: Budget, without: frozenset[str], wheeled: bool
    ) -> None:
        stream = new_stream(0 if "protean" in without else seed, Purpose.NAVIGATOR)
        self._chart, self._stage = chart, Stage(chart)
        self._shield = Shield(self._stage)
        self.watch = Watch(self._stage, chart, sight, "history" not in without, stream)
        self._planner = Planner(self._stage, self.watch, self._shield, budget, without, wheeled, stream)
        self._goal: Cell | None = None

    def respond(
        self, position: Cell, opponents: list[Cell], obstacles: list[Cell], intent: Intent, until: float
    ) -> Evasion | None:
        """None if the intent can stand. `until` is the deadline, on `time.perf_counter`."""
        stage, watch = self._stage, self.watch
        if stage.follow(position) or intent.goal != self._goal:
            self._planner.start_over()
        self._goal = intent.goal
        path = stage.indices(intent.route[: _ERRAND if intent.goal is None else _LEG])
        errand = tuple(intent.route[len(path) - 1].tolist()) if len(path) else None
        stage.aim(intent.goal or errand, intent.ticks)
        watch.update(position, opponents, obstacles)
        robot, aim = stage.index(position), self._aim(intent, path)
        if not len(watch.threats) or self._far_enough_ahead(position == intent.goal, robot, path, aim):
            self._planner.rest()
            return None
        final = aim.finish == aim.tail == 0
        race = self._race_to_goal(position, robot, intent, path) if final else self._race_a_leg(position, robot, aim)
        if race:
            self._planner.rest()
            return race
        exits = int(self._chart.exits[position[1] * self._chart.width + position[0]])
        plan = self._planner.plan(robot, exits, aim, until)
        chance, boredom = max(plan.chance, 0.0), 1 - 1 / float(stage.dullness[robot])
        return Evasion(stage.cells(plan.path), self._describe(plan, robot), chance, boredom, self._planner.work)

    def _aim(self, intent: Intent, path: Path) -> Aim:
        if not len(path):
            return SURVIVAL
        if intent.goal is None:
            return Aim(0, _TAIL, _ALIVE_ON_AN_ERRAND)
        left = int(self._stage.atlas.to_goal[path[-1]])
        return Aim(left + 3, _TAIL, _ALIVE_ON_A_LEG) if left else Aim(0, 0, _ALIVE)

    def _far_enough_ahead(self, arrived: bool, robot: int, path: Path, aim: Aim) -> bool:
        """Whether a leg of the way, or staying on the goal, leaves time in hand."""
        if arrived:
            return self._shield.clears(self.watch.threats, np.array([robot], np.int32), _LEAD)
        return aim.tail > 0 and self._shield.clears(self.watch.threats, path, _LEAD)

    def _race_a_leg(self, position: Cell, robot: int, aim: Aim) -> Evasion | None:
        if aim is SURVIVAL:
            return None
        race = self._shield.race(self.watch.threats, robot, aim.finish, _LEAD)
        return Evasion(route, "evade", 1.0) if len(route := self._if_legal(position, race)) else None

    def _race_to_goal(self, position: Cell, robot: int, intent: Intent, path: Path) -> Evasion | None:
        """A way that no threat can touch; or the start of one, if newcomers should turn out to be slow."""
        shield = self._shield
        for threats, certain in self.watch.suppositions():
            if shield.clears(threats, path, 0):
                race, route = path, intent.route
            else:
                race = shield.race(threats, robot, 0, 0)
                route = self._if_legal(position, race)
            if len(route) and certain:
                return Evasion(route, "race", 1.0)
            if len(route):
                return Evasion(route, "travel", _ALIVE) if shield.clears(self.watch.threats, race[:1], 1) else None
        return None

    def _if_legal(self, position: Cell, path: Path) -> NDArray[np.int32]:
        """A path as a route; empty if it begins with a move into what is still unknown."""
        route = self._stage.cells(path) if len(path) else NO_ROUTE
        return route if len(route) and tuple(route[0].tolist()) in self._chart.options(position) else NO_ROUTE

    def _describe(self, plan: Plan, robot: int) -> str:
        if plan.path[0] == robot:
            return "freeze"
        detour = len(plan.path) - plan.aim.tail - (self._stage.atlas.to_goal[robot] - plan.aim.finish)
        return "lure" if detour > 4 and not plan.holding else "evade"


@functools.cache
def load_kernels() -> None:
    """Compile or load all that a tick can need, by playing one in a corridor."""
    chart, to_goal = Chart(Grid(np.zeros((1, 64), np.bool_))), np.arange(64, dtype=np.int32)
    route = np.array([(x, 0) for x in range(3, -1, -1)], np.int32)
    evader = Evader(chart, None, 0, lambda _: 40_000, frozenset(), wheeled=False)
    evader.respond((4, 0), [(0, 0)], [], Intent(route, (0, 0), to_goal), math.inf)
    Stage(chart).is_open(to_goal[:1])  # which only a later tick would need
