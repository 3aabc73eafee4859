"""Plays a plan, within the base's real limits, against every habit that the opponents are believed to have."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish.dynamics.chassis import STILL, Chassis, Velocity, approach, coast, pursue
from skittish.lookahead.metric.habits import BODY, advance, intent
from skittish.lookahead.metric.vectors import length, nearest_pass, scaled, square
from skittish.lookahead.metric.ways import Ways, hub_for, onto_map, slide, way_by_hub, way_to_goal

LEGS, STEPS = 8, 40

# The base heads for each leg's point until that leg's time, and then for the goal. With no goal, it then stops.
PLAN = np.dtype(
    [
        ("legs", "i8"),
        ("points", "c16", LEGS),
        ("until", "f8", LEGS),
        ("risk", "f8"),
        ("cost", "f8"),  # the risk, and the time to the goal
        ("steps", "i8"),  # that were imagined; fewer than STEPS if it arrives
        ("moving", "i8"),  # those before it first stops to wait
        ("trail", "c16", STEPS + 1),
    ]
)
# One opponent with one habit. Opponents heed only the robot, so each can be imagined apart from the rest.
PUPPET = np.dtype([*BODY, ("habit", "i8"), ("weight", "f8"), ("peril", "f8")])

_FORESIGHT = 0.92  # peril counts this much less for each step that there is to see it coming
_LEAST_URGENCY = 0.03  # but never less than this
_PUTTING_OFF = 2.0  # times the present peril, for a plan that does not arrive
_THERE = 0.5  # cells from a point at which the base stops
_ROBOT_WORK = 6  # of imagining a step of the base, where a puppet's is 1


class Motion(NamedTuple):
    """The base at one moment."""

    at: complex
    heading: float
    velocity: Velocity


class Scene(NamedTuple):
    """What plans are rated against."""

    chassis: Chassis  # in cells
    start: Motion
    bound: bool  # whether there is a goal, and a way to it
    goal: complex
    contact: float  # the gap at which bodies touch
    stride: float  # seconds in an imagined step
    haste: float  # the risk that is worth running to save a step
    cast: NDArray[np.void]  # of PUPPET, as they are now
    puppets: NDArray[np.void]  # as many, to be moved about


@subroutine
def rate(ways: Ways, scene: Scene, plan: np.void, ceiling: float) -> int:
    """Fill in all that follows from a plan's legs, or give up once its cost reaches `ceiling`. Returns the work."""
    base, puppets, pace = scene.start, scene.puppets, scene.chassis.max_speed * scene.stride
    for i in range(len(puppets)):
        puppets[i] = scene.cast[i]
        puppets[i]["at"] = onto_map(ways, puppets[i]["at"])
    plan["trail"][0], plan["moving"] = base.at, STEPS
    step, leg, soon, risk, present, cost, arrived = 0, 0, 1.0, 0.0, 0.0, -math.inf, False
    while step < STEPS and cost < ceiling and not arrived:
        while leg < plan["legs"] and plan["until"][leg] <= step * scene.stride:
            leg += 1
        before = base.at
        target = plan["points"][leg] if leg < plan["legs"] else scene.goal if scene.bound else before
        along, detour = way_to_goal(ways, before, scene.goal - before)
        left, homing = length(scene.goal - before) + min(detour, len(ways.exits)), scene.bound and target == scene.goal
        if not homing:
            along, detour = way_by_hub(ways, hub_for(ways, target), before, target - before)
        distance = length(target - before) + detour
        if distance < _THERE and not homing:
            plan["moving"] = min(plan["moving"], step)

        base, soon = _drive(ways, scene, base, along, distance, math.inf if homing else distance), soon * _FORESIGHT
        risk += _hunt(ways, scene, before, base.at, _LEAST_URGENCY + (1 - _LEAST_URGENCY) * soon)
        step, present = step + 1, present if step else risk
        # A goal beside a wall lies beyond the open cells, so reaching its own cell has to do.
        arrived = homing and (left < pace or square(before - ways.goal[0]["source"]) < 0.5)
        plan["trail"][step], cost = base.at, risk + (scene.haste * (step + left / pace) if scene.bound else 0.0)
    if scene.bound and not arrived:  # whoever is at its heels now will still be there when it does turn in
        cost += _PUTTING_OFF * present
    plan["risk"], plan["cost"], plan["steps"] = risk, cost, step
    return (step + 2) * (len(puppets) + _ROBOT_WORK)


@inlined
def _drive(ways: Ways, scene: Scene, base: Motion, along: complex, distance: float, stop_within: float) -> Motion:
    """A step of the base, as the driver would steer it. Scraping along a wall costs it speed."""
    bearing, old = math.atan2(along.imag, along.real) - base.heading, base.velocity
    wanted = pursue(scene.chassis, bearing, distance, stop_within, scene.stride / 2) if stop_within >= _THERE else STILL
    new = approach(scene.chassis, old, wanted, scene.stride)
    mean = (old[0] + new[0]) / 2, (old[1] + new[1]) / 2, (old[2] + new[2]) / 2
    x, y, heading = coast((0.0, 0.0, base.heading), mean, scene.stride)
    at = slide(ways, base.at, complex(x, y))
    kept = min((square(at - base.at) + 1e-9) / (x * x + y * y + 1e-9), 1.0)
    return Motion(at, heading, (new[0] * kept, new[1] * kept, new[2]))


@inlined
def _hunt(ways: Ways, scene: Scene, before: complex, after: complex, urgency: float) -> float:
    """Move the puppets while the base goes from one point to the next. Returns what that adds to the risk.

    A puppet counts only by its worst moment, so that one which merely follows costs no more the longer it does.
    """
    hub, motion, risk = hub_for(ways, before), scaled(after - before, 1 / scene.stride), 0.0
    for i in range(len(scene.puppets)):
        puppet = scene.puppets[i]
        apart = puppet["at"] - before
        _, wanted, detour = intent(ways, hub, puppet, puppet["habit"], before, motion)
        advance(ways, puppet, wanted, scene.stride)
        gap = (nearest_pass(apart, puppet["at"] - after) + detour) / scene.contact
        peril = max(urgency * 2 / (1 + gap**4), puppet["peril"])
        risk += puppet["weight"] * (peril - puppet["peril"])
        puppet["peril"] = peril
    return risk
