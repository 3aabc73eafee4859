"""The safe region: where the robot can get to before any hazard could, whatever they do."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import dispatched, inlined, kernel, signed, subroutine
from skittish.lookahead.belief.tracks import Threats
from skittish.lookahead.scratch import per_thread
from skittish.lookahead.window import Frame, on_map
from skittish.world.chart import Chart
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, Exits, follow
from skittish.world.routes import Path

_VISIT = np.dtype([("cell", "i4"), ("tick", "i4"), ("parent", "i4")])


class Region(NamedTuple):
    """Room for a breadth-first search of the safe region."""

    visits: NDArray[np.void]  # [cells + 1] of _VISIT, in order
    marks: NDArray[np.int32]  # [cells]: the cell's place in `visits`, if that visit names it


class Arrivals(NamedTuple):
    """How soon any threat could be on each cell of the whole map. It is asked about cells of the window `frame`."""

    times: NDArray[np.float32]  # [height, width], in ticks; -inf where one stands
    horizon: int  # ticks, beyond which nothing is known
    reach: float
    frame: Frame

    def first_contact(self, cell: int) -> int:
        (x, y), (height, width) = on_map(self.frame, cell), self.times.shape
        first, side = self.times[y, x], math.ceil(self.reach) - 1
        for row in range(max(y - side, 0), min(y + side + 1, height) if side > 0 else 0):
            half = math.ceil(math.sqrt(self.reach**2 - (row - y) ** 2)) - 1
            for column in range(max(x - half, 0), min(x + half + 1, width)):
                first = min(first, self.times[row, column])
        return 0 if first == -np.inf else math.ceil(min(max(first, 1), self.horizon + 1))


@dispatched
def first_contact(hazards: Any, cell: int) -> int:
    """The first tick on which one of the hazards could touch `cell`; 0 if one does now."""
    return hazards.first_contact(cell)  # type: ignore[no-any-return]


@per_thread
def region_for(cells: int) -> Region:
    return Region(np.zeros(cells + 1, _VISIT), np.zeros(cells, np.int32))


def find_arrivals(chart: Chart, frame: Frame, threats: Threats, horizon: int, reach: float) -> Arrivals:
    """It counts every threat, in the window or not. The answer is good until this thread asks again."""
    times, queue, written = _flooding_room(len(chart.prospects))
    fastest_first = np.argsort(-threats["top_speed"], kind="stable")
    _flood(chart.prospects, chart.width, frame, threats, fastest_first, horizon, reach, times, queue, written)
    return Arrivals(times.reshape(chart.height, chart.width), horizon, reach, frame)


@per_thread
def _flooding_room(cells: int) -> tuple[NDArray[np.float32], NDArray[np.uint32], NDArray[np.int64]]:
    return np.empty(cells, np.float32), np.empty(cells + 2, np.uint32), np.array([0, cells])


@kernel
def _flood(
    exits: Exits,
    width: int,
    frame: Frame,
    threats: Threats,
    order: NDArray[np.int64],
    horizon: int,
    reach: float,
    times: NDArray[np.float32],
    queue: NDArray[np.uint32],
    written: NDArray[np.int64],
) -> None:
    """Breadth-first from each threat in turn. One stops wherever another, at least as fast, has been no later."""
    times[written[0] : written[1]] = np.inf
    written[0], written[1] = len(times), 0
    for i in order:
        threat = threats[i]
        x, y, speed, credit = threat["x"], threat["y"], threat["top_speed"], threat["top_credit"]
        away = max(frame.left - x, x - frame.left - frame.width + 1, frame.top - y, y - frame.top - frame.height + 1)
        most = 0 if threat["harmless"] else int(credit + speed * horizon)
        queue[0], head, tail, moves = y * width + x, 0, 1, 0
        while head < tail and moves < most and away - reach <= most:
            moves += 1
            time = np.float32((moves - credit) / speed)
            for place in range(head, tail):
                cell, head = signed(queue[place]), head + 1
                for move in range(STAY):
                    other = np.uintp(follow(cell, exits[np.uintp(cell)], move, width))
                    known = times[other]
                    times[other], queue[tail] = min(known, time), other
                    tail += time < known
        written[0] = min(written[0], max(y - moves, 0) * width)
        written[1] = max(written[1], (y + moves + 1) * width)
    for i in order:
        times[threats[i]["y"] * width + threats[i]["x"]] = -np.inf


@subroutine
def outrun(
    exits: Exits,
    width: int,
    to_go: NDArray[np.float64],
    hazards: Any,
    cell: int,
    tick: int,
    horizon: int,
    finish: float,
    lead: int,
    region: Region,
) -> tuple[int, int, bool]:
    """Search from `cell`, entered on `tick`, for the longest that the robot is sure to last, up to `horizon` ticks.

    It stops early on getting within `finish` of the goal, `lead` ticks before any hazard could. Returns the ticks, the
    visit that lasts them, and whether that one finishes.
    """
    visits, marks = region
    visits[0]["cell"], visits[0]["tick"], visits[0]["parent"], marks[cell] = cell, tick, NOWHERE, 0
    head, tail, longest, refuge = 0, 1, 0, 0
    while head < tail and longest < horizon:
        cell, tick = signed(visits[head]["cell"]), signed(visits[head]["tick"])
        contact = first_contact(hazards, cell)
        if to_go[cell] <= finish and contact >= tick + lead:
            return horizon, head, True
        if contact > tick:
            if contact - 1 > longest:
                longest, refuge = contact - 1, head
            for move in range(STAY):
                other = follow(cell, exits[cell], move, width)
                if marks[other] >= tail or visits[marks[other]]["cell"] != other:
                    visits[tail]["cell"], visits[tail]["tick"], visits[tail]["parent"] = other, tick + 1, head
                    marks[other], tail = tail, tail + 1
        head += 1
    return min(longest, horizon), refuge, False


@inlined
def retrace(region: Region, visit: int, path: Path) -> int:
    """Write the way to a visit of a search that began on tick 0. Returns its length."""
    length = signed(region.visits[visit]["tick"])
    for tick in range(length - 1, -1, -1):
        path[tick], visit = region.visits[visit]["cell"], region.visits[visit]["parent"]
    return length
