"""The default navigator: danger decides how it deliberates, and boredom where it goes when nothing pays."""

import math
import time
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from skittish.drives.danger import Budget, budget_for
from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError, check_count, check_number, unknown_name
from skittish.exploration.explorer import Explorer
from skittish.lookahead.evader import Evader, Intent, load_kernels
from skittish.lookahead.metric.tactician import Tactician
from skittish.lookahead.planner import PARTS
from skittish.navigators.base import BaseNavigator
from skittish.navigators.course import Course
from skittish.navigators.decision import Belief, Decision
from skittish.world.grid import Grid
from skittish.world.moves import Cell


class Navigator(BaseNavigator):
    """Reaches a goal past whatever hunts it. With no goal it searches, patrols and stays alive.

    Args:
        grid: What is known of the map at the start.
        goal: Where to go, if anywhere. It can be set again at any time.
        seed: One seed gives one run, unless there is a deadline.
        sight: How far the robot sees, in cells. With it, plans may cross unknown cells; without, those are walls.
        deadline: Seconds after which `step` answers with its best move so far.
        budget: The most `Decision.work` to spend on one tick, or a function from danger to that.
        patrol: How a patrol picks among dull places: `steady`, `random` or `chua`.
        wheeled: Whether the robot and its opponents only roughly keep to cells and ticks. `Driver` sets it, and is then
            given a `tactician`, which plans in metres. Plans in cells keep their distance rather than rely on timing.
        without: Parts to switch off, to see what they earn: `history`, `lookahead`, `intuition`, `shield`,
            `boredom`, `protean`.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        deadline: float | None = None,
        budget: int | Budget = budget_for,
        patrol: str = "steady",
        wheeled: bool = False,
        without: Collection[str] = (),
    ) -> None:
        parts = frozenset((without,) if isinstance(without, str) else without)
        for part in parts.difference(PARTS):
            raise unknown_name("part", part, PARTS)
        if wheeled not in (True, False):
            raise SkittishError(f"wheeled must be True or False, not {wheeled!r}")
        fixed = 0 if callable(budget) else check_count("budget", budget)
        self._deadline = math.inf if deadline is None else check_number("deadline", deadline)
        self._patrol = patrol
        self._course: Course | None = None
        self._explorer: Explorer | None = None
        super().__init__(grid, goal, seed=seed, sight=sight)
        allowance = budget if callable(budget) else lambda _: fixed
        self._evader = Evader(self.chart, self.sight, self.seed, allowance, parts, wheeled)
        self._budget, self._metric = allowance, wheeled and not parts
        load_kernels()

    @property
    def explorer(self) -> Explorer:
        """What steers the robot while it has no goal."""
        if self._explorer is None:
            self._explorer = Explorer(self.chart, self.sight, self.seed, self._patrol)
        return self._explorer

    def tactician(self, chassis: Chassis, contact: float) -> Tactician | None:
        """What steers a real base among opponents in place of `step`; None if a subclass has its own say in that."""
        if not self._metric or (type(self).step, type(self).decide) != (Navigator.step, Navigator.decide):
            return None
        return Tactician(self.chart, self.grid.resolution, chassis, contact, self.seed, self._budget, self._deadline)

    def goal_changed(self) -> None:
        self._course = None if self.goal is None else Course(self.grid, self.chart, self.goal)
        if self.goal is None or self.sight is not None or self._patrol != "steady":
            self._explorer = self.explorer  # built now, so that it misses no sighting and never compiles in a step

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        cells = self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell")
        self.chart.update(*cells)
        if self._explorer is not None:
            self._explorer.saw(*cells)

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        until, evader, course = time.perf_counter() + self._deadline, self._evader, self._course
        if course is not None:
            calm = self._travel(position, course)
        elif opponents and self.sight is None:
            calm = Decision(position, mode="survive")
        else:
            calm = self._explore(position, opponents + obstacles)
        if not (opponents or obstacles or evader.watch.count):
            return calm

        intent = Intent(calm.route) if course is None else Intent(calm.route, course.goal, course.ticks)
        plan = evader.respond(position, opponents, obstacles, intent, until)
        danger, beliefs = evader.watch.danger, tuple(map(Belief._make, evader.watch.beliefs()))
        if plan is None:
            return calm._replace(danger=danger, beliefs=beliefs)
        (x, y), travelling = plan.route[0].tolist(), calm.mode == "travel"
        return Decision(
            cell=(x, y),
            danger=danger,
            mode=calm.mode if calm.mode in ("survive", "no-route") and (x, y) != position else plan.mode,
            route=plan.route,
            arrival=plan.chance if travelling else calm.arrival,
            beliefs=beliefs,
            boredom=calm.boredom if course is None else plan.boredom,
            work=calm.work + plan.work,
        )

    def _travel(self, position: Cell, course: Course) -> Decision:
        route = course.route(position)
        if not len(route):
            arrived = position == course.goal
            return Decision(position, mode="arrived" if arrived else "no-route", arrival=float(arrived))
        x, y = cell = tuple(route[0].tolist())
        if self.sight is not None and cell not in (options := self.chart.options(position)):  # it is still unknown
            x, y = min(reversed(options), key=lambda option: course.ticks[self.grid.index(option)])
            route = np.array([(x, y)], np.int32)
        return Decision((x, y), mode="travel", route=route, arrival=1.0)

    def _explore(self, position: Cell, hazards: list[Cell]) -> Decision:
        explorer = self.explorer
        path = explorer.plan(self.grid.index(position), hazards)
        cell, route = self.grid.cell_at(path[min(1, len(path) - 1)]), self.grid.cells_at(path[1:])
        return Decision(cell, mode=explorer.mode, route=route, boredom=explorer.boredom, work=explorer.work)
