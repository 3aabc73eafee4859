"""The quickest way to a goal, kept up to date at little cost."""

import numpy as np
from numpy.typing import NDArray

from skittish.world.chart import Chart
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import quickest_path


class Course:
    """Floods the map from the goal once, and again only when a way opens or a new wall cuts the route.

    Attributes:
        ticks: From each cell to the goal. After a wall has gone up, some may be too low.
    """

    _cells: NDArray[np.int32]  # the route, from where the robot last stood
    _version: int  # of the chart, when it was traced

    def __init__(self, grid: Grid, chart: Chart, goal: Cell) -> None:
        self.goal = goal
        self._grid, self._chart = grid, chart
        self._flood()
        self._trace(goal)

    def route(self, position: Cell) -> NDArray[np.int32]:
        """The cells after `position`, the goal last. Empty at the goal, and where there is no way."""
        if self._chart.version != self._version or position not in (ahead := _first_two(self._cells)):
            self._trace(position)
        elif position != ahead[0]:
            self._cells = self._cells[1:]
        return self._cells[1:].copy()

    def _flood(self) -> None:
        self.ticks = tick_field(self._chart.prospects, self._grid.width, self._grid.index(self.goal))
        self._openings = self._chart.openings

    def _trace(self, position: Cell) -> None:
        chart, start, goal = self._chart, self._grid.index(position), self._grid.index(self.goal)
        path = quickest_path(chart.prospects, chart.width, self.ticks, start, goal)
        if chart.openings != self._openings or (path[-1] != goal and self.ticks[start] != FAR):
            self._flood()
            path = quickest_path(chart.prospects, chart.width, self.ticks, start, goal)
        self._cells, self._version = self._grid.cells_at(path), chart.version


def _first_two(cells: NDArray[np.int32]) -> list[Cell]:
    return [(x, y) for x, y in cells[:2].tolist()]
