"""Expectimax against a pack that moves together, and whose members never turn back.

The safe region lets each opponent take every way at once. In corridors that condemns every move alike, and so hides the
one that walks into a pincer. Here the robot answers each turn as it is taken, and there are few enough to try all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, kernel, signed
from skittish._random import GOLDEN
from skittish.dynamics.distances import DistanceCache, quickest_moves, ticks_between
from skittish.dynamics.opponents import whole_moves
from skittish.dynamics.tactics import ways_on, ways_toward
from skittish.lookahead.belief.tracks import Threats
from skittish.lookahead.scratch import per_thread
from skittish.lookahead.settings import PincerSettings
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, offset

MAX_PACK = 4

_TABLE_BITS = 14
_OPEN = -1.0  # in place of a risk that is not yet known
_PLY = np.dtype(  # a position, with the robot last among the `cells`
    [
        ("key", "u8"),
        ("cells", "i4", MAX_PACK + 1),
        ("headings", "i4", MAX_PACK + 1),
        ("untried", "f4", STAY + 1),  # the chance of each move; for the robot's, how promising it is
        ("weight", "f4"),  # the chance that the pack's moves lead here
        ("chance", "f4"),  # of the move that is being tried
        ("risk", "f4"),  # from the moves tried so far
    ],
    align=True,
)
_KNOWN = np.dtype([("key", "u8"), ("weight", "f4"), ("risk", "f4")])


class Chase(NamedTuple):
    """A question for the search, and room to answer it."""

    cache: DistanceCache
    to_go: NDArray[np.float64]
    finish: float  # getting within this of the goal ends the game
    pack: Threats  # each makes at most one move a tick
    settings: PincerSettings
    plies: NDArray[np.void]  # of _PLY: the stack
    known: NDArray[np.void]  # of _KNOWN: a hash table


def find_pack(threats: Threats, neighbours: int, settings: PincerSettings) -> Threats:
    """The nearest that can be searched against, if any of them may be one that never turns back; otherwise none."""
    if not (threats["keeps_going"] > (settings.plausible if neighbours == 4 else settings.suspected)).any():
        return threats[:0]
    seen = (threats["cell"] != NOWHERE) & (threats["unseen"] == 0)
    return threats.compress(seen & (threats["longest_stride"] <= 1) & (threats["harmless"] == 0))[:MAX_PACK]


def pincer_risks(
    cache: DistanceCache,
    to_go: NDArray[np.float64],
    finish: float,
    pack: Threats,
    robot: int,
    moves: int,
    settings: PincerSettings,
) -> NDArray[np.float64]:
    """For each move, the chance of being caught within the horizon under best play; inf if it is not among `moves`."""
    risks = np.full(STAY + 1, np.inf)
    room = _room_for(settings.horizon)
    while not _rate(Chase(cache, to_go, finish, pack, settings, *room), robot, moves, risks):
        settings = settings._replace(horizon=settings.horizon // 2)
    return risks


@per_thread
def _room_for(horizon: int) -> tuple[NDArray[np.void], NDArray[np.void]]:
    return np.zeros((horizon + 1) * (MAX_PACK + 1), _PLY), np.zeros(2**_TABLE_BITS, _KNOWN)


@kernel
def _rate(chase: Chase, robot: int, moves: int, risks: NDArray[np.float64]) -> bool:
    """False if it takes too many nodes."""
    root, size = chase.plies[0], len(chase.pack)
    root["weight"] = 1
    for i in range(len(chase.known)):
        chase.known[i]["key"] = 0
    for i in range(size):
        root["cells"][i], root["headings"][i] = chase.pack[i]["cell"], chase.pack[i]["heading"]
    for move in range(STAY + 1):
        if moves >> move & 1:
            root["cells"][size] = robot + offset(move, chase.cache.width)
            risks[move] = _risk(chase)
            if risks[move] == _OPEN:
                return False
    return True


@inlined
def _risk(chase: Chase) -> float:
    """Search depth-first from the root. _OPEN if that takes too many nodes."""
    plies, size, depth, risk = chase.plies, len(chase.pack), 0, _OPEN
    for _ in range(chase.settings.nodes):
        ply, mover = plies[depth], depth % (size + 1)
        if risk == _OPEN:
            risk = _open(chase, depth)
        else:  # it is a child's
            ply["risk"] = min(ply["risk"], risk) if mover == size else ply["risk"] + ply["chance"] * risk
            risk = _OPEN
        if risk == _OPEN:
            move = 0
            for other in range(STAY + 1):
                move = other if ply["untried"][other] > ply["untried"][move] else move
            if ply["untried"][move] > 0 and (mover < size or ply["risk"] * ply["weight"] > chase.settings.negligible):
                ply["chance"], ply["untried"][move] = ply["untried"][move], 0
                plies[depth + 1], depth = ply, depth + 1
                plies[depth]["weight"] *= 1 if mover == size else ply["chance"]
                plies[depth]["cells"][mover] += offset(move, chase.cache.width)
                plies[depth]["headings"][mover] = ply["headings"][mover] if move == STAY else move
                continue
            known = chase.known[ply["key"] >> np.uint64(64 - _TABLE_BITS)]
            known["key"], known["weight"], known["risk"], risk = ply["key"], ply["weight"], ply["risk"], ply["risk"]
        if not depth:
            return risk
        depth -= 1
    return _OPEN


@inlined
def _open(chase: Chase, depth: int) -> float:
    """A position's risk, if that is plain or known. Otherwise list its moves, and return _OPEN."""
    cache, ply, size = chase.cache, chase.plies[depth], len(chase.pack)
    mover, tick, robot = depth % (size + 1), depth // (size + 1), signed(ply["cells"][size])
    gap, left, key = _gap(chase, ply, robot), chase.settings.horizon - tick, np.uint64(depth + 1) * GOLDEN
    if gap == 0:
        return 1.0
    safe = (mover == size and gap >= left) or (mover == 0 and chase.to_go[robot] <= chase.finish)
    if safe or ply["weight"] < chase.settings.negligible:
        return 0.0
    for i in range(size + 1):
        key = (key + np.uint64(ply["cells"][i] << 4 | ply["headings"][i] * (i < size))) * GOLDEN
    known = chase.known[key >> np.uint64(64 - _TABLE_BITS)]
    if known["key"] == key and 2 * known["weight"] > ply["weight"]:  # a less likely one was searched less closely
        return float(known["risk"])
    ply["key"], ply["risk"] = key, mover == size
    for move in range(STAY + 1):
        ply["untried"][move] = 0
        if mover == size and (cache.exits[robot] | 1 << STAY) >> move & 1:
            ply["untried"][move] = _gap(chase, ply, robot + offset(move, cache.width)) + 1
    if mover < size:
        _list_turns(chase, ply, mover, tick)
    return _OPEN


@inlined
def _list_turns(chase: Chase, ply: np.void, mover: int, tick: int) -> None:
    """One that keeps going mostly turns toward the robot, by the walk or as the crow flies. Any other chases."""
    cache, member, noise = chase.cache, chase.pack[mover], chase.settings.noise
    cell, robot = signed(ply["cells"][mover]), signed(ply["cells"][len(chase.pack)])
    credit = member["top_credit"] + tick * member["top_speed"]
    too_far = ticks_between(cache, cell, robot) >= 2 * (chase.settings.horizon - tick)
    if too_far or whole_moves(credit + member["top_speed"]) == whole_moves(credit):
        ply["untried"][STAY] = 1
        return
    ways = ways_on(cache.exits[cell], signed(ply["headings"][mover]))
    onward = min(member["keeps_going"] / chase.settings.plausible, 1)
    _share(ply, ways, onward * noise)
    for as_crow_flies in range(2):
        _share(ply, ways_toward(cache, cell, ways, as_crow_flies, robot), onward * (1 - noise) / 2)
    _share(ply, quickest_moves(cache, cell, robot), 1 - onward)


@inlined
def _share(ply: np.void, moves: int, chance: float) -> None:
    each = chance / count_bits(np.uint64(moves))
    for move in range(STAY + 1):
        ply["untried"][move] += each if moves >> move & 1 else 0


@inlined
def _gap(chase: Chase, ply: np.void, cell: int) -> int:
    gap = len(chase.to_go)
    for i in range(len(chase.pack)):
        gap = min(gap, ticks_between(chase.cache, signed(ply["cells"][i]), cell))
    return gap
