"""What a rollout costs, in seconds. Each term adds to `costs`, which has a place for each sample."""

import math
from typing import Any

from skittish._jit import subroutine, vectorised
from skittish.driving.planning.rollouts import Floats, Problem, Rollouts
from skittish.driving.prediction.forecasts import Forecasts
from skittish.driving.settings import CostSettings
from skittish.world.raster import Points, dot, interpolate, length, squared


@subroutine
def travel(problem: Problem, rollouts: Rollouts, urgency: float, settings: CostSettings, costs: Floats) -> None:
    """The time to the target, times `urgency`; with no target, a little for moving at all."""
    steps = len(rollouts.at) - 1
    for i in range(len(costs)):
        if problem.has_target:
            rest = interpolate(problem.route.cost_to_go, rollouts.at[steps, i])[0] / problem.chassis.max_speed
            arrives = rollouts.arrival[i] <= steps * problem.step
            costs[i] += urgency * (rollouts.arrival[i] if arrives else steps * problem.step + rest)
        else:
            for step in range(1, steps + 1):
                costs[i] += settings.idling * length(rollouts.motion[step, i]) * problem.step


@vectorised
def walls(problem: Problem, rollouts: Rollouts, settings: CostSettings, costs: Floats) -> None:
    """Time spent near walls."""
    for step in range(1, len(rollouts.at)):
        weight, spare = (
            settings.wall * problem.step * _discount(problem, step, settings.foresight),
            rollouts.spare[step],
        )
        for i in range(len(costs)):
            costs[i] += weight * min(max(1 - spare[i] / settings.wall_berth, 0.0), 2.0) ** 2


@vectorised
def roughness(problem: Problem, rollouts: Rollouts, last: complex, settings: CostSettings, costs: Floats) -> None:
    """Changes of velocity, and setting off otherwise than was `last` wanted."""
    for i in range(len(costs)):
        costs[i] += settings.swerve * squared(rollouts.first_way[i] * abs(rollouts.first_speed[i]) - last)
    for step in range(1, len(rollouts.at)):
        weight = settings.roughness * _discount(problem, step, settings.foresight)
        before, after = rollouts.motion[step - 1], rollouts.motion[step]
        for i in range(len(costs)):
            costs[i] += weight * squared(after[i] - before[i])


@vectorised
def passers_by(
    problem: Problem,
    rollouts: Rollouts,
    forecasts: Forecasts,
    contacts: Floats,
    weights: Floats,
    settings: CostSettings,
    costs: Floats,
) -> None:
    """The chance of meeting each branch of the forecasts, which has a distance of contact and a weight.

    A vague forecast reaches further, but is thinner: it is a Gaussian's share of the disc of contact.
    """
    for step in range(1, min(len(rollouts.at), forecasts.at.shape[1])):
        before, after = rollouts.at[step - 1], rollouts.at[step]
        weight = settings.collision * problem.step * _discount(problem, step, settings.foresight)
        over = (step - 3) * problem.step if problem.halts else 0.0  # for those that have come to rest at the goal
        middle, extent = _bounds(after, len(costs))
        for branch in range(len(weights)):
            source, place = forecasts.at[branch, step - 1], forecasts.at[branch, step]
            contact, spread = contacts[branch], forecasts.spread[branch, step]
            reach = contact + settings.berth + settings.deviations * spread
            outside = complex(
                max(abs((place - middle).real) - extent.real, 0.0), max(abs((place - middle).imag) - extent.imag, 0.0)
            )
            if squared(outside) < (reach + 0.3) ** 2 and weights[branch] > 0:
                peak = weight * weights[branch] * contact**2 / (contact**2 + settings.thinning * spread**2)
                for i in range(len(costs)):
                    near = _nearness(before[i] - source, after[i] - place, contact, reach, settings.depth)
                    costs[i] += peak * near if rollouts.arrival[i] >= over else 0.0


@vectorised
def exposure(
    problem: Problem,
    rollouts: Rollouts,
    forecasts: Forecasts,
    contacts: Floats,
    weights: Floats,
    settings: CostSettings,
    costs: Floats,
) -> None:
    """Being where the base could not get out of the way if a mover changed its mind."""
    nose = 0.0 if problem.chassis.holonomic else settings.nose
    wider = 0.0 if problem.chassis.holonomic else settings.wider
    for step in range(1, min(len(rollouts.at), forecasts.at.shape[1])):
        at, heading, motion = rollouts.at[step], rollouts.heading[step], rollouts.motion[step]
        weight = (
            settings.surprise
            * (2 * forecasts.unrest) ** settings.power
            * problem.step
            * _discount(problem, step, settings.surprise_foresight)
        )
        over = (step - 1) * problem.step if problem.halts else 0.0
        middle, extent = _bounds(at, len(costs))
        for branch in range(len(weights)):
            place = forecasts.at[branch, step]
            velocity = (place - forecasts.at[branch, step - 1]) / problem.step
            reach = contacts[branch] + settings.reach + (settings.reaction + wider) * forecasts.pace[branch]
            place += velocity * settings.lead
            outside = complex(
                max(abs((place - middle).real) - extent.real, 0.0), max(abs((place - middle).imag) - extent.imag, 0.0)
            )
            if squared(outside) < (reach + nose) ** 2 and weights[branch] > 0:
                peak, scale = weight * weights[branch], 1 / reach**2
                for i in range(len(costs)):
                    near = max(
                        1 - squared(at[i] + heading[i] * nose + motion[i] * settings.own_lead - place) * scale, 0.0
                    )
                    costs[i] += (
                        peak
                        * near
                        * near
                        * near
                        * (1 - settings.moving * squared(motion[i]) / problem.chassis.max_speed**2)
                        if rollouts.arrival[i] >= over
                        else 0.0
                    )


@vectorised
def capture(
    problem: Problem, rollouts: Rollouts, hunter: Any, settings: CostSettings, worst: Floats, costs: Floats
) -> None:
    """The closest call with the hunter that was last rolled out."""
    contact = hunter["contact"]
    for i in range(len(costs)):
        worst[i] = 0.0
    for step in range(1, len(rollouts.at)):
        before, after, source, place = (
            rollouts.at[step - 1],
            rollouts.at[step],
            rollouts.hunter[step - 1],
            rollouts.hunter[step],
        )
        weight = settings.capture * _discount(problem, step, settings.hunter_foresight)
        reach = contact + settings.hunter_berth + settings.hunter_drift * step * problem.step
        over = (step - 1) * problem.step if problem.halts else 0.0
        for i in range(len(costs)):
            near = min(_nearness(before[i] - source[i], after[i] - place[i], contact, reach, settings.depth), 1.0)
            worst[i] = max(worst[i], weight * near if rollouts.arrival[i] >= over else 0.0)
    for i in range(len(costs)):
        costs[i] += hunter["weight"] * worst[i]


@subroutine
def cut_off(problem: Problem, rollouts: Rollouts, hunter: Any, settings: CostSettings, costs: Floats) -> None:
    """Ending with that hunter nearer to the goal than the robot. Without this, fleeing for ever would look safe."""
    steps = len(rollouts.at) - 1
    for i in range(len(costs) if problem.halts else 0):
        if rollouts.arrival[i] > steps * problem.step:
            lead = (
                interpolate(problem.route.cost_to_go, rollouts.hunter[steps, i])[0]
                - interpolate(problem.route.cost_to_go, rollouts.at[steps, i])[0]
            )
            costs[i] += hunter["weight"] * settings.cut_off * min(max(0.5 - lead / (4 * hunter["contact"]), 0.0), 1.0)


@vectorised
def _nearness(before: complex, after: complex, contact: float, reach: float, slope: float) -> float:
    """For an offset that goes from `before` to `after`: 0 if it keeps beyond `reach`, 1 at `contact`, more within."""
    change = after - before
    share = min(max(-dot(before, change) / (squared(change) + 1e-9), 0.0), 1.0)
    depth = max(reach * reach - squared(before + change * share), 0.0) * (1 / (reach * reach - contact * contact))
    return min(depth * depth * depth, 1 + slope * (depth - 1)) if depth > 1 else depth * depth * depth


@vectorised
def _bounds(places: Points, count: int) -> tuple[complex, complex]:
    """The middle of the box round some points, and half its diagonal."""
    left = right = places[0].real
    bottom = top = places[0].imag
    for i in range(count):
        left, right = min(left, places[i].real), max(right, places[i].real)
        bottom, top = min(bottom, places[i].imag), max(top, places[i].imag)
    return complex(left + right, bottom + top) / 2, complex(right - left, top - bottom) / 2


@vectorised
def _discount(problem: Problem, step: int, foresight: float) -> float:
    return math.exp(-step * problem.step / foresight)
