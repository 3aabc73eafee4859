"""Finds a plan in one sampled world, by best-first search over where the robot and the opponents would all be.

The search gets bored: each time it returns to a cell with the same opponents between it and the goal, that costs more.
So it spreads out, and finds the long ways round that leave a pursuer behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import GOLDEN, Stream, below
from skittish.dynamics.opponents import OPPONENT, Opponents, take_turn, whole_moves
from skittish.lookahead.planning.problem import MAX_OPPONENTS, Aim, Problem, flooding_work, moves_to_touch, threatens
from skittish.lookahead.scratch import per_thread
from skittish.lookahead.settings import SearchSettings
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
        ("blockers", "u4"),  # a hash of which opponents are as near to the goal as the robot
        ("cell", "u2"),
        ("tick", "u1"),
        ("move", "u1"),
        ("done", "i2"),  # ticks since the finish, or -1
    ],
    align=True,
)
_OFFER = np.dtype([("next", "i4"), ("parent", "u2"), ("move", "u1"), ("visits", "u1")], align=True)


class Tree(NamedTuple):
    """Room for a search. A move is only *offered* at first, and played when it comes to the front of the queue."""

    nodes: NDArray[np.void]  # of _NODE
    opponents: Opponents  # as they stand at each node, one node after another
    offers: NDArray[np.void]  # of _OFFER
    queue: NDArray[np.int32]  # [priorities]: the head of a list of offers
    visits: NDArray[np.uint8]  # a hash table: how often a cell has been reached with these blockers
    states: NDArray[np.uint16]  # a hash table of the joint positions reached


def find_plan(
    problem: Problem, world: int, aim: Aim, settings: SearchSettings, budget: int, stream: Stream
) -> tuple[Path, int]:
    """A plan that meets the aim in one of the worlds, and the work done.

    If none is found within `budget` the plan is empty; or, if the aim is only to last, the longest that was seen.
    """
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
    salt = below(stream, 2**32)
    front = _offer_moves(problem, 0, aim, settings, salt, tree)
    count, deepest, work = 1, 0, 0
    while count < _NODES and front < _PRIORITIES and work + flooding_work(cache, flooded) < budget:
        taken = queue[front]
        if taken == NOWHERE:
            front += 1
            continue
        offer = tree.offers[taken]
        queue[front], parent, work = offer["next"], nodes[offer["parent"]], work + 1
        slot = _slot(parent["cell"] + offset(signed(offer["move"]), cache.width), parent)
        if tree.visits[slot] > offer["visits"]:  # the place has grown duller since the offer was made
            duller, offer["visits"] = signed(tree.visits[slot]) - offer["visits"], tree.visits[slot]
            _enqueue(tree, signed(taken), front + _STEPS * settings.novelty * duller)
            continue
        work += 2 * len(problem.wary)
        if _grow(problem, offer, count, aim, settings, tree, stream):
            if nodes[count]["done"] >= aim.tail:
                return _retrace(nodes, count, plan), work + flooding_work(cache, flooded)
            if aim.finish == np.inf and nodes[count]["tick"] > nodes[deepest]["tick"]:
                deepest = count
            tree.visits[slot] = min(tree.visits[slot] + 1, 255)
            front = min(front, _offer_moves(problem, count, aim, settings, salt, tree))
            count, work = count + 1, work + 3
    return _retrace(nodes, deepest, plan), work + flooding_work(cache, flooded)


@inlined
def _offer_moves(problem: Problem, index: int, aim: Aim, settings: SearchSettings, salt: int, tree: Tree) -> int:
    """Queue the moves from a node. Returns the lowest of their priorities."""
    cache, to_go, node, lowest = problem.cache, problem.to_go, tree.nodes[index], _PRIORITIES
    moves = cache.exits[np.uintp(node["cell"])] | 1 << STAY if index else problem.first_moves
    for move in range(STAY + 1 if node["tick"] < HORIZON else 0):
        if moves >> move & 1:
            cell, offer = node["cell"] + offset(move, cache.width), tree.offers[index * (STAY + 1) + move]
            offer["parent"], offer["move"], offer["visits"] = index, move, tree.visits[_slot(cell, node)]
            left = to_go[np.uintp(cell)] - to_go[problem.robot]
            if node["done"] >= 0:  # past the finish, each tick counts as a step nearer
                left = min(aim.finish - to_go[problem.robot], 0) - node["done"]
            promise = node["cost"] + node["outlook"] + left + settings.turn * (move != node["move"])
            promise += settings.novelty * offer["visits"] + settings.jitter * (cell * salt >> 30 & 3)
            lowest = min(lowest, _enqueue(tree, index * (STAY + 1) + move, _PRIORITIES // 4 + _STEPS * promise))
    return lowest


@inlined
def _enqueue(tree: Tree, offer: int, priority: float) -> int:
    place = int(min(max(priority, 0), _PRIORITIES - 1))
    tree.offers[offer]["next"], tree.queue[place] = tree.queue[place], offer
    return place


@inlined
def _plant(problem: Problem, world: int, aim: Aim, tree: Tree) -> None:
    tree.queue[:], tree.visits[:], tree.states[:] = NOWHERE, 0, 0
    root, finished = tree.nodes[0], aim.tail and problem.to_go[problem.robot] <= aim.finish
    root["cost"] = root["outlook"] = root["blockers"] = root["tick"] = 0
    root["cell"], root["move"], root["done"] = problem.robot, STAY, 0 if finished else -1
    for i in range(len(problem.wary)):
        tree.opponents[i] = problem.worlds[world, i]
        opponent = tree.opponents[i]
        opponent["noise"] = opponent["slack"] = 0  # or the search would find the branches in which the dice are kind


@inlined
def _slot(cell: int, node: np.void) -> np.uintp:
    return np.uintp((cell + node["blockers"]) & (_TABLE - 1))


@inlined
def _grow(
    problem: Problem, offer: np.void, index: int, aim: Aim, settings: SearchSettings, tree: Tree, stream: Stream
) -> bool:
    """Play an offered move into the node `index`. False if it is unsafe, or leads where the search has already been."""
    cache, size = problem.cache, len(problem.wary)
    node, parent, move = tree.nodes[index], tree.nodes[offer["parent"]], signed(offer["move"])
    cell = parent["cell"] + offset(move, cache.width)
    done = parent["done"] + (parent["done"] >= 0 or problem.to_go[np.uintp(cell)] <= aim.finish)
    won, cost = done == aim.tail == 0, parent["cost"] + settings.tick + settings.turn * (move != parent["move"])
    cost += problem.costs[np.uintp(cell)] - 1
    outlook, blockers, state = 0.0, (done + 1) << MAX_OPPONENTS, np.uint64(cell + ((done + 1) << 20)) * GOLDEN
    for i in range(size):
        tree.opponents[np.uintp(index * size + i)] = tree.opponents[np.uintp(offer["parent"] * size + i)]
        opponent = tree.opponents[np.uintp(index * size + i)]
        if threatens(cache, opponent, problem.wary[i] and not won, cell):
            return False
        if not won and take_turn(cache, opponent, (cell,), (move,), None, stream):
            return False
        at = signed(opponent["cell"])
        cost += settings.caution / moves_to_touch(cache, opponent, cell) ** 2
        lead = cache.to_goal[np.uintp(cell)] - cache.to_goal[np.uintp(at)]
        if done < 0 <= lead:
            outlook, blockers = outlook + settings.lead * opponent["speed"] * (lead + 1), blockers | 1 << i
        state = (state + np.uint64(at + ((whole_moves(4 * opponent["credit"]) & 3) << 16))) * GOLDEN
    entry, check = np.uintp(state >> np.uint64(48)), np.uint16(state >> np.uint64(24)) | np.uint16(1)
    if tree.states[entry] == check:
        return False
    tree.states[entry] = check
    node["parent"], node["cell"], node["tick"], node["move"] = offer["parent"], cell, parent["tick"] + 1, move
    node["cost"], node["outlook"] = cost, outlook
    node["done"], node["blockers"] = done, np.uint64(blockers) * GOLDEN >> np.uint64(40)
    return True


@inlined
def _retrace(nodes: NDArray[np.void], last: int, plan: Path) -> int:
    length = signed(nodes[last]["tick"])
    for tick in range(length - 1, -1, -1):
        plan[tick], last = nodes[last]["cell"], nodes[last]["parent"]
    return length
