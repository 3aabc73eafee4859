"""The contract that every navigator keeps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skittish.dynamics.itinerary import Itinerary
from skittish.errors import SkittishError, check_count, check_number
from skittish.navigators.decision import Decision
from skittish.world.chart import Chart
from skittish.world.fields import tick_field
from skittish.world.grid import Grid, check_grid, list_cells
from skittish.world.moves import Cell
from skittish.world.occupancy import FREE
from skittish.world.terrain import LEVEL, Costs, check_costs


class BaseNavigator(ABC):
    """Checks a navigator's input, and keeps its map and its goals. Subclass it and write `decide`.

    Args:
        grid: What is known of the map at the start.
        goal: Where to go, if anywhere.
        seed: One seed gives one run.
        sight: How far the robot sees, in cells. With it, plans may cross unknown cells; without, those are walls.
        goals: Several cells, in place of `goal`.
        visit: Which of them to go to: `all`, `any`, or all `in-order`.
        costs: What it costs to cross each cell, indexed [y, x].
        reach: Cells between centres within which a hazard touches the robot; with 1 or less, only its own cell.

    The goal and the last four can be set again at any time.

    Attributes:
        chart: The map as the navigator knows it now.
    """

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
    ) -> None:
        if goal is not None and goals is not None:
            raise SkittishError("give either a goal or goals, not both")
        self.grid = check_grid(grid, "a navigator")
        self.seed = check_count("seed", seed)
        self.sight = None if sight is None else check_count("sight", sight, 1)
        self.chart = Chart(grid, hopeful=sight is not None)
        self.reach = reach
        self._costs = check_costs(grid, costs)
        self._checked_goals: dict[Any, Cell] = {}
        self._trodden: tuple[Any, ...] = ()  # where it last stood, and what it answered there
        self._goal: Cell | None = None
        cells = [] if goal is None else [self._check_goal(goal)]
        self._set_out(Itinerary(cells if goals is None else self._check_goals(goals, []), visit))

    @property
    def goal(self) -> Cell | None:
        """Where to go, if anywhere. Of several goals, the one that it is making for."""
        return self._goal

    @goal.setter
    def goal(self, cell: Cell | None) -> None:
        if (cells := [] if cell is None else [self._check_goal(cell)]) != self._itinerary.cells:
            self._set_out(Itinerary(cells, self.visit))

    @property
    def goals(self) -> list[Cell]:
        """Those that it has yet to visit. One is visited once `step` has been told that the robot is on it."""
        return [] if self._itinerary.finished else self._itinerary.cells.copy()

    @goals.setter
    def goals(self, cells: Iterable[Cell]) -> None:
        known = [] if self._itinerary.finished else self._itinerary.cells
        if (checked := self._check_goals(cells, known)) is not known or not checked:
            self._set_out(Itinerary(checked, self.visit))

    @property
    def visit(self) -> str:
        return self._itinerary.visit

    @visit.setter
    def visit(self, visit: str) -> None:
        self._set_out(Itinerary(self._itinerary.cells, visit))

    @property
    def costs(self) -> Costs | None:
        """Indexed [y, x], in units of the cheapest cell."""
        return None if self._costs is LEVEL else self._costs.reshape(self.grid.occupancy.shape).copy()

    @costs.setter
    def costs(self, costs: ArrayLike | None) -> None:
        self._costs = check_costs(self.grid, costs)
        self.goal_changed()

    @property
    def reach(self) -> float:
        return self._reach

    @reach.setter
    def reach(self, cells: float) -> None:
        self._reach = check_number("reach", cells, 0, self.grid.width + self.grid.height + 1e3)

    def goal_changed(self) -> None:  # noqa: B027
        """Called when the goal is first set, and whenever it or the costs change."""

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        """Take in cells seen to be free or blocked, as (n, 2) arrays or lists of (x, y). The newest word stands."""
        self.chart.update(self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell"))

    def step(self, position: Cell, opponents: Iterable[Cell] = (), obstacles: Iterable[Cell] = ()) -> Decision:
        """Choose the next cell, given where the robot is and which opponents and moving obstacles it sees."""
        x, y = position = self.grid.check_cell(position, "position")
        hunters, movers = self._checked(opponents, "opponent"), self._checked(obstacles, "obstacle")
        known, here = self.chart.occupancy.item(y, x), None
        if known != FREE:
            mapped = self.grid.occupancy[y, x]
            if (mapped > FREE or (mapped < FREE and self.sight is None)) and position not in self._trodden:
                self.grid.replace(self.chart.occupancy).check_free(position, "position")
            self.chart.update(free=(here := np.array([self.grid.index(position)])))
        self.pass_by(position)
        if not self._chosen:
            self._choose_goal(position)
        decision = self.decide(position, hunters, movers)
        if here is not None and known > FREE:  # a door has shut on the robot, which may leave but not come back
            self.chart.update(blocked=here)
        self._trodden = position, decision[0]
        return decision

    @abstractmethod
    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        """Choose one of `self.chart.options(position)`. All cells are on the map, but a hazard's may be in a wall."""

    def pass_by(self, cell: Cell) -> None:
        """Tick off a goal on which this robot or a teammate stands. The last stays its goal, where it has `arrived`."""
        if self._itinerary.pass_by(cell):
            self._set_out(self._itinerary)

    def _set_out(self, itinerary: Itinerary) -> None:
        self._itinerary, current = itinerary, self._goal in itinerary.targets
        self._chosen = len(itinerary.targets) < 2 or (current and itinerary.visit == "all")
        if not current:
            self._goal = itinerary.cells[0] if itinerary.cells else None
        self.goal_changed()

    def _choose_goal(self, position: Cell) -> None:
        """Make the nearest of the goals the one that `decide` is to go to."""
        ticks = tick_field(self.chart.prospects, self.grid.width, self.grid.index(position))
        self._goal, self._chosen = min(self._itinerary.cells, key=lambda cell: ticks.item(self.grid.index(cell))), True
        self.goal_changed()

    def _check_goals(self, cells: Any, known: list[Cell]) -> list[Cell]:
        """`known` itself, if they are the same. Only new cells are looked at, so that setting hundreds stays cheap."""
        try:
            given = [*map(tuple, cells.tolist() if isinstance(cells, np.ndarray) else cells)]
            if given == known:
                return known
            novel = set(given).difference(self._checked_goals)
        except TypeError:
            raise SkittishError(f"goals must be a list of (x, y), not {cells!r}") from None
        self._checked_goals.update({cell: self._check_goal(cell) for cell in novel})
        return [*map(self._checked_goals.__getitem__, given)]

    def _check_goal(self, cell: Any) -> Cell:
        x, y = self.grid.check_cell(cell, "goal")
        known = self.chart.occupancy.item(y, x)
        if known > FREE or (known < FREE and self.sight is None):
            self.grid.replace(self.chart.occupancy).check_free((x, y), "goal")
        return x, y

    def _checked(self, cells: Any, what: str) -> list[Cell]:
        return [self.grid.check_cell(cell, what) for cell in list_cells(cells, what)]
