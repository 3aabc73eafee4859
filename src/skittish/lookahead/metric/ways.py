"""Shortest ways at any angle, and how walls stop a body.

A field holds each cell's *detour*: how much longer its way to a source is than a straight line. Solving the eikonal
equation for that, rather than for the whole length, is exact wherever nothing is in between.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish.lookahead.metric.vectors import length, scaled, square, unit
from skittish.world.moves import Cell, Exits, shift

Detours = NDArray[np.float32]  # flat, over a window of the map; infinite where there is no way

_REACH = 94  # cells from a hub that its field covers
_SIDE = 2 * _REACH + 5  # of a hub's window, which also holds the neighbours of the cells at its rim
_HUBS = 384
_RENEWED = 4  # out-of-date hubs that are dropped at a time
_IN_SIGHT = 0.25  # cells of detour that count as none
_SETTLED = 0.03  # cells: a smaller gain is not passed on
_EAST, _SOUTH, _WEST, _NORTH, _SOUTH_EAST, _SOUTH_WEST, _NORTH_WEST, _NORTH_EAST = (1 << move for move in range(8))

# The detour of the cell (x, y) is at `y * stride + x - corner`.
_FIELD = np.dtype([("source", "c16"), ("reach", "f8"), ("corner", "i8"), ("stride", "i8")])
_LEDGER = np.dtype([("opened", "i8"), ("oldest", "i8"), ("outdated", "i8"), ("work", "i8")])


class Ways(NamedTuple):
    """A map, with a field for its goal and one for each *hub*, which stands in for the cells round it.

    A hub is opened where one is first needed, and takes the place of the oldest.
    """

    exits: Exits
    width: int
    height: int
    spacing: float  # cells from a hub within which it serves
    goal: NDArray[np.void]  # [1] of _FIELD
    to_goal: Detours
    hubs: NDArray[np.void]  # [hubs] of _FIELD
    to_hubs: NDArray[np.float32]  # [hubs, cells of a window]
    served_by: NDArray[np.int64]  # [cells]: the serial number of a hub
    ledger: NDArray[np.void]  # [1] of _LEDGER: serial numbers of hubs, and the work spent on them
    queue: NDArray[np.int32]  # [cells + 1, 2]


def new_ways(exits: Exits, width: int, spacing: float) -> Ways:
    """`exits` may later change in place; `renew` and `lead_to` catch up with that."""
    cells, height = len(exits), len(exits) // width
    return Ways(
        exits,
        width,
        height,
        min(spacing, _REACH / 4),
        goal=np.zeros(1, _FIELD),
        to_goal=np.empty(cells, np.float32),
        hubs=np.zeros(_HUBS, _FIELD),
        to_hubs=np.empty((_HUBS, min(width, _SIDE) * min(height, _SIDE)), np.float32),
        served_by=np.full(cells, -1, np.int64),
        ledger=np.zeros(1, _LEDGER),
        queue=np.empty((cells + 1, 2), np.int32),
    )


def renew(ways: Ways, changed: bool) -> None:
    """Drop a few of the hubs that are older than the map, so that a lidar never costs all of them at once."""
    ledger = ways.ledger[0]
    if changed:
        ledger["outdated"] = ledger["opened"]
    ledger["oldest"] = max(ledger["oldest"], min(ledger["oldest"] + _RENEWED, ledger["outdated"]))


@kernel
def lead_to(ways: Ways, goal: complex) -> None:
    """Fill in the field of a goal, which is a cell's centre."""
    field = ways.goal[0]
    field["source"], field["reach"], field["corner"], field["stride"] = goal, math.inf, 0, ways.width
    _flood(ways, field, ways.to_goal)


@inlined
def hub_for(ways: Ways, point: complex) -> int:
    """The hub that serves a point of the map."""
    x, y = _cell_of(point)
    serial = ways.served_by[np.uintp(y * ways.width + x)]
    return signed(serial if serial >= ways.ledger[0]["oldest"] else _open_hub(ways, x, y)) % _HUBS


@inlined
def way_by_hub(ways: Ways, hub: int, footing: complex, straight: complex) -> tuple[complex, float]:
    """The unit vector that starts the way from an open point to one that `hub` serves, and the way's detour.

    It points along `straight` where nothing is in between, beyond the hub's reach, and where there is no way.
    """
    return _way(ways, ways.hubs[hub], ways.to_hubs[hub], footing, straight)


@inlined
def way_to_goal(ways: Ways, footing: complex, straight: complex) -> tuple[complex, float]:
    return _way(ways, ways.goal[0], ways.to_goal, footing, straight)


@inlined
def is_open(ways: Ways, point: complex) -> bool:
    """Whether a point is on the map, in a cell that can be left."""
    x, y = _cell_of(point)
    return point == onto_map(ways, point) and ways.exits[np.uintp(y * ways.width + x)] != 0


@inlined
def onto_map(ways: Ways, point: complex) -> complex:
    return complex(min(max(point.real, 0.0), ways.width - 1), min(max(point.imag, 0.0), ways.height - 1))


@inlined
def slide(ways: Ways, at: complex, step: complex) -> complex:
    """Where a step ends, if a body keeps between the centres of open cells. One that is in a wall moves freely."""
    parts = int(2 * max(abs(step.real), abs(step.imag))) + 1
    step = scaled(step, 1 / parts)
    for _ in range(parts):
        x, y = _cell_of(at)
        exits, at = ways.exits[np.uintp(y * ways.width + x)], at + step
        if exits == 0:
            at = onto_map(ways, at)
        elif exits != 0xFF:
            right, down = at.real - x, at.imag - y
            right *= exits & (_EAST if right > 0 else _WEST) != 0
            down *= exits & (_SOUTH if down > 0 else _NORTH) != 0
            corners = (_SOUTH_EAST, _SOUTH_WEST) if down > 0 else (_NORTH_EAST, _NORTH_WEST)
            if not exits & (corners[0] if right > 0 else corners[1]):
                right, down = (right, 0.0) if abs(right) > abs(down) else (0.0, down)
            at = complex(x + right, y + down)
    return at


@inlined
def _cell_of(point: complex) -> Cell:
    return int(point.real + 0.5), int(point.imag + 0.5)


@inlined
def _index(field: np.void, x: int, y: int) -> np.uintp:
    return np.uintp(y * field["stride"] + x - field["corner"])


@inlined
def _way(ways: Ways, field: np.void, detours: Detours, footing: complex, straight: complex) -> tuple[complex, float]:
    x, y = _cell_of(footing)
    covered = square(field["source"] - footing) < field["reach"] ** 2
    detour = detours[_index(field, x, y)] if covered else 0.0
    if _IN_SIGHT < detour < math.inf:
        across, east, down, south = _upwind(ways, field, detours, x, y)
        straight = complex(max(detour - across, 0.0) * east, max(detour - down, 0.0) * south)
    return unit(straight), detour


@subroutine
def _open_hub(ways: Ways, x: int, y: int) -> int:
    """Flood from a cell, and serve the cells in plain sight of it that have no nearer hub."""
    ledger, near, stride = ways.ledger[0], int(ways.spacing), min(ways.width, _SIDE)
    serial = signed(ledger["opened"])
    ledger["opened"], ledger["oldest"] = serial + 1, max(ledger["oldest"], serial + 1 - _HUBS)
    field, detours = ways.hubs[serial % _HUBS], ways.to_hubs[serial % _HUBS]
    left, top = max(min(x - _SIDE // 2, ways.width - _SIDE), 0), max(min(y - _SIDE // 2, ways.height - _SIDE), 0)
    field["source"], field["reach"] = complex(x, y), _REACH
    field["corner"], field["stride"] = top * stride + left, stride
    ledger["work"] += _flood(ways, field, detours) // 2
    for row in range(max(y - near, 0), min(y + near + 1, ways.height)):
        for column in range(max(x - near, 0), min(x + near + 1, ways.width)):
            point, rival = complex(column, row), ways.served_by[row * ways.width + column]
            most = ways.spacing**2 if rival < ledger["oldest"] else square(ways.hubs[rival % _HUBS]["source"] - point)
            if square(point - field["source"]) <= most and detours[_index(field, column, row)] < _IN_SIGHT:
                ways.served_by[row * ways.width + column] = serial
    return serial


@subroutine
def _flood(ways: Ways, field: np.void, detours: Detours) -> int:
    """Breadth first, going back over cells to which a shorter way turns up. Returns how many visits that took.

    While a cell is in the queue, its detour has a minus sign.
    """
    queue, head, tail, visits = ways.queue, 0, 1, 0
    detours[:] = np.inf
    queue[0, 0], queue[0, 1] = _cell_of(field["source"])
    while head != tail:
        x, y, head = signed(queue[head, 0]), signed(queue[head, 1]), head + 1 if head + 1 < len(queue) else 0
        across, _, down, _ = _upwind(ways, field, detours, x, y)
        apart, outward = min(abs(across - down), 1.0), complex(x, y) - field["source"]
        detour = max(min(across, down) + (apart + math.sqrt(2 - apart * apart)) / 2, 0.0) if visits else 0.0
        known, straight, visits = abs(detours[_index(field, x, y)]), length(outward), visits + 1
        detours[_index(field, x, y)] = min(known, detour)
        if detour < known - _SETTLED and straight + detour < field["reach"]:
            exits = ways.exits[np.uintp(y * ways.width + x)]
            for move in range(4):
                if exits >> move & 1:
                    dx, dy = shift(move)
                    other = _index(field, x + dx, y + dy)
                    farther = (detours[other] - detour) * max(straight, 1.0) + outward.real * dx + outward.imag * dy > 0
                    if farther and not np.signbit(detours[other]):
                        detours[other], queue[tail, 0], queue[tail, 1] = -detours[other], x + dx, y + dy
                        tail = tail + 1 if tail + 1 < len(queue) else 0
    return visits


@inlined
def _upwind(ways: Ways, field: np.void, detours: Detours, x: int, y: int) -> tuple[float, float, float, float]:
    """For each axis: the way from the better neighbour, less this cell's straight line; and on which side that lies."""
    exits, outward = ways.exits[np.uintp(y * ways.width + x)], unit(complex(x, y) - field["source"])
    east = abs(detours[_index(field, x + 1, y)]) + outward.real if exits & _EAST else math.inf
    west = abs(detours[_index(field, x - 1, y)]) - outward.real if exits & _WEST else math.inf
    south = abs(detours[_index(field, x, y + 1)]) + outward.imag if exits & _SOUTH else math.inf
    north = abs(detours[_index(field, x, y - 1)]) - outward.imag if exits & _NORTH else math.inf
    return min(east, west), 1.0 if east < west else -1.0, min(south, north), 1.0 if south < north else -1.0
