"""The default navigator: danger decides how it deliberates, and boredom where it goes when nothing pays."""

import math
import time
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from skittish._random import Purpose, new_stream
from skittish.drives.danger import Budget, budget_for
from skittish.errors import check_count, check_number, unknown_name
from skittish.exploration.explorer import Explorer
from skittish.lookahead.belief.tracker import Tracker
from skittish.lookahead.evader import Evader, Evasion, Intent
from skittish.lookahead.settings import PARTS, Tuning
from skittish.navigators.base import BaseNavigator
from skittish.navigators.course import Course
from skittish.navigators.decision import Belief, Decision
from skittish.navigators.warm_up import load_kernels
from skittish.world.grid import Grid
from skittish.world.moves import Cell


class Navigator(BaseNavigator):
    """Reaches its goals past whatever hunts it. With no goal it searches, patrols and stays alive.

    It can be copied or pickled at any tick, and the copy decides as the original would.

    Args:
        grid: What is known of the map at the start.
        goal: Where to go, if anywhere.
        seed: One seed gives one run, unless there is a deadline.
        sight: How far the robot sees, in cells. With it, plans may cross unknown cells; without, those are walls.
        goals: Several cells, in place of `goal`.
        visit: Which of them to go to: `all` (the nearest first), `any`, or all `in-order`.
        costs: What it costs to cross each cell, indexed [y, x]. Only their ratios matter; a move still takes a tick.
        reach: Cells between centres within which a hazard touches the robot; with 1 or less, only its own cell.
        deadline: Seconds after which `step` answers with its best move so far.
        budget: The most `Decision.work` to spend on one tick, or a function from danger to that.
        patrol: How a patrol picks among dull places: `steady`, `random` or `chua`.
        without: Parts to switch off, to see what they earn: `history`, `lookahead`, `shield`, `boredom`, `protean`.

    `goal`, `goals`, `visit`, `costs` and `reach` can be set again at any time. A subclass may set another `tuning`.
    """

    tuning = Tuning()

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        goals: Iterable[Cell] | None = None,
        visit: str = "all",
        costs: ArrayLike | None = None,
        reach: float = 0.0,
        deadline: float | None = None,
        budget: int | Budget = budget_for,
        patrol: str = "steady",
        without: Collection[str] = (),
    ) -> None:
        parts = frozenset((without,) if isinstance(without, str) else without)
        for part in parts.difference(PARTS):
            raise unknown_name("part", part, PARTS)
        self._budget = budget if callable(budget) else check_count("budget", budget)
        self._deadline = math.inf if deadline is None else check_number("deadline", deadline)
        self._patrol = patrol
        self._course: Course | None = None
        self._explorer: Explorer | None = None
        super().__init__(grid, goal, seed=seed, sight=sight, goals=goals, visit=visit, costs=costs, reach=reach)
        self.tuning, seed = self.tuning.without(parts), 0 if "protean" in parts else self.seed
        self._tracker = Tracker(self.chart, self.sight, self.tuning.belief, new_stream(seed, Purpose.NAVIGATOR, 1))
        self._evader = Evader(self.chart, seed, self.tuning)
        self._stalled = 0  # ticks of evasion that progress has not made up for
        self._setback = 0.0  # steps by which it is behind the nearest that it has come
        load_kernels()

    @property
    def explorer(self) -> Explorer:
        """What steers the robot while it has no goal."""
        if self._explorer is None:
            self._explorer = Explorer(self.chart, self.sight, self.seed, self._patrol)
        return self._explorer

    def goal_changed(self) -> None:
        if not self._itinerary.targets:
            self._course = None
        elif self._course is None:
            self._course = Course(self.grid, self.chart, self._itinerary.targets, self._costs)
        else:
            self._course.aim(self._itinerary.targets, self._costs)
        if self.goal is None or self.sight is not None or self._patrol != "steady":
            self._explorer = self.explorer  # built now, so that it misses no sighting and never compiles in a step

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        cells = self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell")
        self.chart.update(*cells)
        if self._explorer is not None:
            self._explorer.saw(*cells)

    def pass_by(self, cell: Cell) -> None:
        if cell in self._itinerary.targets:
            self._stalled, self._setback = 0, 0.0
            super().pass_by(cell)

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        until, course = time.perf_counter() + self._deadline, self._course
        if course is not None:
            decision = self._travel(position, course, opponents + obstacles)
        elif opponents and self.sight is None:
            decision = Decision(position, mode="survive")
        else:
            decision = self._explore(position, opponents + obstacles)
        if opponents or obstacles or len(self._tracker.threats):
            decision = self._evade(position, opponents, obstacles, decision, until)
        return self._legal(position, decision)

    def _choose_goal(self, position: Cell) -> None:
        """The course leads to whichever is nearest."""

    def _travel(self, position: Cell, course: Course, hazards: list[Cell]) -> Decision:
        for cell in [cell for cell in course.tolls if cell not in hazards and self._tracker.sees(position, cell)]:
            course.lift(cell)
        route = course.route(position)
        if not len(route):
            arrived = position in self._itinerary.targets
            self._goal = position if arrived else self._goal
            return Decision(position, mode="arrived" if arrived else "no-route", arrival=float(arrived))
        if self._stalled and self._trodden:
            self._note_progress(course.to_go(self._trodden[0]) - course.to_go(position))
        self._goal = route.item(-1, 0), route.item(-1, 1)
        return Decision((route.item(0), route.item(1)), mode="travel", route=route, arrival=1.0)

    def _explore(self, position: Cell, hazards: list[Cell]) -> Decision:
        explorer = self.explorer
        path = explorer.plan(self.grid.index(position), hazards)
        cell, route = self.grid.cell_at(path[min(1, len(path) - 1)]), self.grid.cells_at(path[1:])
        return Decision(cell, mode=explorer.mode, route=route, boredom=explorer.boredom, work=explorer.work)

    def _evade(
        self, position: Cell, opponents: list[Cell], obstacles: list[Cell], calm: Decision, until: float
    ) -> Decision:
        tracker, course = self._tracker, self._course
        boredom = min(self._stalled / self.tuning.boredom.patience, 1.0) if len(calm.route) else 0.0
        intent = Intent(
            calm.route,
            course.fields if course else None,
            self._itinerary.is_final,
            boredom,
            self.reach,
            calm.mode == "arrived",
        )
        cache = self._evader.look(position, intent)
        tracker.update(cache, self._evader.window.frame, position, opponents, obstacles)
        budget = int(self._budget(tracker.danger)) if callable(self._budget) else self._budget
        evasion = self._evader.respond(cache, intent, tracker, budget, until)
        self._note_evasion(evasion, calm, intent)
        beliefs = tuple(map(Belief._make, tracker.beliefs()))
        if evasion is None:
            return calm._replace(danger=tracker.danger, beliefs=beliefs)
        cell = evasion.route.item(0), evasion.route.item(1)
        return Decision(
            cell=cell,
            danger=tracker.danger,
            mode=calm.mode if calm.mode in ("survive", "no-route") and cell != position else evasion.mode,
            route=evasion.route,
            arrival=evasion.chance if calm.mode == "travel" else calm.arrival,
            beliefs=beliefs,
            boredom=calm.boredom if course is None else boredom,
            work=calm.work + evasion.work,
        )

    def _note_progress(self, gain: float) -> None:
        """Progress is counted step by step, so that it means the same when the goal moves."""
        self._setback -= (gain > 0) - (gain < 0)
        if self._setback < 0:
            self._stalled, self._setback = max(self._stalled - 1, 0), 0.0

    def _note_evasion(self, evasion: Evasion | None, calm: Decision, intent: Intent) -> None:
        """Grow bored, and in the end look for a way round whatever stands on the route and never moves."""
        if evasion is None or not evasion.held_up or not len(calm.route):
            if self._course is None:
                self._note_progress(1)
            return
        self._stalled += 1
        settings = self.tuning.boredom
        if self._course is not None and intent.boredom > settings.bold and self._stalled % settings.still == 0:
            for cell in self._tracker.resting(settings.still):
                if (np.abs(calm.route - cell).max(axis=1) < max(self.reach, 1)).any():
                    self._course.charge(cell)

    def _legal(self, position: Cell, decision: Decision) -> Decision:
        """Every decision passes here. A plan may cross unknown cells, but a move may not."""
        if self.chart.allows(position, decision.cell):
            return decision
        course, options = self._course, self.chart.options(position)[::-1]
        cell = position if course is None else min(options, key=course.to_go)
        return decision._replace(cell=cell, route=np.array([cell], np.int32))
