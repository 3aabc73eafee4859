"""When each part of the floor was last seen."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.drives.boredom import NEVER, Boredom
from skittish.driving.buffers import copy_overlap
from skittish.driving.mapping import Floor
from skittish.driving.routing.marching import Nodes
from skittish.driving.routing.terrain import Terrain
from skittish.world.chart import Indices
from skittish.world.occupancy import UNKNOWN, Occupancy
from skittish.world.raster import Points

CELL = 0.2  # m
LONG_AGO = NEVER + 1  # when ground that is known, but that no robot has had in sight, counts as seen

_OPAQUE = 0.55 * CELL  # m from a wall at which sight ends, so that it cannot step over a thin one


class Ground(NamedTuple):
    """The arrays of a terrain, its floor and a coverage, for kernels."""

    room: Nodes
    tolls: Nodes
    fence: float  # the toll from which a search does not cross a node
    cells: Occupancy
    mapped: Occupancy
    corner: complex  # m, of both the nodes and the floor's cells
    nodes_per_metre: complex  # 1 / step
    cells_per_metre: complex
    last_seen: NDArray[np.int32]  # [rows, columns] of the coverage
    left: int
    bottom: int
    now: int
    stale: int


class News(NamedTuple):
    """It changes whenever anything of interest is seen."""

    discovered: int  # cells, in all
    revisited: int  # the last time


class Coverage:
    """Boredom over cells that are fixed to the frame's axes rather than to a map, so a new map moves none of them.

    Cell `[row, column]` has its bottom-left corner at `CELL * (left + column + 1j * (bottom + row))`.
    """

    def __init__(self, floor: Floor, patrol: str, seed: int) -> None:
        self.boredom, self.discovered = Boredom(0, patrol, seed), 0
        self._left, self._bottom, self._shape = 0, 0, (0, 0)
        self.follow(floor)

    @property
    def news(self) -> News:
        return News(self.discovered, self.boredom.discovered)

    def follow(self, floor: Floor) -> None:
        """Take the extent of the floor's map."""
        rows, columns = floor.cells.shape
        corners = [(floor.corner + floor.step * complex(x, y)) / CELL for x in (0, columns) for y in (0, rows)]
        left, bottom = math.floor(min(at.real for at in corners)), math.floor(min(at.imag for at in corners))
        shape = math.ceil(max(at.imag for at in corners)) - bottom, math.ceil(max(at.real for at in corners)) - left
        if (left, bottom, shape) != (self._left, self._bottom, self._shape):
            self.boredom.last_seen = self._framed(left, bottom, shape)
            self._left, self._bottom, self._shape = left, bottom, shape

    def absorb(self, other: "Coverage") -> None:
        """Take in what another has seen, as long ago as it did."""
        ours, theirs = self.boredom, other._framed(self._left, self._bottom, self._shape)
        lead = other.boredom.now - ours.now
        ours.last_seen[ours.last_seen > LONG_AGO] += max(lead, 0)
        theirs[theirs > LONG_AGO] += max(-lead, 0)
        np.maximum(ours.last_seen, theirs, out=ours.last_seen)
        ours.now, ours.stale = max(ours.now, other.boredom.now), NEVER

    def ground(self, terrain: Terrain) -> Ground:
        floor, boredom = terrain.floor, self.boredom
        lattices = terrain.room, terrain.tolls, terrain.fence, floor.cells, floor.mapped
        memory = boredom.last_seen.reshape(self._shape), self._left, self._bottom, boredom.now, boredom.stale
        return Ground(*lattices, floor.corner, 1 / terrain.step, 1 / floor.step, *memory)

    def look(self, terrain: Terrain, at: complex, sight: float) -> None:
        """Dull the known ground that is in sight of a point."""
        strides = math.ceil(1.5 * sight / CELL)
        seen = np.empty(math.ceil(math.tau * strides) * (strides + 1), np.int64)
        count, discovered = _look(self.ground(terrain), at, sight, strides, seen)
        self.boredom.dull(seen[:count])
        self.discovered += discovered

    def give_up(self, at: complex, within: float) -> None:
        """Dull all round a point, seen or not."""
        span = np.arange(-within, within + CELL, CELL)
        spots = (at + span + 1j * span[:, None]).ravel() / CELL - complex(self._left, self._bottom)
        cells = np.ravel_multi_index((spots.imag.astype(int), spots.real.astype(int)), self._shape, "clip")
        self.boredom.now += 1
        self.boredom.last_seen[cells] = self.boredom.now

    def reached(
        self, terrain: Terrain, wave: Nodes, origin: complex, beyond: float, level: float
    ) -> tuple[Indices, NDArray[np.float32]]:
        """The cells whose costs in a wave are over `beyond` and up to `level`, and those costs."""
        span = min(level / CELL + 1, sum(self._shape))
        middle, (rows, columns) = origin / CELL - complex(self._left, self._bottom), self._shape
        bottom, top = int(max(middle.imag - span, 0)), int(min(middle.imag + span + 1, rows))
        left, right = int(max(middle.real - span, 0)), int(min(middle.real + span + 1, columns))
        cells, costs = np.empty(rows * columns, np.int64), np.empty(rows * columns, np.float32)
        count = _reached(self.ground(terrain), wave, beyond, level, (bottom, top, left, right), cells, costs)
        return cells[:count].copy(), costs[:count].copy()

    def centres(self, cells: Indices) -> Points:
        rows, columns = np.divmod(cells, self._shape[1])
        return np.asarray(CELL * (self._left + columns + 0.5 + 1j * (self._bottom + rows + 0.5)))

    def _framed(self, left: int, bottom: int, shape: tuple[int, int]) -> NDArray[np.int32]:
        """A flat copy of the times in another box."""
        new = np.zeros(shape, np.int32)
        copy_overlap(self.boredom.last_seen.reshape(self._shape), new, bottom - self._bottom, left - self._left)
        return new.ravel()


@inlined
def centre_of(ground: Ground, row: int, column: int) -> complex:
    return CELL * complex(ground.left + column + 0.5, ground.bottom + row + 0.5)


@inlined
def node_at(ground: Ground, at: complex) -> tuple[int, int]:
    """The row and column of the nearest node. Off the map it is one of the outermost, which are walls."""
    spot, (rows, columns) = (at - ground.corner) * ground.nodes_per_metre, ground.room.shape
    return int(min(max(spot.imag + 0.5, 0), rows - 1)), int(min(max(spot.real + 0.5, 0), columns - 1))


@inlined
def is_clear(ground: Ground, at: complex) -> bool:
    """Whether sight passes a point, or might if it is unknown."""
    return bool(ground.room[node_at(ground, at)] > _OPAQUE)


@inlined
def is_unknown(ground: Ground, cells: Occupancy, at: complex) -> bool:
    spot, (rows, columns) = (at - ground.corner) * ground.cells_per_metre, cells.shape
    return bool(cells[int(min(max(spot.imag, 0), rows - 1)), int(min(max(spot.real, 0), columns - 1))] == UNKNOWN)


@inlined
def note_known(ground: Ground, row: int, column: int) -> bool:
    """Record it if a cell has become known. Returns whether a scan has just discovered it."""
    at = centre_of(ground, row, column)
    if ground.last_seen[row, column] != NEVER or is_unknown(ground, ground.cells, at):
        return False
    ground.last_seen[row, column] = LONG_AGO
    return is_unknown(ground, ground.mapped, at)


@kernel
def _look(ground: Ground, origin: complex, sight: float, strides: int, seen: Indices) -> tuple[int, int]:
    rays, count, discovered, (rows, columns) = len(seen) // (strides + 1), 0, 0, ground.last_seen.shape
    stride, turn = complex(sight / max(strides, 1)), cmath.rect(1.0, math.tau / max(rays, 1))
    for _ in range(rays):
        at, stride = origin, stride * turn
        for _ in range(strides + 1):
            row, column = math.floor(at.imag / CELL) - ground.bottom, math.floor(at.real / CELL) - ground.left
            inside = 0 <= row < rows and 0 <= column < columns
            if not inside or not is_clear(ground, at) or is_unknown(ground, ground.cells, at):
                break
            discovered += note_known(ground, row, column)
            seen[count], count, at = row * columns + column, count + 1, at + stride
    return count, discovered


@kernel
def _reached(
    ground: Ground,
    wave: Nodes,
    beyond: float,
    level: float,
    box: tuple[int, int, int, int],
    cells: Indices,
    costs: NDArray[np.float32],
) -> int:
    (bottom, top, left, right), count = box, 0
    for row in range(bottom, top):
        for column in range(left, right):
            cost = wave[node_at(ground, centre_of(ground, row, column))]
            if beyond < cost <= level and cost < np.inf:
                note_known(ground, row, column)
                cells[count], costs[count], count = row * ground.last_seen.shape[1] + column, cost, count + 1
    return count
