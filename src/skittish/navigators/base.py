"""The contract that every navigator keeps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skittish.errors import SkittishError, check_count
from skittish.navigators.decision import Decision
from skittish.world.chart import Chart
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import FREE


class BaseNavigator(ABC):
    """Checks a navigator's input and keeps its map. Subclass it and write `decide`.

    Args:
        grid: What is known of the map at the start.
        goal: Where to go, if anywhere. It can be set again at any time.
        seed: One seed gives one run.
        sight: How far the robot sees, in cells. With it, plans may cross unknown cells; without, those are walls.

    Attributes:
        chart: The map as the navigator knows it now.
    """

    def __init__(self, grid: Grid, goal: Cell | None = None, *, seed: int = 0, sight: int | None = None) -> None:
        if not isinstance(grid, Grid):
            raise SkittishError(f"a navigator needs a Grid, such as Grid(array) or load_map(path), not {type(grid)}")
        self.grid = grid
        self.seed = check_count("seed", seed)
        self.sight = None if sight is None else check_count("sight", sight, 1)
        self.chart = Chart(grid, hopeful=sight is not None)
        self.goal = goal

    @property
    def goal(self) -> Cell | None:
        """Where to go, if anywhere."""
        return self._goal

    @goal.setter
    def goal(self, cell: Cell | None) -> None:
        if cell is not None:
            x, y = cell = self.grid.check_cell(cell, "goal")
            known = self.chart.occupancy[y, x]
            if known > FREE or (known < FREE and self.sight is None):
                self.grid.replace(self.chart.occupancy).check_free(cell, "goal")
        if cell != getattr(self, "_goal", "unset"):
            self._goal = cell
            self.goal_changed()

    def goal_changed(self) -> None:  # noqa: B027
        """Called when the goal is first set, and whenever it changes."""

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        """Take in cells seen to be free or blocked, as (n, 2) arrays or lists of (x, y). The newest word stands."""
        self.chart.update(self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell"))

    def step(self, position: Cell, opponents: Iterable[Cell] = (), obstacles: Iterable[Cell] = ()) -> Decision:
        """Choose the next cell, given where the robot is and which opponents and moving obstacles it sees."""
        x, y = position = self.grid.check_cell(position, "position")
        hunters, movers = self._checked(opponents, "opponent"), self._checked(obstacles, "obstacle")
        if self.chart.occupancy[y, x] < FREE and self.sight is not None:
            self.chart.update(free=np.array([self.grid.index(position)]))
        elif self.chart.occupancy[y, x] != FREE:
            self.grid.replace(self.chart.occupancy).check_free(position, "position")
        return self.decide(position, hunters, movers)

    @abstractmethod
    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        """Choose one of `self.chart.options(position)`. All cells are on the map, but a hazard's may be in a wall."""

    def _checked(self, cells: Any, what: str) -> list[Cell]:
        if not isinstance(cells, Iterable):
            raise SkittishError(f"expected a list of (x, y), one for each {what}, not {cells!r}")
        return [self.grid.check_cell(cell, what) for cell in cells]
