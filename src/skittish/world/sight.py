"""What can be seen from where."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.errors import check_count
from skittish.world.grid import Grid, check_grid
from skittish.world.moves import Cell
from skittish.world.occupancy import FREE, Occupancy


class View(NamedTuple):
    """The cells in sight, as (n, 2) arrays of (x, y)."""

    free: NDArray[np.int32]
    blocked: NDArray[np.int32]


def line_of_sight(grid: Grid, viewer: Cell, target: Cell) -> bool:
    """Whether every cell strictly between the two is free, so that a wall itself can be seen."""
    check_grid(grid, "line_of_sight")
    return _sees(grid.occupancy, *grid.check_cell(viewer, "viewer"), *grid.check_cell(target, "target"))


def look(grid: Grid, position: Cell, sight: int) -> View:
    """The cells within `sight` of `position` and in line of sight. The eight around it are always among them."""
    check_grid(grid, "look")
    seen = visible_cells(grid.occupancy, grid.check_cell(position, "position"), check_count("sight", sight, 1))
    free = grid.free.ravel()[seen]
    return View(grid.cells_at(seen[free]), grid.cells_at(seen[~free]))


def visible_cells(occupancy: Occupancy, position: Cell, sight: int) -> NDArray[np.int32]:
    """The flat indices of what `look` sees, for arguments that have been checked."""
    sight = min(sight, sum(occupancy.shape))
    seen = np.empty(min((2 * sight + 1) ** 2, occupancy.size), np.int32)
    return seen[: _scan(occupancy, *position, sight, seen)]


@inlined
def in_range(dx: int, dy: int, sight: int) -> bool:
    return dx * dx + dy * dy <= max(sight * sight, 2)


@inlined
def along_line(distance: int, step: int, steps: int) -> int:
    """How far a sight line has gone on one axis after `step` of its `steps`, to the nearest cell."""
    return (2 * distance * step + steps) // (2 * steps)


@inlined
def clear_line(occupancy: Occupancy, x: int, y: int, to_x: int, to_y: int) -> bool:
    dx, dy = to_x - x, to_y - y
    steps, step = max(abs(dx), abs(dy)), 1
    while step < steps and occupancy[y + along_line(dy, step, steps), x + along_line(dx, step, steps)] == FREE:
        step += 1
    return step >= steps


_sees = kernel(clear_line)


@kernel
def _scan(occupancy: Occupancy, x: int, y: int, sight: int, seen: NDArray[np.int32]) -> int:
    height, width = occupancy.shape
    count = 0
    for to_y in range(max(y - sight, 0), min(y + sight + 1, height)):
        for to_x in range(max(x - sight, 0), min(x + sight + 1, width)):
            if in_range(to_x - x, to_y - y, sight) and clear_line(occupancy, x, y, to_x, to_y):
                seen[count] = to_y * width + to_x
                count += 1
    return count
