"""Shortest routes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import kernel
from skittish.errors import NoRouteError
from skittish.world.fields import FAR, Ticks, downhill, length_field, open_length
from skittish.world.grid import Grid
from skittish.world.moves import DIAGONAL, STAY, Cell, Exits, follow, offset
from skittish.world.terrain import CostToGo, check_costs

Path = NDArray[np.int32]  # flat indices, each one legal move from the last

NO_ROUTE: NDArray[np.int32] = np.empty((0, 2), np.int32)
_SMALL_MAP = 4096  # cells; it is quicker to search all of one than to guess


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
        """How many moves it takes."""
        return len(self.cells) - 1


def shortest_route(grid: Grid, start: Cell, goal: Cell, costs: ArrayLike | None = None) -> Route:
    """The shortest route over free cells that cuts no corner. Raises NoRouteError if there is none.

    Given `costs` for the cells, indexed [y, x], it is the one that a navigator takes: the cheapest in their sum.
    """
    start, goal = grid.check_free(start, "start"), grid.check_free(goal, "goal")
    if costs is not None:
        way = CostToGo(grid.exits, grid.width, [grid.index(goal)], check_costs(grid, costs)).descend(grid.index(start))
        if way[-1] == grid.index(goal):
            return Route([*map(grid.cell_at, way)])
    width, middle = grid.width, (start[1] + goal[1]) / 2
    for most in _guesses(grid, start, goal):
        # No route of at most that length leaves these rows, or even touches the outermost two.
        top, bottom = int(max(middle - most / 2 - 2, 0)), int(min(middle + most / 2 + 3, grid.height))
        exits = grid.exits[top * width : bottom * width]
        first, last = grid.index(start) - top * width, grid.index(goal) - top * width
        lengths = length_field(exits, width, last, first, most)
        if (length := float(lengths[first])) < most:
            path = np.empty((2, int(length) + 2), np.int32)
            columns, rows = path[:, : _retrace(exits, width, top, lengths, first, path)].tolist()
            return Route(list(zip(columns, rows, strict=True)))
    raise NoRouteError(f"no route from {start} to {goal}: walls or unmapped space lie between them")


def _guesses(grid: Grid, start: Cell, goal: Cell) -> Iterator[float]:
    """Rising bounds on a route's length. Most routes are nearly straight, and a tight bound spares most of the map."""
    if grid.exits.size > _SMALL_MAP:
        direct = open_length(grid.index(start), grid.index(goal), grid.width)
        detour = 8 + direct / 8
        while detour < max(grid.width, grid.height) / 3:
            yield direct + detour
            detour *= 3
    yield math.inf


def shared_tail(route: NDArray[np.int32], other: NDArray[np.int32]) -> int:
    """How many cells two contiguous (n, 2) arrays of cells have in common at their ends."""
    overlap = min(len(route), len(other))
    ours, theirs = (cells[len(cells) - overlap :].view(np.int64) for cells in (route, other))
    changes = np.flatnonzero(ours != theirs)
    return overlap - 1 - int(changes[-1]) if len(changes) else overlap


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
def _retrace(
    exits: Exits, width: int, top: int, lengths: NDArray[np.float64], cell: int, path: NDArray[np.int32]
) -> int:
    """Fill the two rows of `path` with x and y on the way down `lengths`, which begins at the map's row `top`."""
    for count in range(path.shape[1]):
        path[0, count], path[1, count] = cell % width, top + cell // width
        if lengths[cell] == 0:
            break
        best, shortest = cell, np.inf
        for move in range(STAY):
            other = follow(cell, exits[cell], move, width)
            length = lengths[other] + (1.0 if move < 4 else DIAGONAL)
            if length < shortest:
                best, shortest = other, length
        cell = best
    return count + 1
