"""A robot's body and limits, and how it moves within them."""

import math
from typing import Any, NamedTuple

from skittish._jit import inlined, vectorised
from skittish.errors import SkittishError, check_number

Pose = tuple[float, float, float]  # x and y in metres, and the heading in radians, anticlockwise from the x axis
Velocity = tuple[float, float, float]  # forward and leftward in m/s, and anticlockwise in rad/s

STILL: Velocity = (0.0, 0.0, 0.0)


class Chassis(NamedTuple):
    """A round base. It drives along its heading and turns on the spot or, if it is `holonomic`, slides any way."""

    radius: float = 0.2  # m, of a disc round the point that it turns about
    max_speed: float = 0.5  # m/s
    max_acceleration: float = 1.0  # m/s², in braking too
    max_turn_rate: float = 1.5  # rad/s
    max_turn_acceleration: float = 3.0  # rad/s²
    margin: float = 0.05  # m kept from walls beyond the radius; steering may spend half of it
    holonomic: bool = False
    max_reverse_speed: float = 0.0  # m/s, of a base that is not holonomic

    def checked(self) -> "Chassis":
        """The same with plain floats, as kernels need. Raises unless every limit is above 0, or 0 for reversing."""
        *limits, holonomic, reverse = self
        if holonomic not in (True, False):
            raise SkittishError(f"holonomic must be True or False, not {holonomic!r}")
        floats: Any = (check_number(*field, above=True) for field in zip(self._fields, limits, strict=False))
        base = Chassis(*floats)
        reverse = check_number("max_reverse_speed", reverse, high=base.max_speed)
        return base._replace(holonomic=bool(holonomic), max_reverse_speed=reverse)


@vectorised
def approach(chassis: Chassis, velocity: Velocity, wanted: Velocity, seconds: float) -> Velocity:
    """The nearest velocity to `wanted` that the acceleration limits allow."""
    forward, left, turn = wanted[0] - velocity[0], wanted[1] - velocity[1], wanted[2] - velocity[2]
    share = min(chassis.max_acceleration * seconds / math.sqrt(forward * forward + left * left + 1e-24), 1.0)
    most = chassis.max_turn_acceleration * seconds
    return velocity[0] + share * forward, velocity[1] + share * left, velocity[2] + min(max(turn, -most), most)


@inlined
def coast(pose: Pose, velocity: Velocity, seconds: float) -> Pose:
    """Where a velocity takes a pose."""
    (x, y, heading), (forward, left, turn) = pose, velocity
    cos, sin = math.cos(heading + turn * seconds / 2), math.sin(heading + turn * seconds / 2)
    return (
        x + (forward * cos - left * sin) * seconds,
        y + (forward * sin + left * cos) * seconds,
        heading + turn * seconds,
    )
