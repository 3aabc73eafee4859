"""The search: vary the best plan, roll the samples out, cost them, and keep the best.

Unlike MPPI it does not average its samples, as the mean of going left and going right is a collision.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skittish._jit import inlined, kernel
from skittish._random import Purpose, Stream, new_stream
from skittish.driving.planning.costs.hunters import capture, elude
from skittish.driving.planning.costs.motion import roughness, travel, walls
from skittish.driving.planning.costs.passers import collision, exposure
from skittish.driving.planning.plans import LEG, LEGS, Plans, carry_on, copy_plan, is_plain, make_plain
from skittish.driving.planning.pursuit import locate_quarry, roll_out_hunter
from skittish.driving.planning.rollouts import Floats, Lanes, Problem, Rollouts, new_lanes, new_rollouts, roll_out
from skittish.driving.planning.sampling import vary
from skittish.driving.planning.settings import Costs
from skittish.driving.planning.threats import Threats
from skittish.driving.settings import Options, Tuning
from skittish.dynamics.chassis import Chassis, Velocity
from skittish.world.raster import Points

SAMPLES = 64  # in a batch

# What each adds to a step of a rollout, so that a budget is much the same time whoever is about.
_HUNTER_WORK = 0.25
_BRANCH_WORK = 0.02


class Choice(NamedTuple):
    """The best plan, as the base is to follow it."""

    velocity: Velocity  # that it wants now
    intended: complex  # m/s, the way that it means to go, once it has turned
    is_plain: bool  # whether it is just the route
    path: Points  # m, up to the target or the horizon
    chases: Points  # [hunters, steps + 1] m, how each is expected to answer it


class Batch(NamedTuple):
    """Room for the samples. The first is always the best so far."""

    plans: Plans
    lanes: Lanes
    rollouts: Rollouts
    costs: Floats  # [samples] s
    scratch: Floats  # [samples]
    path: Points  # [steps + 1] of the best


class Planner:
    """`budget` gives the most steps of rollouts to spend at a danger.

    Attributes:
        step: The seconds of a step of a rollout.
        times: The seconds from a rollout's start at which it needs forecasts.
    """

    def __init__(
        self,
        chassis: Chassis,
        options: Options,
        budget: Callable[[float], float],
        tuning: Tuning,
    ) -> None:
        self._budget, self._deadline = budget, options.deadline
        self._settings = settings = tuning.planning
        self._costs = Costs(tuning.motion, tuning.passers, tuning.hunters)
        self._stream = new_stream(options.seed, Purpose.NAVIGATOR)
        step = min(settings.step, settings.stride * chassis.radius / chassis.max_speed)
        self.step = max(step, settings.shortest_step, options.period)
        plans = np.zeros((SAMPLES, LEGS), LEG)
        self._near = _new_batch(plans, math.ceil(settings.horizon / self.step))
        self._far = _new_batch(plans, math.ceil(settings.hunter_horizon / self.step))
        self.times = self.step * np.arange(len(self._near.path))

    def plan(self, problem: Problem, threats: Threats, seconds: float, danger: float, began: float) -> Choice:
        """Improve on the plan of `seconds` ago. `began` is when the step did, by `time.perf_counter`."""
        settings, batch = self._settings, self._far if len(threats.hunters) else self._near
        chases, steps = np.empty((len(threats.hunters), len(batch.path)), complex), len(batch.path) - 1
        if len(hunters := threats.hunters):
            close = abs(hunters["at"] - problem.at) < hunters["contact"] + settings.dash * hunters["speed"]
            # Boredom does not count against a hunter: it would only turn late trips into captures.
            problem = problem._replace(dashes=bool(hunters["weight"] @ close > 0.5), urgency=1.0)
        carry_on(batch.plans[0], seconds, problem.flow, problem.chassis)
        task = problem, threats, self._costs, self._stream, batch, chases
        (risk, plain), work = improve(*task, 0), 0
        if risk >= settings.negligible or not plain:
            each = SAMPLES * steps * (1 + len(threats.hunters) * _HUNTER_WORK + len(threats.weights) * _BRANCH_WORK)
            budget, rounds = self._budget(danger), max(int(settings.portion / each), 1)
            while work < budget and time.perf_counter() - began < self._deadline:
                (risk, plain), work = improve(*task, rounds), work + int(rounds * each)
                if risk < settings.acceptable:
                    break
        rollouts = batch.rollouts
        path = batch.path[: int(rollouts.arrival[0] / problem.step) + 1].copy()
        return Choice(tuple(rollouts.command[0].tolist()), complex(rollouts.intended[0]), plain, path, chases)


def _new_batch(plans: Plans, steps: int) -> Batch:
    rollouts, path = new_rollouts(steps, SAMPLES), np.zeros(steps + 1, complex)
    return Batch(plans, new_lanes(SAMPLES), rollouts, np.zeros(SAMPLES), np.zeros(SAMPLES), path)


@kernel
def improve(
    problem: Problem, threats: Threats, settings: Costs, stream: Stream, batch: Batch, chases: Points, rounds: int
) -> tuple[float, bool]:
    """Try so many batches of variations or, with none, the plain route.

    Returns the risk of the best, in seconds, and whether it is plain. It ends up first in `batch.rollouts`, by being
    rolled out once more if need be, and `chases` are the hunters' answers to it.
    """
    plans = batch.plans
    samples = SAMPLES if rounds else 1 if is_plain(plans[0]) else 2
    left = rounds
    make_plain(plans[1], 0, problem.chassis)
    while True:
        for i in range(1, samples if rounds else 0):
            vary(plans[0], batch.path, problem.step, problem.flow, problem.chassis, stream, plans[i])
        costs = batch.costs[:samples]
        roll_out(problem, plans[:samples], batch.lanes, batch.rollouts)
        risk = _score(problem, threats, settings, batch, chases, costs)
        costs[0] -= settings.motion.loyalty if rounds else -settings.motion.loyalty
        best = _keep_best(batch, costs)
        left -= 1
        if left <= 0 and best == 0:
            return risk, is_plain(plans[0])
        samples = samples if left > 0 else 1


@inlined
def _score(problem: Problem, threats: Threats, settings: Costs, batch: Batch, chases: Points, costs: Floats) -> float:
    """Fill in `costs`. Returns the part of the first that is due to movers."""
    rollouts = batch.rollouts
    costs.fill(0.0)
    travel(problem, rollouts, settings.motion, costs)
    alone = costs[0]
    if len(threats.hunters):
        locate_quarry(problem.flow, len(costs), rollouts)
        for k in range(len(threats.hunters)):
            roll_out_hunter(problem, threats.hunters[k], len(costs), batch.lanes, rollouts)
            elude(problem, rollouts, threats.hunters[k], settings.hunters, batch.scratch[: len(costs)])
            for step in range(len(batch.path)):
                chases[k, step] = rollouts.hunter[step, 0]
        capture(problem, rollouts, settings.hunters, costs)
    collision(problem, rollouts, threats, settings.passers, costs)
    exposure(problem, rollouts, threats, settings.passers, costs)
    risk: float = costs[0] - alone
    walls(problem, rollouts, settings.motion, costs)
    roughness(problem, rollouts, settings.motion, costs)
    return risk


@inlined
def _keep_best(batch: Batch, costs: Floats) -> int:
    best = 0
    for i in range(1, len(costs)):
        best = i if costs[i] < costs[best] else best
    copy_plan(batch.plans[best], batch.plans[0])
    for step in range(len(batch.path)):
        batch.path[step] = batch.rollouts.at[step, best]
    return best
