"""What a policy in metres sees and does: numbers from -1 to 1, in the robot's own frame."""

import cmath
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from skittish._jit import inlined, kernel
from skittish.adapters.gym.relative import insert_nearest
from skittish.driving.baselines.costmap import Costmap
from skittish.dynamics.chassis import Chassis, Pose, Velocity
from skittish.errors import SkittishError
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.sensors import Lidar, Tracker
from skittish.world.grid import Grid, Point
from skittish.world.raster import Points, Raster, interpolate, length, unit

# Where each part of an observation starts. A direction takes two numbers, ahead and to the left.
_VELOCITY = 0
_GOAL = 3  # its direction and nearness
_ROUTE = 6  # the direction of the shortest way to the goal
_HEADING = 8  # the direction to face there
_MOVERS = 10  # the direction and nearness of each, nearest first
MOVERS = 8  # how many a tracker's part has room for


class GoalField(NamedTuple):
    """What the robot's own map says of its trip."""

    goal: complex  # NaN for none
    facing: complex  # a unit vector, or 0 for any heading
    to_goal: Raster  # m


def goal_field(grid: Grid, start: Point | Pose, goal: Point | Pose | None, chassis: Chassis) -> GoalField:
    at = complex(*goal[:2]) if goal else None
    costmap = Costmap(grid, at, chassis.radius)
    costmap.plan(0.0, complex(*start[:2]))
    facing = cmath.rect(1, goal[2]) if goal and len(goal) == 3 else 0j
    return GoalField(complex(math.nan, math.nan) if at is None else at, facing, costmap.to_goal)


class DriveFormat(NamedTuple):
    """The shape and meaning of an environment's observations and actions."""

    chassis: Chassis
    lidar: Lidar | None
    tracker: Tracker | None

    @classmethod
    def of(cls, scenario: DriveScenario) -> Self:
        return cls(scenario.chassis, scenario.lidar, scenario.tracker)

    @property
    def first_beam(self) -> int:
        return _MOVERS + 3 * MOVERS * (self.tracker is not None)

    @property
    def size(self) -> int:
        return self.first_beam + (self.lidar.beams if self.lidar else 0)

    @property
    def scales(self) -> NDArray[np.float64]:
        """[actions, 3]: the forward, left and turn of an action of 1."""
        chassis = self.chassis
        scales = np.diag([chassis.max_speed, chassis.max_speed, chassis.max_turn_rate])
        return scales if chassis.holonomic else scales[::2]

    def spaces(self) -> tuple[spaces.Box, spaces.Box]:
        """Of observations, and of actions."""
        return spaces.Box(-1, 1, (self.size,), np.float32), spaces.Box(-1, 1, (len(self.scales),), np.float32)

    def action(self, velocity: Any) -> NDArray[np.float32]:
        """The action that asks for a `(forward, left, turn)` or a `Command`."""
        shares = np.linalg.lstsq(self.scales.T, np.array(velocity[:3], np.float64))[0]
        return np.asarray(shares.clip(-1, 1), np.float32)


def velocities_of(actions: Any, scales: NDArray[np.float64], *batch: int) -> NDArray[np.float64]:
    """The forward, left and turn that an action asks for, or each of a batch."""
    array = np.asarray(actions)
    if array.shape == (*batch, len(scales)) and array.dtype.kind in "iuf" and np.isfinite(array).all():
        return np.asarray(array.clip(-1, 1) @ scales)
    parts = "(forward, left, turn)" if len(scales) == 3 else "(forward, turn)"
    wanted = f"{batch[0]} actions, each" if batch else "an action:"
    raise SkittishError(f"expected {wanted} {parts} as finite shares of the top speeds, not {actions!r:.80}")


def observe(
    format: DriveFormat, field: GoalField, pose: Pose, velocity: Velocity, movers: Sequence[Point], ranges: ArrayLike
) -> NDArray[np.float32]:
    """An observation, given a range for each of the format's beams."""
    (x, y, heading), vector = pose, np.empty(format.size, np.float32)
    points = np.array([complex(*at) for at in movers], np.complex128)
    reach = (format.lidar or Lidar()).range
    ranges = np.array(ranges, np.float32)
    describe(format.chassis, field, complex(x, y), float(heading), velocity, points, ranges, reach, vector)
    return vector


@kernel
def describe(
    chassis: Chassis,
    field: GoalField,
    at: complex,
    heading: float,
    velocity: Velocity,
    movers: Points,
    ranges: NDArray[np.float32],
    lidar_range: float,
    vector: NDArray[np.float32],
) -> None:
    """Fill in an observation. `movers` has NaN for any that is out of sight."""
    first_beam, inward = len(vector) - len(ranges), cmath.rect(1.0, -heading)
    for k in range(first_beam):
        vector[k] = 0
    for k, most in enumerate((chassis.max_speed, chassis.max_speed, chassis.max_turn_rate)):
        vector[_VELOCITY + k] = min(max(velocity[k] / most, -1.0), 1.0)
    _rank((field.goal - at) * inward, vector[_GOAL:_ROUTE])
    _put(unit(-interpolate(field.to_goal, at)[1]) * inward, vector[_ROUTE:])
    _put(field.facing * inward, vector[_HEADING:])
    for i in range(len(movers)):
        _rank((movers[i] - at) * inward, vector[_MOVERS:first_beam])
    beams, per_metre = vector[first_beam:], np.float32(1 / lidar_range)
    for beam in range(np.uintp(len(ranges))):
        beams[beam] = min(ranges[beam] * per_metre, np.float32(1))


@inlined
def _rank(apart: complex, things: NDArray[np.float32]) -> None:
    """Insert a thing's direction and nearness among `things`, which keeps the nearest."""
    if not math.isnan(apart.real):
        insert_nearest(unit(apart).real, unit(apart).imag, 1 / (1 + length(apart)), things)


@inlined
def _put(direction: complex, vector: NDArray[np.float32]) -> None:
    vector[0], vector[1] = direction.real, direction.imag
