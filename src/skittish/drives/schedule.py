"""The danger paper's schedule: the more danger, the hastier the learning."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from skittish.errors import check_number, unknown_name

MAX_DISCOUNT = 0.99


class Schedule(NamedTuple):
    """The four settings of a learner that danger may set."""

    alpha: float  # the learning rate
    gamma: float  # the discount
    episodes: int  # the paper's "iterations"
    epsilon: float  # the chance of a random move in the first episode


PRESETS = {
    "table-1": Schedule(alpha=0.1, gamma=0.7, episodes=100, epsilon=0.5),
    "table-2-set-1": Schedule(alpha=0.07, gamma=0.7, episodes=227, epsilon=0.4),
    "table-2-set-2": Schedule(alpha=0.19, gamma=0.9, episodes=73, epsilon=0.2),
}


def schedule(danger: float, vary: Collection[str] = Schedule._fields, preset: str = "table-1") -> Schedule:
    """The settings for a `danger` from 0 to 1: Araiza-Illan & Dodd eqs 8-11.

    Departure: eq. 9 gives a discount of 1.0002 at a danger of 1, so it is capped at 0.99.

    Args:
        vary: Which of `alpha`, `gamma`, `episodes` and `epsilon` follow the danger.
        preset: Gives the others: `table-1`, `table-2-set-1` or `table-2-set-2`.
    """
    danger = check_number("danger", danger, 0, 1)
    scheduled: dict[str, Any] = {
        "alpha": 0.01 * math.exp(3.219 * danger),
        "gamma": min(0.6 * math.exp(0.511 * danger), MAX_DISCOUNT),
        "episodes": round(300 * math.exp(-3.401 * danger)),
        "epsilon": 0.5 * math.exp(-1.609 * danger),
    }
    if preset not in PRESETS:
        raise unknown_name("preset", preset, PRESETS)
    names = [vary] if isinstance(vary, str) else vary
    for name in names:
        if name not in scheduled:
            raise unknown_name("setting to vary", name, scheduled)
    return PRESETS[preset]._replace(**{name: scheduled[name] for name in names})
