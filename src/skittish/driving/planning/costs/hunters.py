"""The cost of hunters: of being caught, and of leaving one between the robot and its goal."""

from typing import Any

from skittish._jit import subroutine, vectorised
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


@subroutine
def cut_off(problem: Problem, rollouts: Rollouts, hunter: Any, settings: HunterCosts, costs: Floats) -> None:
    """Ending with that hunter nearer to the goal than the robot. Without this, a lure would look like mere delay."""
    steps, width = len(rollouts.at) - 1, 4 * hunter["contact"] / problem.chassis.max_speed
    for i in range(len(costs) if problem.halts else 0):
        if rollouts.arrival[i] > steps * problem.step:
            lead = time_to_go(problem, rollouts.hunter[steps, i]) - time_to_go(problem, rollouts.at[steps, i])
            costs[i] += hunter["weight"] * settings.cut_off * min(max(0.5 - lead / width, 0.0), 1.0)


@vectorised
def capture(problem: Problem, rollouts: Rollouts, settings: HunterCosts, costs: Floats) -> None:
    """Being caught, which is worse the sooner it is.

    It also forfeits the progress that is already in `costs`, or a doomed plan would make a dash for the goal.
    """
    steps = len(rollouts.at) - 1
    flight = problem.urgency * (2 * steps * problem.step + time_to_go(problem, problem.at))
    for i in range(len(costs) if problem.has_target else 0):
        costs[i] += (1 - rollouts.free[steps, i]) * max(flight - costs[i], 0.0)
    for step in range(1, steps + 1):
        weight = discounted(problem, step, settings.capture, settings.foresight)
        before, after = rollouts.free[step - 1], rollouts.free[step]
        for i in range(len(costs)):
            costs[i] += weight * (before[i] - after[i])
