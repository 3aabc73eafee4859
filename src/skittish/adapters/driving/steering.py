"""From a chain of cells to a smooth path, and from the path to a velocity from which the base can always stop."""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.adapters.driving.chassis import Chassis
from skittish.adapters.driving.clearance import Walls, fits, gap, slides

Velocity = tuple[float, float, float]  # forward and leftward in m/s, and anticlockwise in rad/s

STILL: Velocity = (0.0, 0.0, 0.0)

_PASSES = 3  # of smoothing; more would stray from the cells that the navigator found safe
_BRAKING = 0.7  # the share of its deceleration that the base plans to use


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


def pursue(chassis: Chassis, bearing: float, distance: float, stop_within: float, hold: float) -> Velocity:
    """The velocity that heads for a place at `bearing` from the robot's heading."""
    stoppable = math.sqrt(2 * _BRAKING * chassis.max_acceleration * stop_within)
    speed = min(chassis.max_speed, stoppable, stop_within / (2 * hold))
    if chassis.holonomic:
        return speed * math.cos(bearing), speed * math.sin(bearing), 0.0
    error = math.remainder(bearing, math.tau)
    stoppable = math.sqrt(2 * _BRAKING * chassis.max_turn_acceleration * abs(error))
    turn = math.copysign(min(chassis.max_turn_rate, stoppable, abs(error) / (2.5 * hold)), error)
    orbit = chassis.max_turn_rate * distance / max(2 * abs(math.sin(error)), 1e-9)  # any faster, and it would circle
    return min(speed * max(math.cos(error), 0), orbit), 0.0, turn


@inlined
def approach(chassis: Chassis, velocity: Velocity, wanted: Velocity, seconds: float) -> Velocity:
    """The nearest velocity to `wanted` that the acceleration limits allow."""
    forward, left, turn = wanted[0] - velocity[0], wanted[1] - velocity[1], wanted[2] - velocity[2]
    share = min(chassis.max_acceleration * seconds / max(math.hypot(forward, left), 1e-12), 1.0)
    most = chassis.max_turn_acceleration * seconds
    return velocity[0] + share * forward, velocity[1] + share * left, velocity[2] + min(max(turn, -most), most)


@inlined
def coast(pose: Velocity, velocity: Velocity, seconds: float) -> Velocity:
    """Where a velocity takes a pose."""
    (x, y, heading), (forward, left, turn) = pose, velocity
    cos, sin = math.cos(heading + turn * seconds / 2), math.sin(heading + turn * seconds / 2)
    return (
        x + (forward * cos - left * sin) * seconds,
        y + (forward * sin + left * cos) * seconds,
        heading + turn * seconds,
    )


@kernel
def safest(
    walls: Walls, chassis: Chassis, pose: Velocity, velocity: Velocity, wanted: Velocity, seconds: float, hold: float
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
def _can_stop(walls: Walls, chassis: Chassis, radius: float, pose: Velocity, velocity: Velocity, hold: float) -> bool:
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
