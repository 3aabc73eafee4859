"""How far a ray goes before it meets a wall, exactly and in metres."""

import cmath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish.world.grid import Grid
from skittish.world.raster import length

_LARGEST = 255  # cells along the side of a square, so that it fits a byte


class OpenSquares(NamedTuple):
    """For each cell and each quadrant that a ray may point into, the largest free square that begins there.

    A ray crosses a whole square at a step. Each quadrant's map is mirrored so that its rays point up and right.
    """

    sides: NDArray[np.uint8]  # [4, rows + 1, columns + 1] in cells; 0 in a wall, and past the map's edge
    corner: complex  # m, the map's bottom left
    step: complex  # m, along a cell's bottom side


def open_squares(grid: Grid) -> OpenSquares:
    """Whatever is not free stops a ray."""
    sides = np.zeros((4, grid.height + 1, grid.width + 1), np.uint8)
    for quadrant, (rows, columns) in enumerate(((-1, 1), (-1, -1), (1, 1), (1, -1))):
        sides[quadrant, :-1, :-1] = grid.free[::rows, ::columns]
        _grow_squares(sides[quadrant])
    return OpenSquares(sides, complex(*grid.origin[:2]), cmath.rect(grid.resolution, grid.origin[2]))


@kernel
def _grow_squares(sides: NDArray[np.uint8]) -> None:
    for row in range(sides.shape[0] - 2, -1, -1):
        for column in range(sides.shape[1] - 2, -1, -1):
            beyond = min(sides[row + 1, column], sides[row, column + 1], sides[row + 1, column + 1])
            sides[row, column] *= min(signed(beyond) + 1, _LARGEST)


@inlined
def cast(squares: OpenSquares, origin: complex, direction: complex, most: float) -> float:
    """The metres to the first wall along a unit vector, or at least `most` if there is none so near."""
    rows, columns = squares.sides.shape[1] - 1, squares.sides.shape[2] - 1
    per_metre = squares.step.conjugate() * (1 / length(squares.step) ** 2)
    start, heading = (origin - squares.corner) * per_metre, direction * per_metre
    if not (0 <= start.real <= columns and 0 <= start.imag <= rows):
        return 0.0
    leftward, downward = heading.real < 0, heading.imag < 0
    x, y = columns - start.real if leftward else start.real, rows - start.imag if downward else start.imag
    dx, dy = max(abs(heading.real), 1e-12), max(abs(heading.imag), 1e-12)
    per_column, per_row, quadrant = 1 / dx, 1 / dy, np.uintp(leftward + 2 * downward)
    column, row, metres = int(x), int(y), 0.0
    while metres < most:
        side = signed(squares.sides[quadrant, np.uintp(row), np.uintp(column)])
        if side == 0:
            break
        to_right, to_top = (column + side - x) * per_column, (row + side - y) * per_row
        metres = min(to_right, to_top)
        # It leaves by one side only, even at a corner, so that it cannot slip between cells that touch there.
        column = column + side if to_right <= to_top else min(int(x + metres * dx), column + side - 1)
        row = row + side if to_right > to_top else min(int(y + metres * dy), row + side - 1)
    return metres
