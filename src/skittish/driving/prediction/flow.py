"""Flow fields: which way a mover goes from anywhere near the robot to anywhere else, without a search.

A lattice covers the floor round the robot, and every 3 x 3 nodes have a *landmark*. The eikonal equation is solved for
many landmarks at once by fast sweeping (Zhao 2005), and the direction from each node to each landmark is kept.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from skittish._jit import inlined, kernel, subroutine, vectorised
from skittish.driving.mapping import Floor
from skittish.world.raster import Points, Raster, interpolate, unit

SPACING = 0.3  # m between nodes
SIDE = 90  # nodes
DESTINATIONS = 256  # places that a passer-by may be bound for: one landmark in each 2 x 2, on a torus of 16 x 16
NOWHERE = 0  # a node or landmark from or to which every way is straight

_BLOCK = 3  # nodes along the side of a landmark's block
_TILE = 2 * _BLOCK * SPACING  # m along the side of a destination's
_COMFORT = 0.45  # m from walls within which ways are slower, so that they keep off
_LANES = 64  # landmarks that are solved together
_MOST_SWEEPS = 32
_FAR = 1e4  # m
_STRAIGHT = math.cos(0.2)  # a way that sets off this near to the straight line is taken to be that line
_LEASH = 6.0  # m that the lattice's best middle may move before the lattice follows
_REST = 3.0  # s between looks at whether the floor has changed


class Flow(NamedTuple):
    corner: complex  # m, of node [0, 0]
    nodes: NDArray[np.int32]  # [SIDE, SIDE]: the number of the node that stands for each lattice point
    homes: NDArray[np.int32]  # [nodes]: the nearest landmark
    landmarks: NDArray[np.complex128]  # [landmarks] m
    ways: NDArray[np.int16]  # [landmarks / _LANES, nodes, _LANES]: x + 256 y of a direction times 127; see `detour`
    destinations: NDArray[np.int32]  # [DESTINATIONS] landmarks
    places: NDArray[np.complex128]  # [DESTINATIONS] m, of those
    scratch: NDArray[np.int16]  # [DESTINATIONS]


@inlined
def node_at(flow: Flow, at: complex) -> int:
    row, column = spot_at(flow, at)
    return flow.nodes[row, column]  # type: ignore[no-any-return]


@inlined
def spot_at(flow: Flow, at: complex) -> tuple[np.uintp, np.uintp]:
    """The row and column of the nearest lattice point."""
    local = (at - flow.corner) * (1 / SPACING)
    column, row = min(max(local.real + 0.5, 0.0), SIDE - 1.0), min(max(local.imag + 0.5, 0.0), SIDE - 1.0)
    return np.uintp(int(row)), np.uintp(int(column))


@inlined
def landmark_at(flow: Flow, at: complex) -> int:
    return flow.homes[np.uintp(node_at(flow, at))]  # type: ignore[no-any-return]


@inlined
def detour(flow: Flow, node: int, landmark: int) -> complex:
    """The direction in which to set off; 0 if the way is straight, and next to nothing if there is no way."""
    return unpack(way_code(flow, node, landmark))


@inlined
def way_code(flow: Flow, node: int, landmark: int) -> int:
    group, lane = divmod(np.uintp(landmark), np.uintp(_LANES))
    return flow.ways[group, np.uintp(node), lane]  # type: ignore[no-any-return]


@vectorised
def unpack(code: int) -> complex:
    y = (code + 128) >> 8
    return complex((code - 256 * y) * (1 / 127), y * (1 / 127))


@vectorised
def toward(bend: complex, offset: complex) -> complex:
    """The direction to a point at `offset`, given the `detour` to its landmark."""
    straight = unit(offset)
    return bend if abs(bend.real) + abs(bend.imag) > 0 else straight


class FlowFields:
    """Keeps a `Flow` round the robot. A new one is worked out a little at each step, while the old one serves."""

    def __init__(self, floor: Floor) -> None:
        self._flow, self._open = open_ground(), np.zeros((SIDE, SIDE), np.bool_)
        self._middle = complex(math.inf)
        self._version, self._looked = -1, -math.inf  # of the floor, and when
        self._work: Solver | None = None
        far_corner = floor.corner + floor.step * (1 + 1j) * max(floor.cells.shape)
        if _middle(floor, floor.corner) == _middle(floor, far_corner):  # one lattice serves, wherever the robot is
            self.around(-math.inf, floor, floor.corner)
            while self._work is not None:
                self.around(-math.inf, floor, floor.corner)

    def around(self, now: float, floor: Floor, at: complex) -> Flow:
        if self._work is None:
            self._begin_if_stale(now, floor, at)
        elif (flow := self._work.advance()) is not None:
            self._flow, self._work, self._looked = flow, None, now
        return self._flow

    def _begin_if_stale(self, now: float, floor: Floor, at: complex) -> None:
        if 0 <= now - self._looked < _REST:
            return
        self._looked, middle = now, _middle(floor, at)
        if moved := abs(middle - self._middle) > _LEASH:
            self._middle = middle
        if moved or floor.version != self._version:
            self._version, corner = floor.version, _corner(self._middle)
            room, slopes = survey(floor.clearance(self._middle), corner)
            if moved or not np.array_equal(room > SPACING / 2, self._open):
                self._open, self._work = room > SPACING / 2, Solver(corner, room, slopes)


def open_ground() -> Flow:
    """A flow in which every way is straight."""
    ways, destinations = np.zeros((1, 1, _LANES), np.int16), np.zeros(DESTINATIONS, np.int32)
    return _new_flow(0j, np.zeros((SIDE, SIDE), np.int32), np.zeros(1, complex), ways, destinations)


def _new_flow(
    corner: complex,
    nodes: NDArray[np.int32],
    landmarks: Points,
    ways: NDArray[np.int16],
    destinations: NDArray[np.int32],
) -> Flow:
    homes, scratch = np.zeros(ways.shape[1], np.int32), np.zeros(DESTINATIONS, np.int16)
    return Flow(corner, nodes, homes, landmarks, ways, destinations, landmarks[destinations], scratch)


def survey(clearance: Raster, corner: complex) -> tuple[NDArray[np.float64], NDArray[np.complex128]]:
    """The clearance at each lattice point, and its gradient. The lattice's rim counts as wall."""
    room, slopes = np.zeros((SIDE, SIDE)), np.zeros((SIDE, SIDE), complex)
    _sample(clearance, corner, room, slopes)
    return room, slopes


class Solver:
    """Works out a flow from a `survey`, for one group of landmarks at a time."""

    def __init__(self, corner: complex, room: NDArray[np.float64], slopes: NDArray[np.complex128]) -> None:
        is_open = room > SPACING / 2  # so that no link crosses a wall
        self._lattice = lattice = np.where(is_open, is_open.cumsum().reshape(SIDE, SIDE), NOWHERE).astype(np.int32)
        self._slowness = (SPACING * (1 + 2 * np.maximum(1 - room / _COMFORT, 0))).astype(np.float32)
        spots = _roomiest(np.where(is_open, room, 0), _BLOCK)
        self._spots = np.vstack(((0, 0), spots))  # NOWHERE is on the rim
        count, places = int(is_open.sum()) + 1, corner + SPACING * (spots @ (1j, 1))
        self._lengths, self._nearest = np.empty((count, _LANES), np.float32), np.full(count, _FAR, np.float32)
        self._done = 0
        self._is_convex = (
            is_open.sum() == is_open.any(axis=0).sum() * is_open.any(axis=1).sum() and ndimage.label(is_open)[1] == 1
        )

        uphill = np.round(slopes / (abs(slopes) + 1e-9))  # a point that is too near a wall takes its neighbour's node
        rows, columns = np.indices(room.shape)
        nodes = np.where(is_open, lattice, lattice[rows + uphill.imag.astype(int), columns + uphill.real.astype(int)])
        tiles = np.floor(np.column_stack((places.real, places.imag)) / _TILE + 0.01).astype(int) % 16
        destinations, by_room = np.zeros(DESTINATIONS, np.int32), np.argsort(room[tuple(spots.T)])
        destinations[(tiles @ (1, 16))[by_room]] = by_room + 1
        ways = np.zeros((len(spots) // _LANES + 1, count, _LANES), np.int16)
        self._flow = _new_flow(corner, nodes, np.append(0j, places), ways, destinations)

    def advance(self) -> Flow | None:
        """Do a share of the work. Returns the flow once it is whole."""
        flow = self._flow
        if self._is_convex:  # every way is straight, so any landmark serves as home
            flow.homes[1:] = 1
            return flow
        rows, columns = self._spots[self._done : self._done + _LANES].T.astype(np.float32, order="C")
        results = self._lengths, flow.ways[self._done // _LANES], flow.homes, self._nearest
        _solve_group(self._lattice, self._slowness, rows, columns, self._done, *results)
        self._done += _LANES
        if self._done < len(self._spots):
            return None
        flow.ways[0, :, NOWHERE] = 0
        return flow


def _middle(floor: Floor, at: complex) -> complex:
    """The point nearest to `at` on which the lattice can be centred with as little as may be off the map."""
    rows, columns = floor.cells.shape
    local, half = (at - floor.corner) / floor.step, (SIDE * SPACING - _TILE) / 2 / abs(floor.step)
    x = min(max(local.real, min(half, columns / 2)), max(columns - half, columns / 2))
    y = min(max(local.imag, min(half, rows / 2)), max(rows - half, rows / 2))
    return complex(floor.corner + floor.step * complex(x, y))


def _corner(middle: complex) -> complex:
    """On a whole tile, so that destinations keep their numbers when the lattice moves."""
    tiles = (middle - SIDE * SPACING * (0.5 + 0.5j)) / _TILE
    return _TILE * complex(round(tiles.real), round(tiles.imag))


def _roomiest(room: NDArray[np.float64], side: int) -> NDArray[np.int64]:
    """`[row, column]` of the point with the most room, or else the middle one, in each block that has any."""
    blocks = room.reshape(SIDE // side, side, SIDE // side, side).swapaxes(1, 2).reshape(SIDE // side, SIDE // side, -1)
    best = (np.minimum(blocks, _COMFORT) - 1e-3 * abs(np.arange(side * side) - side * side // 2)).argmax(axis=2)
    used = blocks.any(axis=2)
    return np.argwhere(used) * side + np.column_stack(np.divmod(best[used], side))  # type: ignore[no-any-return]


@kernel
def _sample(clearance: Raster, corner: complex, room: NDArray[np.float64], slopes: NDArray[np.complex128]) -> None:
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            room[row, column], slopes[row, column] = interpolate(clearance, corner + SPACING * complex(column, row))


@kernel
def _solve_group(
    lattice: NDArray[np.int32],
    slowness: NDArray[np.float32],
    rows: NDArray[np.float32],
    columns: NDArray[np.float32],
    first: int,
    lengths: NDArray[np.float32],
    ways: NDArray[np.int16],
    homes: NDArray[np.int32],
    nearest: NDArray[np.float32],
) -> None:
    """Fill in `ways` and `homes` for the landmarks at `rows` and `columns`, whose numbers begin at `first`."""
    lengths.fill(_FAR)
    for lane in range(first == NOWHERE, len(rows)):
        lengths[lattice[int(rows[lane]), int(columns[lane])], lane] = 0
    for sweep in range(_MOST_SWEEPS):
        if not _sweep(lattice, slowness, lengths, sweep % 2 == 1, sweep % 4 in (1, 2)):
            break
    for row in range(SIDE):
        for column in range(SIDE):
            if lattice[row, column] != NOWHERE:
                _point_ways(lattice, lengths, row, column, rows, columns, ways[lattice[row, column]])
    for lane in range(len(rows)):
        for row in range(max(int(rows[lane]) - 2 * _BLOCK, 0), min(int(rows[lane]) + 2 * _BLOCK, SIDE)):
            for column in range(max(int(columns[lane]) - 2 * _BLOCK, 0), min(int(columns[lane]) + 2 * _BLOCK, SIDE)):
                node = lattice[row, column]
                if lengths[node, lane] < nearest[node]:
                    nearest[node], homes[node] = lengths[node, lane], first + lane


@subroutine
def _sweep(
    lattice: NDArray[np.int32], slowness: NDArray[np.float32], lengths: NDArray[np.float32], down: bool, left: bool
) -> bool:
    """One Gauss-Seidel pass over the lattice. Returns whether it shortened any way."""
    gains = 0
    for i in range(1, SIDE - 1):
        row = SIDE - 1 - i if down else i
        for j in range(1, SIDE - 1):
            column = SIDE - 1 - j if left else j
            if lattice[row, column] != NOWHERE:
                gains |= _relax(lattice, lengths, row, column, slowness[row, column])
    return gains != 0


@vectorised
def _relax(lattice: NDArray[np.int32], lengths: NDArray[np.float32], row: int, column: int, link: np.float32) -> bool:
    """The upwind update of one node (Zhao 2005, eq. 2.4), for every landmark."""
    here, west, east, south, north = _stencil(lattice, lengths, row, column)
    gained = False
    for lane in range(len(here)):
        across, along = min(west[lane], east[lane]), min(south[lane], north[lane])
        apart = min(abs(across - along), link)
        length = min(across, along) + np.float32(0.5) * (apart + np.sqrt(link * link + link * link - apart * apart))
        gained |= length < here[lane] - np.float32(0.02)
        here[lane] = min(here[lane], length)
    return gained


@vectorised
def _point_ways(
    lattice: NDArray[np.int32],
    lengths: NDArray[np.float32],
    row: int,
    column: int,
    rows: NDArray[np.float32],
    columns: NDArray[np.float32],
    ways: NDArray[np.int16],
) -> None:
    here, west, east, south, north = _stencil(lattice, lengths, row, column)
    for lane in range(len(rows)):
        x, y = _downhill(west[lane], here[lane], east[lane]), _downhill(south[lane], here[lane], north[lane])
        right, up = columns[lane] - np.float32(column), rows[lane] - np.float32(row)
        slope, span = np.sqrt(x * x + y * y), np.sqrt(right * right + up * up)
        bent = x * right + y * up < np.float32(_STRAIGHT) * slope * span
        scale = np.float32(127) / (slope + np.float32(1e-6)) if bent else np.float32(0)
        code = np.int32(x * scale) + np.int32(256) * np.int32(y * scale)
        ways[lane] = code if here[lane] < np.float32(_FAR) else 1


@vectorised
def _downhill(before: np.float32, here: np.float32, after: np.float32) -> np.float32:
    return min(before - here, np.float32(0)) if before < after else max(here - after, np.float32(0))


@inlined
def _stencil(
    lattice: NDArray[np.int32], lengths: NDArray[np.float32], row: int, column: int
) -> tuple[NDArray[np.float32], ...]:
    """The lengths at a node, and to its west, east, south and north."""
    return (
        lengths[lattice[row, column]],
        lengths[lattice[row, column - 1]],
        lengths[lattice[row, column + 1]],
        lengths[lattice[row - 1, column]],
        lengths[lattice[row + 1, column]],
    )
