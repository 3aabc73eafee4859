"""How far each point of a floor is from the nearest wall, in metres."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from skittish.world.grid import Grid
from skittish.world.raster import Raster

FINEST = 0.05  # m between nodes, or a little over: coarser maps are subdivided


def clearance(grid: Grid) -> Raster:
    """The distance to whatever is not free, the map's edge included; 0 inside it."""
    split = max(math.floor(grid.resolution / FINEST + 1e-6), 1)
    free = grid.free[::-1].repeat(split, axis=0).repeat(split, axis=1)
    return clearance_of(free, complex(*grid.origin[:2]), cmath.rect(grid.resolution / split, grid.origin[2]))


def clearance_of(free: NDArray[np.bool_], corner: complex, step: complex) -> Raster:
    """The same for cells given bottom row first, whose sides are `step`.

    Nodes are the cells' corners. The point of a wall that is nearest to a corner is a corner too, so each is exact.
    """
    around = np.pad(free, 1)
    in_the_open = around[:-1, :-1] & around[:-1, 1:] & around[1:, :-1] & around[1:, 1:]
    return Raster((ndimage.distance_transform_edt(in_the_open) * abs(step)).astype(np.float32), corner, step)
