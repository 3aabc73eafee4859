"""The end of a drive: coming to rest on the goal, and turning to its heading."""

import math

from skittish.driving.planning.settings import SteeringSettings
from skittish.driving.planning.steering import face
from skittish.driving.settings import Options
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity
from skittish.world.grid import Point

_WELL_WITHIN = 0.6  # the share of a tolerance at which it stops, so that a pose that jitters does not set it off again


class Arrival:
    def __init__(self, goal: Point | None, heading: float | None, options: Options) -> None:
        self.goal, self.heading, self._options = goal, heading, options
        self._there = self._facing = False

    def is_there(self, pose: Pose) -> bool:
        tolerance = self._options.tolerance * (1 if self._there else _WELL_WITHIN)
        self._there = self.goal is not None and math.dist(pose[:2], self.goal) <= tolerance
        return self._there

    def settle(self, pose: Pose, chassis: Chassis, steering: SteeringSettings) -> tuple[Velocity, str]:
        """The velocity and the mode, for a base that is there."""
        error = 0.0 if self.heading is None else math.remainder(self.heading - pose[2], math.tau)
        self._facing = abs(error) <= self._options.heading_tolerance * (1 if self._facing else _WELL_WITHIN)
        return (STILL, "arrived") if self._facing else (face(chassis, error, self._options.period, steering), "travel")
