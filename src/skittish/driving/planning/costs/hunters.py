"""The cost of being caught by a hunter."""

from typing import Any

from skittish._jit import vectorised
from skittish.driving.planning.costs.contact import nearness
from skittish.driving.planning.costs.motion import time_to_go
from skittish.driving.planning.rollouts import Floats, Problem, Rollouts, discounted
from skittish.driving.planning.settings import HunterCosts


@vectorised
def elude(problem: Problem, rollouts: Rollouts, hunter: Any, settings: HunterCosts, closest: Floats) -> None:
    """Lower `rollouts.free` by the chance that the hunter that was last rolled out has struck by each step."""
    contact, weight = hunter["contact"], hunter["weight"]
    closest.fill(0.0)
    for step in range(1, len(rollouts.at)):
        before, after, free = rollouts.at[step - 1], rollouts.at[step], rollouts.free[step]
        source, place = rollouts.hunter[step - 1], rollouts.hunter[step]
        reach = contact + settings.berth + settings.drift * step * problem.step
        done = (step - 1) * problem.step if problem.halts else 0.0
        for i in range(len(closest)):
            near = settings.graze * nearness(before[i] - source[i], after[i] - place[i], contact, reach, settings.depth)
            closest[i] = max(closest[i], min(near, 1.0) if rollouts.arrival[i] >= done else 0.0)
            free[i] *= 1 - weight * closest[i]


@vectorised
def capture(problem: Problem, rollouts: Rollouts, settings: HunterCosts, costs: Floats) -> None:
    """Being caught, which is worse the sooner it is.

    It also forfeits the progress that is already in `costs`, or a doomed plan would make a dash for the goal.
    """
    steps = len(rollouts.at) - 1
    flight = 2 * steps * problem.step + time_to_go(problem, problem.at)
    for i in range(len(costs) if problem.has_target else 0):
        costs[i] += (1 - rollouts.free[steps, i]) * max(flight - costs[i], 0.0)
    for step in range(1, steps + 1):
        weight = discounted(problem, step, settings.capture, settings.foresight)
        before, after = rollouts.free[step - 1], rollouts.free[step]
        for i in range(len(costs)):
            costs[i] += weight * (before[i] - after[i])
