"""What an opponent may be up to, and how it would then move."""

import numpy as np

from skittish._jit import inlined
from skittish.lookahead.metric.vectors import capped, length, scaled
from skittish.lookahead.metric.ways import Ways, is_open, slide, way_by_hub

# Each habit hunts the robot while it is within `range` seconds, aiming ahead of it by `lead` times the time that it
# would take to get there. Otherwise it keeps its velocity, which may be none.
HABITS = np.array(
    [
        (0.40, np.inf, 0.0),  # chases
        (0.15, np.inf, 0.4),  # leads
        (0.15, np.inf, 0.9),  # cuts off
        (0.05, 3.0, 0.0),  # guards, or lies in wait
        (0.25, 0.0, 0.0),  # minds its own business
    ],
    [("prior", "f8"), ("range", "f8"), ("lead", "f8")],
)
# `footing` is the open point from which its ways are looked up, as it may go nearer to walls than the robot can.
BODY = [("at", "c16"), ("footing", "c16"), ("velocity", "c16"), ("speed", "f8")]
LAG = 0.25  # seconds that an opponent is taken to need to reach its top speed

_LONGEST_LEAD = 3.0  # seconds


@inlined
def intent(
    ways: Ways, hub: int, body: np.void, habit: int, robot: complex, motion: complex
) -> tuple[bool, complex, float]:
    """Whether an opponent would hunt, the velocity that it would want, and the detour of its way to the robot.

    `hub` serves the robot, whose velocity is `motion`.
    """
    straight, speed = robot - body["at"], body["speed"]
    distance = length(straight)
    lead = HABITS[habit]["lead"] * min(distance / speed, _LONGEST_LEAD)
    along, detour = way_by_hub(ways, hub, body["footing"], straight + scaled(motion, lead))
    hunts = distance + detour < HABITS[habit]["range"] * speed
    return hunts, scaled(along, speed) if hunts else body["velocity"], detour


@inlined
def advance(ways: Ways, body: np.void, wanted: complex, seconds: float) -> None:
    """Move an opponent as a point mass, which is also how a steered one moves once it is under way."""
    change = capped(wanted - body["velocity"], body["speed"] * seconds / LAG)
    body["at"] = slide(ways, body["at"], scaled(body["velocity"] + scaled(change, 0.5), seconds))
    body["velocity"] += change
    if is_open(ways, body["at"]):
        body["footing"] = body["at"]
