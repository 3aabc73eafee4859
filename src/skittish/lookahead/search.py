"""Finds a plan in one imagined world, by best-first search over where the robot and the opponents would all be.

The search gets bored: each time it returns to a cell with the opponents on the same sides of it, that costs more. So it
spreads out, and finds the long ways round that leave a pursuer behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import GOLDEN, Stream, scramble
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import Opponents, make_move, whole_moves
from skittish.lookahead.imagination import Aim, exposed
from skittish.lookahead.watch import MAX_CAST
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, allows, offset

HORIZON = 160  # ticks
_NODES = 2**15
_PRIORITIES = 2**12
_TABLE = 2**17

_NODE = np.dtype(
    [
        ("parent", "i4"),
        ("cost", "f4"),
        ("sides", "u4"),  # a code for where the opponents are, relative to the robot
        ("cell", "u2"),
        ("tick", "u1"),
        ("move", "u1"),
        ("done", "i1"),  # ticks since the finish, or -1
        ("cells", "u2", MAX_CAST),
        ("headings", "u1", MAX_CAST),
    ],
    align=True,
)
_OFFER = np.dtype([("next", "i4"), ("parent", "u2"), ("move", "u1"), ("dull", "u1")], align=True)


class Tree(NamedTuple):
    """Room for a search. A move is only *offered* at first, and imagined when it comes to the front of the queue."""

    nodes: NDArray[np.void]  # of _NODE
    offers: NDArray[np.void]  # of _OFFER
    queue: NDArray[np.int32]  # [priorities]: the head of a list of offers
    visits: NDArray[np.uint8]  # a hash table: how often a cell has been reached with these sides
    states: NDArray[np.uint16]  # a hash table of the joint positions reached


def new_tree() -> Tree:
    return Tree(
        np.empty(_NODES, _NODE),
        np.empty(_NODES * (STAY + 1), _OFFER),
        np.empty(_PRIORITIES, np.int32),
        np.empty(_TABLE, np.uint8),
        np.empty(_TABLE, np.uint16),
    )


@inlined
def _slot(cell: int, sides: int) -> np.uintp:
    return np.uintp((cell + sides) & (_TABLE - 1))


@kernel
def find_plan(
    atlas: Atlas,
    world: Opponents,
    wary: NDArray[np.bool_],
    caution: NDArray[np.float64],
    dullness: NDArray[np.float32],
    robot: int,
    first_moves: int,
    aim: Aim,
    budget: int,
    opponents: Opponents,
    tree: Tree,
    plan: NDArray[np.int32],
    stream: Stream,
    w: NDArray[np.float64],
) -> tuple[int, int]:
    """Write a plan that meets the aim into `plan`. Returns its length, 0 if none was found, and the work done."""
    nodes, offers, queue, visits, states = tree
    queue[:], visits[:], states[:] = NOWHERE, 0, 0
    cast, flooded = len(world), atlas.ledger[0]["flooded"]
    root = nodes[0]
    root["parent"], root["cost"], root["sides"], root["cell"], root["tick"] = NOWHERE, 0, 0, robot, 0
    root["move"] = STAY
    root["done"] = 0 if aim.tail and atlas.to_goal[robot] <= aim.finish else -1
    for i in range(cast):
        opponents[i] = world[i]
        opponents[i]["noise"] = opponents[i]["slack"] = 0
        root["cells"][i], root["headings"][i] = world[i]["cell"], world[i]["heading"]
    stream[0] += GOLDEN
    salt = scramble(stream[0])
    base = _PRIORITIES // 4 - (0 if root["done"] == 0 else 4 * w[10] * (atlas.to_goal[robot] - aim.finish))
    count, offered, front, work, outlook = 1, 0, _PRIORITIES, 200, 0.0
    dull = int(4 * w[11])

    while True:
        # Offer the moves from the newest node.
        node = nodes[count - 1]
        cell = np.int64(node["cell"])
        moves = first_moves if count == 1 else atlas.exits[np.uintp(cell)] | 1 << STAY
        for move in range(STAY + 1 if node["tick"] < HORIZON else 0):
            if moves >> move & 1:
                onward = cell + offset(move, atlas.width)
                left = atlas.to_goal[np.uintp(onward)] - aim.finish if node["done"] < 0 else -w[12] * node["done"]
                seen = visits[_slot(onward, node["sides"])]
                jitter = np.int64((np.uint64(onward) * salt) >> np.uint64(62)) * w[13]
                priority = base + 4 * (node["cost"] + w[10] * left + outlook) + dull * seen + jitter
                priority += 4 * w[8] * (move != node["move"])
                priority = min(max(int(priority), 0), _PRIORITIES - 1)
                offer = offers[offered]
                offer["next"], offer["parent"], offer["move"], offer["dull"] = queue[priority], count - 1, move, seen
                queue[priority], offered, front = offered, offered + 1, min(front, priority)

        # Take offers until one leads somewhere new and safe.
        while True:
            while front < _PRIORITIES and queue[front] == NOWHERE:
                front += 1
            spent = work + (atlas.ledger[0]["flooded"] - flooded) // 4
            if front == _PRIORITIES or count == _NODES or spent >= budget:
                return 0, spent
            taken = queue[front]
            offer = offers[taken]
            queue[front], parent, move = offer["next"], nodes[offer["parent"]], np.int64(offer["move"])
            cell, tick = parent["cell"] + offset(move, atlas.width), np.int64(parent["tick"]) + 1
            slot = _slot(cell, parent["sides"])
            work += 1
            if visits[slot] > offer["dull"]:
                later = min(front + dull * (np.int64(visits[slot]) - offer["dull"]), _PRIORITIES - 1)
                offer["next"], offer["dull"], queue[later] = queue[later], visits[slot], taken
                continue

            node, to_goal = nodes[count], np.int64(atlas.to_goal[np.uintp(cell)])
            done = parent["done"] + (parent["done"] >= 0 or to_goal <= aim.finish)
            final = aim.tail == 0 and done == 0
            cost = parent["cost"] + w[14] + w[15] * dullness[np.uintp(cell)] + w[8] * (move != parent["move"])
            safe, sides, state, outlook = True, np.uint64(done + 1), np.uint64(cell + (done << 20)), 0.0
            for i in range(cast):
                opponent = opponents[i]
                opponent["cell"], opponent["heading"] = parent["cells"][i], parent["headings"][i]
                earned = opponent["credit"] + tick * opponent["speed"]
                due = whole_moves(earned) - whole_moves(earned - opponent["speed"])
                if exposed(atlas, opponent, cell, due, wary[i] and not final):
                    safe = False
                    break
                for _ in range(0 if final else due):
                    make_move(atlas, opponent, cell, move, stream)
                    safe &= opponent["cell"] != cell
                at = np.int64(opponent["cell"])
                node["cells"][i], node["headings"][i] = at, opponent["heading"]
                gap = ticks_between(atlas, at, cell)
                cost += caution[i] / max(gap, 1) ** 2
                lead = to_goal - atlas.to_goal[np.uintp(at)] if done < 0 else -1
                if lead >= 0:
                    outlook += opponent["speed"] * (w[16] + w[17] * min(lead, w[18]))
                sides = (sides + np.uint64((lead >= 0) + (lead >= w[19]) + 3 * (gap > w[20]))) * GOLDEN
                state = (state + np.uint64(at + (int(4 * (earned % 1) + 0.01) << 16))) * GOLDEN
                work += 2
            if not safe:
                continue
            entry, check = np.uintp(state >> np.uint64(47)), np.uint16(state >> np.uint64(24)) | np.uint16(1)
            if states[entry] == check:
                continue
            states[entry], visits[slot] = check, min(visits[slot] + 1, 255)
            node["parent"], node["cost"], node["cell"], node["tick"], node["done"] = offer["parent"], cost, cell, tick, done
            node["sides"], node["move"] = sides >> np.uint64(40), move
            count += 1
            work += 3
            break

        if done >= aim.tail:
            at = count - 1
            for step in range(tick - 1, -1, -1):
                plan[step], at = nodes[at]["cell"], nodes[at]["parent"]
            return tick, spent
