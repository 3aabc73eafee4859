"""Puts the floor round a robot into the window that `exploration` plans over.

Each spot of the window is a square block of the coverage's cells. Its *lookout* is a place in it where the body fits.
Spots are joined where the body can get from one lookout to the next, and their views come from casting rays, so a
narrow door or a thin wall counts for what it is, however coarse the blocks.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish.driving.routing.coverage import CELL, Ground, centre_of, is_clear, is_unknown, node_at, note_known
from skittish.driving.routing.settings import SearchSettings
from skittish.exploration.survey import Notes, how_outlying, rate_patches
from skittish.exploration.window import CENTRE, MAX_REACH, MIDDLE, RADIUS, SIDE, Window
from skittish.world.moves import STAY, offset
from skittish.world.raster import Points, squared

SPAN = RADIUS - MAX_REACH  # spots that a plan may go each way
LARGEST_BLOCK = 5  # cells a side

_RAYS = 64
_NOBODY = -1

# What a ray finds in a cell, as bits.
_CLEAR = 1
_UNKNOWN = 2
_WANTED = 4


class Layout(NamedTuple):
    """Where the window lies, and what is expected of a look."""

    corner: complex  # m, of spot 0
    block: int  # cells along a spot's side
    sight: float  # m within which known ground is seen again
    lidar_range: float  # m within which unknown ground is discovered


class Lookouts(NamedTuple):
    places: Points  # [spots] m
    merits: NDArray[np.float64]  # [spots] 0 where there is no lookout
    sheet: NDArray[np.uint8]  # [cells, cells] what rays find


def new_lookouts() -> Lookouts:
    side = SIDE * LARGEST_BLOCK
    return Lookouts(np.zeros(SIDE * SIDE, complex), np.zeros(SIDE * SIDE), np.zeros((side, side), np.uint8))


@kernel
def rate(ground: Ground, layout: Layout, settings: SearchSettings, lookouts: Lookouts, notes: Notes) -> tuple[int, int]:
    """Note each block's interest. Returns how many cells are of interest, and how many have just been discovered."""
    block, (rows, columns), wanted, discovered = layout.block, ground.last_seen.shape, 0, 0
    left, bottom = round(layout.corner.real / CELL) - ground.left, round(layout.corner.imag / CELL) - ground.bottom
    first, last = (MIDDLE - SPAN) * block, (MIDDLE + SPAN + 1) * block
    lookouts.sheet[:] = 0
    notes.interest[:] = 0
    for y in range(max(first, -bottom), min(last, rows - bottom)):
        for x in range(max(first, -left), min(last, columns - left)):
            row, column = bottom + y, left + x
            at = centre_of(ground, row, column)
            if is_clear(ground, at):
                discovered += note_known(ground, row, column)
                seen = ground.last_seen[row, column]
                lookouts.sheet[y, x] = _CLEAR + _UNKNOWN * is_unknown(ground, ground.cells, at)
                if seen <= ground.stale and ground.tolls[node_at(ground, at)] < ground.fence:
                    overdue = (ground.now - seen) / (ground.now - ground.stale)
                    weight = overdue * (1 + settings.outlying * how_outlying(column, row, columns, rows))
                    notes.interest[y // block * SIDE + x // block] += settings.interest / block**2 * weight
                    lookouts.sheet[y, x] |= _WANTED
                    wanted += 1
    return wanted, discovered


@kernel
def furnish(
    ground: Ground,
    layout: Layout,
    settings: SearchSettings,
    start: complex,
    box: tuple[int, int, int, int],
    owners: NDArray[np.int16],
    queue: NDArray[np.uint32],
    lookouts: Lookouts,
    notes: Notes,
    window: Window,
) -> None:
    """Fill in the window, once `rate` has taken its notes. `owners` is room for each node in the `box`, and a rim."""
    _place(ground, layout, box, owners, lookouts)
    lookouts.places[CENTRE], lookouts.merits[CENTRE] = start, 1.0
    _join(ground, box, owners, queue, lookouts, window)
    for spot in range(SIDE * SIDE):
        known = lookouts.merits[spot] and not is_unknown(ground, ground.cells, lookouts.places[spot])
        window.doubt[spot] = 0.0 if known else settings.doubt
    rate_patches(window, notes, settings.pocket, settings.boost)
    for spot in range(SIDE * SIDE):
        view = window.views[spot]
        view[:] = 0
        if window.exits[spot] and _wanted_near(window, layout, spot):
            _cast(layout, settings.depth, lookouts, spot, view)


@subroutine
def _place(
    ground: Ground, layout: Layout, box: tuple[int, int, int, int], owners: NDArray[np.int16], lookouts: Lookouts
) -> None:
    """A block's lookout is on known ground if it can be, away from walls, and near the middle."""
    bottom, top, left, right = box
    step, per_metre = 1 / ground.nodes_per_metre, 1 / (layout.block * CELL)
    lookouts.merits[:] = 0
    owners[:] = SIDE * SIDE
    for row in range(bottom, top):
        for column in range(left, right):
            at = ground.corner + step * complex(column, row)
            spot = (at - layout.corner) * per_metre
            x, y = int(spot.real), int(spot.imag)
            if ground.tolls[row, column] < ground.fence and max(abs(x - MIDDLE), abs(y - MIDDLE)) <= SPAN:
                owners[row - bottom + 1, column - left + 1] = _NOBODY
                merit = 1 + min(ground.room[row, column], 0.5) - 0.2 * squared(spot - complex(x + 0.5, y + 0.5))
                merit += not is_unknown(ground, ground.cells, at)
                if merit > lookouts.merits[y * SIDE + x]:
                    lookouts.places[y * SIDE + x], lookouts.merits[y * SIDE + x] = at, merit


@subroutine
def _join(
    ground: Ground,
    box: tuple[int, int, int, int],
    owners: NDArray[np.int16],
    queue: NDArray[np.uint32],
    lookouts: Lookouts,
    window: Window,
) -> None:
    """Flood from all lookouts at once. Neighbours are joined where their floods meet, and across such a square."""
    width, flat, head, tail = owners.shape[1], owners.reshape(-1), 0, 0
    for spot in range(SIDE * SIDE):
        window.exits[spot] = 0
        if lookouts.merits[spot]:
            row, column = node_at(ground, lookouts.places[spot])
            node = (row - box[0] + 1) * width + column - box[2] + 1
            if flat[node] == _NOBODY:
                flat[node], queue[tail], tail = spot, node, tail + 1
    while head < tail:
        node, head = signed(queue[head]), head + 1
        owner = flat[node]
        for other in (node - 1, node + 1, node - width, node + width):
            rival = flat[np.uintp(other)]
            if rival == _NOBODY:
                flat[other], queue[tail], tail = owner, other, tail + 1
            elif rival != owner:
                for move in range(STAY):
                    window.exits[owner] |= (rival - owner == offset(move, SIDE)) << move
    for spot in range(SIDE * SIDE):
        for move in range(4):
            turn, exits = (move + 1) % 4, window.exits
            if exits[spot] >> move & exits[spot] >> turn & 1:
                rounded = exits[spot + offset(move, SIDE)] >> turn & exits[spot + offset(turn, SIDE)] >> move & 1
                exits[spot] |= rounded << (4 + move)


@inlined
def _wanted_near(window: Window, layout: Layout, spot: int) -> bool:
    reach = min(math.ceil(max(layout.sight, layout.lidar_range) / (layout.block * CELL)), MAX_REACH)
    columns, found = np.uint64(2 ** (2 * reach + 1) - 1) << np.uint64(spot % SIDE - reach), np.uint64(0)
    for row in range(spot // SIDE - reach, spot // SIDE + reach + 1):
        found |= window.wanted[row] & columns
    return bool(found)


@subroutine
def _cast(layout: Layout, unknown: float, lookouts: Lookouts, spot: int, view: NDArray[np.uint64]) -> None:
    """The blocks in which a fan of rays from a lookout finds a wanted cell, past so many `unknown` metres."""
    origin = (lookouts.places[spot] - layout.corner) * (1 / CELL)
    top, per_cell = spot // SIDE - MAX_REACH, 1 / layout.block
    strides = min(int(max(layout.sight, layout.lidar_range) / CELL), MAX_REACH * layout.block - 1)
    near, stride, turn = layout.sight / CELL - 1, 1 + 0j, cmath.rect(1.0, math.tau / _RAYS)
    for _ in range(_RAYS):
        at, stride, depth = origin, stride * turn, int(unknown / CELL)
        for gone in range(strides + 1):
            found = lookouts.sheet[np.uintp(int(at.imag)), np.uintp(int(at.real))]
            depth -= (found & _UNKNOWN) > 0
            if not found or depth < 0:
                break
            if found & _WANTED and (found & _UNKNOWN or gone <= near):
                view[int(at.imag * per_cell) - top] |= np.uint64(1) << np.uint64(int(at.real * per_cell))
            at += stride
