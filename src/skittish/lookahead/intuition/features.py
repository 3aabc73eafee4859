"""A position as a row of numbers from about -1 to 1. They name no direction, so a turned map looks much the same."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, signed, subroutine
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents
from skittish.lookahead.intuition.ground import SLOWEST, Ground, claim, concede, squash, survey_room, survey_ways
from skittish.lookahead.intuition.traits import TRAITS
from skittish.world.moves import STAY, Cell, coordinates, shift

Row = NDArray[np.float32]  # [FEATURES]

_NEAREST = 4  # opponents that are described one by one, after the one that is first to the goal
_SITUATION, _SURVEY, _OPPONENT = 11, 23, 19 + TRAITS
FEATURES = _SITUATION + 2 * _SURVEY + (1 + _NEAREST) * _OPPONENT


@subroutine
def describe(
    atlas: Atlas, ground: Ground, robot: int, opponents: Opponents, traits: NDArray[np.float32], row: Row
) -> None:
    """Fill in `row`, with the robot to move. There must be an opponent, and a row of `traits` for each."""
    for i in range(FEATURES):
        row[i] = 0
    openness, nearest, keeper, ahead = claim(atlas, ground, robot), _ranked(ground, opponents, 0), 0, 0
    for i in range(len(opponents)):
        lead = _lead(ground, opponents[i], robot)
        keeper, ahead = i if lead > _lead(ground, opponents[keeper], robot) else keeper, ahead + (lead >= 0)
    left, to_goal = signed(ground.to_goal[robot]), _bearing(atlas, robot, atlas.goal)
    trip = squash(left, 4), squash(left, 20), _slant(to_goal), _moves(to_goal) / max(left, 1)
    doors = _doors(atlas, robot), _doors(atlas, atlas.goal)
    at = _write(row, 0, openness + trip + doors + (squash(ahead, 1.5), squash(ground.ridges[robot], 4)))

    for last in (False, True):  # first as if the nearest were not there, to tell what would be left if it were passed
        for i in range(len(opponents)):
            if (i == nearest) == last:
                concede(atlas, ground, opponents[i])
        if last or len(opponents) > 1:
            _write(row, at, survey_room(ground, atlas.width) + survey_ways(ground, robot))
        at += _SURVEY

    for place in range(1 + min(len(opponents), _NEAREST)):
        i = _ranked(ground, opponents, place - 1) if place else keeper
        at = _write(row, at, _portray(atlas, ground, opponents[i], robot, signed(opponents[nearest]["cell"])))
        for trait in range(TRAITS):
            row[at + trait] = traits[i, trait]
        at += TRAITS


@inlined
def _portray(atlas: Atlas, ground: Ground, opponent: np.void, robot: int, nearest: int) -> tuple[float, ...]:
    """How an opponent stands to the robot, to the goal, and to the `nearest` opponent."""
    cell, speed, credit = signed(opponent["cell"]), max(opponent["speed"], SLOWEST), opponent["credit"]
    gap, line = max(signed(ground.to_robot[cell]), 1), _bearing(atlas, robot, cell)
    pace = 1.0, 2 * min(speed, 1.5) - 1.6, credit - 0.5, _cosine(line, shift(signed(opponent["heading"])))
    reach = 2 / max(gap, 1.5), 8 / (gap + 6), max(1 - (gap - credit) / speed / 5, 0.0), _slant(line)
    home, lead = signed(ground.to_goal[cell]), _lead(ground, opponent, robot)
    start = ground.to_goal[robot] - home
    race = squash(lead, 1.5), squash(lead, 8), squash(start, 3), squash(home, 3), squash(max(gap - start, 0), 2)
    sides = _cosine(line, _bearing(atlas, robot, atlas.goal)), _cosine(line, _bearing(atlas, robot, nearest))
    spread = min(ticks_between(atlas, cell, nearest) / (gap + ground.to_robot[nearest]), 1.0)
    walls = 1 - min(_moves(line) / gap, 1.0), _doors(atlas, cell), _slant(_bearing(atlas, cell, atlas.goal))
    return pace + reach + race + sides + walls + (spread,)


@subroutine
def _ranked(ground: Ground, opponents: Opponents, rank: int) -> int:
    """The opponent that has `rank` others nearer to the robot."""
    for i in range(len(opponents)):
        gap, nearer = ground.to_robot[opponents[i]["cell"]], 0
        for j in range(len(opponents)):
            nearer += ground.to_robot[opponents[j]["cell"]] < gap + (j < i)
        if nearer == rank:
            break
    return i


@inlined
def _lead(ground: Ground, opponent: np.void, robot: int) -> float:
    """The ticks by which an opponent could be first to the goal."""
    moves = ground.to_goal[opponent["cell"]] - opponent["credit"]
    return float(ground.to_goal[robot] - moves / max(opponent["speed"], SLOWEST))


@inlined
def _doors(atlas: Atlas, cell: int) -> float:
    return signed(count_bits(np.uint64(atlas.exits[cell]))) / STAY


@inlined
def _bearing(atlas: Atlas, cell: int, target: int) -> Cell:
    (x, y), (target_x, target_y) = coordinates(cell, atlas.width), coordinates(target, atlas.width)
    return target_x - x, target_y - y


@inlined
def _moves(line: Cell) -> int:
    return max(abs(line[0]), abs(line[1]))


@inlined
def _slant(line: Cell) -> float:
    """0 along a row or a column, where there are many quickest ways; 1 along a diagonal, where there is one."""
    return min(abs(line[0]), abs(line[1])) / max(_moves(line), 1)


@inlined
def _cosine(one: Cell, other: Cell) -> float:
    (a, b), (c, d) = one, other
    return (a * c + b * d) / math.sqrt(max((a * a + b * b) * (c * c + d * d), 1))


@inlined
def _write(row: Row, at: int, values: tuple[float, ...]) -> int:
    for i in range(len(values)):
        row[at + i] = values[i]
    return at + len(values)
