"""Distances for opponents to steer by, where a map is too short-lived or too large for a `DistanceCache` to pay.

They are looked up in a table of every pair of cells, if there is one. Otherwise a wave spreads from the target, as a
bit for each cell: 512 cells to an instruction.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numpy.typing import NDArray

from skittish._jit import inlined, intrinsic, kernel, signed, subroutine
from skittish.dynamics.distances import OUT_OF_REACH, lower_moves
from skittish.world.fields import NOWHERE, downhill, flood
from skittish.world.moves import STAY, Exits, allows, coordinates, follow, shift

# [planes, words]. Each row of cells starts a new word, and there is a blank row and a few words more at each end.
Bits = NDArray[np.uint64]

_FLOOR, _EAST, _WEST = range(3)  # planes: the cells that have any exit, and those that have one each way
_LANES = 8  # words to a vector
_UNLISTED = 255  # in the table: so many ticks or more


class Compass(NamedTuple):
    """One map and its goal. The rules of the game take it in place of a `DistanceCache`, and get the same answers."""

    exits: Exits
    width: int
    goal: int
    goal_x: int
    goal_y: int
    to_goal: NDArray[np.int32]
    goalward: NDArray[np.uint8]
    planes: Bits
    stride: int  # words to a row
    diagonal: bool
    waves: Bits  # two planes to work in, blank between searches
    table: NDArray[np.uint8]  # [targets, cells] of ticks, for every cell or for none; and then a row to work in

    def ticks_between(self, cell: int, target: int) -> int:
        return _ticks(self, cell, target, OUT_OF_REACH - 1)

    def is_within(self, cell: int, target: int, ticks: float) -> bool:
        (x, y), (to_x, to_y) = coordinates(cell, self.width), coordinates(target, self.width)
        return max(abs(x - to_x), abs(y - to_y)) <= ticks and _ticks(self, cell, target, int(ticks)) <= ticks

    def move_toward(self, cell: int, target: int) -> int:
        x, y = coordinates(target, self.width)
        return downhill(self.exits, self.width, self.table[_slope(self, cell, target)], cell, x, y)

    def quickest_moves(self, cell: int, target: int) -> int:
        return lower_moves(self.exits, self.width, self.table[_slope(self, cell, target)], cell)


def new_bits(*count: int, width: int, height: int) -> Bits:
    return np.zeros((*count, (height + 2) * words_across(width) + _LANES + 2), np.uint64)


def new_table(exits: Exits, width: int, filled: bool) -> NDArray[np.uint8]:
    table = np.full((len(exits) * filled + 1, len(exits)), _UNLISTED, np.uint8)
    queue = np.empty(len(exits) + 1, np.uint32)
    for first in range(0, len(table) - 1, 256):  # in slices, between which Ctrl-C is heard
        _fill_rows(exits, width, first, table[first : min(first + 256, len(exits))], queue)
    return table


@inlined
def words_across(width: int) -> int:
    return (width + 63) // 64


@kernel
def _fill_rows(exits: Exits, width: int, first: int, rows: NDArray[np.uint8], queue: NDArray[np.uint32]) -> None:
    for i in range(len(rows)):
        rows[i, first + i], queue[0] = 0, first + i
        flood(exits, width, rows[i], queue, 1, NOWHERE, _UNLISTED - 1)


@kernel
def fill_planes(exits: Exits, width: int, stride: int, planes: Bits) -> None:
    for y in range(len(exits) // width):
        for word in range(words_across(width)):
            cells, floor, east, west = exits[y * width + 64 * word :], np.uint64(0), np.uint64(0), np.uint64(0)
            for x in range(np.uint64(min(width - 64 * word, 64))):
                ways = np.uint64(cells[x])
                floor |= np.uint64(ways != 0) << x
                east |= (ways & np.uint64(1)) << x
                west |= (ways >> np.uint64(2) & np.uint64(1)) << x
            at = _word(64 * word, y, stride)
            planes[_FLOOR, at], planes[_EAST, at], planes[_WEST, at] = floor, east, west


@inlined
def _listed(compass: Compass, cell: int, target: int) -> bool:
    return len(compass.table) > 1 and compass.table[np.uintp(target), np.uintp(cell)] != _UNLISTED


@inlined
def _ticks(compass: Compass, cell: int, target: int, most: int) -> int:
    if _listed(compass, cell, target):
        return signed(compass.table[np.uintp(target), np.uintp(cell)])
    return _search(compass, cell, target, most)


@inlined
def _slope(compass: Compass, cell: int, target: int) -> np.uintp:
    """A row of the table in which those neighbours of `cell` that are nearer to `target` are lower than it."""
    if _listed(compass, cell, target):
        return np.uintp(target)
    _search(compass, cell, target, OUT_OF_REACH - 1)
    return np.uintp(len(compass.table) - 1)


@subroutine
def _search(compass: Compass, cell: int, target: int, most: int) -> int:
    """The ticks between two cells, or OUT_OF_REACH if they are over `most`. It leaves the `_slope` in the last row."""
    waves, stride, slope = compass.waves, compass.stride, compass.table[len(compass.table) - 1]
    (x, y), (from_x, from_y) = coordinates(cell, compass.width), coordinates(target, compass.width)
    start, end = _word(0, 0, stride), waves.shape[1] - stride - _LANES - 1
    first = last = _word(0, from_y, stride)
    waves[0, _word(from_x, from_y, stride)] = np.uint64(1) << np.uint64(from_x & 63)
    ticks, growing = 0, True
    while growing and ticks < most and not _holds(waves[ticks & 1], x, y, stride):
        first, last = max(first - stride, start), min(last + stride, end - stride)
        before, after, growing = waves[ticks & 1], waves[~ticks & 1], False
        for word in range(first, last + stride, _LANES):
            growing |= _spread(before, after, compass.planes, word, stride, compass.diagonal)
        ticks += 1
    found, exits = _holds(waves[ticks & 1], x, y, stride), compass.exits[np.uintp(cell)]
    for move in range(STAY + 1):
        (dx, dy), allowed = shift(move), allows(exits, move)
        nearer = _holds(waves[~ticks & 1], x + dx * allowed, y + dy * allowed, stride)
        slope[np.uintp(follow(cell, exits, move, compass.width))] = 1 - nearer
    for word in range(np.uintp(first), np.uintp(last + stride + _LANES)):
        waves[0, word] = waves[1, word] = 0
    return ticks if found else OUT_OF_REACH


@inlined
def _word(x: int, y: int, stride: int) -> int:
    return (y + 1) * stride + (x >> 6) + 1


@inlined
def _holds(plane: Bits, x: int, y: int, stride: int) -> int:
    return signed(plane[np.uintp(_word(x, y, stride))] >> np.uint64(x & 63)) & 1


@intrinsic
def _spread(_: Any, before: Any, after: Any, planes: Any, word: Any, stride: Any, diagonal: Any) -> Any:
    """Take the wave one move further, for `_LANES` words from `word` on. True if it grew.

    LLVM would not vectorise a loop over the few rows of a small map.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[:3], values, strict=False)
        before, after, planes = (context.make_array(kind)(context, builder, value) for kind, value in arrays)
        word, stride, diagonal = values[3:]
        lanes = ir.VectorType(word.type, _LANES)
        rows = (builder.sub(word, stride), word, builder.add(word, stride))

        def place(array: Any, *offsets: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [reduce(builder.add, offsets)]), lanes.as_pointer())

        def load(array: Any, *offsets: Any) -> Any:
            return builder.load(place(array, *offsets), align=8)

        def plane(which: int, row: Any) -> Any:
            return load(planes, builder.mul(builder.extract_value(planes.shape, 1), word.type(which)), row)

        def beside(row: Any, way: int) -> Any:
            """The cells whose neighbour that way has been reached, and can be walked to."""
            toward, back = (builder.lshr, builder.shl) if way == _EAST else (builder.shl, builder.lshr)
            carry = back(load(before, row, word.type(1 if way == _EAST else -1)), lanes([63] * _LANES))
            return builder.and_(builder.or_(toward(load(before, row), lanes([1] * _LANES)), carry), plane(way, row))

        above, here, below = (load(before, row) for row in rows)
        reached = builder.or_(here, builder.and_(builder.or_(above, below), plane(_FLOOR, word)))
        for way in (_EAST, _WEST):
            slanting = builder.and_(builder.or_(beside(rows[0], way), beside(rows[2], way)), plane(way, word))
            reached = reduce(builder.or_, (reached, beside(word, way), builder.select(diagonal, slanting, lanes(None))))
        builder.store(reached, place(after, word), align=8)
        changed = builder.bitcast(builder.icmp_unsigned("!=", reached, here), ir.IntType(_LANES))
        return builder.icmp_unsigned("!=", changed, changed.type(0))

    return types.boolean(before, after, planes, types.int64, types.int64, types.boolean), build
