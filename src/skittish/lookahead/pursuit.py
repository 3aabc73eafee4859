"""Minimax against a pack that chooses its moves together, and whose members never turn back.

The safe region lets each opponent take every way at once. In corridors that condemns every move alike, and so hides the
one that walks into a pincer. Here the robot answers each choice as it is made, and there are few enough to try all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish._random import GOLDEN
from skittish.dynamics.distances import DistanceCache, quickest_moves, ticks_between
from skittish.dynamics.opponents import Opponents, whole_moves
from skittish.dynamics.tactics import Tactic, ways_on
from skittish.lookahead.scratch import per_thread
from skittish.world.moves import STAY, offset

MAX_PACK = 4
_MOST_NODES = 20_000  # for one question. A pincer that takes more to prove goes unseen.
_TABLE_BITS = 12
_UNDECIDED = -1

# A position, with the robot last among the `cells`.
_PLY = np.dtype(
    [("key", "u8"), ("untried", "i8"), ("cells", "i4", MAX_PACK + 1), ("headings", "i4", MAX_PACK + 1)], align=True
)


class Stack(NamedTuple):
    """Room for a depth-first search."""

    plies: NDArray[np.void]  # of _PLY
    table: NDArray[np.uint64]  # the keys of decided positions, with the verdict in the lowest bit


@per_thread
def stack_for(horizon: int) -> Stack:
    return Stack(np.zeros((horizon + 1) * (MAX_PACK + 1), _PLY), np.zeros(2**_TABLE_BITS, np.uint64))


@subroutine
def escapes(
    cache: DistanceCache,
    to_go: NDArray[np.float64],
    finish: float,
    pack: Opponents,
    robot: int,
    horizon: int,
    stack: Stack,
) -> bool:
    """Whether a robot that has just stepped onto a cell can last `horizon` ticks, or get within `finish` of the goal.

    Each member makes at most one move a tick: any way on, or if its tactic is CHASE any quickest way to the robot.
    """
    plies, size = stack.plies, len(pack)
    stack.table[:] = 0
    for i in range(size):
        plies[0]["cells"][i], plies[0]["headings"][i] = pack[i]["cell"], pack[i]["heading"]
    plies[0]["cells"][size], depth = robot, 0
    verdict = _open(cache, to_go, finish, pack, 0, horizon, stack)
    for _ in range(_MOST_NODES):
        ply, mover = plies[depth], depth % (size + 1)
        if verdict == _UNDECIDED:
            move, child = _next_move(cache, ply, mover, size), plies[depth + 1]
            ply["untried"] &= ~(1 << move)
            plies[depth + 1], depth = ply, depth + 1
            if move != STAY:
                child["cells"][mover] += offset(move, cache.width)
                child["headings"][mover] = move
            verdict = _open(cache, to_go, finish, pack, depth, horizon, stack)
        elif depth:
            if mover == size:
                stack.table[ply["key"] >> np.uint64(64 - _TABLE_BITS)] = ply["key"] | np.uint64(verdict)
            depth -= 1
            if plies[depth]["untried"] and verdict != (depth % (size + 1) == size):  # its mover would like another
                verdict = _UNDECIDED
        else:
            break
    return verdict != 0 or depth > 0


@inlined
def _open(
    cache: DistanceCache,
    to_go: NDArray[np.float64],
    finish: float,
    pack: Opponents,
    depth: int,
    horizon: int,
    stack: Stack,
) -> int:
    """List a position's moves. Returns 1 if the robot plainly escapes, 0 if it is caught, and otherwise _UNDECIDED."""
    ply, size = stack.plies[depth], len(pack)
    cells, mover, tick = ply["cells"], depth % (size + 1), depth // (size + 1)
    robot, left, key = signed(cells[size]), horizon - tick, np.uint64(depth) * GOLDEN
    for i in range(size + 1):
        key = (key + np.uint64(cells[i] << 4 | ply["headings"][i] * (i < size))) * GOLDEN
    ply["key"], gap = key & ~np.uint64(1), _gap(cache, ply, size, robot)
    if gap == 0:
        return 0
    if (mover == size and gap >= left) or (mover == 0 and to_go[robot] <= finish):
        return 1
    if mover == size:
        ply["untried"], known = cache.exits[robot] | 1 << STAY, stack.table[key >> np.uint64(64 - _TABLE_BITS)]
        return signed(known & np.uint64(1)) if known & ~np.uint64(1) == ply["key"] else _UNDECIDED
    member, cell = pack[mover], signed(cells[mover])
    credit = member["credit"] + tick * member["speed"]
    moving = (
        whole_moves(credit + member["speed"]) > whole_moves(credit) and ticks_between(cache, cell, robot) < 2 * left
    )
    ply["untried"] = ways_on(cache.exits[cell], signed(ply["headings"][mover])) if moving else 1 << STAY
    if moving and member["tactic"] == Tactic.CHASE:
        ply["untried"] = quickest_moves(cache, cell, robot)
    return _UNDECIDED


@inlined
def _gap(cache: DistanceCache, ply: np.void, size: int, cell: int) -> int:
    gap = len(cache.exits)
    for i in range(size):
        gap = min(gap, ticks_between(cache, signed(ply["cells"][i]), cell))
    return gap


@inlined
def _next_move(cache: DistanceCache, ply: np.void, mover: int, size: int) -> int:
    """The most promising of the untried moves: the robot's away from the pack, and a member's toward the robot."""
    best, highest, robot = STAY, -np.inf, signed(ply["cells"][size])
    for move in range(STAY + 1):
        if ply["untried"] >> move & 1:
            cell = ply["cells"][mover] + offset(move, cache.width)
            promise = _gap(cache, ply, size, cell) if mover == size else -ticks_between(cache, cell, robot)
            if promise > highest:
                best, highest = move, promise
    return best
