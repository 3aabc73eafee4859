"""How an opponent picks its next move."""

from enum import IntEnum

import numpy as np

from skittish._jit import inlined, signed, subroutine
from skittish._random import Stream, below, uniform
from skittish.dynamics.distances import (
    DistanceCache,
    is_within,
    move_goalward,
    move_toward,
    quickest_moves,
    ticks_between,
)
from skittish.world.fields import FAR
from skittish.world.moves import STAY, allows, coordinates, follow, offset, shift
from skittish.world.sight import along_line, in_range


class Tactic(IntEnum):
    """Some tactics take an `amount`, in moves."""

    WAIT = 0
    WANDER = 1  # any legal move
    CRUISE = 2  # straight on, and back from a wall
    RETURN = 3  # to its post
    GUARD = 4  # to within `amount` of the goal
    CHASE = 5  # the quickest way to the robot
    BEELINE = 6  # toward the robot as the crow flies, blind to walls
    INTERCEPT = 7  # to the robot's route, ahead by half their distance and at most `amount`
    LEAD = 8  # to the robot's route, `amount` ahead
    CUT_OFF = 9  # to the first cell of the robot's route that it can reach in time, at most `amount` ahead
    AMBUSH = 10  # to where the robot will be after `amount` more moves like its last
    STALK = 11  # toward the robot and the goal at once, giving the goal `amount` tenths of the robot's weight
    BLOCK = 12  # to the middle of the robot's route, at most `amount` ahead
    SEEK = 13  # to the robot if it is in sight within `amount` cells; else to where it last was, and casts about there
    # These keep going: they never stand, and turn back only at a dead end.
    ROAM = 14  # any way on
    PROWL = 15  # the way on that is nearest to the robot: in moves, or with an `amount` as the crow flies


@inlined
def choose_move(
    cache: DistanceCache, opponent: np.void, tactic: int, amount: int, robot: int, heading: int, stream: Stream
) -> int:
    """The move that a tactic makes, against a robot whose last move was `heading`."""
    cell = signed(opponent["cell"])
    exits = cache.exits[np.uintp(cell)]
    if tactic == Tactic.WAIT:
        return STAY
    if tactic == Tactic.WANDER:
        return _any_move(exits | 1 << STAY, stream)
    if tactic == Tactic.CRUISE:
        move = signed(opponent["heading"])
        return move if allows(exits, move) else move ^ 2 if allows(exits, move ^ 2) else STAY
    if tactic == Tactic.ROAM:
        return _any_move(ways_on(exits, signed(opponent["heading"])), stream)
    if tactic == Tactic.PROWL:
        ways = ways_toward(cache, cell, ways_on(exits, signed(opponent["heading"])), amount, robot)
        return _any_move(ways, stream) if _strays(opponent, stream) else _straightest(cache, cell, ways, robot)
    if tactic == Tactic.SEEK:
        return _seek(cache, opponent, amount, robot, stream)
    if tactic == Tactic.GUARD:
        return move_goalward(cache, cell) if cache.to_goal[np.uintp(cell)] > amount else STAY
    if tactic == Tactic.BEELINE:
        return _straightest(cache, cell, exits | 1 << STAY, robot)
    if tactic == Tactic.STALK:
        return _stalk(cache, cell, amount, robot)
    target = _target(cache, opponent, tactic, amount, robot, heading)
    move = move_toward(cache, cell, target)
    if _strays(opponent, stream):
        quickest = quickest_moves(cache, cell, target)
        return _any_move(quickest, stream) if quickest else STAY
    return move


@inlined
def ways_on(exits: int, heading: int) -> int:
    """A bit for each move that is open to something that keeps going."""
    onward = signed(exits) & ~(1 << (heading ^ 2))
    return onward if onward else signed(exits) if exits else 1 << STAY


@subroutine
def sees(cache: DistanceCache, cell: int, target: int, sight: int) -> bool:
    """Whether `target` is within `sight` cells, along a line of cells that can be walked on."""
    (x, y), (to_x, to_y) = coordinates(cell, cache.width), coordinates(target, cache.width)
    dx, dy = to_x - x, to_y - y
    steps, step = max(abs(dx), abs(dy)), 1
    if not in_range(dx, dy, sight):
        return False
    while step < steps and cache.exits[cell + along_line(dy, step, steps) * cache.width + along_line(dx, step, steps)]:
        step += 1
    return step >= steps


@inlined
def _target(cache: DistanceCache, opponent: np.void, tactic: int, amount: int, robot: int, heading: int) -> int:
    if tactic == Tactic.CHASE:
        return robot
    if tactic == Tactic.RETURN:
        return signed(opponent["post"])
    cell, target = signed(opponent["cell"]), robot
    if tactic == Tactic.INTERCEPT:
        amount = min(amount, ticks_between(cache, cell, robot) // 2)
    elif tactic == Tactic.BLOCK:
        amount = min(amount, signed(cache.to_goal[np.uintp(robot)]) // 2)
    for ahead in range(amount):
        if tactic == Tactic.AMBUSH:
            target = follow(target, cache.exits[np.uintp(target)], heading, cache.width)
        elif tactic == Tactic.CUT_OFF and is_within(cache, target, cell, (ahead + 1) * opponent["speed"]):
            break
        else:
            target += offset(move_goalward(cache, target), cache.width)
    return target


@inlined
def _any_move(moves: int, stream: Stream) -> int:
    """One of the moves whose bits are set. There must be one."""
    move = below(stream, STAY + 1)
    while not moves >> move & 1:
        move = below(stream, STAY + 1)
    return move


@subroutine
def _seek(cache: DistanceCache, opponent: np.void, sight: int, robot: int, stream: Stream) -> int:
    """Its post is where it last saw the robot. Once there, it looks round or steps at random, and its post follows."""
    cell = signed(opponent["cell"])
    if sees(cache, cell, robot, sight):
        opponent["post"] = robot
    elif cell == opponent["post"]:
        move = _any_move(cache.exits[cell] | 1 << STAY, stream) if below(stream, 2) else STAY
        opponent["post"] += offset(move, cache.width)
        return move
    return move_toward(cache, cell, signed(opponent["post"]))


@subroutine
def ways_toward(cache: DistanceCache, cell: int, moves: int, as_crow_flies: int, robot: int) -> int:
    """Those of the `moves` that end nearest to the robot: in moves, or in rows and columns with no regard to walls."""
    best, nearest, (robot_x, robot_y) = 0, FAR, coordinates(robot, cache.width)
    for move in range(STAY + 1):
        if moves >> move & 1:
            onward = cell + offset(move, cache.width)
            x, y = coordinates(onward, cache.width)
            gap = abs(x - robot_x) + abs(y - robot_y) if as_crow_flies else ticks_between(cache, onward, robot)
            if gap <= nearest:
                best, nearest = best * (gap == nearest) | 1 << move, gap
    return best


@subroutine
def _stalk(cache: DistanceCache, cell: int, amount: int, robot: int) -> int:
    straightest = move_toward(cache, cell, robot)
    if ticks_between(cache, cell, robot) <= 1:
        return straightest
    best, lowest = straightest, np.inf
    for move in range(STAY + 1):
        onward = follow(cell, cache.exits[np.uintp(cell)], move, cache.width)
        score = 10 * ticks_between(cache, onward, robot) + amount * cache.to_goal[onward] + 0.5 * (move != straightest)
        if score < lowest and (onward != cell or move == STAY):
            best, lowest = move, score
    return best


@subroutine
def _straightest(cache: DistanceCache, cell: int, moves: int, target: int) -> int:
    """The one of the `moves` that ends nearest to `target` in a straight line."""
    (x, y), (to_x, to_y) = coordinates(cell, cache.width), coordinates(target, cache.width)
    best, nearest = STAY, (x - to_x) ** 2 + (y - to_y) ** 2 if moves >> STAY else FAR
    for move in range(STAY):
        dx, dy = shift(move)
        line = (x + dx - to_x) ** 2 + (y + dy - to_y) ** 2
        if moves >> move & 1 and line < nearest:
            best, nearest = move, line
    return best


@inlined
def _strays(opponent: np.void, stream: Stream) -> bool:
    """Whether it takes any of its best moves this time, rather than the straightest."""
    return bool(opponent["slack"] > 0 and uniform(stream) < opponent["slack"])
