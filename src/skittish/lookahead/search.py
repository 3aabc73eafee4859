"""Finds a plan in one imagined world, by best-first search over where the robot and the opponents would all be.

The search gets bored: each time it returns to a cell with the opponents on the same sides of it, that costs more. So it
spreads out, and finds the long ways round that leave a pursuer behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, kernel, signed
from skittish._random import GOLDEN, Stream
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import whole_moves
from skittish.lookahead.imagination import Aim, Cast, flooding_work, risk_at, survives
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, offset
from skittish.world.routes import Path

MAX_CAST = 8
HORIZON = 250  # ticks

# Costs, where one tick of distance from the goal costs 1.
_TICK, _TURN = 0.1, 0.3
_HEMMED = 0.25  # for each move that a wall denies, as it leaves less room to dodge
_TICK_OF_TAIL = -8.0  # once past the finish, the search dives for depth
_BARRED = 20.0  # while any opponent is as near to the goal as the robot
_BLOCKER, _LEAD, _LONGEST_LEAD = 6.0, 3.0, 16  # for each such opponent, and for each tick of its lead
_RISK = 2.5  # for each unit of risk and of caution
_FAR_OFF = 8  # moves, beyond which an opponent counts as on another side of the robot

_STEPS = 4  # priorities to one unit of cost
_PRIORITIES, _NODES, _TABLE = 2**12, 2**14, 2**16
_NODE = np.dtype(
    [
        ("parent", "i4"),
        ("cost", "f4"),
        ("outlook", "f4"),  # what the opponents add to the cost still to come
        ("sides", "u4"),  # a hash of which sides of the robot they are on
        ("cell", "u2"),
        ("tick", "u1"),
        ("move", "u1"),
        ("done", "i1"),  # ticks since the finish, or -1
        ("cells", "u2", MAX_CAST),
        ("headings", "u1", MAX_CAST),
    ],
    align=True,
)
_OFFER = np.dtype([("next", "i4"), ("parent", "u2"), ("move", "u1"), ("visits", "u1")], align=True)


class Style(NamedTuple):
    """What sets one search apart from the next, so that they find different plans."""

    caution: float  # the cost of passing close to an unpredictable opponent
    boredom: float  # the cost of each earlier imagined visit
    restlessness: float  # the cost of each recent real visit
    whim: int  # seeds a small cost on each cell, which decides among nearly equal ways; 0 for none
    haste: float  # the share of their speed at which the opponents are imagined


class Tree(NamedTuple):
    """Room for a search. A move is only *offered* at first, and imagined when it comes to the front of the queue."""

    nodes: NDArray[np.void]  # of _NODE
    offers: NDArray[np.void]  # of _OFFER
    queue: NDArray[np.int32]  # [priorities]: the head of a list of offers
    visits: NDArray[np.uint8]  # a hash table: how often a cell has been reached with these sides
    states: NDArray[np.uint16]  # a hash table of the joint positions reached
    dullness: NDArray[np.float32]  # [cells]: a fading count of the robot's real visits
    found: Path  # [HORIZON]: the plan


def new_tree(dullness: NDArray[np.float32]) -> Tree:
    nodes, offers = np.empty(_NODES, _NODE), np.empty(_NODES * (STAY + 1), _OFFER)
    tables = np.empty(_PRIORITIES, np.int32), np.empty(_TABLE, np.uint8), np.empty(_TABLE, np.uint16)
    return Tree(nodes, offers, *tables, dullness, np.empty(HORIZON, np.int32))


@kernel
def find_plan(
    atlas: Atlas,
    cast: Cast,
    world: int,
    robot: int,
    first_moves: int,
    aim: Aim,
    style: Style,
    budget: int,
    tree: Tree,
    stream: Stream,
) -> tuple[int, int]:
    """Write a plan that meets the aim into `tree.found`. Returns its length, 0 if none was found, and the work done.

    `first_moves` has a bit for each move that may come first.
    """
    nodes, queue, flooded = tree.nodes, tree.queue, atlas.ledger[0]["flooded"]
    _plant(atlas, cast, world, robot, aim, style, tree)
    floor = _PRIORITIES // 4 - (_STEPS * (atlas.to_goal[robot] - aim.finish) if nodes[0]["done"] < 0 else 0)
    count, offered, front, work, fresh = 1, 0, _PRIORITIES, 100, True
    while count < _NODES and work + flooding_work(atlas, flooded) < budget:
        if fresh:
            node = nodes[count - 1]
            moves = first_moves if count == 1 else atlas.exits[np.uintp(node["cell"])] | 1 << STAY
            for move in range(STAY + 1 if node["tick"] < HORIZON else 0):
                if moves >> move & 1:
                    cell = node["cell"] + offset(move, atlas.width)
                    offer, visits = tree.offers[offered], tree.visits[_slot(cell, node)]
                    priority = floor + int(
                        _STEPS * (_promise(atlas, node, move, cell, aim, style) + style.boredom * visits)
                    )
                    priority = min(max(priority, 0), _PRIORITIES - 1)
                    offer["next"], offer["parent"], offer["move"], offer["visits"] = (
                        queue[priority],
                        count - 1,
                        move,
                        visits,
                    )
                    queue[priority], offered, front = offered, offered + 1, min(front, priority)

        while front < _PRIORITIES and queue[front] == NOWHERE:
            front += 1
        if front == _PRIORITIES:
            break
        taken = queue[front]
        offer = tree.offers[taken]
        queue[front], parent, fresh, work = offer["next"], nodes[offer["parent"]], False, work + 1
        slot = _slot(parent["cell"] + offset(signed(offer["move"]), atlas.width), parent)
        if tree.visits[slot] > offer["visits"]:  # the place has grown duller since the offer was made
            later = front + int(_STEPS * style.boredom * (signed(tree.visits[slot]) - offer["visits"]))
            later = min(later, _PRIORITIES - 1)
            offer["next"], offer["visits"], queue[later] = queue[later], tree.visits[slot], taken
            continue

        work += 2 * len(cast.puppets)
        fresh = _grow(atlas, cast, offer, nodes[count], aim, style, tree, stream)
        if fresh:
            tree.visits[slot], count, work = min(tree.visits[slot] + 1, 255), count + 1, work + 3
            if nodes[count - 1]["done"] >= aim.tail:
                return _retrace(nodes, count - 1, tree.found), work + flooding_work(atlas, flooded)
    return 0, work + flooding_work(atlas, flooded)


@inlined
def _plant(atlas: Atlas, cast: Cast, world: int, robot: int, aim: Aim, style: Style, tree: Tree) -> None:
    tree.queue[:], tree.visits[:], tree.states[:] = NOWHERE, 0, 0
    root = tree.nodes[0]
    root["cost"] = root["outlook"] = root["sides"] = root["tick"] = 0
    root["cell"], root["move"], root["done"] = robot, STAY, 0 if aim.tail and atlas.to_goal[robot] <= aim.finish else -1
    for i in range(len(cast.puppets)):
        cast.puppets[i] = cast.worlds[world, i]
        puppet = cast.puppets[i]
        puppet["noise"] = puppet["slack"] = 0  # or the search would find the branches in which the dice are kind
        puppet["speed"] *= style.haste
        root["cells"][i], root["headings"][i] = puppet["cell"], puppet["heading"]


@inlined
def _slot(cell: int, node: np.void) -> np.uintp:
    return np.uintp((cell + node["sides"]) & (_TABLE - 1))


@inlined
def _promise(atlas: Atlas, node: np.void, move: int, cell: int, aim: Aim, style: Style) -> float:
    """A guess at the whole cost of going on from `node` by `move`, made before imagining the opponents' answer."""
    left = atlas.to_goal[np.uintp(cell)] - aim.finish if node["done"] < 0 else _TICK_OF_TAIL * node["done"]
    whim = (cell * style.whim >> 30 & 3) / _STEPS
    return float(node["cost"] + node["outlook"] + left + _TURN * (move != node["move"]) + whim)


@inlined
def _grow(
    atlas: Atlas, cast: Cast, offer: np.void, node: np.void, aim: Aim, style: Style, tree: Tree, stream: Stream
) -> bool:
    """Imagine an offered move into `node`. False if it is unsafe, or leads where the search has already been."""
    parent, move = tree.nodes[offer["parent"]], signed(offer["move"])
    cell, tick = parent["cell"] + offset(move, atlas.width), signed(parent["tick"]) + 1
    to_goal = signed(atlas.to_goal[np.uintp(cell)])
    done = parent["done"] + (parent["done"] >= 0 or to_goal <= aim.finish)
    walls, dullness = STAY - count_bits(np.uint64(atlas.exits[np.uintp(cell)])), tree.dullness[np.uintp(cell)]
    cost = parent["cost"] + _TICK + _TURN * (move != parent["move"]) + _HEMMED * walls + style.restlessness * dullness
    outlook, sides, state = 0.0, np.uint64(done + 1), np.uint64(cell + ((done + 1) << 20))
    for i in range(len(cast.puppets)):
        puppet = cast.puppets[i]
        puppet["cell"], puppet["heading"] = parent["cells"][i], parent["headings"][i]
        credit = puppet["credit"] + tick * puppet["speed"]
        moves = 0 if done == aim.tail == 0 else whole_moves(credit) - whole_moves(credit - puppet["speed"])
        if not survives(atlas, puppet, moves, cast.wary[i], cell, move, stream):
            return False
        at = signed(puppet["cell"])
        node["cells"][i], node["headings"][i] = at, puppet["heading"]
        gap, lead = ticks_between(atlas, at, cell), to_goal - atlas.to_goal[np.uintp(at)] if done < 0 else -1
        cost += style.caution * (cast.doubts[i] + 0.1) / (gap * gap) + style.caution * _RISK * risk_at(cast, gap)
        outlook += puppet["speed"] * (_BLOCKER + _LEAD * min(lead, _LONGEST_LEAD)) if lead >= 0 else 0.0
        sides = (sides + np.uint64((lead >= 0) + 2 * (gap > _FAR_OFF))) * GOLDEN
        state = (state + np.uint64(at + ((whole_moves(4 * credit) & 3) << 16))) * GOLDEN
    entry, check = np.uintp(state >> np.uint64(48)), np.uint16(state >> np.uint64(24)) | np.uint16(1)
    if tree.states[entry] == check:
        return False
    tree.states[entry] = check
    node["parent"], node["cell"], node["tick"], node["move"], node["done"] = offer["parent"], cell, tick, move, done
    node["cost"], node["outlook"], node["sides"] = cost, outlook + _BARRED * (outlook > 0), sides >> np.uint64(40)
    return True


@inlined
def _retrace(nodes: NDArray[np.void], last: int, plan: Path) -> int:
    length = signed(nodes[last]["tick"])
    for tick in range(length - 1, -1, -1):
        plan[tick], last = nodes[last]["cell"], nodes[last]["parent"]
    return length
