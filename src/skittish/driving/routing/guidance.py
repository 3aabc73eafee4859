"""What a router is told about movers, and what it answers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.world.raster import Points, Raster

LEVEL = Raster(np.zeros((2, 2), np.float32), 0j, 1 + 0j)  # the cost to go when there is nowhere to go


class Movers(NamedTuple):
    """What routes need to know of movers."""

    at: Points
    radius: NDArray[np.float64]  # m
    still: NDArray[np.float64]  # seconds for which each has stood still


NOBODY = Movers(np.empty(0, complex), np.empty(0), np.empty(0))


class Guidance(NamedTuple):
    mode: str  # `travel`, `search`, `patrol`, `no-route` or `wait`; or a grid navigator's own
    cost_to_go: Raster = LEVEL  # m. It jumps inside walls, and in gaps that are too narrow
    target: complex | None = None  # the goal, or a waypoint; None if there is nowhere to go
    halts: bool = True  # whether the target is the goal, at which to come to rest
