"""Fast marching: the cost of the best way from every node of a lattice, in any direction rather than along links.

A *spot* is a place on the lattice, `column + 1j * row`. Costs are in the unit of `tolls`, each of which is what it
costs to cross one node. The outermost nodes must have an infinite toll, so that nothing need check bounds.
"""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish.world.raster import Points, Raster, interpolate, length, locate, unit

Nodes = NDArray[np.float32]  # [rows, columns]


class Wave:
    """Solves |grad cost| = toll outward from seeds, a given amount of work at a time.

    The update is the upwind one of Sethian (1996), "A fast marching level set method for monotonically advancing
    fronts", eq. 8. Departure: in place of a heap, all nodes within half a toll of the front's least are settled
    together, as in Kim's group marching (2001), so the work is linear.

    Attributes:
        costs: Infinite where the wave has not been. They are final up to `level`.
        level: Infinite once it has been everywhere that it can go.
    """

    def __init__(
        self,
        tolls: Nodes,
        least_toll: float,
        seeds: NDArray[np.intp],
        costs: NDArray[np.floating],
        fence: float = math.inf,
    ) -> None:
        """`seeds` are distinct flat indices. It crosses only nodes whose toll is below `fence`."""
        self.costs: Nodes = np.full(tolls.shape, np.inf, np.float32)
        self.costs.ravel()[seeds] = costs
        self.level = 0.0 if len(seeds) else math.inf
        self._tolls, self._band, self._fence = tolls, least_toll / 2, fence
        self._front, self._count = np.empty(tolls.size, np.uint32), len(seeds)
        self._front[: len(seeds)] = seeds

    def __getstate__(self) -> dict[str, object]:
        self._front[self._count :] = 0  # or a copy would carry whatever the memory last held
        return self.__dict__

    def advance(self, work: float = math.inf, until: float = math.inf) -> int:
        """Settle about so many nodes, or all that cost less than `until`. Returns how many it did."""
        lattice = self._tolls.ravel(), self._fence, self.costs.ravel(), self.costs.shape[1]
        self._count, self.level, done = _march(
            *lattice, self._front, self._count, self.level, self._band, float(work), until
        )
        return done


def walled(tolls: Nodes) -> Nodes:
    """A copy that no wave can leave."""
    tolls = tolls.copy()
    tolls[[0, -1]] = tolls[:, [0, -1]] = np.inf
    return tolls


def extend(costs: Nodes, room: Nodes, levels: tuple[float, ...], rise: float, depth: int) -> float:
    """Give a finite cost to every node, such that those off the wave's ground slope back to it by the widest way.

    Args:
        room: How far each node is from a wall.
        levels: Falling amounts of room. Ground with the first is not entered. That with the second may be, as the
            wave could have missed it for want of a node in the right place. The rest are flooded in turn.
        rise: The cost of each node away from the wave's ground.
        depth: How many nodes deep each level is flooded.

    Returns:
        A ceiling, which only nodes with no way to the seeds reach.
    """
    queue = np.empty(costs.size, np.uint32)
    return _extend(costs.ravel(), room.ravel(), costs.shape[1], np.array(levels), rise, depth, queue)


def descend(costs: Nodes, spot: complex, most: int) -> Points:
    """Up to `most` spots, about a node apart, from one on the lattice to the bottom of its valley."""
    spots = np.empty(most, np.complex128)
    return spots[: _descend(Raster(costs, 0j, 1 + 0j), spot, spots)]


@kernel
def _march(
    tolls: NDArray[np.float32],
    fence: float,
    costs: NDArray[np.float32],
    width: int,
    front: NDArray[np.uint32],
    count: int,
    level: float,
    band: float,
    work: float,
    until: float,
) -> tuple[int, float, int]:
    done, across, one = 0, np.uintp(width), np.uintp(1)
    while count and done < work and level < until:
        level += band
        ripe, least = count, np.float32(np.inf)
        for i in range(count - 1, -1, -1):  # move the nodes to be settled to the end, without a branch
            node = front[i]
            cost = costs[node]
            front[i], front[ripe - 1] = front[ripe - 1], node
            ripe, least = ripe - (cost <= level), min(least, cost)
        level, end = max(level, float(least) - band), count
        for i in range(ripe, count):
            here = np.uintp(front[i])
            for other in (here - one, here + one, here - across, here + across):
                toll, before = tolls[other], costs[other]
                if (before > costs[here]) & (toll < fence):
                    along = min(costs[other - one], costs[other + one])
                    costs[other] = min(before, _upwind(along, min(costs[other - across], costs[other + across]), toll))
                    front[end] = other
                    end += before == np.inf
        for i in range(end - count):
            front[ripe + i] = front[count + i]
        done, count = done + count - ripe, ripe + end - count
    return count, level if count else np.inf, done


@inlined
def _upwind(one: np.float32, other: np.float32, toll: np.float32) -> np.float32:
    """The cost of a node, from the lower of its neighbours on each axis."""
    gap = min(abs(one - other), toll)
    return np.float32(min(one, other) + np.float32(0.5) * (gap + np.sqrt(np.float32(2) * toll * toll - gap * gap)))


@kernel
def _extend(
    costs: NDArray[np.float32],
    room: NDArray[np.float32],
    width: int,
    levels: NDArray[np.float64],
    rise: float,
    depth: int,
    queue: NDArray[np.uint32],
) -> float:
    highest = np.float32(0)
    for node in range(len(costs)):
        highest = max(highest, costs[node] if costs[node] < np.inf else np.float32(0))
    flood = rise * depth * len(levels)
    ceiling = np.float32(highest + flood)
    for i in range(1, len(levels)):
        for node in range(len(costs) if i <= 2 else 0):
            costs[node] = min(costs[node], ceiling if room[node] >= levels[i - 1] else np.float32(np.inf))
        _flood(costs, room, width, levels[i], rise, depth, queue)
    for node in range(len(costs)):
        costs[node] = min(costs[node], np.float32(ceiling + flood))
    return float(ceiling)


@inlined
def _flood(
    costs: NDArray[np.float32],
    room: NDArray[np.float32],
    width: int,
    least_room: float,
    rise: float,
    depth: int,
    queue: NDArray[np.uint32],
) -> None:
    """Layer by layer, each node takes the highest cost beside it, so that no low one shows through a wall.

    A cost is negative while its node is in the queue.
    """
    head, tail = 0, 0
    for node in range(width, len(costs) - width):
        if costs[node] == np.inf and room[node] >= least_room and _highest_beside(costs, node, width) >= 0:
            costs[node], queue[tail], tail = -1, node, tail + 1
    for layer in range(1, depth + 1):
        first, head = head, tail
        for i in range(first, head):
            costs[queue[i]] = -rise - _highest_beside(costs, signed(queue[i]), width)
        for i in range(first, head):
            node = signed(queue[i])
            costs[node] = -costs[node]
            for other in (node - 1, node + 1, node - width, node + width):
                inside = layer < depth and width <= other < len(costs) - width
                if inside and costs[other] == np.inf and room[other] >= least_room:
                    costs[other], queue[tail], tail = -1, other, tail + 1


@inlined
def _highest_beside(costs: NDArray[np.float32], node: int, width: int) -> np.float32:
    highest = np.float32(-1)
    for other in (node - 1, node + 1, node - width, node + width):
        cost = costs[np.uintp(other)]
        highest = max(highest, cost if cost < np.inf else np.float32(-1))
    return highest


@kernel
def _descend(field: Raster, spot: complex, spots: Points) -> int:
    """Follow the gradient or, where that gains less, go to the lowest node nearby."""
    costs, (rows, columns) = field.values, field.values.shape
    for count in range(len(spots)):
        spots[count] = spot
        row, column = min(max(round(spot.imag), 1), rows - 2), min(max(round(spot.real), 1), columns - 2)
        lowest = float(costs[row, column])
        if _is_finite(field, spot):
            here, gradient = interpolate(field, spot)
            onward, lowest = spot - unit(gradient), min(here, lowest)
            if _is_finite(field, onward) and interpolate(field, onward)[0] < here - 0.5 * length(gradient):
                spot = onward
                continue
        for y in range(row - 1, row + 2):
            for x in range(column - 1, column + 2):
                if costs[y, x] < lowest:
                    lowest, spot = costs[y, x], complex(x, y)
        if spot == spots[count]:
            return count + 1
    return len(spots)


@inlined
def _is_finite(field: Raster, spot: complex) -> bool:
    """Whether the four nodes round a spot have been reached. `interpolate` must not be given any other."""
    row, column, _, _ = locate(field.values.shape, field.corner, field.step, spot)
    y, x = int(row), int(column)
    return math.isfinite(
        field.values[y, x] + field.values[y, x + 1] + field.values[y + 1, x] + field.values[y + 1, x + 1]
    )
