"""The feedback law that turns a wanted velocity into one that the base can take, in rollouts and on the base alike."""

import math

from skittish._jit import vectorised
from skittish.driving.planning.settings import SteeringSettings
from skittish.dynamics.chassis import Chassis, Velocity
from skittish.world.raster import dot, length, unit


@vectorised
def stoppable(distance: float, deceleration: float, seconds: float, settings: SteeringSettings) -> float:
    """The greatest speed, or turn rate, from which to come to rest within a distance, changing it every `seconds`."""
    return min(math.sqrt(2 * settings.braking * deceleration * distance), distance * min(settings.gain, 0.9 / seconds))


@vectorised
def along_wall(way: complex, normal: complex, spare: float, settings: SteeringSettings) -> complex:
    """Turn a direction along a wall that is `spare` metres off, and away from one that is too near."""
    excess = -dot(way, normal) - max(spare / settings.cushion - 0.25, -0.5)
    return unit(way + normal * max(excess, 0.0)) * length(way)


@vectorised
def steer(
    chassis: Chassis,
    way: complex,
    speed: float,
    carve: float,
    gaze: complex,
    seconds: float,
    settings: SteeringSettings,
) -> Velocity:
    """The velocity that goes along `way`, a direction in the base's frame; backward, if `speed` is negative.

    A holonomic base turns, and slows to do so, only if it has a `gaze`: the direction in its frame that is to lead.
    """
    if chassis.holonomic and gaze == 0:
        return speed * way.real, speed * way.imag, 0.0
    bearing = way * gaze.conjugate() if chassis.holonomic else way if speed >= 0 else -way
    error = math.sqrt(max(2 * length(way) - 2 * bearing.real, 0.0))  # the chord, which is near enough to the angle
    turn = face(chassis, error if bearing.imag >= 0 else -error, seconds, settings)[2]
    speed *= min(max(bearing.real + carve, 0.0), 1.0)
    return (speed * way.real, speed * way.imag, turn) if chassis.holonomic else (speed, 0.0, turn)


@vectorised
def face(chassis: Chassis, angle: float, seconds: float, settings: SteeringSettings) -> Velocity:
    """The velocity that turns on the spot through an angle."""
    turn = min(stoppable(abs(angle), chassis.max_turn_acceleration, seconds, settings), chassis.max_turn_rate)
    return 0.0, 0.0, turn if angle >= 0 else -turn
