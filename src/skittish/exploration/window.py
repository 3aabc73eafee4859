"""The 64x64 cells around a robot, as bits: what is worth seeing there, and what can be seen from where.

A *spot* is a cell of the window, `y * SIDE + x`, and the robot is always at the CENTRE. A *board* is one word for each
row, with a bit for each column. Plans and their sight lines stay off the outermost ring, so nothing checks bounds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, signed, subroutine
from skittish.world.sight import along_line, in_range

Board = NDArray[np.uint64]

SIDE = 64
MIDDLE = SIDE // 2
CENTRE = MIDDLE * SIDE + MIDDLE
RADIUS = MIDDLE - 2  # of the part that may be used
MAX_REACH = 8  # a robot that sees farther plans as if it saw this far
PLANES = 6  # bits in a cell's interest


class Window(NamedTuple):
    reach: int  # how far the robot expects to see
    disc: Board  # [2 * reach + 1]: the cells in range of a viewer at column `reach` of the middle row
    shadows: Board  # [rows, columns, rows]: the part of the disc that a wall at each place in it hides
    exits: NDArray[np.uint8]  # [spots]
    doubt: NDArray[np.float64]  # [spots]: the chance that each is a wall
    walls: Board  # known or expected
    wanted: Board  # the cells of any interest
    interest: Board  # [PLANES, SIDE]: the binary digits of each cell's interest
    views: Board  # [spots, 2 * reach + 1]: the wanted cells in sight of each spot, once `find_view` has been called
    given: bool = False  # whether its owner fills in every view, so that walls and shadows go unused


def new_window(sight: int) -> Window:
    reach = min(sight, MAX_REACH)
    span = 2 * reach + 1
    disc, shadows = np.zeros(span, np.uint64), np.zeros((span, span, span), np.uint64)
    for row, column in np.ndindex(span, span):
        dx, dy, bit = column - reach, row - reach, np.uint64(1 << column)
        if in_range(dx, dy, reach):
            disc[row] |= bit
            for step in range(1, steps := max(abs(dx), abs(dy))):
                shadows[reach + along_line(dy, step, steps), reach + along_line(dx, step, steps), row] |= bit
    spots, (walls, wanted) = SIDE * SIDE, np.zeros((2, SIDE), np.uint64)
    interest, views = np.zeros((PLANES, SIDE), np.uint64), np.zeros((spots, span), np.uint64)
    return Window(reach, disc, shadows, np.zeros(spots, np.uint8), np.zeros(spots), walls, wanted, interest, views)


@inlined
def lowest_bit(word: np.uint64) -> int:
    return signed(count_bits(~word & (word - np.uint64(1))))


@inlined
def cell_under(spot: int, centre: int, width: int) -> int:
    """The flat index on the map of a spot, when the robot is at `centre`."""
    return centre + (spot // SIDE - MIDDLE) * width + spot % SIDE - MIDDLE


@subroutine
def find_view(window: Window, spot: int) -> bool:
    """Fill in `window.views[spot]`. False if nothing wanted is in sight, and then the view means nothing."""
    view, disc = window.views[spot], window.disc
    top, left = spot // SIDE - window.reach, np.uint64(spot % SIDE - window.reach)
    anything = np.uint64(0)
    if window.given:
        for row in range(len(view)):
            anything |= view[row]
        return bool(anything)
    for row in range(len(view)):
        view[row] = (window.wanted[np.uintp(top + row)] >> left) & disc[row]
        anything |= view[row]
    if not anything:
        return False
    for wall_row in range(len(view)):
        walls = (window.walls[top + wall_row] >> left) & disc[wall_row]
        while walls:
            shadow = window.shadows[wall_row, lowest_bit(walls)]
            walls &= walls - np.uint64(1)
            for row in range(len(view)):
                view[row] &= ~shadow[row]
    anything = np.uint64(0)
    for row in range(len(view)):
        view[row] <<= left
        anything |= view[row]
    return bool(anything)


@inlined
def gain(window: Window, spot: int, unseen: Board) -> int:
    """The interest of the `unseen` cells that are in sight of a spot."""
    view, top, total = window.views[np.uintp(spot)], spot // SIDE - window.reach, 0
    for row in range(len(view)):
        fresh = view[row] & unseen[np.uintp(top + row)]
        for plane in range(PLANES):
            total += count_bits(fresh & window.interest[plane, np.uintp(top + row)]) << plane
    return total


@inlined
def strike_out(window: Window, spot: int, unseen: Board) -> None:
    """Take what is in sight of a spot off a board."""
    view, top = window.views[np.uintp(spot)], spot // SIDE - window.reach
    for row in range(len(view)):
        unseen[np.uintp(top + row)] &= ~view[row]
