"""A quick answer for each of many robots: the move that keeps most of its safe region open."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish.lookahead.shield.region import Arrivals, Region, first_contact
from skittish.world.moves import STAY, Cell, Exits, allows, coordinates, follow


class FlightSettings(NamedTuple):
    alarm: int = 10  # ticks from contact, at which a robot begins to look after itself
    depth: int = 12  # moves to which its safe region is explored
    horizon: int = 30  # ticks for which the hazards' arrival is worked out
    thrift: float = 0.5  # the share of the best move's room that a move toward the goal must keep
    one_plan: int = 25_000  # the work that a robot gets once it is its turn with the planner
    plans: int = 4  # such turns in a tick that has neither budget nor deadline


FLIGHT = np.dtype([("cell", "i8"), ("onward", "i8"), ("contact", "i8"), ("room", "f8")])


@kernel
def flee(
    exits: Exits,
    arrivals: Arrivals,
    to_go: NDArray[np.float64],
    goal: Cell,
    robots: NDArray[np.void],
    chosen: NDArray[np.int64],
    region: Region,
    rooms: NDArray[np.float64],
    settings: FlightSettings,
) -> None:
    """Fill in the `chosen` FLIGHT records, of robots that share a goal. With none, `to_go` is empty."""
    width, (goal_x, goal_y) = arrivals.frame.width, goal
    for i in chosen:
        robot, cell = robots[i], robots[i]["cell"]
        robot["contact"], rooms[:] = first_contact(arrivals, cell), 1.0
        calm, heading = robot["contact"] > settings.alarm, len(to_go) > 0 and to_go[cell] < np.inf
        if not calm:
            _measure_rooms(exits, arrivals, cell, settings.depth, region, rooms)
        most = 0.0
        for move in range(STAY + 1):
            most = max(most, rooms[move])
        rooms[STAY] = max(rooms[STAY], settings.thrift * most * (robot["contact"] > settings.alarm // 2))
        best, lowest = cell, (np.inf, np.inf)
        for move in range(STAY, -1, -1):
            onward = follow(cell, exits[cell], move, width)
            x, y = coordinates(onward, width)
            score = (to_go[onward], float((x - goal_x) ** 2 + (y - goal_y) ** 2)) if heading else (-rooms[move], 0.0)
            if rooms[move] >= settings.thrift * most and score < lowest:
                best, lowest = onward, score
        robot["onward"], robot["room"] = best, np.inf if calm else most


@inlined
def _measure_rooms(
    exits: Exits, arrivals: Arrivals, start: int, depth: int, region: Region, rooms: NDArray[np.float64]
) -> None:
    """For each first move, add up how long the robot would last on each safe cell to which it begins a quickest way.

    In place of its parent, a visit has a bit for each such move.
    """
    visits, marks, width = region.visits, region.marks, arrivals.frame.width
    visits[0]["cell"], visits[0]["tick"], visits[0]["parent"], marks[start] = start, 0, 1 << STAY, 0
    head, tail, rooms[:] = 0, 1, 0.0
    while head < tail:
        cell, tick, firsts = signed(visits[head]["cell"]), signed(visits[head]["tick"]), signed(visits[head]["parent"])
        contact, head = first_contact(arrivals, cell), head + 1
        lasts = contact if contact > max(tick, 1) else 0.01 * contact * (tick <= 1)  # the least bad, if none is safe
        for move in range(STAY + 1):
            rooms[move] += lasts * (firsts >> move & 1)
        for move in range(STAY if (contact > tick or not tick) and tick < depth else 0):
            if allows(exits[cell], move):
                other = follow(cell, exits[cell], move, width)
                if marks[other] >= tail or visits[marks[other]]["cell"] != other:
                    visits[tail]["cell"], visits[tail]["tick"], visits[tail]["parent"] = other, tick + 1, 0
                    marks[other], tail = tail, tail + 1
                if visits[marks[other]]["tick"] > tick:
                    visits[marks[other]]["parent"] |= firsts if tick else 1 << move
