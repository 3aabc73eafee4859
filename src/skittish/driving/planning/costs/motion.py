"""The cost of the drive itself: its time, its nearness to walls, and its roughness."""

from skittish._jit import subroutine, vectorised
from skittish.driving.planning.rollouts import Floats, Problem, Rollouts, discounted
from skittish.driving.planning.settings import MotionCosts
from skittish.world.raster import interpolate, length, squared


@subroutine
def travel(problem: Problem, rollouts: Rollouts, settings: MotionCosts, costs: Floats) -> None:
    """The time to the target, times the urgency; with no target, a little for moving at all."""
    steps = len(rollouts.at) - 1
    for i in range(len(costs)):
        if not problem.has_target:
            for step in range(1, steps + 1):
                costs[i] += settings.idling * length(rollouts.motion[step, i]) * problem.step
        elif rollouts.arrival[i] <= steps * problem.step:
            costs[i] += problem.urgency * rollouts.arrival[i]
        else:
            costs[i] += problem.urgency * (steps * problem.step + time_to_go(problem, rollouts.at[steps, i]))


@vectorised
def walls(problem: Problem, rollouts: Rollouts, settings: MotionCosts, costs: Floats) -> None:
    """Time spent near walls."""
    for step in range(1, len(rollouts.at)):
        weight = discounted(problem, step, settings.wall * problem.step, settings.foresight)
        spare = rollouts.spare[step]
        for i in range(len(costs)):
            costs[i] += weight * min(max(1 - spare[i] / settings.wall_berth, 0.0), 2.0) ** 2


@vectorised
def roughness(problem: Problem, rollouts: Rollouts, settings: MotionCosts, costs: Floats) -> None:
    """Changes of velocity, and setting off otherwise than the last command meant to."""
    for i in range(len(costs)):
        costs[i] += settings.swerve * squared(rollouts.intended[i] - problem.intended)
    for step in range(1, len(rollouts.at)):
        weight = discounted(problem, step, settings.roughness, settings.foresight)
        before, after = rollouts.motion[step - 1], rollouts.motion[step]
        for i in range(len(costs)):
            costs[i] += weight * squared(after[i] - before[i])


@vectorised
def time_to_go(problem: Problem, at: complex) -> float:
    return interpolate(problem.route.cost_to_go, at)[0] / problem.chassis.max_speed
