"""Plans, and how new ones are sampled.

A plan is a few *legs*, each of which heads for a place at some speed until some time, and then the route to the goal.
Being closed-loop, it stays sound as the base strays; one leg is a sidestep or a wait, and two or three are a lure.
"""

import cmath
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish._random import Stream, below, uniform
from skittish.driving.prediction.flow import NOWHERE, Flow, landmark_at
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import Points, length

LEG = np.dtype(
    [
        ("target", "c16"),  # m
        ("landmark", "i8"),  # the target's, or ROUTE to follow the route instead
        ("speed", "f8"),  # m/s; negative to back up
        ("carve", "f8"),  # 0 to slow for a sharp turn, up to 2 to take any at speed
        ("until", "f8"),  # s from the plan's start; FOREVER for the last leg
    ]
)
Plan = NDArray[Any]  # [LEGS] of LEG
Plans = NDArray[Any]  # [samples, LEGS] of LEG

LEGS = 6
ROUTE = -1
FOREVER = 1e9


@subroutine
def set_leg(leg: Any, target: complex, landmark: int, speed: float, carve: float, until: float) -> None:
    leg["target"], leg["landmark"] = target, landmark
    leg["speed"], leg["carve"], leg["until"] = speed, carve, until


@subroutine
def copy_plan(source: Plan, copy: Plan) -> None:
    for i in range(LEGS):
        copy[i] = source[i]


@subroutine
def make_plain(plan: Plan, first: int, chassis: Chassis) -> None:
    """From the leg `first` on, just follow the route."""
    for i in range(first, LEGS):
        set_leg(plan[i], 0j, ROUTE, chassis.max_speed, 0.0, FOREVER)


@inlined
def is_plain(plan: Plan) -> bool:
    return bool(plan[0]["until"] == FOREVER)


@kernel
def carry_on(plan: Plan, seconds: float, flow: Flow, chassis: Chassis) -> None:
    """What is left of a plan after so long."""
    kept = 0
    for i in range(LEGS - 1):
        leg = plan[i]
        if seconds < leg["until"] < FOREVER:
            landmark = ROUTE if leg["landmark"] == ROUTE else landmark_at(flow, leg["target"])
            set_leg(plan[kept], leg["target"], landmark, leg["speed"], leg["carve"], leg["until"] - seconds)
            kept += 1
    make_plain(plan, kept, chassis)


@subroutine
def vary(best: Plan, path: Points, step: float, flow: Flow, chassis: Chassis, stream: Stream, plan: Plan) -> None:
    """Draw a plan: a new one, or the `best`, whose rollout is `path`, with a leg spliced in or nudged."""
    horizon, draw = step * (len(path) - 1), uniform(stream)
    if draw < 0.35 and not is_plain(best):
        copy_plan(best, plan)
        _nudge(plan, path, step, flow, chassis, stream)
        return
    start = 0.0 if draw < 0.7 else 0.7 * horizon * uniform(stream) ** 2
    count = 0
    while start > 0 and count < LEGS - 2 and (count == 0 or best[count - 1]["until"] < start):
        plan[count] = best[count]
        plan[count]["until"] = min(best[count]["until"], start)
        count += 1
    at, until = path[int(start / step)], start
    for _ in range(min(below(stream, 8) // 3 + (uniform(stream) < 0.7), LEGS - 1 - count)):
        at, until = _draw_leg(plan[count], at, until, horizon, flow, chassis, stream)
        count += 1
    for i in range(LEGS - 1 if uniform(stream) < 0.4 else 0):
        if until < best[i]["until"] < FOREVER and count < LEGS - 1:
            plan[count] = best[i]
            count += 1
    make_plain(plan, count, chassis)


@inlined
def _draw_leg(
    leg: Any, at: complex, start: float, horizon: float, flow: Flow, chassis: Chassis, stream: Stream
) -> tuple[complex, float]:
    """A leg from `at` at the time `start`. Returns roughly where it ends, and when."""
    seconds = 0.3 * math.exp(uniform(stream) * math.log(horizon / 0.5))
    speed = chassis.max_speed * min(max(3 * uniform(stream) - 0.3, 0.0), 1.0)
    way = cmath.rect(seconds * chassis.max_speed, math.tau * uniform(stream))
    target = at + way * (0.4 + 1.2 * uniform(stream)) + way * (0.5 / length(way))
    if chassis.max_reverse_speed > 0 and not chassis.holonomic and uniform(stream) < 0.25:
        speed = -chassis.max_reverse_speed
    for _ in range(4):  # out of any wall
        if landmark_at(flow, target) == NOWHERE and len(flow.landmarks) > 1:
            target = at + 0.7 * (target - at)
    landmark = ROUTE if uniform(stream) < 0.15 else landmark_at(flow, target)
    set_leg(leg, target, landmark, speed, min(max(4 * uniform(stream) - 1, 0.0), 2.0), start + seconds)
    return at + way * (abs(speed) / chassis.max_speed), start + seconds


@inlined
def _nudge(plan: Plan, path: Points, step: float, flow: Flow, chassis: Chassis, stream: Stream) -> None:
    count = 1
    while plan[count]["until"] < FOREVER:
        count += 1
    which, size = below(stream, count), uniform(stream) ** 2
    leg, start = plan[which], plan[which - 1]["until"] if which else 0.0
    if leg["landmark"] != ROUTE and uniform(stream) < 0.7:
        reach = 0.3 + length(leg["target"] - path[min(int(start / step), len(path) - 1)])
        leg["target"] += cmath.rect(size * reach, math.tau * uniform(stream))
        leg["landmark"] = landmark_at(flow, leg["target"])
    if leg["speed"] >= 0 and uniform(stream) < 0.3:
        leg["speed"] = min(
            max(leg["speed"] + (2 * uniform(stream) - 0.8) * size * chassis.max_speed, 0.0), chassis.max_speed
        )
    if uniform(stream) < 0.2:
        leg["carve"] = 2 * uniform(stream)
    if uniform(stream) < 0.6:
        longer = max((2 * uniform(stream) - 1) * size * (1 + leg["until"] - start), start - leg["until"])
        for i in range(which, count):
            plan[i]["until"] += longer
