"""Someone who may be just behind each blind corner ahead, as a faint threat.

Each steps out now and walks at the robot. Plans then swing wide, which is also the way to see round the corner soonest.
"""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.driving.perception.corners import Corners
from skittish.driving.perception.settings import CornerSettings
from skittish.driving.planning.rollouts import Floats, Problem
from skittish.driving.planning.threats import Threats
from skittish.driving.prediction.forecasts import Forecasts
from skittish.world.raster import Raster, dot, interpolate, length, unit


def with_lurkers(
    threats: Threats, corners: Corners, problem: Problem, times: Floats, radius: float, settings: CornerSettings
) -> Threats:
    """A branch for a lurker of this `radius` at each corner, but only while no real mover is known.

    Among real ones, dodging the imagined caused more collisions than it saved.
    """
    if len(threats.weights) or not (len(corners) and problem.has_target and settings.chance):
        return threats
    at, spread = np.empty((len(corners), len(times)), np.complex128), np.empty((len(corners), len(times)))
    motion = problem.heading * complex(*problem.velocity[:2])
    if not (count := _walk(corners, problem.at, motion, problem.clearance, times, settings, at, spread)):
        return threats
    pace, weights = np.full(count, settings.speed), np.full(count, settings.chance)
    forecasts = Forecasts(np.arange(count), weights, pace, at[:count], spread[:count], threats.forecasts.unrest)
    return Threats(forecasts, np.full(count, problem.chassis.radius + radius), weights, threats.hunters)


@kernel
def _walk(
    corners: Corners,
    robot: complex,
    motion: complex,
    clearance: Raster,
    times: Floats,
    settings: CornerSettings,
    at: NDArray[np.complex128],
    spread: Floats,
) -> int:
    """Only where the base is heading for the corner and has room to swing wide: elsewhere it would only dither."""
    count = 0
    for corner in corners:
        wide = interpolate(clearance, corner["at"] + corner["outward"] * (2 * settings.room))[0] > 1.5 * settings.room
        offset = corner["at"] - robot
        if wide and dot(offset, motion) > 0 and length(offset) < settings.reach + settings.room:
            out = corner["outward"] * (settings.room / 2)
            hideout, turn = corner["at"] - out, corner["at"] + out
            for k in range(len(times)):
                gone = settings.speed * times[k]
                onward = unit(robot - turn) * max(gone - settings.room, 0.0)
                at[count, k] = hideout + corner["outward"] * min(gone, settings.room) + onward
                spread[count, k] = settings.spread * (1 + times[k])
            count += 1
    return count
