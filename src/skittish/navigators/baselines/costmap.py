"""A* over costs that are inflated around hazards."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.errors import check_number
from skittish.navigators.baselines.base import Baseline, Field
from skittish.world.fields import FAR, NOWHERE
from skittish.world.grid import Grid
from skittish.world.moves import STAY, Cell, Exits, allows, offset
from skittish.world.routes import Path

# A cell's place in one search. It is in the open list's bucket for `cost + to_goal`, a doubly linked list.
_NODE = np.dtype([("cost", "i8"), ("search", "i8"), ("parent", "i4"), ("previous", "i4"), ("next", "i4")], align=True)
Nodes = NDArray[np.void]  # [cells] of _NODE


class Costmap(Baseline):
    """Takes the cheapest way, replanned each tick, as Nav2 does with an inflation layer.

    Entering a cell that is `d` moves from a hazard costs `1 + weight * exp(-d / decay)` ticks, to the nearest tick.

    Args:
        weight: The extra cost of a hazard's own cell.
        decay: The moves over which that cost falls by a factor of e.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        weight: float = 1000.0,
        decay: float = 1.0,
    ) -> None:
        super().__init__(grid, goal, seed=seed, sight=sight)
        weight, decay = check_number("weight", weight, 0, 100_000), check_number("decay", decay, 0, 1000, above=True)
        self.horizon = max(self.horizon, math.ceil(decay * math.log(2 * weight + 1)))
        self._prices = 1 + np.rint(weight * np.exp(-np.arange(self.horizon + 1) / decay)).astype(np.int64)
        self._nodes = np.zeros(grid.exits.size, _NODE)
        self._buckets = np.empty(1 << int(self._prices[0] + 2).bit_length(), np.int32)
        self._path = np.empty(grid.exits.size, np.int32)
        self._searches = 0
        self._cheapest([])

    def plan(self, here: int, safest: list[int]) -> tuple[str, Path]:
        if self.to_goal[here] in (0, FAR) or not self.hazards:
            return self.travel(here, safest)
        path = self._cheapest(safest)
        return "travel" if self.to_goal[path[0]] < self.to_goal[here] else "evade", path

    def _cheapest(self, starts: list[int]) -> Path:
        self._searches += 1
        scene = self.chart.prospects, self.grid.width, self.to_goal, self.clearance, self._prices
        count = _a_star(*scene, np.array(starts, np.int64), self._searches, self._nodes, self._buckets, self._path)
        return self._path[:count][::-1]


@kernel
def _a_star(
    exits: Exits,
    width: int,
    to_goal: Field,
    clearance: Field,
    prices: NDArray[np.int64],
    starts: NDArray[np.int64],
    search: int,
    nodes: Nodes,
    buckets: NDArray[np.int32],
    path: Path,
) -> int:
    """Write the cheapest path from any of `starts` into `path`, goal first. Each start must have a way to the goal.

    The estimate `to_goal` is exact away from hazards, and each bucket is a stack, so open ground is crossed without
    a look to either side. Estimates in the open list differ by less than the number of buckets, a power of two.
    """
    if not len(starts):
        return 0
    buckets[:], total, farthest = NOWHERE, FAR, len(prices) - 1
    for i in range(len(starts) - 1, -1, -1):  # straight moves last, so that they win ties
        cell = starts[i]
        _offer(nodes, buckets, search, cell, NOWHERE, prices[min(clearance[cell], farthest)], to_goal[cell])
        total = min(total, nodes[cell]["cost"] + to_goal[cell])
    while True:
        while buckets[total & (len(buckets) - 1)] == NOWHERE:
            total += 1
        cell = int(buckets[total & (len(buckets) - 1)])
        if to_goal[cell] == 0:
            return _retrace(nodes, cell, path)
        _unlink(nodes, buckets, cell, total)
        for move in range(STAY - 1, -1, -1):
            if allows(exits[cell], move):
                other = cell + offset(move, width)
                cost = nodes[cell]["cost"] + prices[min(clearance[other], farthest)]
                _offer(nodes, buckets, search, other, cell, cost, to_goal[other])


@inlined
def _offer(nodes: Nodes, buckets: NDArray[np.int32], search: int, cell: int, parent: int, cost: int, left: int) -> None:
    """Put a cell in the open list, unless this search has reached it as cheaply before."""
    node = nodes[cell]
    if node["search"] == search:
        if node["cost"] <= cost:
            return
        _unlink(nodes, buckets, cell, node["cost"] + left)
    bucket = (cost + left) & (len(buckets) - 1)
    node["cost"], node["search"], node["parent"] = cost, search, parent
    node["previous"], node["next"] = NOWHERE, buckets[bucket]
    if buckets[bucket] != NOWHERE:
        nodes[buckets[bucket]]["previous"] = cell
    buckets[bucket] = cell


@inlined
def _unlink(nodes: Nodes, buckets: NDArray[np.int32], cell: int, total: int) -> None:
    previous, following = nodes[cell]["previous"], nodes[cell]["next"]
    if previous == NOWHERE:
        buckets[total & (len(buckets) - 1)] = following
    else:
        nodes[previous]["next"] = following
    if following != NOWHERE:
        nodes[following]["previous"] = previous


@inlined
def _retrace(nodes: Nodes, cell: int, path: Path) -> int:
    count = 0
    while cell != NOWHERE:
        path[count], cell = cell, int(nodes[cell]["parent"])
        count += 1
    return count
