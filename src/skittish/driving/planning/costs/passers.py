"""The cost of passers-by: of meeting one where it is expected, and of being in the way if it changes its mind."""

from skittish._jit import vectorised
from skittish.driving.planning.costs.contact import nearness
from skittish.driving.planning.rollouts import Floats, Problem, Rollouts, discounted
from skittish.driving.planning.settings import PasserCosts
from skittish.driving.planning.threats import Threats
from skittish.world.raster import Points, squared


@vectorised
def collision(problem: Problem, rollouts: Rollouts, threats: Threats, settings: PasserCosts, costs: Floats) -> None:
    """Meeting a branch of the forecasts. A vague one reaches further, but is thinner, as a Gaussian is.

    In the open, a meeting that is far off counts for little, as later steps can still avoid it. By a wall they may not.
    """
    forecasts, weight = threats.forecasts, settings.collision * problem.step
    for step in range(1, min(len(rollouts.at), forecasts.at.shape[1])):
        before, after, spare = rollouts.at[step - 1], rollouts.at[step], rollouts.spare[step]
        free = discounted(problem, step, weight, settings.foresight)
        hemmed = discounted(problem, step, weight, settings.hemmed_foresight)
        done, box = _time_done(problem, step, settings), _bounds(after, len(costs))
        for branch in range(len(threats.weights)):
            source, place = forecasts.at[branch, step - 1], forecasts.at[branch, step]
            contact, spread = threats.contacts[branch], forecasts.spread[branch, step]
            reach = contact + settings.berth + settings.deviations * spread
            if _is_within(box, place, reach + problem.step * (problem.chassis.max_speed + forecasts.pace[branch])):
                peak = threats.weights[branch] * contact**2 / (contact**2 + 2 * spread**2)
                for i in range(len(costs)):
                    near = nearness(before[i] - source, after[i] - place, contact, reach, settings.depth)
                    cost = peak * near * (free + (hemmed - free) * _confinement(spare[i], settings))
                    costs[i] += cost if rollouts.arrival[i] >= done else 0.0


@vectorised
def exposure(problem: Problem, rollouts: Rollouts, threats: Threats, settings: PasserCosts, costs: Floats) -> None:
    """Being where a mover that swerved would arrive before the base could get away: worse if slow, or by a wall.

    A base that cannot slide sideways takes longer, and is worst off when it faces the mover: its zone lies ahead of it.
    """
    forecasts, chassis = threats.forecasts, problem.chassis
    ahead, escape = (0.0, settings.sidestep) if chassis.holonomic else (settings.nose, settings.turn_away)
    for step in range(1, min(len(rollouts.at), forecasts.at.shape[1])):
        at, heading = rollouts.at[step], rollouts.heading[step]
        motion, spare = rollouts.motion[step], rollouts.spare[step]
        weight = discounted(problem, step, settings.surprise * forecasts.unrest * problem.step, settings.wariness)
        done, box = _time_done(problem, step, settings), _bounds(at, len(costs))
        for branch in range(len(threats.weights)):
            place, reach = forecasts.at[branch, step], threats.contacts[branch] + escape * forecasts.pace[branch]
            place += (place - forecasts.at[branch, step - 1]) * (settings.lead / problem.step)
            if _is_within(box, place, reach + ahead):
                peak, scale = weight * threats.weights[branch], 1 / reach**2
                for i in range(len(costs)):
                    near = max(1 - squared(at[i] + heading[i] * ahead - place) * scale, 0.0)
                    cost = peak * near * near * near * (1 + settings.cornered * _confinement(spare[i], settings))
                    cost *= 1 - squared(motion[i]) * (settings.nimbleness / chassis.max_speed**2)
                    costs[i] += cost if rollouts.arrival[i] >= done else 0.0


@vectorised
def _confinement(spare: float, settings: PasserCosts) -> float:
    """1 against a wall, down to 0 where none is near."""
    return min(max(1 - spare * (1 / settings.elbow_room), 0.0), 1.0)


@vectorised
def _time_done(problem: Problem, step: int, settings: PasserCosts) -> float:
    """A sample that arrived before this has nothing more to fear."""
    return step * problem.step - settings.lingering if problem.halts else 0.0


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
def _is_within(box: tuple[complex, complex], place: complex, reach: float) -> bool:
    offset, extent = place - box[0], box[1]
    return max(abs(offset.real) - extent.real, 0.0) ** 2 + max(abs(offset.imag) - extent.imag, 0.0) ** 2 < reach * reach
