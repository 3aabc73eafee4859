"""Plans.

A plan is a few *legs*, each of which heads for a place at some speed until some time, and then the route to the goal.
Being closed-loop, it stays sound as the base strays; one leg is a sidestep or a wait, and two or three are a lure.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.prediction.flow import Flow, landmark_at
from skittish.dynamics.chassis import Chassis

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
