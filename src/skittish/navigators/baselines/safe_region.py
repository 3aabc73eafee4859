"""Stays among the cells that the robot can reach before any hazard."""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.errors import check_count, check_number
from skittish.navigators.baselines.base import Baseline, Field
from skittish.world.fields import FAR, NOWHERE
from skittish.world.grid import Grid
from skittish.world.moves import STAY, Cell, Exits, follow
from skittish.world.routes import Path

_LONGEST_STRIDE = 4  # moves in a tick; a hazard that seems to have gone farther has only just come into sight


class SafeRegion(Baseline):
    """Races when it can reach the goal first; when pressed, runs for the cell that hazards reach last.

    The escape is that of TrailMax (Moldenhauer and Sturtevant, 2009). Otherwise it takes the quickest way.

    Args:
        radius: It is pressed by a hazard within this many moves.
        speed: The hazards' speed, in moves a tick. By default it is measured from their moves so far.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        radius: int = 3,
        speed: float | None = None,
    ) -> None:
        self._moves = self._ticks = 1  # seen so far; until they move, hazards are taken to be as fast as the robot
        super().__init__(grid, goal, seed=seed, sight=sight)
        self.radius = check_count("radius", radius)
        self.speed = None if speed is None else check_number("speed", speed, above=True)
        self.horizon = FAR - 1
        self._parents = np.full(grid.exits.size, NOWHERE, np.int32)
        self._region = np.empty(grid.exits.size, np.int32)
        self._path = np.empty(grid.exits.size, np.int32)
        self._best_escape(0)

    def survey_hazards(self, cells: list[int]) -> None:
        strides = [stride for stride in self.clearance[cells].tolist() if stride <= _LONGEST_STRIDE]
        if strides:
            self._moves, self._ticks = self._moves + max(strides), self._ticks + 1
        super().survey_hazards(cells)

    def plan(self, here: int, safest: list[int]) -> tuple[str, Path]:
        if self.clearance[here] < FAR:
            path = self._best_escape(here)
            if self.to_goal[path[-1]] == 0:
                return "race", path
            if self.clearance[here] <= self.radius:
                return "flee", path
        return self.travel(here, safest)

    def _best_escape(self, here: int) -> Path:
        scene = self.chart.prospects, self.grid.width, self.to_goal, self.clearance
        count = _outrun(*scene, self.speed or self._moves / self._ticks, here, self._parents, self._region, self._path)
        return self._path[:count][::-1]


@kernel
def _outrun(
    exits: Exits,
    width: int,
    to_goal: Field,
    clearance: Field,
    speed: float,
    here: int,
    parents: Field,
    region: NDArray[np.int32],
    path: Path,
) -> int:
    """Write a safe path into `path`, last cell first: to the goal, or else to the cell with the most clearance.

    `parents` must be all NOWHERE, and is left so.
    """
    region[0], parents[here], best = here, here, here
    head, tail, tick = 0, 1, 0
    while head < tail and to_goal[best] > 0:
        tick += 1
        before, after = np.ceil((tick - 1) * speed), np.ceil(tick * speed)  # the most moves that a hazard has made
        first, head = head, tail
        for i in range(first, head):
            cell = int(region[i])
            for move in range(STAY):
                other = follow(cell, exits[cell], move, width)
                if parents[other] == NOWHERE and clearance[other] > (after if to_goal[other] else before):
                    parents[other], region[tail] = cell, other
                    tail += 1
                    if to_goal[best] > 0 and (to_goal[other] == 0 or clearance[other] > clearance[best]):
                        best = other
    path[0], count = best, 1
    while parents[best] != here:
        path[count] = best = int(parents[best])
        count += 1
    for i in range(tail):
        parents[region[i]] = NOWHERE
    return count
