"""What the baselines share: distances to the goal and from hazards, and a refusal to end a move beside a hazard."""

import math
from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.drives.danger import danger_of
from skittish.navigators.base import BaseNavigator
from skittish.navigators.decision import Decision
from skittish.world.fields import FAR, NOWHERE, flood, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import Cell, Exits
from skittish.world.routes import Path, quickest_path

Field = NDArray[np.int32]  # [cells]

_HORIZON = 32  # moves; a hazard that is farther off than this is no danger
_OUT_OF_REACH = 2  # moves from a hazard that makes one a tick


class Baseline(BaseNavigator):
    """Surveys the scene each tick, and leaves the choice among the safest moves to `plan`.

    Attributes:
        to_goal: Moves to the goal; FAR where there is no way, or no goal.
        hazards: The cells of the opponents and obstacles in sight.
        clearance: Moves from the nearest hazard; FAR beyond `horizon`.
    """

    def __init__(self, grid: Grid, goal: Cell | None = None, *, seed: int = 0, sight: int | None = None) -> None:
        super().__init__(grid, goal, seed=seed, sight=sight)
        self.horizon = _HORIZON
        self.to_goal: Field = np.full(grid.exits.size, FAR, np.int32)
        self.hazards: list[int] = []
        self.clearance: Field = self.to_goal.copy()
        self._queue = np.empty(grid.exits.size + 1, np.uint32)
        self._flooded = 0
        self._surveyed: tuple[Cell | None, int] | None = None
        self._warm_up()

    @abstractmethod
    def plan(self, here: int, safest: list[int]) -> tuple[str, Path]:
        """A mode, and a path from the next cell on. `safest` holds the legal next cells that are least exposed."""

    def decide(self, position: Cell, opponents: list[Cell], obstacles: list[Cell]) -> Decision:
        grid, here = self.grid, self.grid.index(position)
        self._survey_goal()
        self.survey_hazards(sorted({grid.index(cell) for cell in opponents + obstacles}))
        exposures = {cell: self._exposure(cell) for cell in map(grid.index, self.chart.options(position))}
        least = min(exposures.values())
        mode, path = self.plan(here, [cell for cell, exposure in exposures.items() if exposure == least])
        if path[0] not in exposures:  # the plan begins with a cell that has not been seen yet
            path = np.array([here], np.int32)
        danger = danger_of(float(self.clearance[here])) if self.clearance[here] < FAR else 0.0
        return Decision(grid.cell_at(path[0]), danger, "wait" if path[0] == here else mode, grid.cells_at(path))

    def survey_hazards(self, cells: list[int]) -> None:
        self.hazards, sources = cells, np.array(cells, np.uint32)
        self._flooded = _reflood(
            self.chart.prospects, self.grid.width, self.clearance, self._queue, self._flooded, sources, self.horizon
        )

    def travel(self, here: int, choices: list[int]) -> tuple[str, Path]:
        """Take whichever choice is nearest to the goal. With no way there, keep clear of hazards."""
        if self.goal is None or self.to_goal[here] == FAR:
            farthest = max(choices, key=lambda cell: (self.clearance[cell], cell == here))
            return "flee", np.array([farthest], np.int32)
        (x, y), width = self.goal, self.grid.width
        best = min(choices, key=lambda cell: (self.to_goal[cell], (cell % width - x) ** 2 + (cell // width - y) ** 2))
        path = quickest_path(self.chart.prospects, width, self.to_goal, best, self.grid.index(self.goal))
        return "travel" if self.to_goal[best] < self.to_goal[here] else "evade", path

    def _exposure(self, cell: int) -> int:
        clearance = int(self.clearance[cell]) - max(math.ceil(self.reach) - 1, 0)
        if clearance > 0 and self._itinerary.is_final and self.to_goal[cell] == 0:
            return -1  # arriving ends the game before anything else moves
        return max(_OUT_OF_REACH - clearance, 0)

    def _survey_goal(self) -> None:
        if self._surveyed != (self.goal, self.chart.version):
            self._surveyed = self.goal, self.chart.version
            goals = [] if self.goal is None else [self.grid.index(self.goal)]
            self.to_goal = tick_field(self.chart.prospects, self.grid.width, *goals)

    def _warm_up(self) -> None:
        """Load the kernels now, so that no tick waits for them."""
        self._survey_goal()
        self.survey_hazards([])
        quickest_path(self.chart.prospects, self.grid.width, self.clearance, 0, 0)


@kernel
def _reflood(
    exits: Exits,
    width: int,
    ticks: Field,
    queue: NDArray[np.uint32],
    flooded: int,
    sources: NDArray[np.uint32],
    most: int,
) -> int:
    """Wipe the `flooded` cells of the last call and flood from `sources`, at a cost that ignores the map's size."""
    for i in range(flooded):
        ticks[queue[i]] = FAR
    for i in range(len(sources)):
        queue[i], ticks[sources[i]] = sources[i], 0
    return flood(exits, width, ticks, queue, len(sources), NOWHERE, most)
