"""Seeded maps of four kinds. Every free cell of one can be reached from every other.

Kernels draw the walls, so that an environment can have a new map for each episode.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed, subroutine
from skittish._random import GOLDEN, Purpose, fraction, scramble, seed_sequence
from skittish.errors import check_count, unknown_name
from skittish.world.fields import FAR, largest_region
from skittish.world.grid import Grid
from skittish.world.moves import find_exits
from skittish.world.occupancy import check_size

Floor = NDArray[np.uint8]  # [y, x]: 1 where there is floor, and 0 where there is wall
Scratch = NDArray[np.int32]

GENERATORS = ("scatter", "rooms", "maze", "warehouse")
_SCATTER, _ROOMS, _MAZE, _WAREHOUSE = range(4)
_HALF = 2**32


class Dice(NamedTuple):
    """Random words: those on a `tape`, and then SplitMix64's.

    They become numbers just as in NumPy 2's `Generator`, so a seed keeps its map whatever later versions do.
    """

    tape: NDArray[np.uint64]
    state: NDArray[np.uint64]  # [3]: words used; the unused half of one, plus _HALF, or else 0; SplitMix64's seed


def generate_map(kind: str, width: int, height: int | None = None, *, seed: int = 0) -> Grid:
    """A `scatter`, `rooms`, `maze` or `warehouse` map; square unless `height` is given."""
    if kind not in GENERATORS:
        raise unknown_name("kind of map", kind, GENERATORS)
    width = check_count("width", width, 5)
    height = width if height is None else check_count("height", height, 5)
    check_size(width, height)
    bits = np.random.PCG64(seed_sequence(seed, Purpose.MAP))
    floor = np.empty((height, width), np.uint8)
    dice = Dice(bits.random_raw(2 * floor.size // 3 + 2 * (width + height) + 64), np.zeros(3, np.uint64))
    draw_floor(GENERATORS.index(kind), floor, dice, new_scratch(width, height))
    rng = np.random.Generator(bits.advance(int(dice.state[0]) - len(dice.tape)))
    _, ticks = largest_region(find_exits(floor.view(np.bool_), 4).ravel(), width, rng)
    return Grid(ticks.reshape(height, width) == FAR)


def new_scratch(width: int, height: int) -> Scratch:
    """Room for `draw_floor` to work in."""
    return np.empty((width + 2) * (height + 2), np.int32)


@kernel
def draw_floor(kind: int, floor: Floor, dice: Dice, scratch: Scratch) -> None:
    """Fill in a map of the kind `GENERATORS[kind]`. Only `scatter` may leave pockets of floor sealed off."""
    _paint(floor, 0, 0, floor.shape[0], floor.shape[1], 1)
    if kind == _SCATTER:
        _scatter(floor, dice, scratch)
    elif kind == _WAREHOUSE:
        _warehouse(floor, dice)
    else:  # rooms of uneven sizes; or corridors two cells wide
        narrowest, widest, loops = (6, 10, 0.7) if kind == _ROOMS else (3, 3, 0.2)
        rows = _partition(floor.shape[0], narrowest, widest, dice, scratch)
        both = rows + _partition(floor.shape[1], narrowest, widest, dice, scratch[rows:])
        _carve(floor, scratch[:rows], scratch[rows:both], loops, dice, scratch[both:])


@inlined
def _scatter(floor: Floor, dice: Dice, scratch: Scratch) -> None:
    """Open ground with blocks on about a sixth of it."""
    height, width = floor.shape
    longest = min(max(min(height, width) // 6, 1), 6)
    count = round(0.19 * floor.size / ((longest + 1) / 2) ** 2)
    for part, choices in enumerate((height, width, longest, longest)):
        for i in range(count):
            scratch[np.uintp(4 * i + part)] = _below(dice, choices)
    for i in range(count):
        top, left, down, across = scratch[4 * i], scratch[4 * i + 1], scratch[4 * i + 2], scratch[4 * i + 3]
        bottom, right = min(top + down, height - 1), min(left + across, width - 1)
        for y in range(longest):  # the same steps for every block, which the processor can foresee
            for x in range(longest):
                floor[np.uintp(min(top + y, bottom)), np.uintp(min(left + x, right))] = 0


@inlined
def _warehouse(floor: Floor, dice: Dice) -> None:
    """Racks two cells deep, between aisles and cross-aisles."""
    (height, width), left = floor.shape, 2
    while left < width - 2:
        length = 5 + _below(dice, 7)
        _paint(floor, 2, left, height - 2, min(left + length, width - 2), 0)
        left += length + 1 + _below(dice, 3)
    pitch = 4 + _below(dice, 2)
    for top in range(2, height - 2, pitch):
        _paint(floor, top + 2, 0, min(top + pitch, height), width, 1)


@subroutine
def _partition(side: int, narrowest: int, widest: int, dice: Dice, scratch: Scratch) -> int:
    """List where walls stand along one axis, with one just outside each end, and return how many there are."""
    count = 1
    scratch[0] = wall = -1
    for _ in range(side):
        wall += narrowest + _below(dice, widest - narrowest + 1)
        scratch[count] = wall
        count += wall < side - 2
    scratch[count] = side
    return count + 1


@inlined
def _carve(floor: Floor, rows: Scratch, columns: Scratch, loops: float, dice: Dice, scratch: Scratch) -> None:
    """Raise a lattice of walls, then open a random spanning tree of doors and a share `loops` of the others.

    This is Kruskal's algorithm. Each room has two doors, east and south, and each door is two cells wide.
    """
    for row in rows[1:-1]:
        _paint(floor, signed(row), 0, row + 1, floor.shape[1], 0)
    for column in columns[1:-1]:
        _paint(floor, 0, signed(column), floor.shape[0], column + 1, 0)
    across = len(columns) - 1
    rooms = (len(rows) - 1) * across
    leader, doors = scratch[:rooms], scratch[rooms : 3 * rooms]
    for i in range(len(doors)):
        leader[i // 2], doors[i] = i // 2, i
    _shuffle(dice, doors)
    for door in doors:
        room = door // 2
        southward = door % 2
        chance, where = fraction(_word(dice)), fraction(_word(dice))
        row, column = room // across, room % across
        if (row + 2 == len(rows)) if southward else (column + 1 == across):
            continue
        here, there = _find(leader, room), _find(leader, room + (across if southward else 1))
        if here != there or chance < loops:
            leader[here] = there
            low, high = (columns[column], columns[column + 1]) if southward else (rows[row], rows[row + 1])
            first = low + 1 + int(where * (high - low - 2))
            for along in range(first, first + 2):
                floor[(rows[row + 1], along) if southward else (along, columns[column + 1])] = 1


@inlined
def _find(leader: Scratch, room: int) -> int:
    while leader[room] != room:
        leader[room] = room = leader[leader[room]]
    return room


@subroutine
def _paint(floor: Floor, top: int, left: int, bottom: int, right: int, value: int) -> None:
    for y in range(top, bottom):
        for x in range(left, right):
            floor[np.uintp(y), np.uintp(x)] = value


@inlined
def _word(dice: Dice) -> np.uint64:
    used: np.uint64 = dice.state[0]
    dice.state[0] = used + np.uint64(1)
    return dice.tape[used] if signed(used) < len(dice.tape) else scramble(dice.state[2] + used * GOLDEN)


@inlined
def _half_word(dice: Dice) -> int:
    spare = dice.state[1]
    word = spare if spare else _word(dice)
    dice.state[1] = 0 if spare else signed(word >> np.uint64(32)) + _HALF
    return signed(word) % _HALF


@inlined
def _below(dice: Dice, count: int) -> int:
    """0 to `count - 1`, by Lemire's method."""
    scaled = _half_word(dice) * count if count > 1 else _HALF - 1
    while scaled % _HALF < count and scaled % _HALF < _HALF % count:
        scaled = _half_word(dice) * count
    return scaled // _HALF


@inlined
def _shuffle(dice: Dice, items: Scratch) -> None:
    mask = _HALF - 1
    for i in range(len(items) - 1, 0, -1):
        while mask // 2 >= i:
            mask //= 2
        other = i + 1
        while other > i:
            other = _half_word(dice) & mask
        items[i], items[other] = items[other], items[i]
