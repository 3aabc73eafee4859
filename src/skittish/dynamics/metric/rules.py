"""One step of a game in metres, and what ends it.

Bodies are discs. Touching a mover or a wall loses, whoever is at fault and even between two steps' ends.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Stream
from skittish.dynamics.chassis import Chassis, Velocity, approach, coast
from skittish.dynamics.metric.bodies import Actors, Robots, Stops
from skittish.dynamics.metric.movers import move
from skittish.dynamics.metric.roadmap import Roadmap, fits_along
from skittish.world.raster import capped, length, squared

PLAYING, WON, CAUGHT, CRASHED = range(4)  # of two at once, the later counts

HEADING_TOLERANCE = 0.25  # rad

_LONGEST_STRIDE = 0.1  # s: over this, motion is taken to be straight


class Goal(NamedTuple):
    at: complex  # NaN for none
    heading: float  # rad; NaN for any
    tolerance: float  # m


@kernel
def play_step(
    roadmap: Roadmap,
    chassis: Chassis,
    robots: Robots,
    commands: NDArray[np.float64],
    actors: Actors,
    stops: Stops,
    goal: Goal,
    now: float,
    period: float,
    stream: Stream,
) -> int:
    """Play the `period` after `now`, in place. `commands` is [robots, 3] of finite forward, left and turn."""
    for i in range(len(robots)):
        robot, wanted = robots[i], within_limits(chassis, (commands[i, 0], commands[i, 1], commands[i, 2]))
        velocity = approach(chassis, (robot["forward"], robot["left"], robot["turn"]), wanted, period)
        robot["forward"], robot["left"], robot["turn"] = velocity
        robot["gap"] = math.inf
    status, strides = PLAYING, math.ceil(period / _LONGEST_STRIDE - 1e-9)
    seconds = period / strides
    for stride in range(strides):
        status = max(status, _drive(roadmap, chassis, robots, seconds))
        for j in range(len(actors)):
            actor, before = actors[j], actors[j]["at"]
            move(
                roadmap, actor, actors, robots, chassis.radius, stops, goal.at, now + stride * seconds, seconds, stream
            )
            for i in range(len(robots)):
                _note_gap(chassis, robots[i], actor, before, seconds)
    for i in range(len(robots)):
        status = max(status, _standing(robots[i], goal))
    return status


@kernel
def first_status(chassis: Chassis, robots: Robots, actors: Actors, goal: Goal) -> int:
    """Measure the gaps before the first step, and say whether the game is over already."""
    status = PLAYING
    for i in range(len(robots)):
        robots[i]["gap"] = math.inf
        for j in range(len(actors)):
            _note_gap(chassis, robots[i], actors[j], actors[j]["at"], 0.0)
        status = max(status, _standing(robots[i], goal))
    return status


@inlined
def _note_gap(chassis: Chassis, robot: np.void, actor: np.void, before: complex, seconds: float) -> None:
    gap = _least_distance(robot, before, actor["at"], seconds) - chassis.radius - actor["radius"]
    if gap < robot["gap"]:  # never so for one that is absent
        robot["gap"] = gap


@inlined
def _standing(robot: np.void, goal: Goal) -> int:
    """CAUGHT, WON or PLAYING."""
    if robot["gap"] <= 0:
        return CAUGHT
    askew = abs(cmath.phase(cmath.rect(1.0, robot["heading"] - goal.heading))) > HEADING_TOLERANCE
    return WON if length(robot["at"] - goal.at) <= goal.tolerance and not askew else PLAYING


@inlined
def within_limits(chassis: Chassis, wanted: Velocity) -> Velocity:
    """The nearest velocity that the base can hold."""
    forward, left, turn = wanted
    turn = min(max(turn, -chassis.max_turn_rate), chassis.max_turn_rate)
    if chassis.holonomic:
        sliding = capped(complex(forward, left), chassis.max_speed)
        return sliding.real, sliding.imag, turn
    return min(max(forward, -chassis.max_reverse_speed), chassis.max_speed), 0.0, turn


@inlined
def _drive(roadmap: Roadmap, chassis: Chassis, robots: Robots, seconds: float) -> int:
    """Move the robots. CRASHED if one touches a wall or another."""
    status = PLAYING
    for i in range(len(robots)):
        robot, before = robots[i], robots[i]["at"]
        velocity = robot["forward"], robot["left"], robot["turn"]
        x, y, heading = coast((before.real, before.imag, robot["heading"]), velocity, seconds)
        robot["at"], robot["heading"] = complex(x, y), heading - math.tau * round(heading / math.tau)
        robot["velocity"] = (robot["at"] - before) * (1 / seconds)
        if not fits_along(roadmap.clearance, before, robot["at"], chassis.radius):
            status = CRASHED
        for j in range(i):
            if _least_distance(robots[j], before, robot["at"], seconds) <= 2 * chassis.radius:
                status = CRASHED
    return status


@inlined
def _least_distance(robot: np.void, before: complex, after: complex, seconds: float) -> float:
    """Between a robot that has just moved and a centre that went from `before`, which may be NaN, to `after`."""
    apart = after - robot["at"]
    back = before - after + robot["velocity"] * seconds
    share = -(apart * back.conjugate()).real / max(squared(back), 1e-12)
    return length(apart + back * min(share, 1.0) if share > 0 else apart)
