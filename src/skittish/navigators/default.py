"""The default navigator."""

import numpy as np
from numpy.typing import ArrayLike

from skittish.exploration.explorer import Explorer
from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.world.fields import tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import quickest_path


class Navigator(BaseNavigator):
    """Takes the quickest way to the goal, and searches when there is none."""

    def __init__(
        self, grid: Grid, goal: Cell | None = None, *, seed: int = 0, sight: int | None = None, patrol: str = "steady"
    ) -> None:
        super().__init__(grid, goal, seed=seed, sight=sight)
        self.explorer = Explorer(self.chart, self.sight, self.seed, patrol)

    def observe(self, free: ArrayLike = (), blocked: ArrayLike = ()) -> None:
        cells = self.grid.check_cells(free, "free cell"), self.grid.check_cells(blocked, "blocked cell")
        self.chart.update(*cells)
        self.explorer.saw(*cells)

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        if self.goal is None:
            explorer = self.explorer
            path = explorer.plan(self.grid.index(position))
            cell, route = self.grid.cell_at(path[min(1, len(path) - 1)]), self.grid.cells_at(path[1:])
            return Decision(cell, mode=explorer.mode, route=route, boredom=explorer.boredom, work=explorer.work)
        exits, width, goal = self.chart.prospects, self.grid.width, self.grid.index(self.goal)
        path = quickest_path(exits, width, tick_field(exits, width, goal), self.grid.index(position), goal)
        route = self.grid.cells_at(np.asarray(path[1:]))
        if not len(route) or (cell := self.grid.cell_at(path[1])) not in self.chart.options(position):
            return Decision(position, mode="wait")
        return Decision(cell, mode="travel", route=route)
