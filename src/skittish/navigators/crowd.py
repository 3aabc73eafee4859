"""Hundreds of characters on one map, stepped with one call."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._random import Purpose, new_stream
from skittish.drives.danger import danger_of
from skittish.errors import SkittishError, check_count, check_number
from skittish.lookahead.belief.tracker import Tracker
from skittish.lookahead.evader import Evader, Intent
from skittish.lookahead.flight import FLIGHT, FlightSettings, flee
from skittish.lookahead.settings import Tuning
from skittish.lookahead.shield.region import find_arrivals, region_for
from skittish.lookahead.window import Frame, Window
from skittish.navigators.course import Course
from skittish.navigators.decision import Belief, Decision
from skittish.navigators.warm_up import load_kernels
from skittish.world.chart import Chart
from skittish.world.grid import Grid, check_grid, tuples_at
from skittish.world.moves import STAY, Cell
from skittish.world.terrain import check_costs

_NO_WINDOW = Frame(0, 0, 0, 0)
_BOREDOM = 0.4  # a character has no past, so it is always just bold enough to pass what never moves


class Crowd:
    """Characters that share one map, one set of tracks and one flood of where the hazards could be when.

    Each gets a quick move, which costs time only if it is in danger. What is left goes to the planner, for those whom a
    hazard keeps from their goals; those with a plan in hand come first, and then those with least room to run.
    They are known only by where they stand, so any may join or leave at any tick. Unlike a `Team`, they share cells.

    Args:
        grid: The map.
        seed: One seed gives one run, unless there is a deadline.
        deadline: Seconds after which `step` plans no more.
        budget: The most work that one step may spend on plans. With a deadline it is by default unlimited.
        costs, reach: As for `Navigator`.
    """

    tuning, flight = Tuning(), FlightSettings()

    def __init__(
        self,
        grid: Grid,
        *,
        seed: int = 0,
        deadline: float | None = None,
        budget: int | None = None,
        costs: ArrayLike | None = None,
        reach: float = 0.0,
    ) -> None:
        self.grid, self._seed = check_grid(grid, "a crowd"), check_count("seed", seed)
        self.chart = Chart(grid)
        self._deadline = math.inf if deadline is None else check_number("deadline", deadline)
        usual = self.flight.plans * self.flight.one_plan if deadline is None else math.inf
        self._budget = usual if budget is None else check_count("budget", budget)
        self._costs, self._reach = check_costs(grid, costs), check_number("reach", reach)
        self._tracker = Tracker(self.chart, None, self.tuning.belief, new_stream(seed, Purpose.NAVIGATOR, 1))
        self._window = Window(self.chart)
        self._courses: dict[Cell, Course] = {}
        self._evaders: dict[Cell, Evader] = {}  # by the cell to which each has sent a character
        load_kernels()
        self.step([])

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        """Take in cells seen to be free or blocked, as for `Navigator.observe`."""
        version = self.chart.version
        self.chart.update(self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell"))
        if self.chart.version != version:
            self._courses.clear()

    def step(
        self,
        positions: ArrayLike,
        opponents: ArrayLike = (),
        obstacles: ArrayLike = (),
        goals: Sequence[Cell | None] | None = None,
    ) -> list[Decision]:
        """A decision for each character, given where all are and, for each, its goal or None. With none, it flees."""
        until, grid, tracker = time.perf_counter() + self._deadline, self.grid, self._tracker
        cells = grid.check_cells(positions, "position")
        for cell in cells[grid.occupancy.ravel()[cells] & self.chart.occupancy.ravel()[cells] != 0].tolist():
            grid.check_free(grid.cell_at(cell), "position")
        aims = self._check_goals(goals, len(cells))
        hazards = (
            tuples_at(grid, grid.check_cells(*each)) for each in ((opponents, "opponent"), (obstacles, "obstacle"))
        )
        tracker.update(self._window.cache(), _NO_WINDOW, (-1, -1), *hazards)
        robots, beliefs = self._flee(cells, aims), tuple(map(Belief._make, tracker.beliefs()))

        places, decisions = tuples_at(grid, cells), []
        routes = grid.cells_at(robots["onward"])[:, None]
        for here, goal, route, (_, _, contact, room) in zip(places, aims, routes, robots.tolist(), strict=True):
            cell = route.item(0), route.item(1)
            calm = (
                "survive" if goal is None else "arrived" if here == goal else "travel" if cell != here else "no-route"
            )
            mode = calm if room == math.inf else "evade" if cell != here else "freeze"
            danger = danger_of(contact) if contact <= self.flight.horizon else 0.0
            decisions.append(Decision(cell, danger, mode, route, None, beliefs))

        evaders, self._evaders, work = self._evaders, {}, 0
        alarmed = np.flatnonzero(np.isfinite(robots["room"])).tolist()
        for i in sorted(alarmed, key=lambda i: (places[i] not in evaders, robots["room"][i])):
            if (goal := aims[i]) is None or goal == places[i]:
                continue
            to_go = self._courses[goal].to_go
            if places[i] not in evaders and to_go(decisions[i].cell) < to_go(places[i]):
                continue
            if work >= self._budget or time.perf_counter() >= until:
                break
            evader = evaders.pop(places[i], None) or Evader(self.chart, self._seed + i, self.tuning)
            decisions[i] = self._plan(evader, places[i], goal, decisions[i], until)
            self._evaders[decisions[i].cell], work = evader, work + max(decisions[i].work, self.flight.one_plan)
        return decisions

    def _check_goals(self, goals: Iterable[Cell | None] | None, count: int) -> list[Cell | None]:
        """Check the goals, and keep a course for each that is in use."""
        if not isinstance(given := [None] * count if goals is None else goals, Iterable):
            raise SkittishError(f"goals must be a list with a cell or None for each character, not {goals!r}")
        aims = [None if goal is None else self.grid.check_cell(goal, "goal") for goal in given]
        if len(aims) != count:
            raise SkittishError(f"expected a goal or None for each of {count} characters, got {len(aims)}")
        self._courses = {goal: self._courses.get(goal) or self._course(goal) for goal in dict.fromkeys(aims) if goal}
        return aims

    def _course(self, goal: Cell) -> Course:
        if self.chart.occupancy[goal[::-1]]:
            self.grid.check_free(goal, "goal")
        return Course(self.grid, self.chart, {goal}, self._costs)

    def _flee(self, cells: NDArray[np.int64], aims: list[Cell | None]) -> NDArray[np.void]:
        chart, robots, groups = self.chart, np.zeros(len(cells), FLIGHT), defaultdict(list, {None: []})
        robots["cell"], whole = cells, Frame(0, 0, chart.width, chart.height)
        arrivals = find_arrivals(chart, whole, self._tracker.threats, self.flight.horizon, self._reach)
        room = region_for(len(chart.exits)), np.empty(STAY + 1)
        for i, goal in enumerate(aims):
            groups[goal].append(i)
        for goal, members in groups.items():
            to_go = self._courses[goal].fields[1].values if goal else np.empty(0)
            flee(chart.exits, arrivals, to_go, goal or (0, 0), robots, np.array(members, np.int64), *room, self.flight)
        return robots

    def _plan(self, evader: Evader, position: Cell, goal: Cell, quick: Decision, until: float) -> Decision:
        """The planner's decision, if it finds a plan."""
        course = self._courses[goal]
        intent = Intent(course.route(position), course.fields, False, _BOREDOM, self._reach)
        cache = evader.look(position, intent)
        self._tracker.assess(cache, evader.window.frame, position)
        evasion = evader.respond(cache, intent, self._tracker, self.flight.one_plan, until)
        if evasion is None or len(evasion.route) == 1:
            return quick._replace(work=evasion.work if evasion else 0)
        cell = evasion.route.item(0), evasion.route.item(1)
        return quick._replace(cell=cell, mode=evasion.mode, route=evasion.route, work=evasion.work)
