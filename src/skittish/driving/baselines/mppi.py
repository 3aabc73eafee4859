"""Model predictive path integral control (Williams et al., ICRA 2017)."""

import math
from functools import cached_property

import numpy as np

from skittish.driving.baselines.base import Floats, LocalPlanner, Surroundings
from skittish.dynamics.chassis import Pose
from skittish.world.raster import Points

SAMPLES = 256
STEPS = 20
STRIDE = 0.2  # s
KNOTS = 5  # of the noise, which is linear between them
SPREAD = 0.4  # its standard deviation, as a share of the base's top speeds
TEMPERATURE = 0.02  # in units of cost
RUNS = 16  # straight ones


class Mppi(LocalPlanner):
    """Perturbs its last sequence of commands, and takes the mean of the samples, weighted by exp(-cost / temperature).

    Departures: the noise is smooth, there is no cost for control, and straight runs in every direction are among the
    samples, without which it cannot turn round.
    """

    _plan: Floats = np.zeros((STEPS, 3))

    def choose(self, pose: Pose, surroundings: Surroundings) -> tuple[Floats, Points]:
        chassis, times = self.chassis, np.arange(STEPS) * STRIDE
        holonomic = chassis.holonomic
        highest = np.array([chassis.max_speed, chassis.max_speed * holonomic, chassis.max_turn_rate * (not holonomic)])
        lowest = -highest if holonomic else np.array([-chassis.max_reverse_speed, 0.0, -chassis.max_turn_rate])
        plan = np.column_stack([np.interp(times + self.period, times, column) for column in self._plan.T])
        samples = plan + _BETWEEN_KNOTS @ self.rng.normal(0, SPREAD, (SAMPLES, KNOTS, 3)) * highest
        samples[0], samples[1], samples[2 : 2 + RUNS] = plan, 0.0, self._runs
        np.clip(samples, lowest, highest, out=samples)
        costs, _ = self.roll_out(pose, surroundings, samples, STRIDE)
        weights = np.exp((costs.min() - costs) / TEMPERATURE)
        self._plan = np.tensordot(weights / weights.sum(), samples, 1)
        return self._plan[0], self.roll_out(pose, surroundings, self._plan[None], STRIDE)[1][0]

    @cached_property
    def _runs(self) -> Floats:
        """Slide along each bearing at full speed, or turn to it and drive."""
        chassis, runs = self.chassis, np.zeros((RUNS, STEPS, 3))
        bearings = np.linspace(-math.pi, math.pi, RUNS, endpoint=False)[:, None]
        if chassis.holonomic:
            runs[..., 0], runs[..., 1] = chassis.max_speed * np.cos(bearings), chassis.max_speed * np.sin(bearings)
        else:
            left_to_turn = np.maximum(np.abs(bearings) - chassis.max_turn_rate * STRIDE * np.arange(STEPS), 0)
            runs[..., 0], runs[..., 2] = chassis.max_speed * np.cos(left_to_turn), np.sign(bearings) * left_to_turn
            runs[..., 2] /= STRIDE
        return runs


_BETWEEN_KNOTS = np.maximum(1 - np.abs(np.linspace(0, KNOTS - 1, STEPS)[:, None] - np.arange(KNOTS)), 0)
