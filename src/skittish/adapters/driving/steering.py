"""From a chain of cells to a smooth path, and from the path to a velocity from which the base can always stop."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.adapters.driving.clearance import Walls, fits, gap, slides
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity, approach, coast

_PASSES = 3  # of smoothing; more would stray from the cells that the navigator found safe


@kernel
def smooth(walls: Walls, clearance: float, path: NDArray[np.float64]) -> None:
    """Pull each inner point halfway to between its neighbours, where the two new legs keep the clearance."""
    for _ in range(_PASSES):
        for i in range(1, len(path) - 1):
            x = (path[i - 1, 0] + 2 * path[i, 0] + path[i + 1, 0]) / 4
            y = (path[i - 1, 1] + 2 * path[i, 1] + path[i + 1, 1]) / 4
            if math.hypot(x - path[i, 0], y - path[i, 1]) < 1e-3 or not slides(
                walls, path[i - 1, 0], path[i - 1, 1], x, y, clearance
            ):
                continue
            if slides(walls, x, y, path[i + 1, 0], path[i + 1, 1], clearance):
                path[i, 0], path[i, 1] = x, y


@kernel
def aim(
    walls: Walls, chassis: Chassis, x: float, y: float, path: NDArray[np.float64], first: int, ahead: float
) -> tuple[int, float, float, float]:
    """Pure pursuit: the path's nearest point from `first` on, a place to steer at, and the length that is left.

    The place is the farthest along the path, within `ahead` of the robot, to which it can go straight.
    """
    while first + 1 < len(path) and _distance(path, first + 1, x, y) <= _distance(path, first, x, y):
        first += 1
    radius, behind = gap(walls, x, y, chassis.radius + 0.75 * chassis.margin), max(first - 1, 0)
    to_x, to_y, left, near = path[behind, 0], path[behind, 1], _distance(path, first, x, y), True
    for i in range(behind + 1, len(path)):
        left += _distance(path, i, path[i - 1, 0], path[i - 1, 1]) * (i > first)
        for quarter in range(1, 5 if near else 0):
            on_x = path[i - 1, 0] + (path[i, 0] - path[i - 1, 0]) * quarter / 4
            on_y = path[i - 1, 1] + (path[i, 1] - path[i - 1, 1]) * quarter / 4
            near = near and (i == first or math.hypot(on_x - x, on_y - y) <= ahead)
            if near and slides(walls, x, y, on_x, on_y, radius):
                to_x, to_y = on_x, on_y
    return first, to_x, to_y, left


@kernel
def safest(
    walls: Walls, chassis: Chassis, pose: Pose, velocity: Velocity, wanted: Velocity, seconds: float, hold: float
) -> Velocity:
    """The velocity nearest to `wanted` that can be reached in `seconds`, held for `hold`, and braked clear of walls.

    If there is none it brakes, which the last call found to be safe.
    """
    radius = gap(walls, pose[0], pose[1], chassis.radius + chassis.margin / 2)  # if it is too near, it may still leave
    best = approach(chassis, velocity, wanted, seconds)
    braking = approach(chassis, velocity, STILL, seconds)
    for eased in range(5):
        forward, left = (
            best[0] + (braking[0] - best[0]) * eased / 4,
            best[1] + (braking[1] - best[1]) * eased / 4,
        )
        if _can_stop(walls, chassis, radius, pose, (forward, left, best[2]), hold):
            return forward, left, best[2]
    return braking


@subroutine
def _can_stop(walls: Walls, chassis: Chassis, radius: float, pose: Pose, velocity: Velocity, hold: float) -> bool:
    (x, y, heading), (forward, left, turn) = pose, velocity
    while math.hypot(forward, left) > 1e-9:
        parts = int(4 * math.hypot(forward, left) * hold / chassis.radius) + 1
        for _ in range(parts):
            x, y, heading = coast((x, y, heading), (forward, left, turn), hold / parts)
            if not fits(walls, x, y, radius):
                return False
        forward, left, turn = approach(chassis, (forward, left, turn), STILL, hold)
    return True


@inlined
def _distance(path: NDArray[np.float64], i: int, x: float, y: float) -> float:
    return math.hypot(path[i, 0] - x, path[i, 1] - y)
