"""Legal moves.

Kernels name a cell by its flat index `y * width + x`. A cell's *exits* are one byte with a bit for each legal move, so
a kernel that follows exits can never leave the map, enter a wall or cut a corner.
"""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed

Cell = tuple[int, int]
Exits = NDArray[np.uint8]  # [cells]

# The four straight moves come first, and `move ^ 2` reverses any but STAY.
DX = (1, 0, -1, 0, 1, -1, -1, 1, 0)
DY = (0, 1, 0, -1, 1, 1, -1, -1, 0)
STAY = 8
NO_MOVE = -1
MOVES = tuple(zip(DX, DY, strict=True))
MOVE_BY_SHIFT = {step: move for move, step in enumerate(MOVES)}
DIAGONAL = math.sqrt(2)

_DX, _DY = np.array(DX), np.array(DY)  # kernels index constant arrays without the branches that a tuple costs


@inlined
def coordinates(cell: int, width: int) -> Cell:
    """The x and y of a flat index."""
    y = signed(np.uint32(cell) // np.uint32(width))  # far cheaper than a signed division
    return cell - y * width, y


@inlined
def shift(move: int) -> Cell:
    return _DX[move], _DY[move]


@inlined
def offset(move: int, width: int) -> int:
    """What a move adds to a flat index."""
    dx, dy = shift(move)
    return dy * width + dx


@inlined
def allows(exits: int, move: int) -> int:
    """1 if a cell with these exits permits the move, otherwise 0. Staying is always permitted."""
    return ((int(exits) | 1 << STAY) >> move) & 1


@inlined
def follow(cell: int, exits: int, move: int, width: int) -> int:
    """The cell that a move leads to; an illegal move goes nowhere."""
    return cell + (offset(move, width) & -allows(exits, move))


@inlined
def move_between(cell: int, exits: int, onward: int, width: int) -> int:
    """The legal move that leads to `onward`, or NO_MOVE."""
    for move in range(STAY, -1, -1):
        if follow(cell, exits, move, width) == onward:
            return move
    return NO_MOVE


def options(exits: Exits, width: int, cell: Cell) -> list[Cell]:
    """The cells that one legal move can reach, `cell` itself last."""
    x, y = cell
    mask = int(exits[y * width + x])
    return [(x + dx, y + dy) for move, (dx, dy) in enumerate(MOVES) if allows(mask, move)]


def find_exits(passable: NDArray[np.bool_], neighbours: int) -> NDArray[np.uint8]:
    """The exits of every cell of a map, indexed [y, x]."""
    height, width = passable.shape
    padded = np.zeros((height + 2, width + 2), np.uint8)
    padded[1:-1, 1:-1] = passable
    exits = np.empty((height, width), np.uint8)
    fill_exits(padded, neighbours == 8, exits)
    return exits


@kernel
def fill_exits(padded: NDArray[np.uint8], diagonal: bool, exits: NDArray[np.uint8]) -> None:
    """`find_exits`, given 1 where a cell is passable, and a border of 0 one cell wide."""
    permitted = 0xFF if diagonal else 0x0F
    for y in range(exits.shape[0]):
        above, level, under = padded[y], padded[y + 1], padded[y + 2]
        for x in range(exits.shape[1]):
            east, south, west, north = level[x + 2], under[x + 1], level[x], above[x + 1]
            mask = east | south << 1 | west << 2 | north << 3
            mask |= (south & east & under[x + 2]) << 4 | (south & west & under[x]) << 5
            mask |= (north & west & above[x]) << 6 | (north & east & above[x + 2]) << 7
            exits[y, x] = (mask & permitted) * level[x + 1]
