"""Fills the window: guesses where the unseen walls are, and rates how interesting each cell is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.exploration.settings import Rating
from skittish.exploration.window import (
    CENTRE,
    MIDDLE,
    PLANES,
    RADIUS,
    SIDE,
    Window,
    find_view,
    strike_out,
)
from skittish.world.moves import Exits, offset
from skittish.world.occupancy import FREE, UNKNOWN, Occupancy
from skittish.world.routes import Path


class Knowledge(NamedTuple):
    """What the robot knows of the whole map. The names are those of `Chart` and `Boredom`."""

    occupancy: Occupancy
    exits: Exits
    prospects: Exits
    hopeful: bool
    last_seen: NDArray[np.int32]
    now: int
    stale: int


class Notes(NamedTuple):
    """Working space."""

    lines: NDArray[np.float64]  # [2, SIDE, 2]: for each row, then each column, its known free cells and its walls
    interest: NDArray[np.float64]  # [spots]: all zero between surveys
    patch: NDArray[np.int64]  # [spots]


def new_notes() -> Notes:
    return Notes(np.zeros((2, SIDE, 2)), np.zeros(SIDE * SIDE), np.zeros(SIDE * SIDE, np.int64))


@kernel
def survey(window: Window, known: Knowledge, rating: Rating, notes: Notes, cell: int) -> None:
    """Centre the window on a cell."""
    height, width = known.occupancy.shape
    left, top = cell % width - MIDDLE, cell // width - MIDDLE
    rows, columns = _overlap(top, height), _overlap(left, width)
    usual = _wall_odds(known.occupancy, left, top, rows, columns, rating, notes.lines)
    for row in range(SIDE):
        window.walls[row] = 0
    for row in rows:
        for column in columns:
            x, y, spot = np.uintp(left + column), np.uintp(top + row), np.uintp(row * SIDE + column)
            here = np.uintp((top + row) * width + left + column)
            doubt = 0.0 if known.occupancy[y, x] == FREE else 1.0
            if known.hopeful and known.occupancy[y, x] == UNKNOWN:
                odds = notes.lines[0, row, 1] * notes.lines[1, column, 1] / usual
                doubt = odds / (1 + odds)
            window.exits[spot], window.doubt[spot] = known.prospects[here], doubt
            window.walls[row] |= np.uint64(doubt > rating.opaque) << np.uint64(column)
            if known.last_seen[here] <= known.stale:
                overdue = (known.now - known.last_seen[here]) / (known.now - known.stale)
                outlying = how_outlying(left + column, top + row, width, height)
                notes.interest[spot] = rating.interest * (1 - doubt) * overdue * (1 + rating.edge * outlying)
    window.exits[CENTRE] = known.exits[cell]
    rate_patches(window, notes, rating.pocket * usual / (1 + usual), np.inf)


@subroutine
def rate_patches(window: Window, notes: Notes, pocket: float, boost: float) -> None:
    """Move the notes' interest to the window. A small patch counts for `pocket` cells, or `boost` times its own."""
    for row in range(SIDE):
        window.wanted[row] = 0
        for plane in range(PLANES):
            window.interest[plane, row] = 0
    for first in range(SIDE * SIDE):
        if notes.interest[first] > 0:
            _rate_patch(window, notes, first, pocket, boost)


@kernel
def concede(window: Window, cell: int, width: int, path: Path) -> None:
    """Lose interest in what a teammate's path will see. The window is centred on `cell`."""
    for other in path:
        dx, dy = other % width - cell % width, other // width - cell // width
        spot, away = CENTRE + dy * SIDE + dx, max(abs(dx), abs(dy))
        if away <= RADIUS - window.reach and find_view(window, spot):
            strike_out(window, spot, window.wanted)


@inlined
def how_outlying(x: int, y: int, width: int, height: int) -> float:
    """From 0 in the middle of a map to 1 at its edge."""
    return max(abs(2 * x / width - 1), abs(2 * y / height - 1))


@inlined
def _overlap(corner: int, size: int) -> range:
    """The usable rows or columns of the window that lie on the map."""
    return range(max(MIDDLE - RADIUS, -corner), min(MIDDLE + RADIUS + 1, size - corner))


@subroutine
def _wall_odds(
    occupancy: Occupancy, left: int, top: int, rows: range, columns: range, rating: Rating, lines: NDArray[np.float64]
) -> float:
    """The odds of a wall in the window. Those in each row and column replace its count of walls in `lines`.

    Walls and racks run straight, so a line that is walled where it has been seen is likely to be walled beyond.
    """
    for line in range(SIDE):
        lines[0, line, 0] = lines[0, line, 1] = lines[1, line, 0] = lines[1, line, 1] = 0
    free, walls = rating.prior_free, rating.prior_walls
    for row in rows:
        for column in columns:
            value = occupancy[np.uintp(top + row), np.uintp(left + column)]
            if value != UNKNOWN:
                lines[0, row, int(value != FREE)] += 1
                lines[1, column, int(value != FREE)] += 1
        free, walls = free + lines[0, row, 0], walls + lines[0, row, 1]
    prior = rating.line_prior / (free + walls)
    for axis in range(2):
        for line in range(SIDE):
            lines[axis, line, 1] = (lines[axis, line, 1] + prior * walls) / (lines[axis, line, 0] + prior * free)
    return walls / free


@subroutine
def _rate_patch(window: Window, notes: Notes, first: int, pocket: float, boost: float) -> None:
    """Move a connected patch of interesting cells from the notes to the window, unless known walls seal it in."""
    interest, patch = notes.interest, notes.patch
    patch[0], interest[first] = first, -interest[first]  # a minus sign marks the cells that are in the patch
    done, size, entered = 0, 1, False
    while done < size:
        spot = patch[done]
        done += 1
        for move in range(4):
            if window.exits[spot] >> move & 1:
                other = np.uintp(spot + offset(move, SIDE))
                entered |= window.doubt[other] == 0
                if interest[other] > 0:
                    patch[size], interest[other] = other, -interest[other]
                    size += 1
    scale = min(max(pocket / size, 1.0), boost) * entered
    for spot in patch[:size]:
        level = min(int(0.5 - scale * interest[spot]), 2**PLANES - 1)
        row, column, interest[spot] = spot // SIDE, np.uint64(spot % SIDE), 0
        window.wanted[row] |= np.uint64(level > 0) << column
        for plane in range(PLANES):
            window.interest[plane, row] |= np.uint64(level >> plane & 1) << column
