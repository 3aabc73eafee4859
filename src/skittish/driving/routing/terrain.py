"""The floor as routes see it: a lattice of nodes, and what it costs a body to cross each."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from skittish._jit import inlined, kernel
from skittish.driving.buffers import Buffer
from skittish.driving.mapping import TILE, Box, Floor
from skittish.driving.routing.marching import Nodes, Wave, walled
from skittish.dynamics.chassis import Chassis
from skittish.world.occupancy import UNKNOWN, Occupancy
from skittish.world.raster import Points, Raster, interpolate, length

Window = tuple[slice, slice]  # of nodes: rows, then columns
Disc = tuple[complex, float]  # centre and radius, in metres

DOOR = 0.2  # m; any door that is so much wider than the body is found

_MOST_NODES = 2**23  # beyond so many, nodes are further apart, and narrow doors may be missed


class TerrainSettings(NamedTuple):
    berth: float = 0.3  # m beyond the least clearance, within which a wall makes a way dearer
    wall_toll: float = 1.5  # the extra metres that one metre counts for, at the least clearance
    unknown_toll: float = 0.3  # the same on ground that has not been seen, which may prove to be shut
    obstacle_toll: float = 10.0  # the same through something that may yet move, such as a person who stands
    depth: float = 2.0  # m from drivable ground, as in a tight dock, from which a way out is found


TERRAIN = TerrainSettings()


class Terrain:
    """Follows a floor's changes, but only where it is asked to.

    Attributes:
        spacing: Metres between nodes. Node `[row, column]` lies at `corner + step * (column + 1j * row)`.
        clearance: The metres from walls that the base must keep.
        needed: The room that a node must have, for all the way to the next such node to have that clearance.
        room: Metres from each node to a wall or, unless it is `hopeful`, to the unknown.
        tolls: What crossing each node counts for in metres; infinite without the room that is needed.
        fence: A toll that only nodes under an obstacle reach.
        hopeful: Whether routes may cross the unknown.
        version: Rises whenever tolls have changed.
    """

    def __init__(self, floor: Floor, chassis: Chassis) -> None:
        self.floor = floor
        self._radius, self.clearance = chassis.radius, chassis.radius + chassis.margin / 2
        self.hopeful = False
        self.version = 0
        self.obstacles: frozenset[Disc] = frozenset()
        self._noted: int = floor.version
        self._room_buffer, self._toll_buffer = Buffer(np.float32), Buffer(np.float32)
        self._lay_out()

    def follow(self, hopeful: bool) -> None:
        """Call this before all else in a step. If the floor has another frame or size, so have the arrays."""
        if self.floor.cells is not self._cells:
            self._lay_out()
        if hopeful != self.hopeful:
            self.hopeful, self._stale[:] = hopeful, True

    def obstruct(self, discs: frozenset[Disc]) -> None:
        """Make it dear to touch these, in place of the last."""
        for centre, radius in () if discs is self.obstacles else discs ^ self.obstacles:
            bottom, top, left, right = self.floor.tiles_round(centre, radius + self._reach)
            self._stale[bottom:top, left:right] = True
        self.obstacles = discs

    def refresh(self, window: Window, work: float = math.inf) -> int:
        """Bring a window up to date, or about so many nodes of it. Returns how many it surveyed."""
        tile = TILE * abs(self.floor.step)
        if self._noted != self.floor.version:
            changed, side = self.floor.changed > self._noted, 2 * math.ceil(self._reach / tile) + 1
            self._stale |= ndimage.maximum_filter(changed, side)
            self._noted = self.floor.version
        per_node = self.spacing / tile
        rows, columns = (slice(int(span.start * per_node), int(span.stop * per_node) + 1) for span in window)
        stale, done = self._stale[rows, columns], 0
        while done < work and len(found := np.flatnonzero(stale.any(axis=1))):
            bottom, top = found[0], found[found < found[0] + 16][-1] + 1
            left, right = np.flatnonzero(stale[bottom:top].any(axis=0))[[0, -1]].tolist()
            stale[bottom:top] = False
            box = rows.start + bottom, rows.start + top, columns.start + left, columns.start + right + 1
            done += self._survey((int(box[0]), int(box[1]), box[2], box[3]))
        return done

    @property
    def whole(self) -> Window:
        return slice(0, self.tolls.shape[0]), slice(0, self.tolls.shape[1])

    def window(self, at: complex, reach: float) -> Window:
        """The nodes within `reach` of a point, along either axis. There are at least three each way."""
        spot, span = self.spot(at), reach / self.spacing
        rows, columns = (
            slice(int(min(max(middle - span, 0), size - 3)), int(min(max(middle + span + 2, 3), size)))
            for middle, size in zip((spot.imag, spot.real), self.tolls.shape, strict=True)
        )
        return rows, columns

    def spot(self, at: complex) -> complex:
        """Where a point is on the lattice, as `column + 1j * row`."""
        return (at - self.corner) / self.step

    def corner_of(self, window: Window) -> complex:
        return self.corner + self.step * complex(window[1].start, window[0].start)

    def index(self, at: complex) -> int:
        """The flat index of the nearest node."""
        spot, (rows, columns) = self.spot(at), self.tolls.shape
        return int(min(max(round(spot.imag), 0), rows - 1) * columns + min(max(round(spot.real), 0), columns - 1))

    def foothold(self, at: complex) -> complex | None:
        """The drivable node that is nearest to a point without crossing a wall, if any is near."""
        node, window = self.index(at), self.window(at, TERRAIN.depth)
        if self.tolls.flat[node] < self.fence:
            return self.corner + self.step * complex(*divmod(node, self.tolls.shape[1])[::-1])
        tolls = walled(np.where(self.room[window] > self.spacing / 2, np.float32(1), np.float32(np.inf)))
        points = self.points(window)
        away = np.where(tolls < np.inf, abs(points - at), np.inf)
        if away.min() > self.clearance:
            return None
        wave = Wave(tolls, 1.0, np.array([away.argmin()]), np.zeros(1))
        wave.advance()
        costs = np.where(self.tolls[window] < self.fence, wave.costs, np.inf)
        return complex(points.flat[costs.argmin()]) if costs.min() < np.inf else None

    def is_clear(self, start: complex, end: complex) -> bool:
        """Whether a straight line enters no wall, once it has left any that it starts in."""
        line = np.linspace(start, end, int(abs(end - start) / self.spacing) + 2).tolist()
        inside = self.room.take([self.index(at) for at in line]) <= self.spacing / 2
        return not (inside[1:] > inside[:-1]).any()

    def points(self, window: Window) -> Points:
        """[rows, columns] where a window's nodes are."""
        rows, columns = (np.arange(span.start, span.stop) for span in window)
        return np.asarray(self.corner + self.step * (columns + 1j * rows[:, None]))

    @property
    def _reach(self) -> float:
        """How far a wall's effect on tolls goes."""
        return self.needed + TERRAIN.berth

    def _lay_out(self) -> None:
        floor, size = self.floor, abs(self.floor.step)
        self.spacing = max(_spacing(self._radius, self.clearance), size * math.sqrt(floor.cells.size / _MOST_NODES))
        self.fence = 0.99 * self.spacing * (1 + TERRAIN.obstacle_toll)
        self.needed = math.hypot(self.clearance, self.spacing / 2)
        self.corner, self.step = floor.corner, floor.step / size * self.spacing
        shape = [max(math.ceil(side * size / self.spacing) + 1, 3) for side in floor.cells.shape]
        self.room: Nodes = self._room_buffer.full(shape, 0)
        self.tolls: Nodes = self._toll_buffer.full(shape, np.inf)
        self._cells = floor.cells
        self._noted = floor.version
        self._stale: NDArray[np.bool_] = np.ones(floor.changed.shape, np.bool_)  # for each of the floor's tiles
        self.version += 1

    def _survey(self, box: Box) -> int:
        """Work out the nodes in these tiles, but for the lattice's outermost, which stay walls."""
        floor = self.floor
        bottom, top, left, right = (TILE * side for side in box)
        scale, (height, width) = self.spacing / abs(floor.step), self.tolls.shape
        rows = slice(max(math.ceil(bottom / scale), 1), min(math.ceil(top / scale), height - 1))
        columns = slice(max(math.ceil(left / scale), 1), min(math.ceil(right / scale), width - 1))
        measured = floor.measure(bottom, left, top - bottom + 1, right - left + 1, unknown=not self.hopeful)
        clearance = Raster(measured, complex(left, bottom), 1 + 0j)
        before, nodes = self.tolls[rows, columns].copy(), (rows.start, rows.stop, columns.start, columns.stop)
        _rate(clearance, floor.cells, scale, nodes, self.spacing, self.needed, self.room, self.tolls)
        discs = np.array([(self.spot(at), radius) for at, radius in self.obstacles], np.complex128).reshape(-1, 2)
        _obstruct(discs, nodes, self.spacing, self.needed, self.tolls)
        self.version += not np.array_equal(before, self.tolls[rows, columns])
        return before.size


def _spacing(radius: float, clearance: float) -> float:
    """The widest at which nodes with the room needed lie side by side through a door, even at 45 degrees.

    It solves `sqrt(2) h = 2 (half - hypot(clearance, h / 2))`, where `half` is half of the door's width.
    """
    half = radius + DOOR / 2
    return max(2 * (math.sqrt(2) * half - math.hypot(half, clearance)), 0.05)


@kernel
def _rate(
    clearance: Raster,
    cells: Occupancy,
    scale: float,
    nodes: Box,
    spacing: float,
    needed: float,
    room: NDArray[np.float32],
    tolls: NDArray[np.float32],
) -> None:
    """`clearance` is over cells, of which there are `scale` from a node to the next."""
    bottom, top, left, right = nodes
    for row in range(bottom, top):
        states = cells[min(int(row * scale), len(cells) - 1)]
        for column in range(left, right):
            room[row, column] = metres = interpolate(clearance, complex(column * scale, row * scale))[0]
            unknown = states[min(int(column * scale), len(states) - 1)] == UNKNOWN
            toll = spacing * (1 + _shyness(metres - needed) + TERRAIN.unknown_toll * unknown)
            tolls[row, column] = toll if metres >= needed else np.inf


@kernel
def _obstruct(discs: NDArray[np.complex128], nodes: Box, spacing: float, needed: float, tolls: Nodes) -> None:
    """Each row of `discs` is a spot on the lattice, and a radius in metres."""
    bottom, top, left, right = nodes
    for i in range(len(discs)):
        centre, touching = discs[i, 0], discs[i, 1].real + needed
        span = (touching + TERRAIN.berth) / spacing
        for row in range(int(max(centre.imag - span, bottom)), int(min(centre.imag + span + 1, top))):
            for column in range(int(max(centre.real - span, left)), int(min(centre.real + span + 1, right))):
                spare = length(complex(column, row) - centre) * spacing - touching
                extra = _shyness(spare) if spare > 0 else TERRAIN.obstacle_toll
                tolls[row, column] = max(tolls[row, column], spacing * (1 + extra))


@inlined
def _shyness(spare: float) -> float:
    """The extra toll for having only so many metres to spare."""
    return TERRAIN.wall_toll * max(1 - spare * (1 / TERRAIN.berth), 0.0) ** 2
