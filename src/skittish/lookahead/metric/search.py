"""Keeps the plan in hand until a random variation of it fares better in imagination.

A plan outlives many calls, so a little work in each adds up to a long search.
"""

import math

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish._random import Stream, below, uniform
from skittish.lookahead.metric.imagination import LEGS, STEPS, Scene, rate
from skittish.lookahead.metric.vectors import length, scaled
from skittish.lookahead.metric.ways import Ways, is_open

_SAFE = 1e-3  # a risk that is not worth any thought
_LOYALTY = 1e-3  # how much better a new plan must be


@kernel
def improve(ways: Ways, scene: Scene, plans: NDArray[np.void], elapsed: float, budget: int, stream: Stream) -> None:
    """Bring the first of two plans up to date after `elapsed` seconds, and improve it. The other is room for trials."""
    plan, trial, work = plans[0], plans[1], -ways.ledger[0]["work"]
    legs, plan["legs"], trial["legs"] = plan["legs"], 0, 0
    for leg in range(legs):
        _add(plan, plan["points"][leg], plan["until"][leg] - elapsed)
    work += rate(ways, scene, plan, math.inf) + rate(ways, scene, trial, math.inf)
    if trial["cost"] < plan["cost"] + _LOYALTY / 2:  # the plain way will do
        plans[0] = plans[1]
    while work + ways.ledger[0]["work"] < budget and (plan["legs"] or plan["risk"] > _SAFE):
        trial["legs"] = 0
        if plan["legs"] and uniform(stream) < 0.5:
            _adjust(ways, scene, plan, trial, stream)
        else:
            _branch(ways, scene, plan, trial, stream)
        work += rate(ways, scene, trial, plan["cost"] - _LOYALTY)
        if trial["cost"] < plan["cost"] - _LOYALTY:
            plans[0] = plans[1]


@inlined
def _adjust(ways: Ways, scene: Scene, plan: np.void, trial: np.void, stream: Stream) -> None:
    """Copy a plan, with one leg moved, made longer or shorter, or dropped."""
    chosen, size, delay = below(stream, plan["legs"]), uniform(stream), 0.0
    for leg in range(plan["legs"]):
        point = plan["points"][leg]
        if leg == chosen and uniform(stream) < 0.15:  # its time goes to the next leg, or is saved
            delay = ((plan["until"][leg - 1] if leg else 0.0) - plan["until"][leg]) * (size < 0.5)
            continue
        if leg == chosen and uniform(stream) < 0.7:
            point = _near(ways, point, 8 * size * scene.contact, stream)
        if leg == chosen and uniform(stream) < 0.7:
            delay = (uniform(stream) - 0.55) * 16 * size * scene.stride
        _add(trial, point, plan["until"][leg] + delay)


@inlined
def _branch(ways: Ways, scene: Scene, plan: np.void, trial: np.void, stream: Stream) -> None:
    """Follow a plan for a while, most often a short one; then take up to three new legs, and perhaps return to it."""
    fork = 0 if uniform(stream) < 0.3 else int(uniform(stream) ** 2 * plan["steps"])
    at, time, speed = plan["trail"][fork], fork * scene.stride, scene.chassis.max_speed
    for leg in range(plan["legs"]):
        _add(trial, plan["points"][leg], min(plan["until"][leg], time))
    _add(trial, scene.goal if scene.bound else at, time)
    for _ in range(1 + below(stream, 3)):
        point = _near(ways, at, 1.4 * STEPS * scene.stride * speed * uniform(stream), stream)
        share = 0.3 + uniform(stream)  # of the time that it takes to get there
        time += share * length(point - at) / speed + scene.stride
        at += scaled(point - at, min(share, 1.0))
        _add(trial, point, time)
    for leg in range(plan["legs"] if uniform(stream) < 0.4 else 0):
        _add(trial, plan["points"][leg], plan["until"][leg])


@subroutine
def _add(plan: np.void, point: complex, until: float) -> None:
    """Append a leg, if there is room and it has any time to run."""
    legs = plan["legs"]
    if legs < LEGS and until > (plan["until"][legs - 1] if legs else 0.0):
        plan["points"][legs], plan["until"][legs], plan["legs"] = point, until, legs + 1


@subroutine
def _near(ways: Ways, point: complex, radius: float, stream: Stream) -> complex:
    """A random open point, at most `radius` from one on the map; or that point itself."""
    for _ in range(12):
        angle = math.tau * uniform(stream)
        other = point + complex(radius * math.cos(angle), radius * math.sin(angle))
        if is_open(ways, other):
            return other
        radius *= 0.9
    return point
