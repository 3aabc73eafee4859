"""Finds a plan in one sampled world, by best-first search over where the robot and the opponents would all be.

The search gets bored: each time it returns to a cell with the opponents on the same sides of it, that costs more. So it
spreads out, and finds the long ways round that leave a pursuer behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import count_bits, inlined, kernel, signed
from skittish._random import GOLDEN, Stream, below
from skittish.dynamics.distances import DistanceCache
from skittish.dynamics.opponents import OPPONENT, Opponents, take_turn, whole_moves
from skittish.lookahead.scratch import per_thread
from skittish.lookahead.settings import SearchSettings
from skittish.lookahead.window import Terrain
from skittish.lookahead.worlds import MAX_OPPONENTS, Aim, Worlds, flooding_work, moves_to_touch, threatens
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, offset
from skittish.world.routes import Path

HORIZON = 250  # ticks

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
        ("done", "i2"),  # ticks since the finish, or -1
    ],
    align=True,
)
_OFFER = np.dtype([("next", "i4"), ("parent", "u2"), ("move", "u1"), ("visits", "u1")], align=True)


class Problem(NamedTuple):
    """What all of a tick's searches and rollouts have in common."""

    cache: DistanceCache
    terrain: Terrain
    worlds: Worlds
    robot: int
    first_moves: int  # a bit for each move that may come first


class Tree(NamedTuple):
    """Room for a search. A move is only *offered* at first, and played when it comes to the front of the queue."""

    nodes: NDArray[np.void]  # of _NODE
    opponents: Opponents  # as they stand at each node, one node after another
    offers: NDArray[np.void]  # of _OFFER
    queue: NDArray[np.int32]  # [priorities]: the head of a list of offers
    visits: NDArray[np.uint8]  # a hash table: how often a cell has been reached with these sides
    states: NDArray[np.uint16]  # a hash table of the joint positions reached


def find_plan(
    problem: Problem, world: int, aim: Aim, settings: SearchSettings, budget: int, stream: Stream
) -> tuple[Path, int]:
    """A plan that meets the aim in one of the worlds, empty if none was found within `budget`; and the work done."""
    plan = np.empty(HORIZON, np.int32)
    length, work = _search(problem, world, aim, settings, budget, _tree_for(_NODES), stream, plan)
    return plan[:length], work


@per_thread
def _tree_for(nodes: int) -> Tree:
    rows = np.empty(nodes, _NODE), np.empty(nodes * MAX_OPPONENTS, OPPONENT), np.empty(nodes * (STAY + 1), _OFFER)
    return Tree(*rows, np.empty(_PRIORITIES, np.int32), np.empty(_TABLE, np.uint8), np.empty(_TABLE, np.uint16))


@kernel
def _search(
    problem: Problem,
    world: int,
    aim: Aim,
    settings: SearchSettings,
    budget: int,
    tree: Tree,
    stream: Stream,
    plan: Path,
) -> tuple[int, int]:
    cache, nodes, queue, flooded = problem.cache, tree.nodes, tree.queue, problem.cache.ledger[0]["flooded"]
    _plant(problem, world, aim, tree)
    start, salt = problem.terrain.to_go[problem.robot], below(stream, 2**32)
    count, offered, front, work, fresh = 1, 0, _PRIORITIES, 100, True
    while count < _NODES and work + flooding_work(cache, flooded) < budget:
        node = nodes[count - 1]
        moves = problem.first_moves if count == 1 else cache.exits[np.uintp(node["cell"])] | 1 << STAY
        for move in range(STAY + 1 if fresh and node["tick"] < HORIZON else 0):
            if moves >> move & 1:
                cell = node["cell"] + offset(move, cache.width)
                offer, visits = tree.offers[offered], tree.visits[_slot(cell, node)]
                left = problem.terrain.to_go[np.uintp(cell)] - start
                if node["done"] >= 0:
                    left = min(aim.finish - start, 0) - settings.depth * node["done"]
                promise = node["cost"] + node["outlook"] + left + settings.turn * (move != node["move"])
                promise += settings.novelty * visits + settings.jitter * (cell * salt >> 30 & 3)
                priority = int(min(max(_PRIORITIES // 4 + _STEPS * promise, 0), _PRIORITIES - 1))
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
        slot = _slot(parent["cell"] + offset(signed(offer["move"]), cache.width), parent)
        if tree.visits[slot] > offer["visits"]:  # the place has grown duller since the offer was made
            later = front + int(_STEPS * settings.novelty * (signed(tree.visits[slot]) - offer["visits"]))
            later = min(later, _PRIORITIES - 1)
            offer["next"], offer["visits"], queue[later] = queue[later], tree.visits[slot], taken
            continue

        work += 2 * len(problem.worlds.wary)
        fresh = _grow(problem, offer, count, aim, settings, tree, stream)
        if fresh:
            tree.visits[slot], count, work = min(tree.visits[slot] + 1, 255), count + 1, work + 3
            if nodes[count - 1]["done"] >= aim.tail:
                return _retrace(nodes, count - 1, plan), work + flooding_work(cache, flooded)
    return 0, work + flooding_work(cache, flooded)


@inlined
def _plant(problem: Problem, world: int, aim: Aim, tree: Tree) -> None:
    tree.queue[:], tree.visits[:], tree.states[:] = NOWHERE, 0, 0
    root, finished = tree.nodes[0], aim.tail and problem.terrain.to_go[problem.robot] <= aim.finish
    root["cost"] = root["outlook"] = root["sides"] = root["tick"] = 0
    root["cell"], root["move"], root["done"] = problem.robot, STAY, 0 if finished else -1
    for i in range(len(problem.worlds.wary)):
        tree.opponents[i] = problem.worlds.samples[world, i]
        opponent = tree.opponents[i]
        opponent["noise"] = opponent["slack"] = 0  # or the search would find the branches in which the dice are kind


@inlined
def _slot(cell: int, node: np.void) -> np.uintp:
    return np.uintp((cell + node["sides"]) & (_TABLE - 1))


@inlined
def _grow(
    problem: Problem, offer: np.void, index: int, aim: Aim, settings: SearchSettings, tree: Tree, stream: Stream
) -> bool:
    """Play an offered move into the node `index`. False if it is unsafe, or leads where the search has already been."""
    cache, worlds, size = problem.cache, problem.worlds, len(problem.worlds.wary)
    node, parent, move = tree.nodes[index], tree.nodes[offer["parent"]], signed(offer["move"])
    cell = parent["cell"] + offset(move, cache.width)
    done = parent["done"] + (parent["done"] >= 0 or problem.terrain.to_go[np.uintp(cell)] <= aim.finish)
    won, walls = done == aim.tail == 0, STAY - count_bits(np.uint64(cache.exits[np.uintp(cell)]))
    cost = parent["cost"] + settings.tick + settings.turn * (move != parent["move"]) + settings.wall * walls
    cost += problem.terrain.costs[np.uintp(cell)] - 1
    outlook, sides, state = 0.0, np.uint64(done + 1) * GOLDEN, np.uint64(cell + ((done + 1) << 20)) * GOLDEN
    for i in range(size):
        tree.opponents[np.uintp(index * size + i)] = tree.opponents[np.uintp(offer["parent"] * size + i)]
        opponent = tree.opponents[np.uintp(index * size + i)]
        if threatens(cache, opponent, worlds.wary[i] and not won, cell):
            return False
        if not won and take_turn(cache, opponent, (cell,), (move,), None, stream):
            return False
        at, gap = signed(opponent["cell"]), moves_to_touch(cache, opponent, cell)
        lead = cache.to_goal[np.uintp(cell)] - cache.to_goal[np.uintp(at)] if done < 0 else -1
        cost += settings.caution * (worlds.doubts[i] + 0.1) / (gap * gap)
        if lead >= 0:
            outlook += opponent["speed"] * (settings.blocker + settings.lead * min(lead, settings.longest_lead))
        sides = (sides + np.uint64((lead >= 0) + 2 * (gap > settings.far_off))) * GOLDEN
        state = (state + np.uint64(at + ((whole_moves(4 * opponent["credit"]) & 3) << 16))) * GOLDEN
    entry, check = np.uintp(state >> np.uint64(48)), np.uint16(state >> np.uint64(24)) | np.uint16(1)
    if tree.states[entry] == check:
        return False
    tree.states[entry] = check
    node["parent"], node["cell"], node["tick"], node["move"] = offer["parent"], cell, parent["tick"] + 1, move
    node["cost"], node["outlook"] = cost, outlook + settings.barred * (outlook > 0)
    node["done"], node["sides"] = done, sides >> np.uint64(40)
    return True


@inlined
def _retrace(nodes: NDArray[np.void], last: int, plan: Path) -> int:
    length = signed(nodes[last]["tick"])
    for tick in range(length - 1, -1, -1):
        plan[tick], last = nodes[last]["cell"], nodes[last]["parent"]
    return length
