"""The default navigator."""

import numpy as np

from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.world.fields import tick_field
from skittish.world.moves import Cell
from skittish.world.routes import quickest_path


class Navigator(BaseNavigator):
    """Takes the quickest way to the goal."""

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        if self.goal is None:
            return Decision(position, mode="wait")
        exits, width, goal = self.chart.prospects, self.grid.width, self.grid.index(self.goal)
        path = quickest_path(exits, width, tick_field(exits, width, goal), self.grid.index(position), goal)
        route = self.grid.cells_at(np.asarray(path[1:]))
        if not len(route) or (cell := self.grid.cell_at(path[1])) not in self.chart.options(position):
            return Decision(position, mode="wait")
        return Decision(cell, mode="travel", route=route)
