"""The cheapest way to the nearest goal, kept up to date at little cost."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish.world.chart import Chart
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import NO_ROUTE
from skittish.world.terrain import Costs, CostToGo

_FEW = 8  # a change of one goal in so many is mended; a greater one floods the map again


class Course:
    """Floods the map from the goals once, and again only when a way opens or a new wall cuts the route.

    Attributes:
        fields: From each cell to the nearest goal, in ticks and in cost. After a wall has gone up, some may be too low.
            The pair is a new object whenever they have changed.
        tolls: For cells where something stands in the way, the times that it has been waited for in vain.
    """

    fields: tuple[CostToGo, CostToGo]

    def __init__(self, grid: Grid, chart: Chart, goals: set[Cell], costs: Costs) -> None:
        self._grid, self._chart, self._goals, self._costs = grid, chart, goals, costs
        self.tolls: dict[Cell, int] = {}
        self._flood()

    def aim(self, goals: set[Cell], costs: Costs) -> None:
        if goals is self._goals and costs is self._costs:
            return
        added, removed = goals - self._goals, self._goals - goals
        mendable = costs is self._costs and _FEW * (len(added) + len(removed)) <= len(goals)
        self._goals, self._costs = goals, costs
        if not mendable:
            self._flood()
        elif added or removed:
            self._cells, self.fields = NO_ROUTE, (self.fields[0], self.fields[1])
            for field in set(self.fields):
                field.change(*([self._grid.index(cell) for cell in cells] for cells in (added, removed)))

    def route(self, position: Cell) -> NDArray[np.int32]:
        """The cells after `position`, the goal last. Empty at a goal, and where there is no way."""
        ahead = self._cells[:2].tolist()
        if self._chart.version != self._version or list(position) not in ahead:
            self._trace(position)
        elif list(position) != ahead[0]:
            self._cells = self._cells[1:]
        return self._cells[1:].copy()

    def to_go(self, cell: Cell) -> float:
        return float(self.fields[1].values[self._grid.index(cell)])

    def charge(self, cell: Cell) -> None:
        """Make a cell dearer than any way round it that has not been waited at as often."""
        self.tolls[cell] = self.tolls.get(cell, 0) + 1
        self._flood()

    def lift(self, cell: Cell) -> None:
        del self.tolls[cell]
        self._flood()

    def _flood(self) -> None:
        grid, chart, costs = self._grid, self._chart, self._costs
        goals = [grid.index(cell) for cell in self._goals]
        if self.tolls:
            costs = costs.copy() if len(costs) else np.ones(len(chart.prospects))
            costs[[grid.index(cell) for cell in self.tolls]] += costs.sum() * np.array([*self.tolls.values()])
        ticks = CostToGo(chart.prospects, grid.width, goals)
        self.fields = ticks, CostToGo(chart.prospects, grid.width, goals, costs) if len(costs) else ticks
        self._cells, self._openings, self._version = NO_ROUTE, chart.openings, chart.version

    def _trace(self, position: Cell) -> None:
        start = self._grid.index(position)
        path = self.fields[1].descend(start)
        if self._chart.openings != self._openings or 0 < self.fields[1].values[path[-1]] < math.inf:
            self._flood()
            path = self.fields[1].descend(start)
        self._cells, self._version = self._grid.cells_at(path), self._chart.version
