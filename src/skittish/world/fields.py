"""Distance fields: how far every cell is from a source, in ticks or in length."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish.world.grid import Grid, check_grid
from skittish.world.moves import DIAGONAL, STAY, Cell, Exits, coordinates, follow, shift

Ticks = NDArray[np.integer[Any]]  # [cells]
FAR = 2**30  # the ticks to a cell that cannot be reached
NOWHERE = -1  # in place of a flat index


def distance_field(grid: Grid, source: Cell) -> NDArray[np.float64]:
    """The length of the shortest route from `source` to each cell, indexed [y, x]; infinite where there is none."""
    source = check_grid(grid, "distance_field").check_free(source, "source")
    return length_field(grid.exits, grid.width, grid.index(source)).reshape(grid.height, grid.width)


def length_field(exits: Exits, width: int, source: int) -> NDArray[np.float64]:
    """Flat route lengths from `source`."""
    lengths = np.empty(len(exits))
    spread(exits, width, source, NOWHERE, np.inf, lengths, new_buckets(exits))
    return lengths


def new_buckets(exits: Exits) -> NDArray[np.uint32]:
    """Room for `spread` to work in."""
    return np.empty(3 * (len(exits) + 1), np.uint32)


def tick_field(exits: Exits, width: int, *sources: int) -> NDArray[np.int32]:
    """Flat counts of moves from the nearest source; FAR where there is no way."""
    ticks, queue = np.full(len(exits), FAR, np.int32), np.empty(len(exits) + 1, np.uint32)
    distinct = list(set(sources))
    ticks[distinct], queue[: len(distinct)] = 0, distinct
    _flood_all(exits, width, ticks, queue, len(distinct))
    return ticks


def largest_region(exits: Exits, width: int, rng: np.random.Generator) -> tuple[int, NDArray[np.int32]]:
    """A random cell of the largest region whose cells are joined, and the tick field from it.

    Real maps have many sealed pockets, which random probes mostly miss. If no two cells are joined, it is NOWHERE.
    """
    left, size, best = exits > 0, 0, (NOWHERE, np.full(len(exits), FAR, np.int32))
    while np.count_nonzero(left) > size:
        cell = int(rng.choice(np.flatnonzero(left)))
        ticks = tick_field(exits, width, cell)
        if (reached := int(np.count_nonzero(ticks < FAR))) > size:
            size, best = reached, (cell, ticks)
        left &= ticks == FAR
    return best


@kernel
def _flood_all(exits: Exits, width: int, ticks: Ticks, queue: NDArray[np.uint32], sources: int) -> None:
    flood(exits, width, ticks, queue, sources, NOWHERE, FAR - 1)


@subroutine
def flood(
    exits: Exits, width: int, ticks: Ticks, queue: NDArray[np.uint32], sources: int, until: int, most: int
) -> int:
    """Breadth-first search from the first `sources` cells of `queue`, which needs room for every cell and one more.

    `ticks` must hold 0 at the sources and more than `most` elsewhere. The search stops at `most` ticks, or once `until`
    and all nearer cells are done. Returns how many cells it reached; `queue` lists them, nearest first.
    """
    head, tail = np.uintp(0), np.uintp(sources)  # unsigned throughout, which saves a fifth of the instructions
    while head < tail:
        cell = signed(queue[head])
        mask = exits[np.uintp(cell)]
        onward = np.uintp(np.uint32(ticks[np.uintp(cell)])) + np.uintp(1)
        if cell == until or onward > np.uintp(most):
            break
        head += np.uintp(1)
        for move in range(STAY):  # without branches: on real maps they are unpredictable
            other = np.uintp(follow(cell, mask, move, width))
            known = np.uintp(np.uint32(ticks[other]))
            ticks[other] = min(known, onward)
            queue[tail] = other
            tail += np.uintp(onward < known)
    return signed(tail)


@kernel
def spread(
    exits: Exits,
    width: int,
    source: int,
    until: int,
    most: float,
    lengths: NDArray[np.float64],
    buckets: NDArray[np.uint32],
) -> None:
    """Dijkstra with buckets one unit wide. No move is shorter than that, so a bucket's cells are final in any order.

    Only three buckets are ever in use, and they take turns in the thirds of `buckets`. Given `until`, only the lengths
    on its shortest routes are sure to be final, and only if it is at most `most` away.
    """
    for i in range(np.uintp(len(lengths))):
        lengths[i] = np.inf
    lengths[source], buckets[0], floor = 0.0, source, 0.0
    current, following, later = np.uintp(0), np.uintp(len(exits) + 1), np.uintp(2 * len(exits) + 2)
    current_end, following_end = np.uintp(1), following
    while (current < current_end or following < following_end) and (until == NOWHERE or lengths[until] >= floor):
        later_end = later
        for i in range(current, current_end):
            cell = signed(buckets[i])
            mask, length = exits[np.uintp(cell)], lengths[np.uintp(cell)]
            if most < np.inf and length + open_length(cell, until, width) > most:
                continue
            following_end = _relax(cell, mask, 0, width, length + 1, floor + 2, lengths, buckets, following_end)
            if mask >> 4:
                far = length + DIAGONAL >= floor + 2
                end = later_end if far else following_end
                end = _relax(cell, mask, 4, width, length + DIAGONAL, floor + 2 + far, lengths, buckets, end)
                following_end, later_end = following_end if far else end, end if far else later_end
        current, following, later = following, later, current
        current_end, following_end, floor = following_end, later_end, floor + 1


@inlined
def open_length(cell: int, other: int, width: int) -> float:
    """The length of the shortest route between two cells if nothing were in the way."""
    (x, y), (other_x, other_y) = coordinates(cell, width), coordinates(other, width)
    dx, dy = abs(x - other_x), abs(y - other_y)
    return float(max(dx, dy) + (DIAGONAL - 1) * min(dx, dy))


@inlined
def _relax(
    cell: int,
    mask: int,
    first_move: int,
    width: int,
    length: float,
    ceiling: float,
    lengths: NDArray[np.float64],
    buckets: NDArray[np.uint32],
    end: np.uintp,
) -> np.uintp:
    """Offer `length` to four neighbours, and add to the bucket under `ceiling` those that were not in it yet."""
    for i in range(4):
        other = np.uintp(follow(cell, mask, first_move + i, width))
        known = lengths[other]
        lengths[other] = length if length < known else known
        buckets[end] = other
        end += np.uintp(known >= ceiling)
    return end


@subroutine
def downhill(exits: Exits, width: int, ticks: Ticks, cell: int, target_x: int, target_y: int) -> int:
    """The move that lowers `ticks` most; of equals, the one that ends nearest to the target in a straight line."""
    x, y = coordinates(cell, width)
    away_x, away_y = x - target_x, y - target_y
    best, lowest = STAY, signed(ticks[cell]) << 32 | (away_x * away_x + away_y * away_y)
    for move in range(STAY):
        other, (dx, dy) = follow(cell, exits[cell], move, width), shift(move)
        line = (away_x + dx) ** 2 + (away_y + dy) ** 2
        score = signed(ticks[np.uintp(other)]) << 32 | line
        if (other != cell) & (score < lowest):
            best, lowest = move, score
    return best
