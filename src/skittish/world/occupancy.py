"""Occupancy arrays, as in ROS: checking them, growing their walls and resampling them."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import kernel
from skittish.errors import SkittishError

Occupancy = NDArray[np.int8]  # [y, x]
FREE, OCCUPIED, UNKNOWN = 0, 100, -1

MAX_SIDE = 32_767
MAX_CELLS = 2**27

_BY_RANK = np.array([*range(OCCUPIED), UNKNOWN, OCCUPIED], np.int8)  # from best to worst
_RANKS = np.zeros(256, np.uint8)
_RANKS[_BY_RANK] = np.arange(len(_BY_RANK))


def check_size(width: int, height: int) -> None:
    """Refuse a map that is empty or too large. Call it before allocating."""
    if min(width, height) < 1:
        raise SkittishError(f"a map needs at least one cell, and this one is {width}x{height}")
    if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
        raise SkittishError(f"{width}x{height} is over the limit of {MAX_CELLS:,} cells, and {MAX_SIDE:,} a side")


def to_occupancy(cells: ArrayLike, one_is_occupied: bool) -> Occupancy:
    """A checked copy of a user's array."""
    try:
        array = np.asarray(cells)
    except ValueError:
        raise SkittishError("a map's rows must all be the same length") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise SkittishError(f"a map must be a 2-D array of numbers, not {array.dtype} of shape {array.shape}")
    check_size(array.shape[1], array.shape[0])
    in_range = array.min() >= UNKNOWN and array.max() <= OCCUPIED
    if not in_range or (array.dtype.kind == "f" and (array % 1).any()):
        y, x = np.argwhere(~np.isin(array, np.arange(UNKNOWN, OCCUPIED + 1)))[0]
        raise SkittishError(f"cell ({x}, {y}) holds {array[y, x]}; use 0 for free, 1 or 100 occupied, -1 unknown")
    occupancy = array.astype(np.int8, order="C")
    if one_is_occupied or array.dtype.kind == "b":
        occupancy += (occupancy == 1).view(np.int8) * np.int8(OCCUPIED - 1)
    return occupancy


def inflate(occupancy: Occupancy, radius: float) -> Occupancy:
    """Occupy free cells whose centre is nearer than `radius` cells to any other kind of cell, or to the map's edge."""
    radius = min(radius, min(occupancy.shape)) - 1e-9
    gaps = np.maximum(np.arange(math.ceil(radius + 0.5)) - 0.5, 0)  # from a centre to the near side of a cell
    half_widths = np.ceil(np.sqrt(radius**2 - gaps**2) + 0.5).astype(np.int64) - 1
    near = np.zeros((occupancy.shape[0] + 2, occupancy.shape[1] + 2), np.bool_)
    _stamp_discs(np.pad(occupancy == FREE, 1), half_widths, near)
    return np.where(near[1:-1, 1:-1] & (occupancy == FREE), np.int8(OCCUPIED), occupancy)


@kernel
def _stamp_discs(free: NDArray[np.bool_], half_widths: NDArray[np.int64], near: NDArray[np.bool_]) -> None:
    """Mark a disc round each blocked cell that borders a free one; the cells behind it add nothing."""
    height, width = free.shape
    for y in range(height):
        for x in range(width):
            beside = free[y, max(x - 1, 0)] or free[y, min(x + 1, width - 1)]
            if not free[y, x] and (beside or free[max(y - 1, 0), x] or free[min(y + 1, height - 1), x]):
                for row in range(max(y - len(half_widths) + 1, 0), min(y + len(half_widths), height)):
                    half = half_widths[abs(row - y)]
                    near[row, max(x - half, 0) : x + half + 1] = True


def coarsen(occupancy: Occupancy, factor: float, radius: float) -> Occupancy:
    """Merge cells `factor` to a side, from the bottom-left corner. Each new cell takes the worst that it overlaps.

    It is also occupied unless moves from its centre clear everything by `radius` old cells.
    """
    factor = min(factor, 2 * MAX_SIDE)
    rank = _RANKS[occupancy.view(np.uint8)[::-1]]
    for _ in range(2):
        # Resolutions often pass through float32, so an edge this near to a cell's side counts as on it.
        edges = np.round(np.arange(math.ceil(len(rank) / factor) + 1) * factor, 3)
        edges = edges[: np.searchsorted(edges, len(rank)) + 1]
        rank = np.pad(rank, ((0, int(edges[-1] > len(rank))), (0, 0)), constant_values=_RANKS[UNKNOWN])
        last = np.minimum(np.ceil(edges[1:]) - 1, len(rank) - 1).astype(int)
        rank = np.maximum(np.maximum.reduceat(rank, edges[:-1].astype(int)), rank[last]).T
    coarse = _BY_RANK[rank]
    if radius > factor / 2:  # a smaller robot stays inside the cells that it crosses
        # A wall that is this far from both ends of a move is `radius` from its middle.
        clear = inflate(occupancy, math.hypot(radius, factor / 2))[::-1] == FREE
        for count in coarse.shape:  # a new centre is clear if the old ones on both sides of it are
            centres = np.minimum(np.round((np.arange(count) + 0.5) * factor - 0.5, 3), len(clear) - 1)
            clear = (clear[np.floor(centres).astype(int)] & clear[np.ceil(centres).astype(int)]).T
        coarse[(coarse == FREE) & ~clear] = OCCUPIED
    return coarse[::-1]
