"""How plans are drawn: afresh, by splicing new legs into the best, or by nudging one of its own."""

import cmath
import math
from typing import Any, NamedTuple

from skittish._jit import inlined, subroutine
from skittish._random import Stream, below, uniform
from skittish.driving.planning.plans import FOREVER, LEGS, ROUTE, Plan, copy_plan, is_plain, make_plain, set_leg
from skittish.driving.prediction.flow import NOWHERE, Flow, landmark_at
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import Points, length

Span = tuple[float, float]


class Proposal(NamedTuple):
    """The distribution of samples. A span that overhangs its limits makes the limits themselves likely."""

    nudged: float = 0.35  # the share of samples that nudge the best
    spliced: float = 0.3  # the share that keep its beginning
    latest: float = 0.7  # of the horizon, up to which they do
    legs: Span = (0.7, 3.3)  # new ones, rounded down
    rejoined: float = 0.4  # the chance that the best's later legs follow them

    seconds: Span = (0.3, 0.6)  # that a leg lasts: from so many, to this share of the horizon, evenly in the logarithm
    reach: Span = (0.4, 1.6)  # to its target, in shares of what the base could cover
    beyond: float = 0.5  # m that are added to that
    speed: Span = (-0.3, 2.7)  # in shares of the top speed, limited to 0 and 1
    carve: Span = (-1.0, 3.0)  # limited to 0 and 2
    backward: float = 0.25  # the chance that it backs up, if the base can
    routed: float = 0.15  # the chance that it follows the route, at its own speed

    moves: float = 0.7  # the chance that a nudge changes the target
    paces: float = 0.3  # the same for the speed
    carves: float = 0.2
    lasts: float = 0.6  # the same for the end


PROPOSAL = Proposal()


@subroutine
def vary(best: Plan, path: Points, step: float, flow: Flow, chassis: Chassis, stream: Stream, plan: Plan) -> None:
    """Draw a `plan`, given the `best` and its rollout, `path`."""
    horizon, draw = step * (len(path) - 1), uniform(stream)
    if draw < PROPOSAL.nudged and not is_plain(best):
        copy_plan(best, plan)
        _nudge(plan, path, step, flow, chassis, stream)
        return
    start = PROPOSAL.latest * horizon * uniform(stream) ** 2 if draw > 1 - PROPOSAL.spliced else 0.0
    count = 0
    while start > 0 and count < LEGS - 2 and (count == 0 or best[count - 1]["until"] < start):
        plan[count] = best[count]
        plan[count]["until"] = min(best[count]["until"], start)
        count += 1
    at, until = path[int(start / step)], start
    for _ in range(min(int(_within(PROPOSAL.legs, stream)), LEGS - 1 - count)):
        at, until = _draw_leg(plan[count], at, until, horizon, flow, chassis, stream)
        count += 1
    for i in range(LEGS - 1 if uniform(stream) < PROPOSAL.rejoined else 0):
        if until < best[i]["until"] < FOREVER and count < LEGS - 1:
            plan[count] = best[i]
            count += 1
    make_plain(plan, count, chassis)


@inlined
def _draw_leg(
    leg: Any, at: complex, start: float, horizon: float, flow: Flow, chassis: Chassis, stream: Stream
) -> tuple[complex, float]:
    """A leg from `at` at the time `start`. Returns roughly where it ends, and when."""
    shortest, longest = PROPOSAL.seconds[0], PROPOSAL.seconds[1] * horizon
    seconds, way = shortest * (longest / shortest) ** uniform(stream), cmath.rect(1.0, math.tau * uniform(stream))
    speed = chassis.max_speed * min(max(_within(PROPOSAL.speed, stream), 0.0), 1.0)
    if chassis.max_reverse_speed > 0 and not chassis.holonomic and uniform(stream) < PROPOSAL.backward:
        speed = -chassis.max_reverse_speed
    offset = way * (seconds * chassis.max_speed * _within(PROPOSAL.reach, stream) + PROPOSAL.beyond)
    for _ in range(4):  # draw it back out of any wall
        if landmark_at(flow, at + offset) == NOWHERE and len(flow.landmarks) > 1:
            offset *= 0.7
    landmark = ROUTE if uniform(stream) < PROPOSAL.routed else landmark_at(flow, at + offset)
    set_leg(leg, at + offset, landmark, speed, min(max(_within(PROPOSAL.carve, stream), 0.0), 2.0), start + seconds)
    return at + way * seconds * abs(speed), start + seconds


@inlined
def _nudge(plan: Plan, path: Points, step: float, flow: Flow, chassis: Chassis, stream: Stream) -> None:
    """Change one leg, mostly by a little."""
    count = 1
    while plan[count]["until"] < FOREVER:
        count += 1
    which, size = below(stream, count), uniform(stream) ** 2
    leg, start = plan[which], plan[which - 1]["until"] if which else 0.0
    if leg["landmark"] != ROUTE and uniform(stream) < PROPOSAL.moves:
        reach = PROPOSAL.beyond + length(leg["target"] - path[min(int(start / step), len(path) - 1)])
        leg["target"] += cmath.rect(size * reach, math.tau * uniform(stream))
        leg["landmark"] = landmark_at(flow, leg["target"])
    if leg["speed"] >= 0 and uniform(stream) < PROPOSAL.paces:
        speed = leg["speed"] + _within((-1.0, 1.0), stream) * size * chassis.max_speed
        leg["speed"] = min(max(speed, 0.0), chassis.max_speed)
    if uniform(stream) < PROPOSAL.carves:
        leg["carve"] = 2 * uniform(stream)
    if uniform(stream) < PROPOSAL.lasts:
        longer = max(_within((-1.0, 1.0), stream) * size * (1 + leg["until"] - start), start - leg["until"])
        for i in range(which, count):
            plan[i]["until"] += longer


@inlined
def _within(span: Span, stream: Stream) -> float:
    return span[0] + (span[1] - span[0]) * uniform(stream)
