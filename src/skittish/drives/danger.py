"""How much danger the robot is in, from 0 to 1, and how long that lets it think.

Araiza-Illan & Dodd name three terms (opponents, moving obstacles, static obstacles) and average 1/distance over them
(eqs 6-7), so that far hazards dilute near ones. Here each term comes from a time to contact and they combine like
independent chances: adding a hazard or bringing one nearer never lowers the result.
"""

import math
from collections.abc import Callable, Iterable

Budget = Callable[[float], int]  # from danger to the work that one tick may spend

FADE = 6.0  # ticks in which an opponent's term falls by a factor of e
OBSTACLE_FADE = 2.0  # an obstacle does not hunt, so it matters only when close


def danger_of(ticks_to_contact: float, fade: float = FADE) -> float:
    """One hazard's term: 1 if it could touch the robot within a tick."""
    return math.exp(-max(ticks_to_contact - 1, 0) / fade)


def danger(opponents: Iterable[float], obstacles: Iterable[float] = (), cornered: float = 0.0) -> float:
    """Danger from each hazard's ticks to contact.

    `cornered` is the share of ways out that walls deny. It makes hazards worse, and is harmless without them.
    """
    calm = 1.0
    for ticks in opponents:
        calm *= 1 - danger_of(ticks)
    for ticks in obstacles:
        calm *= 1 - danger_of(ticks, OBSTACLE_FADE)
    return 1 - math.pow(calm, 1 + cornered)


def budget_for(danger: float) -> int:
    """Imagined moves that one tick may spend: fewer as danger rises, after Araiza-Illan & Dodd eq. 10.

    Departure: theirs falls 30-fold, which starves the search when it matters most.
    """
    return int(480_000 * math.exp(-0.25 * danger))
