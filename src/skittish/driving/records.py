"""What a driver is told about movers, and what it answers. Positions are `(x, y)` in metres, in the map's frame."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.world.grid import Point

NO_PATH = np.zeros((0, 2))


class Sighting(NamedTuple):
    """A mover, with whatever else is known of it. The driver works out what is left as None."""

    at: Point
    radius: float | None = None  # m; the driver's `opponent_radius` by default
    velocity: Point | None = None  # m/s
    id: Hashable | None = None  # the same for as long as it is the same mover
    hostile: bool | None = None  # whether it hunts the robot


class Mover(NamedTuple):
    """What a driver believes of one mover."""

    at: Point
    velocity: Point  # m/s
    radius: float  # m
    hostility: float  # the chance that it hunts the robot, 0 to 1
    forecast: NDArray[np.float64]  # [n, 2] where it is expected, at each of `times`
    spread: NDArray[np.float64]  # [n] m, the standard deviation of each of those along an axis
    times: NDArray[np.float64]  # [n] seconds from now
    id: Hashable  # the sighting's, or else a number of the driver's own
    unseen: float  # seconds since it was last sensed


class Command(NamedTuple):
    """What to send to the base, in its own frame, and why."""

    forward: float  # m/s
    left: float  # m/s; 0 unless the base is holonomic
    turn: float  # rad/s, anticlockwise
    path: NDArray[np.float64]  # [n, 2] where it plans to go
    danger: float  # 0 to 1
    mode: str
    movers: Sequence[Mover] = ()
