"""Where discs fit on a floor, and how they find their way over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from skittish._jit import inlined, subroutine
from skittish._random import Stream, uniform
from skittish.world.fields import FAR, NOWHERE, downhill, flood
from skittish.world.moves import find_exits, offset
from skittish.world.raster import Points, Raster, interpolate, length, squared

SPACING = 0.2  # m between the nodes that routes are planned on, or a little under

_PROBE = 0.04  # m, the shortest step in checking a straight run
_SLACK = 0.9  # a run may graze a wall by this share of the radius: a body slides along it
_FOOTHOLD = 3  # rings of nodes searched for one where a body fits
_ATTEMPTS = 64  # at drawing a place


class Roadmap(NamedTuple):
    """The walls, and for each size of body a lattice of the places where it fits. Use one on one thread only."""

    clearance: Raster
    step: complex  # m, from a node to the next in its row; node 0 is at the clearance's corner
    width: int  # nodes in a row
    exits: NDArray[np.uint8]  # [sizes, nodes], as in `skittish.world.moves`
    regions: NDArray[np.int32]  # [sizes, nodes]: equal where a body can get from one to the other; 0 if it does not fit
    ticks: NDArray[np.int32]  # [nodes], all FAR between searches
    queue: NDArray[np.uint32]  # [nodes + 1]


def new_roadmap(clearance: Raster, radii: Sequence[float]) -> Roadmap:
    """A roadmap for bodies of these radii. A body's `size` is an index into them."""
    stride = max(int(SPACING / abs(clearance.step) + 1e-6), 1)
    step, room = clearance.step * stride, clearance.values[::stride, ::stride]
    fits = [room > max(radius, abs(step) / 2) for radius in radii]  # so that no wall lies between two neighbours
    exits = np.array([find_exits(each, 8).ravel() for each in fits])
    regions = np.array([ndimage.label(each)[0].ravel() for each in fits], np.int32)
    ticks, queue = np.full(room.size, FAR, np.int32), np.empty(room.size + 1, np.uint32)
    return Roadmap(clearance, step, room.shape[1], exits, regions, ticks, queue)


@subroutine
def fits_along(clearance: Raster, start: complex, end: complex, radius: float) -> bool:
    """Whether a disc can slide straight from one point to the other."""
    left = length(end - start)
    back = (start - end) * (1 / max(left, 1e-12))
    while True:
        room = interpolate(clearance, end + back * left)[0] - radius
        if room < 0 or left == 0:
            return room >= 0
        left = max(left - max(room, _PROBE), 0.0)


@inlined
def in_reach(roadmap: Roadmap, start: complex, end: complex, radius: float) -> bool:
    """Whether a mover can head straight from one point to the other."""
    return fits_along(roadmap.clearance, start, end, _SLACK * radius)


@subroutine
def region_at(roadmap: Roadmap, size: int, at: complex) -> int:
    """The region that a body at or near a point is in, or 0."""
    node = _foothold(roadmap, size, at)
    return 0 if node == NOWHERE else int(roadmap.regions[size, node])


@subroutine
def draw_place(roadmap: Roadmap, size: int, region: int, low: complex, high: complex, stream: Stream) -> complex:
    """A random point of a region, in the box between two corners or just outside it. NaN if it finds none."""
    for _ in range(_ATTEMPTS):
        within = complex(uniform(stream) * (high - low).real, uniform(stream) * (high - low).imag)
        column, row = _nearest_node(roadmap, low + within)
        if region and _region(roadmap, size, column, row) == region:
            return _point(roadmap, row * roadmap.width + column)
    return complex(np.nan, np.nan)


@subroutine
def plan_route(roadmap: Roadmap, size: int, radius: float, start: complex, end: complex, corners: Points) -> int:
    """Fill in the first corners of a short way between two points, and return how many; 0 if there is no way."""
    node, last = _foothold(roadmap, size, start), _foothold(roadmap, size, end)
    if NOWHERE in (node, last) or roadmap.regions[size, node] != roadmap.regions[size, last]:
        return 0
    exits, width, count = roadmap.exits[size], roadmap.width, 0
    roadmap.ticks[last], roadmap.queue[0] = 0, last
    reached = flood(exits, width, roadmap.ticks, roadmap.queue, 1, node, FAR - 1)
    while count < len(corners) and node != last:
        onward = node + offset(downhill(exits, width, roadmap.ticks, node, last % width, last // width), width)
        if not in_reach(roadmap, start, _point(roadmap, onward), radius):
            corners[count] = start = _point(roadmap, node)
            count += 1
        node = onward
    if count < len(corners):
        corners[count] = _point(roadmap, last)
        count += 1
    for i in range(reached):
        roadmap.ticks[roadmap.queue[i]] = FAR
    return count


@subroutine
def _foothold(roadmap: Roadmap, size: int, at: complex) -> int:
    """The nearest node where the body fits, or NOWHERE if none is near."""
    middle_column, middle_row = _nearest_node(roadmap, at)
    best, nearest = NOWHERE, np.inf
    for row in range(middle_row - _FOOTHOLD, middle_row + _FOOTHOLD + 1):
        for column in range(middle_column - _FOOTHOLD, middle_column + _FOOTHOLD + 1):
            away = squared(roadmap.clearance.corner + roadmap.step * complex(column, row) - at)
            if away < nearest and _region(roadmap, size, column, row):
                best, nearest = row * roadmap.width + column, away
    return best


@inlined
def _region(roadmap: Roadmap, size: int, column: int, row: int) -> int:
    node = row * roadmap.width + column
    return int(roadmap.regions[size, node]) if 0 <= column < roadmap.width and 0 <= node < len(roadmap.ticks) else 0


@inlined
def _nearest_node(roadmap: Roadmap, at: complex) -> tuple[int, int]:
    local = (at - roadmap.clearance.corner) * roadmap.step.conjugate() * (1 / squared(roadmap.step))
    return round(local.real), round(local.imag)


@inlined
def _point(roadmap: Roadmap, node: int) -> complex:
    return roadmap.clearance.corner + roadmap.step * complex(node % roadmap.width, node // roadmap.width)
