"""What both baselines do: follow movers in straight lines, roll commands out among them, and score each rollout."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from skittish._jit import kernel
from skittish._random import Purpose, seed_sequence
from skittish.driving.baselines.costmap import SPACING, Costmap
from skittish.driving.records import Command, Sighting
from skittish.driving.scan import Scan, beams_of, checked
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity, approach, coast
from skittish.dynamics.metric.rules import within_limits
from skittish.world.grid import Grid, Point
from skittish.world.raster import Points, Raster, interpolate, length, squared

Floats = NDArray[np.float64]

_ARRIVED = 0.08  # m from the goal
_FINAL_APPROACH = 0.4  # m from the goal, within which the way there is straight
_MARK = SPACING / 2  # m, the radius of a mark, which stands for all echoes round its node
_GATE = 0.8  # m, the furthest that a mover is taken to be from where it was expected
_SMOOTHING = 0.3  # s, the time constant of a mover's velocity


class Weights(NamedTuple):
    """A rollout costs the mean of the metres left along it, and these."""

    collision: float = 30.0  # for touching anything now
    fading: float = 0.6  # the share of such a cost that is left for each second ahead
    berth: float = 0.3  # m from a mover, within which it pays up to a tenth of a collision a step
    widening: float = 0.1  # m/s by which that grows with the time ahead
    wall_berth: float = 0.15  # m from a wall or a mark, within which it pays up to `near_wall`
    near_wall: float = 0.5
    nose: float = 0.15  # m ahead of its centre, where the metres left are read: so it turns to face the way


class Surroundings(NamedTuple):
    clearance: Raster
    to_goal: Raster
    goal: complex  # NaN for none
    marks: Points
    movers: Points
    velocities: Points
    radii: Floats


class LocalPlanner(ABC):
    """A controller that expects movers to go straight on, and whatever else its lidar meets to stay where it is.

    With no goal, it only keeps out of the way.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Point | Pose | None,
        chassis: Chassis,
        *,
        period: float = 0.1,
        seed: int = 0,
    ) -> None:
        self.chassis, self.period, self.velocity = chassis.checked(), period, STILL
        self.rng = np.random.default_rng(seed_sequence(seed, Purpose.NAVIGATOR))
        x, y, self._heading = (*(goal or ()), math.nan, math.nan, math.nan)[:3]
        self._goal = complex(x, y)
        self._costmap = Costmap(grid, None if goal is None else self._goal, self.chassis.radius)
        self._movers = self._velocities = np.empty(0, np.complex128)
        # Load the kernels now, rather than in the first step.
        beams_of(checked(Scan([], 0, 1, 1)), 0j, 0.0, 1.0, 1.0)
        self.roll_out((0.0, 0.0, 0.0), self._surroundings(0.0, np.empty(0)), np.empty((0, 0, 3)), 1.0)

    @abstractmethod
    def choose(self, pose: Pose, surroundings: Surroundings) -> tuple[Floats, Points]:
        """The velocity to ask for, and the path that is expected of it."""

    def step(
        self,
        now: float,
        pose: Pose,
        opponents: Sequence[Sighting] = (),
        scan: Scan | None = None,
        *,
        scan_time: float | None = None,
        opponents_time: float | None = None,
    ) -> Command:
        at, costmap, chassis = complex(*pose[:2]), self._costmap, self.chassis
        self._follow(np.array([complex(*each.at) for each in opponents], np.complex128))
        radii = np.array([each.radius for each in opponents], np.float64)
        if scan is not None:
            x, y, heading = coast(pose, self.velocity, 0.0 if scan_time is None else scan_time - now)
            costmap.mark(beams_of(checked(scan), complex(x, y), heading, chassis.radius, math.inf), self._movers, radii)
        costmap.plan(now, at)
        if not costmap.has_route:
            return self._command(STILL, np.empty(0, np.complex128), "no-route")
        if abs(at - self._goal) < _ARRIVED:
            error = 0.0 if math.isnan(self._heading) else math.remainder(self._heading - pose[2], math.tau)
            return self._command((0.0, 0.0, error), np.empty(0, np.complex128), "arrived")
        lag = 0.0 if opponents_time is None else now - opponents_time
        wanted, path = self.choose(pose, self._surroundings(lag, radii))
        return self._command(tuple(wanted.tolist()), path, "travel")

    def roll_out(
        self, pose: Pose, around: Surroundings, commands: Floats, stride: float
    ) -> tuple[Floats, NDArray[np.complex128]]:
        """The cost and path of each of [samples, steps, 3] `commands`, every step of which lasts `stride` seconds."""
        reach = self.chassis.max_speed * stride * commands.shape[1] + self.chassis.radius + Weights().wall_berth + _MARK
        around = around._replace(marks=around.marks[np.abs(around.marks - complex(*pose[:2])) < reach])
        costs, paths = np.empty(len(commands)), np.empty(commands.shape[:2], np.complex128)
        _roll_out(self.chassis, Weights(), pose, self.velocity, around, commands, stride, costs, paths)
        return costs, paths

    def _surroundings(self, lag: float, radii: Floats) -> Surroundings:
        costmap, movers = self._costmap, self._movers + self._velocities * lag
        return Surroundings(
            costmap.clearance, costmap.to_goal, self._goal, costmap.marks, movers, self._velocities, radii
        )

    def _follow(self, seen: Points) -> None:
        """Match each mover to the nearest of the last step's, and smooth the difference into a velocity."""
        surprise = seen[:, None] - (self._movers + self._velocities * self.period)
        new, old = linear_sum_assignment(np.minimum(np.abs(surprise), _GATE))
        near = np.abs(surprise[new, old]) < _GATE
        new, old, velocities = new[near], old[near], np.zeros_like(seen)
        velocities[new] = self._velocities[old] + surprise[new, old] / max(_SMOOTHING, self.period)
        self._movers, self._velocities = seen, velocities

    def _command(self, wanted: Velocity, path: Points, mode: str) -> Command:
        self.velocity = approach(self.chassis, self.velocity, within_limits(self.chassis, wanted), self.period)
        return Command(*self.velocity, np.column_stack([path.real, path.imag]), 0.0, mode)


@kernel
def _roll_out(
    chassis: Chassis,
    weights: Weights,
    start: Pose,
    initial: Velocity,
    around: Surroundings,
    commands: Floats,
    stride: float,
    costs: Floats,
    paths: NDArray[np.complex128],
) -> None:
    steps, fading = commands.shape[1], weights.fading**stride
    for sample in range(len(commands)):
        pose, velocity, cost, weight, halted = start, initial, 0.0, 1.0, False
        for step in range(steps):
            if not halted:
                wanted = commands[sample, step, 0], commands[sample, step, 1], commands[sample, step, 2]
                velocity = approach(chassis, velocity, within_limits(chassis, wanted), stride)
                pose = coast(pose, velocity, stride)
            paths[sample, step] = at = complex(pose[0], pose[1])
            ahead, nearest = (step + 1) * stride, math.inf
            for mark in around.marks:
                nearest = min(nearest, squared(mark - at))
            room = min(interpolate(around.clearance, at)[0], math.sqrt(nearest) - _MARK) - chassis.radius
            peril = 1.0 if room < chassis.margin / 2 else 0.0
            for i in range(len(around.movers)):
                gap = length(around.movers[i] + around.velocities[i] * ahead - at) - around.radii[i] - chassis.radius
                peril += 1.0 if gap < 0 else 0.1 * max(1 - gap / (weights.berth + weights.widening * ahead), 0.0) ** 2
            left = length(around.goal - at)
            if not left < _FINAL_APPROACH:
                nose = cmath.rect(0.0 if chassis.holonomic else weights.nose, pose[2])
                left = interpolate(around.to_goal, at + nose)[0] + weights.nose
            cost += (left + weights.near_wall * max(1 - room / weights.wall_berth, 0.0)) / steps
            cost += weights.collision * weight * peril
            weight *= fading
            halted = room < 0 or length(around.goal - at) < _ARRIVED
        costs[sample] = cost
