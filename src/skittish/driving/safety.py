"""The last word on a command: the base must be able to hold it until the timeout, and then brake, clear of walls.

This is the admissibility test of the dynamic window approach (Fox, Burgard and Thrun 1997).
"""

import math

from skittish._jit import inlined, kernel, subroutine
from skittish.dynamics.chassis import Chassis, Pose, Velocity, approach, coast
from skittish.world.raster import Raster, interpolate

_SLACK = 0.015  # m of clearance that a base may give up on its way out of a tight place
_STRIDE = 0.02  # m: the shortest between two checks along an arc
_CHOICES = 5  # speeds, and turn rates or sideways speeds, that are tried when the wanted ones will not do


class Leeway:
    """The clearance to keep. It is less for a base that finds itself too near a wall, but that can then only grow."""

    def __init__(self, chassis: Chassis) -> None:
        self._radius = chassis.radius
        self._usual = self._least = chassis.radius + chassis.margin / 2

    def least(self, room: float, slope: float) -> float:
        """For a base that now has so much `room` round its centre, where the clearance has this `slope`.

        It is level midway between two walls, where the lattice makes a tight place seem tighter than it is.
        """
        floor = self._radius if room > self._radius + _SLACK / 3 else room / 2
        allowed = max(room - _SLACK * min(slope, 1.0) - 1e-6, floor)
        was_put_there = room < self._least - _SLACK  # by a new map, or a jump of its pose
        self._least = min(allowed if was_put_there else max(self._least, allowed), self._usual)
        return min(self._least, room - 1e-6)


@kernel
def safest(
    clearance: Raster,
    least: float,
    chassis: Chassis,
    pose: Pose,
    velocity: Velocity,
    wanted: Velocity,
    seconds: float,
    hold: float,
) -> Velocity:
    """The admissible velocity nearest to `wanted` that can be reached in `seconds`.

    If there is none, it brakes along its arc, which the last call found to be clear.
    """
    ideal = approach(chassis, velocity, wanted, seconds)
    if is_admissible(clearance, least, chassis, pose, ideal, hold):
        return ideal
    left_over = max(1 - seconds / max(_braking_time(chassis, velocity), 1e-9), 0.0)
    best, nearest = (velocity[0] * left_over, velocity[1] * left_over, velocity[2] * left_over), math.inf
    for i in range(_CHOICES * _CHOICES):
        along, across = i // _CHOICES / (_CHOICES - 1), 2 * (i % _CHOICES) / (_CHOICES - 1) - 1
        choice = _choice(chassis, velocity, ideal, along, across, seconds)
        miss = _miss(chassis, choice, wanted)
        if miss < nearest and is_admissible(clearance, least, chassis, pose, choice, hold):
            best, nearest = choice, miss
    return best


@subroutine
def is_admissible(
    clearance: Raster, least: float, chassis: Chassis, pose: Pose, velocity: Velocity, hold: float
) -> bool:
    """Whether the arc keeps the `least` clearance for as far as holding the velocity, and then braking, goes."""
    speed, left = math.hypot(velocity[0], velocity[1]), hold + _braking_time(chassis, velocity) / 2
    if not math.isfinite(speed + velocity[2]):
        return False
    spare = 0.0
    while left > 0 and speed > 0:
        seconds = min(max(spare, _STRIDE) / speed, 0.2 / chassis.max_turn_rate, left)
        pose, left = coast(pose, velocity, seconds), left - seconds
        spare = interpolate(clearance, complex(pose[0], pose[1]))[0] - least
        if spare < 0:
            return False
    return True


@inlined
def _braking_time(chassis: Chassis, velocity: Velocity) -> float:
    speed = math.hypot(velocity[0], velocity[1])
    return max(speed / chassis.max_acceleration, abs(velocity[2]) / chassis.max_turn_acceleration)


@inlined
def _choice(
    chassis: Chassis, velocity: Velocity, ideal: Velocity, along: float, across: float, seconds: float
) -> Velocity:
    """A velocity in the window: `along` the way from the ideal to full braking, and veering `across`, from -1 to 1."""
    braked = approach(chassis, velocity, (0.0, 0.0, ideal[2]), seconds)
    motion = complex(ideal[0], ideal[1]) * (1 - along) + complex(braked[0], braked[1]) * along
    turn, speed = ideal[2], math.hypot(motion.real, motion.imag)
    if chassis.holonomic:
        angle = across * min(chassis.max_acceleration * seconds / max(speed, 1e-9), 1.0)
        motion *= complex(math.cos(angle), math.sin(angle))
    elif across != 0:
        turn = velocity[2] + across * chassis.max_turn_acceleration * seconds
        turn = min(max(turn, -chassis.max_turn_rate), chassis.max_turn_rate)
    return approach(chassis, velocity, (motion.real, motion.imag, turn), seconds)


@inlined
def _miss(chassis: Chassis, one: Velocity, other: Velocity) -> float:
    linear = math.hypot(one[0] - other[0], one[1] - other[1]) / chassis.max_speed
    return linear + abs(one[2] - other[2]) / chassis.max_turn_rate
