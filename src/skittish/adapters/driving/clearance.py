"""How far points and lines are from walls, in the *floor frame*: metres from a map's bottom-left corner, y up."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import subroutine

OPEN, MAPPED, SCANNED, STANDING = range(4)  # the last is an opponent that stands still


class Walls(NamedTuple):
    cells: NDArray[np.uint8]  # [y, x], bottom row first: OPEN, or why it is not
    size: float  # of a cell, in metres


@subroutine
def gap(walls: Walls, x: float, y: float, reach: float) -> float:
    """The distance from a point to the nearest wall or to the map's edge; `reach` if there is none so near."""
    height, width = walls.cells.shape
    x, y, reach = x / walls.size, y / walls.size, reach / walls.size
    reach = min(reach, x, y, width - x, height - y)
    if not reach > 0:
        return 0.0
    least = reach * reach
    for row in range(int(y - reach), min(int(y + reach) + 1, height)):
        up = max(row - y, y - row - 1, 0.0)
        for column in range(int(x - reach), min(int(x + reach) + 1, width)):
            if walls.cells[np.uintp(row), np.uintp(column)] != OPEN:
                least = min(least, max(column - x, x - column - 1, 0.0) ** 2 + up * up)
    return math.sqrt(least) * walls.size


@subroutine
def fits(walls: Walls, x: float, y: float, radius: float) -> bool:
    return gap(walls, x, y, radius) > radius - 1e-9


@subroutine
def slides(walls: Walls, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether a disc can go straight from one point to another. It is tried often enough to be right within 1%.

    The first try is after a mere nudge, so a disc that touches a wall is not sent into it.
    """
    stops, stop = int(math.hypot(to_x - x, to_y - y) / max(radius / 4, 2e-3)) + 1, 0
    while stop <= stops:
        share = max(stop, 0.01) / stops
        if not fits(walls, x + (to_x - x) * share, y + (to_y - y) * share, radius):
            return False
        stop += 1
    return True
