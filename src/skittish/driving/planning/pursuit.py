"""Where a hunter would follow each of the robot's rollouts."""

from typing import Any

from skittish._jit import inlined, subroutine, vectorised
from skittish.driving.planning.rollouts import Lanes, Problem, Rollouts, gather_ways
from skittish.driving.prediction.flow import Flow, landmark_at, unpack
from skittish.driving.prediction.intent import pursuit
from skittish.world.raster import capped

_PROMPTNESS = 0.7  # the share of a step for which a hunter's new velocity holds


@inlined
def locate_quarry(flow: Flow, samples: int, rollouts: Rollouts) -> None:
    """Make the rollouts ready to be hunted."""
    for step in range(len(rollouts.at)):
        for i in range(samples):
            rollouts.quarry[step, i], rollouts.free[step, i] = landmark_at(flow, rollouts.at[step, i]), 1.0


@subroutine
def roll_out_hunter(problem: Problem, hunter: Any, samples: int, lanes: Lanes, rollouts: Rollouts) -> None:
    """Fill in `rollouts.hunter`."""
    for i in range(samples):
        rollouts.hunter[0, i], lanes.at[i], lanes.motion[i] = hunter["at"], hunter["at"], hunter["velocity"]
    for step in range(len(rollouts.at) - 1):
        gather_ways(problem.flow, samples, rollouts.quarry[step], lanes)
        _pursue(hunter, step, problem.step, samples, lanes, rollouts)


@vectorised
def _pursue(hunter: Any, step: int, seconds: float, samples: int, lanes: Lanes, rollouts: Rollouts) -> None:
    places, robot, robot_motion = rollouts.hunter[step + 1], rollouts.at[step], rollouts.motion[step]
    speed, lead, most = hunter["speed"], hunter["lead"], hunter["agility"] * seconds
    for i in range(samples):
        way = pursuit(unpack(lanes.code[i]), robot[i] - lanes.at[i], robot_motion[i], lead, speed)
        change = capped(way * speed - lanes.motion[i], most)
        places[i] = lanes.at[i] = lanes.at[i] + (lanes.motion[i] + _PROMPTNESS * change) * seconds
        lanes.motion[i] += change
