"""Absolute observations: the cells round a viewer, and where on the map things are."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish.dynamics.opponents import Opponents
from skittish.world.fields import NOWHERE
from skittish.world.moves import coordinates
from skittish.world.sight import clear_line, in_range

ABSENT = -1  # both coordinates of something that is out of sight or gone
UNLIMITED = 0  # in place of a sight
NEARBY = 3  # how far a view reaches when sight is unlimited
TICK, GOAL, FIRST_ROBOT = 0, 1, 2  # rows of the [rows, 2] array of places; the hazards follow the robots
_MEMORY = 2**24  # bytes that remembered views may take


class Mark(IntEnum):
    """What a cell of a view holds."""

    UNSEEN = -1
    FLOOR = 0
    WALL = 1
    GOAL = 2
    ROBOT = 3
    HAZARD = 4


class ViewCache(NamedTuple):
    """Views that have been worked out. Each is kept in the slot of its key's low bits."""

    keys: NDArray[np.int64]  # [slots], which tell apart every cell of every map
    views: NDArray[np.int8]  # [slots, side, side]


def new_view_cache(cells: int, side: int) -> ViewCache:
    slots = 1 << min(cells, _MEMORY // side**2).bit_length()
    return ViewCache(np.full(slots, NOWHERE, np.int64), np.empty((slots, side, side), np.int8))


@inlined
def look(
    marks: NDArray[np.int8], view_cache: ViewCache, key: int, cell: int, width: int, sight: int, view: NDArray[np.int8]
) -> None:
    """Fill in the floor and walls that can be seen from a cell. `marks` has a border as wide as the view reaches."""
    x, y = coordinates(cell, width)
    if sight == UNLIMITED:
        for row in range(2 * NEARBY + 1):
            for column in range(2 * NEARBY + 1):
                view[row, column] = marks[np.uintp(y + row), np.uintp(x + column)]
        return
    slot = np.uintp(key & (len(view_cache.keys) - 1))
    if view_cache.keys[slot] != key:
        view_cache.keys[slot] = key
        _trace(marks, x, y, sight, view_cache.views[slot])
    known, cells = view_cache.views[slot].flat, view.flat
    for k in range(np.uintp(len(cells))):
        cells[k] = known[k]


@subroutine
def _trace(marks: NDArray[np.int8], x: int, y: int, sight: int, view: NDArray[np.int8]) -> None:
    for row in range(len(view)):
        for column in range(len(view)):
            near = in_range(column - sight, row - sight, sight)
            seen = near and clear_line(marks, x + sight, y + sight, x + column, y + row)
            view[row, column] = marks[y + row, x + column] if seen else Mark.UNSEEN.value


@inlined
def show(
    sight: int,
    hidden: bool,
    width: int,
    tick: int,
    goal: int,
    robots: NDArray[np.int64],
    hazards: Opponents,
    viewers: NDArray[np.int64],
    views: NDArray[np.int8],
    places: NDArray[np.int32],
) -> None:
    """Mark things in the view of each viewer, and fill in the places of what any of them sees."""
    places[TICK, 0] = places[TICK, 1] = tick
    _mark(goal, Mark.GOAL.value, not hidden, width, viewers, views, places[GOAL])
    for i in range(len(robots)):
        _mark(robots[i], Mark.ROBOT.value, True, width, viewers, views, places[FIRST_ROBOT + i])
    for i in range(len(hazards)):
        place = places[FIRST_ROBOT + len(robots) + i]
        _mark(hazards[i]["cell"], Mark.HAZARD.value, sight == UNLIMITED, width, viewers, views, place)


@inlined
def _mark(
    cell: int,
    mark: int,
    known: bool,
    width: int,
    viewers: NDArray[np.int64],
    views: NDArray[np.int8],
    place: NDArray[np.int32],
) -> None:
    """Mark a cell in each view that it lies in, and give its place if it lies in any or is `known` anyway."""
    place[0] = place[1] = ABSENT
    if cell == NOWHERE:
        return
    (x, y), side = coordinates(cell, width), np.uintp(views.shape[1])
    for i in range(len(viewers)):
        viewer_x, viewer_y = coordinates(viewers[i], width)
        row, column = np.uintp(y - viewer_y + (views.shape[1] >> 1)), np.uintp(x - viewer_x + (views.shape[1] >> 1))
        if max(row, column) < side and views[i, row, column] != Mark.UNSEEN.value:
            known = True
            if views[i, row, column] != Mark.WALL.value:  # a goal or a robot can be buried
                views[i, row, column] = mark
    if known:
        place[0], place[1] = x, y
