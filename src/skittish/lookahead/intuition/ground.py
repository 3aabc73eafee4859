"""The ground that the robot holds: the cells that it is nearer to, in ticks, than any opponent.

These loops visit every cell. They keep to 16 bits and have no branches, so that 32 cells take one instruction.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, short, signed, subroutine
from skittish.dynamics.atlas import Atlas, move_goalward, whole_page
from skittish.world.moves import coordinates, follow, offset

Layer = NDArray[np.int16]  # [cells, and some to spare]

SLOWEST = 0.3  # a slower opponent counts as this fast, or margins would overflow

_TICK = 32  # units of margin
_REMOTE = 255  # moves; anything further counts as this far, and is nobody's ground
_AMPLE, _HOPELESS = 50 * _TICK, -500 * _TICK
_RIDGE, _HIGH_RIDGE = 3, 6


class Ground(NamedTuple):
    """A few numbers for each cell. The first three last as long as the map and the goal do."""

    to_goal: Layer
    eastward: Layer  # 1 where a move east is legal
    ridges: Layer  # how far apart the ways to the goal run, from here and from a cell beside it
    to_robot: Layer
    margins: Layer  # by how much the robot would be there first


def new_ground(atlas: Atlas) -> Ground:
    cells = len(atlas.exits)
    room = cells + -cells % 64  # whole vectors
    to_goal, eastward, ridges = np.zeros((3, room), np.int16)
    to_goal[:cells], eastward[:cells] = np.minimum(atlas.to_goal, 2**13), atlas.exits & 1
    _find_ridges(atlas, ridges, np.empty((4, cells), np.int32))
    margins = np.full(room + atlas.width + 1, _HOPELESS, np.int16)  # a survey looks a row beyond each cell
    return Ground(to_goal, eastward, ridges, np.full(room, _REMOTE, np.int16), margins)


@kernel
def _find_ridges(atlas: Atlas, ridges: Layer, ahead: NDArray[np.int32]) -> None:
    """A robot that is followed to a ridge can leave by its other side, and so be first to the goal.

    `ahead` is room for where each cell's way has got to after 1, 2, 4 and 8 moves.
    """
    cells, width = len(atlas.exits), atlas.width
    for cell in range(cells):
        ahead[0, cell] = cell + offset(move_goalward(atlas, cell), width)
    for leap in range(1, len(ahead)):
        for cell in range(cells):
            ahead[leap, cell] = ahead[leap - 1, ahead[leap - 1, cell]]
        for cell in range(cells):
            x, y = coordinates(signed(ahead[leap, cell]), width)
            for move in range(2):
                beside = follow(cell, atlas.exits[cell], move, width)
                other_x, other_y = coordinates(signed(ahead[leap, beside]), width)
                apart = max(abs(x - other_x), abs(y - other_y)) + 2 - leap  # sooner counts for more
                ridges[cell], ridges[beside] = max(ridges[cell], apart), max(ridges[beside], apart)


@inlined
def claim(atlas: Atlas, ground: Ground, robot: int) -> tuple[float, float, float]:
    """Give the robot all that it can reach. Returns how open the map is within 2, 5 and 10 moves."""
    ticks, to_robot, margins = atlas.ticks[whole_page(atlas, robot)], ground.to_robot, ground.margins
    for cell in range(len(ticks)):
        to_robot[cell] = moves = _clip(ticks[cell])
        margins[cell] = short(_AMPLE if moves < _REMOTE else _HOPELESS)
    close = near = around = short(0)
    for cell in range(len(to_robot)):
        moves = to_robot[cell]
        close, near, around = short(close + (moves <= 2)), short(near + (moves <= 5)), short(around + (moves <= 10))
    return close / 25, near / 100, around / 300


@inlined
def concede(atlas: Atlas, ground: Ground, opponent: np.void) -> None:
    """Lower the margins for one more opponent."""
    ticks, to_robot, margins = atlas.ticks[whole_page(atlas, signed(opponent["cell"]))], ground.to_robot, ground.margins
    stride = short(_TICK / max(opponent["speed"], SLOWEST))
    head_start = short(opponent["credit"] * stride)
    for cell in range(len(ticks)):
        margins[cell] = min(margins[cell], short(_clip(ticks[cell]) * stride - head_start - _TICK * to_robot[cell]))


@subroutine
def survey_room(ground: Ground, width: int) -> tuple[float, ...]:
    """How much ground the robot holds, how far it could run, by what margin, and round how many obstacles."""
    margins, none, lowest = ground.margins, short(0), short(-_AMPLE)
    east, south, south_east = margins[1:], margins[width:], margins[width + 1 :]
    next_door = close = near = area = depth = lasts = euler = none
    soon = later = late = lowest
    for cell in range(len(ground.to_robot)):
        moves, margin = ground.to_robot[cell], margins[cell]
        held, below = margin > none, south[cell] > none
        safely = moves if held else short(_REMOTE)
        next_door, close = short(next_door + (safely <= 1)), short(close + (safely <= 2))
        near, area = short(near + (safely <= 5)), short(area + held)
        depth, lasts = max(depth, moves if held else none), max(lasts, short(margin + _TICK * moves) if held else none)
        soon, later = max(soon, margin if moves >= 3 else lowest), max(later, margin if moves >= 6 else lowest)
        late = max(late, margin if moves >= 12 else lowest)
        # Cells, less the edges between them, plus the squares between those: 1 less than that is the holes.
        joined, square = held & (east[cell] > none) & (ground.eastward[cell] > none), below & (south_east[cell] > none)
        euler = short(euler + short(held & ~below) - short(joined & ~square))
    sizes = next_door / 6, close / 15, near / 50, squash(area, 60), squash(area, 300), squash(1 - euler, 1.5)
    runs = squash(depth, 8), squash(lasts, 5 * _TICK), squash(lasts, 20 * _TICK)
    return sizes + runs + (squash(soon, 2.5 * _TICK), squash(later, 3 * _TICK), squash(late, 4 * _TICK))


@subroutine
def survey_ways(ground: Ground, robot: int) -> tuple[float, ...]:
    """How much nearer to the goal the robot could get, at several margins; and how soon it could be on a ridge."""
    left, remote, lowest = ground.to_goal[robot], short(_REMOTE), short(-_AMPLE)
    easily = just = nearly = to_ridge = to_high_ridge = remote
    step = stride = on_ridge = on_high_ridge = lowest
    for cell in range(len(ground.to_robot)):
        margin, further, ridge = ground.margins[cell], short(ground.to_goal[cell] - left), ground.ridges[cell]
        safely = ground.to_robot[cell] if margin > 0 else remote
        easily = min(easily, further if margin > 3 * _TICK else remote)
        just = min(just, further if margin > 0 else remote)
        nearly = min(nearly, further if margin > -2 * _TICK else remote)
        step, stride = max(step, margin if further <= -3 else lowest), max(stride, margin if further <= -8 else lowest)
        to_ridge = min(to_ridge, safely if ridge >= _RIDGE else remote)
        to_high_ridge = min(to_high_ridge, safely if ridge >= _HIGH_RIDGE else remote)
        on_ridge = max(on_ridge, margin if ridge >= _RIDGE else lowest)
        on_high_ridge = max(on_high_ridge, margin if ridge >= _HIGH_RIDGE else lowest)
    gains = squash(easily, 6), squash(just, 6), squash(nearly, 8), squash(left + just, 3), squash(left + nearly, 3)
    ridges = squash(to_ridge, 5), squash(to_high_ridge, 8), squash(on_ridge, 2.5 * _TICK)
    return gains + ridges + (squash(on_high_ridge, 3 * _TICK), squash(step, 2.5 * _TICK), squash(stride, 3 * _TICK))


@inlined
def squash(value: float, scale: float) -> float:
    """From -1 to 1, and half way there at `scale`."""
    return value / (abs(value) + scale)


@inlined
def _clip(ticks: np.uint16) -> int:
    return short(min(ticks, np.uint16(_REMOTE)))
