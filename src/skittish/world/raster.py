"""A quantity that varies over the floor, sampled on a square lattice and read anywhere between.

In metres, a point or a vector is the complex number x + iy in the map's frame, so that turning is multiplying.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, vectorised

Points = NDArray[np.complex128]  # [n], in metres


class Raster(NamedTuple):
    """Node `[row, column]` lies at `corner + step * (column + 1j * row)`. Past the edge, the edge's values go on."""

    values: NDArray[np.float32]  # [rows, columns], C-ordered, bottom row first, and at least 2 x 2
    corner: complex  # m
    step: complex  # m, from a node to the next in its row


@vectorised
def interpolate(raster: Raster, at: complex) -> tuple[float, complex]:
    """The bilinear value at a finite point, and its gradient per metre."""
    values = raster.values
    low, west, right, up = locate(values.shape, raster.corner, raster.step, at)
    high, east = low + np.uintp(1), west + np.uintp(1)
    value, along, across = blend(
        values[low, west], values[low, east], values[high, west], values[high, east], right, up
    )
    return value, complex(along, across) * raster.step * (1 / squared(raster.step))


@kernel
def read(raster: Raster, at: complex) -> tuple[float, complex]:
    """`interpolate`, for callers in Python."""
    return interpolate(raster, at)


@vectorised
def blend(
    south_west: Any, south_east: Any, north_west: Any, north_east: Any, right: float, up: float
) -> tuple[Any, Any, Any]:
    """The bilinear value between four nodes, and its slopes along a row and across the rows."""
    south, north = south_west + right * (south_east - south_west), north_west + right * (north_east - north_west)
    along = (1 - up) * (south_east - south_west) + up * (north_east - north_west)
    return south + up * (north - south), along, north - south


@vectorised
def locate(
    shape: tuple[int, ...], corner: complex, step: complex, at: complex
) -> tuple[np.uintp, np.uintp, float, float]:
    """The row and column of the node below and left of a point, and how far right and up it is from there, 0 to 1."""
    local = (at - corner) * (step.conjugate() * (1 / squared(step)))
    x, y = min(max(local.real, 0.0), shape[1] - 1.001), min(max(local.imag, 0.0), shape[0] - 1.001)
    return np.uintp(int(y)), np.uintp(int(x)), x - int(x), y - int(y)


@vectorised
def squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@vectorised
def length(vector: complex) -> float:
    """Several times quicker in a kernel than `abs`, which guards against overflow."""
    return math.sqrt(squared(vector))


@vectorised
def capped(vector: complex, limit: float) -> complex:
    """The vector, shortened to `limit` if it is longer."""
    return vector * min(limit / max(length(vector), 1e-12), 1.0)


@vectorised
def unit(vector: complex) -> complex:
    """The vector's direction; 0 if it has none."""
    return vector * (1 / math.sqrt(squared(vector) + 1e-18))


@vectorised
def dot(one: complex, other: complex) -> float:
    return one.real * other.real + one.imag * other.imag
