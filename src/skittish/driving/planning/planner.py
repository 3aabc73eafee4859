"""The search: vary the best plan, roll the samples out, cost them, and keep the best.

Unlike MPPI it does not average its samples, as the mean of going left and going right is a collision.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Purpose, Stream, new_stream
from skittish.driving.planning.costs import capture, cut_off, exposure, passers_by, roughness, travel, walls
from skittish.driving.planning.plans import FOREVER, LEG, LEGS, Plans, carry_on, copy_plan, make_plain, vary
from skittish.driving.planning.rollouts import (
    Floats,
    Lanes,
    Problem,
    Rollouts,
    locate_quarry,
    new_lanes,
    new_rollouts,
    roll_out,
    roll_out_hunter,
)
from skittish.driving.planning.threats import Threats
from skittish.driving.settings import CostSettings, PlanningSettings
from skittish.world.raster import Points

SAMPLES = 64  # in a batch


class Choice(NamedTuple):
    """The best plan, as the base is to follow it."""

    way: complex  # the direction in which to set off
    speed: float  # m/s; negative to back up
    carve: float
    is_plain: bool  # whether it is just the route
    path: Points  # m, up to the target or the horizon
    chases: NDArray[np.complex128]  # [hunters, steps + 1] m, how each is expected to answer it
    work: int  # steps of rollouts that were spent


class Batch(NamedTuple):
    """Room for the samples. The first is always the best so far."""

    plans: Plans
    lanes: Lanes
    rollouts: Rollouts
    costs: Floats  # [samples] s
    scratch: Floats  # [samples]
    path: Points  # [steps + 1] of the best


class Planner:
    """`budget` gives the steps of rollouts to spend at a danger, and `deadline` the most seconds."""

    def __init__(
        self,
        step: float,
        budget: Callable[[float], float],
        deadline: float,
        seed: int,
        settings: PlanningSettings,
        costs: CostSettings,
    ) -> None:
        self._budget, self._deadline, self._settings, self._costs = budget, deadline, settings, costs
        self._stream, self._wanted = new_stream(seed, Purpose.NAVIGATOR), 0j
        plans, lanes = np.zeros((SAMPLES, LEGS), LEG), new_lanes(SAMPLES)
        self._near, self._far = (
            Batch(
                plans,
                lanes,
                new_rollouts(steps, SAMPLES),
                np.zeros(SAMPLES),
                np.zeros(SAMPLES),
                np.zeros(steps + 1, complex),
            )
            for steps in (math.ceil(settings.horizon / step), math.ceil(settings.hunter_horizon / step))
        )

    def plan(
        self, problem: Problem, threats: Threats, seconds: float, danger: float, urgency: float, began: float
    ) -> Choice:
        """Improve on the plan of `seconds` ago. `began` is when the step did, by `time.perf_counter`."""
        batch = self._far if len(threats.hunters) else self._near
        chases, steps = np.empty((len(threats.hunters), len(batch.path)), complex), len(batch.path) - 1
        carry_on(batch.plans[0], seconds, problem.flow, problem.chassis)
        task = problem, threats, urgency, self._wanted, self._costs, self._stream, batch, chases
        risk, done = improve(*task, 0), 0
        if risk >= self._settings.negligible or batch.plans[0, 0]["until"] < FOREVER:
            rounds = math.ceil(self._budget(danger) / (SAMPLES * steps))
            while done < rounds and time.perf_counter() - began < self._deadline:
                share = min(rounds - done, 16 if self._deadline == math.inf else 1)
                improve(*task, share)
                done += share
        way, speed = complex(batch.rollouts.first_way[0]), float(batch.rollouts.first_speed[0])
        self._wanted = way * abs(speed)
        path = batch.path[: int(batch.rollouts.arrival[0] / problem.step) + 1].copy()
        return Choice(
            way,
            speed,
            batch.rollouts.first_carve[0],
            batch.plans[0, 0]["until"] == FOREVER,
            path,
            chases,
            done * SAMPLES * steps,
        )


@kernel
def improve(
    problem: Problem,
    threats: Threats,
    urgency: float,
    wanted: complex,
    settings: CostSettings,
    stream: Stream,
    batch: Batch,
    chases: NDArray[np.complex128],
    rounds: int,
) -> float:
    """Try so many batches of variations or, with none, the plain route. Returns the risk of the best, in seconds.

    The best is rolled out once more at the end, which leaves it first in `batch.rollouts`, and fills in `chases`.
    """
    plans, risk, last = batch.plans, 0.0, max(rounds, 1)
    make_plain(plans[1], 0, problem.chassis)
    for done in range(last + 1):
        samples = 1 if done == last else SAMPLES if rounds else 2
        for i in range(1, samples if rounds else 0):
            vary(plans[0], batch.path, problem.step, problem.flow, problem.chassis, stream, plans[i])
        costs = batch.costs[:samples]
        roll_out(problem, plans[:samples], batch.lanes, batch.rollouts)
        costs.fill(0.0)
        _add_risks(problem, threats, settings, batch, chases, costs)
        risk = costs[0]
        travel(problem, batch.rollouts, urgency, settings, costs)
        walls(problem, batch.rollouts, settings, costs)
        roughness(problem, batch.rollouts, wanted, settings, costs)
        costs[0] -= settings.loyalty if rounds else -settings.loyalty  # ties go to the simpler, and then the older
        best = 0
        for i in range(1, samples):
            best = i if costs[i] < costs[best] else best
        copy_plan(plans[best], plans[0])
        for step in range(len(batch.path)):
            batch.path[step] = batch.rollouts.at[step, best]
    return risk


@inlined
def _add_risks(
    problem: Problem,
    threats: Threats,
    settings: CostSettings,
    batch: Batch,
    chases: NDArray[np.complex128],
    costs: Floats,
) -> None:
    rollouts = batch.rollouts
    passers_by(problem, rollouts, threats.forecasts, threats.contacts, threats.weights, settings, costs)
    exposure(problem, rollouts, threats.forecasts, threats.contacts, threats.weights, settings, costs)
    if len(threats.hunters):
        locate_quarry(problem.flow, len(costs), rollouts)
    for k in range(len(threats.hunters)):
        roll_out_hunter(problem, threats.hunters[k], len(costs), batch.lanes, rollouts)
        capture(problem, rollouts, threats.hunters[k], settings, batch.scratch, costs)
        cut_off(problem, rollouts, threats.hunters[k], settings, costs)
        for step in range(len(batch.path)):
            chases[k, step] = rollouts.hunter[step, 0]
