"""Shortest routes."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import kernel
from skittish.errors import NoRouteError
from skittish.world.fields import FAR, Ticks, downhill, new_buckets, open_length, spread
from skittish.world.grid import Grid, check_grid
from skittish.world.moves import DIAGONAL, STAY, Cell, Exits, coordinates, follow, offset
from skittish.world.terrain import Costs, CostToGo, check_costs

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
    check_grid(grid, "shortest_route")
    start, goal = grid.check_free(start, "start"), grid.check_free(goal, "goal")
    cells = _shortest(grid, start, goal) if costs is None else _cheapest(grid, start, goal, check_costs(grid, costs))
    if not cells:
        raise NoRouteError(f"no route from {start} to {goal}: walls or unmapped space lie between them")
    return Route(cells)


def _cheapest(grid: Grid, start: Cell, goal: Cell, costs: Costs) -> list[Cell]:
    first, last = grid.index(start), grid.index(goal)
    path = CostToGo(grid.exits, grid.width, [last], costs, until=first).descend(first)
    return list(zip(*grid.cells_at(path).T.tolist(), strict=True)) if path[-1] == last else []


def _shortest(grid: Grid, start: Cell, goal: Cell) -> list[Cell]:
    """Search under rising bounds on the length. Most routes are nearly straight, and that spares most of the map."""
    exits, width = grid.exits, grid.width
    if len(exits) > _SMALL_MAP:
        direct = open_length(grid.index(start), grid.index(goal), width)
        middle = (start[1] + goal[1]) / 2
        detour = 8 + direct / 8
        while detour < max(width, grid.height) / 3:
            # No route of at most that length leaves these rows, or even touches the outermost two.
            most = direct + detour
            top, bottom = int(max(middle - most / 2 - 2, 0)), int(middle + most / 2 + 3)
            if cells := _within(exits[top * width : bottom * width], width, top, start, goal, most):
                return cells
            detour *= 3
    return _within(exits, width, 0, start, goal, math.inf)


def _within(exits: Exits, width: int, top: int, start: Cell, goal: Cell, most: float) -> list[Cell]:
    """The shortest route over the rows from `top` on, if it is shorter than `most`."""
    found = new_buckets(exits)
    count = _search(exits, width, top, *start, *goal, most, np.empty(len(exits)), found)
    pairs = iter(found[: 2 * count].tolist())
    return list(zip(pairs, pairs))  # noqa: B905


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
def _search(
    exits: Exits,
    width: int,
    top: int,
    x: int,
    y: int,
    goal_x: int,
    goal_y: int,
    most: float,
    lengths: NDArray[np.float64],
    found: NDArray[np.uint32],
) -> int:
    """Count the route's cells, and leave the x and y of each in `found`, which first serves as the buckets."""
    cell = (y - top) * width + x
    spread(exits, width, (goal_y - top) * width + goal_x, cell, most, lengths, found)
    if lengths[cell] >= most:
        return 0
    found[0], found[1], count = x, y, 1
    while lengths[cell] > 0:
        best, shortest = cell, np.inf
        for move in range(STAY):
            other = follow(cell, exits[cell], move, width)
            length = lengths[np.uintp(other)] + (1.0 if move < 4 else DIAGONAL)
            if length < shortest:
                best, shortest = other, length
        cell, (x, row) = best, coordinates(best, width)
        found[2 * count], found[2 * count + 1] = x, top + row
        count += 1
    return count
