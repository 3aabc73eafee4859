"""Observations for a network: one vector of numbers from -1 to 1, all relative to the viewer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed
from skittish.adapters.gym.absolute import ABSENT, FIRST_ROBOT, GOAL, NEARBY, TICK, Mark
from skittish.world.fields import Ticks
from skittish.world.moves import STAY, Exits, allows, follow, shift

# Where each part of the vector starts. A thing takes three numbers: its direction in x and y, and its nearness.
_GOAL = 0
_ROBOT = 3  # the nearest other robot
_HAZARDS = 6  # the nearest four, nearest first
_ROUTE = 18  # for each move, how many ticks nearer to the goal it leads
_DANGER = 26  # for each move, staying too, how near to a hazard it leads
_VIEW = 35  # the walls; and after them, for a searcher, how well trodden each cell is


class Memory(NamedTuple):
    """What viewers have learned since tick 0."""

    goals: NDArray[np.int32]  # [viewers, 2]
    visits: NDArray[np.uint8]  # [viewers, cells]; [viewers, 0] unless they search


def new_memory(viewers: int, cells: int, searching: bool) -> Memory:
    return Memory(np.full((viewers, 2), ABSENT, np.int32), np.zeros((viewers, cells * searching), np.uint8))


def vector_size(side: int, searching: bool) -> int:
    """The length of a vector whose view is `side` cells across."""
    return _VIEW + (1 + searching) * side * side


@inlined
def describe(
    view: NDArray[np.int8],
    places: NDArray[np.int32],
    own_row: int,
    robots: int,
    width: int,
    exits: Exits,
    to_goal: Ticks,
    memory: Memory,
    viewer: int,
    vector: NDArray[np.float32],
) -> None:
    """Turn an absolute observation into the `vector` of the one whose place is `places[own_row]`.

    A searcher is not shown the route, which would give away the map and the goal.
    """
    x, y = signed(places[own_row, 0]), signed(places[own_row, 1])
    goal, visits, cell = memory.goals[viewer], memory.visits[viewer], y * width + x
    if places[GOAL, 0] != ABSENT or places[TICK, 0] == 0:
        goal[0], goal[1] = places[GOAL, 0], places[GOAL, 1]
    for k in range(_VIEW):
        vector[k] = 0
    _rank(goal[0], goal[1], x, y, vector[_GOAL:_ROBOT])
    for row in range(FIRST_ROBOT, len(places)):
        if row != own_row:
            first, end = (_ROBOT, _HAZARDS) if row < FIRST_ROBOT + robots else (_HAZARDS, _ROUTE)
            _rank(places[row, 0], places[row, 1], x, y, vector[first:end])
    marks, walls = view.flat, vector[_VIEW:]
    for k in range(np.uintp(view.size)):
        walls[k] = marks[k] if marks[k] <= Mark.WALL.value else np.int8(0)
    if len(visits):
        _tread(view, places[TICK, 0], cell, width, visits, walls[view.size :])
    else:
        here = to_goal[np.uintp(cell)]
        for move in range(STAY):
            vector[_ROUTE + move] = here - to_goal[np.uintp(follow(cell, exits[np.uintp(cell)], move, width))]
    for row in range(FIRST_ROBOT + robots, len(places)):
        if row != own_row and places[row, 0] != ABSENT:
            _warn(places[row, 0] - x, places[row, 1] - y, exits[np.uintp(cell)], vector[_DANGER:_VIEW])


@inlined
def _warn(dx: int, dy: int, exits: int, dangers: NDArray[np.float32]) -> None:
    """Raise each move's danger to that from one hazard: 1 on its cell, falling to 0 at NEARBY cells from it."""
    if max(abs(dx), abs(dy)) <= NEARBY:
        for move in range(STAY + 1):
            (east, south), moves = shift(move), allows(exits, move)
            gap = max(abs(dx - east * moves), abs(dy - south * moves))
            dangers[move] = max(dangers[move], np.float32(1 - gap * (1 / NEARBY)))


@inlined
def _rank(thing_x: int, thing_y: int, x: int, y: int, things: NDArray[np.float32]) -> None:
    if thing_x != ABSENT:
        nearness = 1 / max(abs(thing_x - x), abs(thing_y - y), 1)
        insert_nearest((thing_x - x) * nearness, (thing_y - y) * nearness, nearness, things)


@inlined
def insert_nearest(x: float, y: float, nearness: float, things: NDArray[np.float32]) -> None:
    """Insert a direction and its nearness among `things`, which keeps the nearest first and is 0 where it has none."""
    for k in range(0, len(things), 3):
        if np.float32(nearness) > things[k + 2]:
            x, things[k] = things[k], x
            y, things[k + 1] = things[k + 1], y
            nearness, things[k + 2] = things[k + 2], nearness
        if nearness == 0:
            break


@inlined
def _tread(
    view: NDArray[np.int8], tick: int, cell: int, width: int, visits: NDArray[np.uint8], trail: NDArray[np.float32]
) -> None:
    """Count a visit to `cell`, and give n / (n + 1) for each cell in view that has had n."""
    if tick == 0:
        visits[:] = 0
    visits[cell] += visits[cell] < 255
    side, reach = len(view), len(view) // 2
    for row in range(side):
        for column in range(side):
            floor = view[row, column] != Mark.WALL.value and view[row, column] != Mark.UNSEEN.value  # so on the map
            count = np.float32(visits[np.uintp(cell + floor * ((row - reach) * width + column - reach))] * floor)
            trail[np.uintp(row * side + column)] = count / (count + np.float32(1))
