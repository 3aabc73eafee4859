"""Shortest routes."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.errors import NoRouteError
from skittish.world.fields import FAR, Ticks, downhill, length_field
from skittish.world.grid import Grid
from skittish.world.moves import DIAGONAL, STAY, Cell, Exits, follow, offset

Path = NDArray[np.int32]  # flat indices, each one legal move from the last


@dataclass(frozen=True)
class Route:
    """Cells from a start to a goal, both included."""

    cells: list[Cell]

    @property
    def length(self) -> float:
        """In cells: 1 for a straight move and sqrt 2 for a diagonal one."""
        return math.fsum(math.dist(here, there) for here, there in pairwise(self.cells))

    @property
    def ticks(self) -> int:
        return len(self.cells) - 1


def shortest_route(grid: Grid, start: Cell, goal: Cell) -> Route:
    """The shortest route over free cells that cuts no corner. Raises NoRouteError if there is none."""
    start, goal = grid.check_free(start, "start"), grid.check_free(goal, "goal")
    first = grid.index(start)
    lengths = length_field(grid.exits, grid.width, grid.index(goal), until=first)
    if lengths[first] == np.inf:
        raise NoRouteError(f"no route from {start} to {goal}: walls or unmapped space lie between them")
    path = np.empty(int(lengths[first]) + 2, np.int32)
    rows, columns = np.divmod(path[: _retrace(grid.exits, grid.width, lengths, first, path)], grid.width)
    return Route(list(zip(columns.tolist(), rows.tolist(), strict=True)))


def quickest_path(exits: Exits, width: int, ticks: Ticks, start: int, goal: int) -> Path:
    """The way down a tick field of `goal`, both ends included. It stops short where the field is out of date."""
    path = np.empty(1 if ticks[start] == FAR else ticks[start] + 1, np.int32)
    return path[: _descend(exits, width, ticks, start, goal, path)]


@kernel
def _descend(exits: Exits, width: int, ticks: Ticks, cell: int, goal: int, path: Path) -> int:
    path[0] = cell
    for count in range(1, len(path)):
        onward = cell + offset(downhill(exits, width, ticks, cell, goal % width, goal // width), width)
        if ticks[onward] >= ticks[cell]:
            return count
        path[count] = cell = onward
    return len(path)


@kernel
def _retrace(exits: Exits, width: int, lengths: NDArray[np.float64], cell: int, path: Path) -> int:
    path[0], count = cell, 1
    while lengths[cell] > 0:
        best, shortest = cell, np.inf
        for move in range(STAY):
            other = follow(cell, exits[cell], move, width)
            length = lengths[other] + (1.0 if move < 4 else DIAGONAL)
            if length < shortest:
                best, shortest = other, length
        path[count] = cell = best
        count += 1
    return count
