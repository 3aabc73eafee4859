"""The cost to go to the nearest of any number of goals, over ground that may be dearer in places."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import inlined, kernel, signed
from skittish.errors import SkittishError
from skittish.world.fields import FAR, NOWHERE, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import STAY, Exits, coordinates, follow
from skittish.world.occupancy import FREE

Costs = NDArray[np.float64]  # [cells], each at least 1; empty where all are 1
LEVEL: Costs = np.empty(0)

_DEAREST = 1e6  # times the cheapest, so that sums keep every step
_ENTRY = np.dtype([("value", "f8"), ("cell", "i8")])


def check_costs(grid: Grid, costs: ArrayLike | None) -> Costs:
    """An array indexed [y, x] as flat costs, in units of the cheapest. What it says of walls is ignored."""
    if costs is None:
        return LEVEL
    try:
        given = np.asarray(costs, np.float64)
    except (TypeError, ValueError):
        raise SkittishError("costs must be an array of numbers, one for each cell, indexed [y, x]") from None
    if given.shape != grid.occupancy.shape:
        raise SkittishError(
            f"costs must have the map's shape {grid.occupancy.shape}, indexed [y, x], not {given.shape}"
        )
    flat = np.where(grid.occupancy <= FREE, given, np.nan).ravel()  # NaN on walls, which `fmin` and `fmax` pass over
    if not (given.min() > 0 and given.max() < np.inf):
        unsound = (grid.occupancy <= FREE) & ~(np.isfinite(given) & (given > 0))
        if unsound.any():
            x, y = grid.cell_at(int(unsound.argmax()))
            raise SkittishError(f"the cost of cell ({x}, {y}) must be a finite number above 0, not {given[y, x]}")
    flat /= np.fmin.reduce(flat)
    return np.fmin(np.fmax(flat, 1, out=flat), _DEAREST, out=flat)


class CostToGo:
    """A field that falls toward the goals. A goal among many comes or goes at the cost of its own surroundings.

    Args:
        until: With `costs`, a cell: only the values up to its own are then sure to be right.

    Attributes:
        values: For each cell, the sum of the costs on the cheapest way, the goal's aside; infinite if there is none.
    """

    def __init__(
        self, exits: Exits, width: int, goals: Collection[int], costs: Costs = LEVEL, until: int = NOWHERE
    ) -> None:
        self._exits, self._width, self.costs = exits, width, costs
        if len(costs):
            self.values = np.full(len(exits), np.inf)
            self.change(added=goals, removed=(), until=until)
        else:
            ticks = tick_field(exits, width, *goals)
            self.values = np.where(ticks == FAR, np.inf, ticks)

    def change(self, added: Collection[int], removed: Collection[int], *, until: int = NOWHERE) -> None:
        goals = np.array([*removed, *added], np.int64)
        heap = np.empty(3 * len(self.values), _ENTRY)
        _repair(self._exits, self._width, self.costs, self.values, goals, len(removed), until, heap)

    def descend(self, start: int) -> NDArray[np.int32]:
        """The way down, `start` included. It stops short of a goal where a new wall has cut the field."""
        path = np.empty(len(self.values), np.int32)
        return path[: _descend(self._exits, self._width, self.values, start, path)]


@kernel
def _repair(
    exits: Exits,
    width: int,
    costs: Costs,
    values: NDArray[np.float64],
    goals: NDArray[np.int64],
    removed: int,
    until: int,
    heap: NDArray[np.void],
) -> None:
    """Clear every cell whose way led to one of the first `removed` goals, then run Dijkstra from the clearing's rim."""
    cleared, count, size = heap[2 * len(values) :], 0, 0
    for i in range(removed):
        cleared[count]["value"], cleared[count]["cell"], values[goals[i]], count = 0.0, goals[i], np.inf, count + 1
    head = 0
    while head < count:
        value, cell, head = cleared[head]["value"], cleared[head]["cell"], head + 1
        for move in range(STAY):
            other = follow(cell, exits[cell], move, width)
            if values[other] == value + _cost(costs, other):
                cleared[count]["value"], cleared[count]["cell"], count = values[other], other, count + 1
                values[other] = np.inf
    for i in range(count):
        cell, lowest = cleared[i]["cell"], np.inf
        for move in range(STAY):
            lowest = min(lowest, values[follow(cell, exits[cell], move, width)])
        size = _offer(heap, size, values, cell, lowest + _cost(costs, cell))
    for i in range(removed, len(goals)):
        size = _offer(heap, size, values, goals[i], 0.0)
    while size and heap[0]["cell"] != until:
        value, cell, size = heap[0]["value"], heap[0]["cell"], size - 1
        _drop_first(heap, size)
        for move in range(STAY if value == values[cell] else 0):
            other = follow(cell, exits[cell], move, width)
            size = _offer(heap, size, values, other, value + _cost(costs, other))


@inlined
def _cost(costs: Costs, cell: int) -> float:
    return float(costs[cell]) if len(costs) else 1.0


@inlined
def _offer(heap: NDArray[np.void], size: int, values: NDArray[np.float64], cell: int, value: float) -> int:
    """Lower a cell's value and queue it, unless it is as low already. Returns the heap's size."""
    if value >= values[cell]:
        return size
    place = size
    while place and heap[(place - 1) >> 1]["value"] > value:
        heap[place], place = heap[(place - 1) >> 1], (place - 1) >> 1
    heap[place]["value"], heap[place]["cell"], values[cell] = value, cell, value
    return size + 1


@inlined
def _drop_first(heap: NDArray[np.void], last: int) -> None:
    place, child = 0, 1
    while child < last:
        child += heap[child + 1]["value"] < heap[child]["value"]
        if heap[child]["value"] >= heap[last]["value"]:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = heap[last]


@kernel
def _descend(exits: Exits, width: int, values: NDArray[np.float64], start: int, path: NDArray[np.int32]) -> int:
    """Go down twice: to learn where the way ends, and then by the moves that keep nearest to a straight line there."""
    end, count = start, 0
    for _ in range(2):
        (end_x, end_y), cell, onward, count = coordinates(end, width), -1, start, 0
        while onward != cell:
            path[count], cell, count, nearest = onward, onward, count + 1, -1
            for move in range(STAY):
                other = follow(cell, exits[cell], move, width)
                x, y = coordinates(other, width)
                line = (x - end_x) ** 2 + (y - end_y) ** 2
                if values[other] < values[onward] or (values[other] == values[onward] and line < nearest):
                    onward, nearest = other, line
        end = signed(cell)
    return count
