"""How an opponent picks its next move."""

from enum import IntEnum

import numpy as np

from skittish._jit import inlined, signed, subroutine
from skittish._random import Stream, below, uniform
from skittish.dynamics.atlas import Atlas, move_goalward, move_toward, ticks_between
from skittish.world.moves import STAY, allows, follow, offset, shift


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


@inlined
def choose_move(
    atlas: Atlas, opponent: np.void, tactic: int, amount: int, robot: int, heading: int, stream: Stream
) -> int:
    """The move that a tactic makes, against a robot whose last move was `heading`."""
    cell = signed(opponent["cell"])
    exits = atlas.exits[np.uintp(cell)]
    if tactic == Tactic.WAIT:
        return STAY
    if tactic == Tactic.WANDER:
        return _any_move(exits | 1 << STAY, stream)
    if tactic == Tactic.CRUISE:
        move = signed(opponent["heading"])
        return move if allows(exits, move) else move ^ 2 if allows(exits, move ^ 2) else STAY
    if tactic == Tactic.GUARD:
        return move_goalward(atlas, cell) if atlas.to_goal[np.uintp(cell)] > amount else STAY
    if tactic == Tactic.BEELINE:
        return _beeline(exits, cell % atlas.width - robot % atlas.width, cell // atlas.width - robot // atlas.width)
    if tactic == Tactic.STALK:
        return _stalk(atlas, cell, amount, robot)
    target = _target(atlas, opponent, tactic, amount, robot, heading)
    move = move_toward(atlas, cell, target)
    if opponent["slack"] > 0 and uniform(stream) < opponent["slack"]:
        return _any_move_toward(atlas, cell, target, stream)
    return move


@inlined
def _target(atlas: Atlas, opponent: np.void, tactic: int, amount: int, robot: int, heading: int) -> int:
    if tactic == Tactic.CHASE:
        return robot
    if tactic == Tactic.RETURN:
        return signed(opponent["post"])
    cell, target = signed(opponent["cell"]), robot
    if tactic == Tactic.INTERCEPT:
        amount = min(amount, ticks_between(atlas, cell, robot) // 2)
    elif tactic == Tactic.BLOCK:
        amount = min(amount, signed(atlas.to_goal[np.uintp(robot)]) // 2)
    for ahead in range(amount):
        if tactic == Tactic.AMBUSH:
            target = follow(target, atlas.exits[np.uintp(target)], heading, atlas.width)
        elif tactic == Tactic.CUT_OFF and ticks_between(atlas, target, cell) <= (ahead + 1) * opponent["speed"]:
            break
        else:
            target += offset(move_goalward(atlas, target), atlas.width)
    return target


@inlined
def _any_move(moves: int, stream: Stream) -> int:
    """One of the moves whose bits are set. There must be one."""
    move = below(stream, STAY + 1)
    while not moves >> move & 1:
        move = below(stream, STAY + 1)
    return move


@inlined
def _any_move_toward(atlas: Atlas, cell: int, target: int, stream: Stream) -> int:
    """A first move of any quickest way, once `move_toward` has filled the target's page."""
    ticks, nearer = atlas.ticks[atlas.page_of[target]], 0
    for move in range(STAY):
        nearer |= (ticks[follow(cell, atlas.exits[cell], move, atlas.width)] < ticks[cell]) << move
    return _any_move(nearer, stream) if nearer else STAY


@subroutine
def _stalk(atlas: Atlas, cell: int, amount: int, robot: int) -> int:
    straightest = move_toward(atlas, cell, robot)
    if ticks_between(atlas, cell, robot) <= 1:
        return straightest
    best, lowest = straightest, np.inf
    for move in range(STAY + 1):
        onward = follow(cell, atlas.exits[np.uintp(cell)], move, atlas.width)
        score = 10 * ticks_between(atlas, onward, robot) + amount * atlas.to_goal[onward] + 0.5 * (move != straightest)
        if score < lowest and (onward != cell or move == STAY):
            best, lowest = move, score
    return best


@inlined
def _beeline(exits: int, away_x: int, away_y: int) -> int:
    best, nearest = STAY, away_x * away_x + away_y * away_y
    for move in range(STAY):
        dx, dy = shift(move)
        line = (away_x + dx) ** 2 + (away_y + dy) ** 2
        if allows(exits, move) and line < nearest:
            best, nearest = move, line
    return best
