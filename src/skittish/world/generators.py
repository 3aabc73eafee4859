"""Seeded maps of four kinds. Every free cell of one can be reached from every other."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Purpose, seed_sequence
from skittish.errors import check_count, unknown_name
from skittish.world.chart import Indices
from skittish.world.fields import FAR, largest_region
from skittish.world.grid import Grid
from skittish.world.moves import find_exits
from skittish.world.occupancy import check_size

Walls = NDArray[np.bool_]


def generate_map(kind: str, width: int, height: int | None = None, *, seed: int = 0) -> Grid:
    """A `scatter`, `rooms`, `maze` or `warehouse` map; square unless `height` is given."""
    if kind not in GENERATORS:
        raise unknown_name("kind of map", kind, GENERATORS)
    width = check_count("width", width, 5)
    height = width if height is None else check_count("height", height, 5)
    check_size(width, height)
    walls, rng = np.zeros((height, width), np.bool_), np.random.default_rng(seed_sequence(seed, Purpose.MAP))
    GENERATORS[kind](walls, rng)
    _, ticks = largest_region(find_exits(~walls, 4).ravel(), width, rng)
    return Grid(ticks.reshape(height, width) == FAR)


def _scatter(walls: Walls, rng: np.random.Generator) -> None:
    """Open ground with blocks on about a sixth of it."""
    longest = min(max(min(walls.shape) // 6, 1), 6)
    count = round(0.19 * walls.size / ((longest + 1) / 2) ** 2)
    rows, columns = (rng.integers(side, size=count) for side in walls.shape)
    heights, widths = rng.integers(1, longest + 1, size=(2, count))
    for dy, dx in np.ndindex(longest, longest):
        inside = (dy < heights) & (dx < widths) & (rows + dy < walls.shape[0]) & (columns + dx < walls.shape[1])
        walls[rows[inside] + dy, columns[inside] + dx] = True


def _rooms(walls: Walls, rng: np.random.Generator) -> None:
    """Rooms of uneven sizes, with doors two cells wide and more than one way round."""
    rows, columns = (_partitions(side, rng.integers(6, 11, size=int(side))) for side in walls.shape)
    _carve(walls, rng, rows, columns, loops=0.7)


def _maze(walls: Walls, rng: np.random.Generator) -> None:
    """Corridors two cells wide, with loops."""
    rows, columns = (_partitions(side, np.full(side, 3)) for side in walls.shape)
    _carve(walls, rng, rows, columns, loops=0.2)


def _warehouse(walls: Walls, rng: np.random.Generator) -> None:
    """Racks two cells deep, between aisles and cross-aisles."""
    height, width = walls.shape
    racks = np.zeros(width, np.bool_)
    left = 2
    while left < width - 2:
        length = int(rng.integers(5, 12))
        racks[left : min(left + length, width - 2)] = True
        left += length + int(rng.integers(1, 4))
    pitch = int(rng.integers(4, 6))
    for top in range(2, height - 2, pitch):
        walls[top : min(top + 2, height - 2)] = racks


def _partitions(side: int, pitches: Indices) -> Indices:
    """Where walls stand along one axis, with one just outside each end."""
    inner = np.cumsum(pitches) - 1
    return np.concatenate(([-1], inner[inner < side - 2], [side]))


def _carve(walls: Walls, rng: np.random.Generator, rows: Indices, columns: Indices, loops: float) -> None:
    """Raise a lattice of walls, then open a random spanning tree of doors and a share `loops` of the others."""
    walls[rows[1:-1]] = walls[:, columns[1:-1]] = True
    rooms = (len(rows) - 1) * (len(columns) - 1)
    _open_doors(walls, rows, columns, rng.permutation(2 * rooms), rng.random((2 * rooms, 2)), loops, np.arange(rooms))


@kernel
def _open_doors(
    walls: Walls,
    rows: Indices,
    columns: Indices,
    doors: Indices,
    draws: NDArray[np.float64],
    loops: float,
    leader: Indices,
) -> None:
    """Kruskal's algorithm. Each room has two `doors`, east and south, and each of those has two random `draws`."""
    across = len(columns) - 1
    for i in range(len(doors)):
        room, southward = doors[i] // 2, doors[i] % 2
        row, column = room // across, room % across
        if (row + 2 == len(rows)) if southward else (column + 1 == across):
            continue
        here, there = _find(leader, room), _find(leader, room + (across if southward else 1))
        if here != there or draws[i, 0] < loops:
            leader[here] = there
            low, high = (columns[column], columns[column + 1]) if southward else (rows[row], rows[row + 1])
            first = low + 1 + int(draws[i, 1] * (high - low - 2))
            for along in range(first, first + 2):
                walls[(rows[row + 1], along) if southward else (along, columns[column + 1])] = False


@inlined
def _find(leader: Indices, room: int) -> int:
    while leader[room] != room:
        leader[room] = room = leader[leader[room]]
    return room


GENERATORS: dict[str, Callable[[Walls, np.random.Generator], None]] = {
    "scatter": _scatter,
    "rooms": _rooms,
    "maze": _maze,
    "warehouse": _warehouse,
}
