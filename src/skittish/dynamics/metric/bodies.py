"""The state of robots and movers, as records that kernels change in place, and the kinds of mover."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Aim(IntEnum):
    """Where a mover wants to be."""

    STAY = 0
    ERRANDS = 1  # at each of its waypoints in turn or, with none, at one random place after another
    PACE = 2  # the same, but with no waypoints it goes to and from one random place
    REPLAY = 3  # where its recorded track says, whatever is in the way
    SCRIPT = 4  # wherever the velocity in `urge` takes it
    CHASE = 5  # at the nearest robot
    INTERCEPT = 6  # where that robot will be by the time that it gets there
    GUARD = 7  # by the robot's goal


class Behaviour(NamedTuple):
    """How one kind of mover acts."""

    aim: Aim
    speed: float | None = None  # m/s; None for `HUNTING_PACE` times the robot's
    radius: float = 0.25  # m
    acceleration: float = 2.0  # m/s²
    variety: float = 0.0  # the most by which one's speed differs from the next's, as a share either way
    pause: float = 0.0  # s, the longest that it lingers at the end of an errand
    alert: float = 0.0  # m: it drops what it is doing to chase a robot this near
    distraction: float = 0.0  # the share of its time that it goes in a random direction

    @property
    def hunts(self) -> bool:
        return self.aim in (Aim.CHASE, Aim.INTERCEPT, Aim.GUARD)


HUNTING_PACE = 0.75
SCRIPTED = Behaviour(Aim.SCRIPT)
KINDS = {
    "still": Behaviour(Aim.STAY, speed=0.0),
    "person": Behaviour(Aim.ERRANDS, speed=1.0, variety=0.25, pause=3.0),
    "vehicle": Behaviour(Aim.ERRANDS, speed=1.0, radius=0.45, acceleration=1.0, pause=5.0),
    "wanderer": Behaviour(Aim.STAY, distraction=1.0),
    "patroller": Behaviour(Aim.PACE),
    "recorded": Behaviour(Aim.REPLAY, speed=0.0),
    "chaser": Behaviour(Aim.CHASE),
    "erratic": Behaviour(Aim.CHASE, distraction=0.25),
    "interceptor": Behaviour(Aim.INTERCEPT, alert=1.0),
    "guard": Behaviour(Aim.GUARD, alert=3.0),
}

ROBOT = np.dtype(
    [
        ("at", "c16"),
        ("heading", "f8"),
        ("forward", "f8"),  # with the next two, its velocity in its own frame
        ("left", "f8"),
        ("turn", "f8"),
        ("velocity", "c16"),  # in the map's frame
        ("gap", "f8"),  # m, the least between its body and a mover's during the last step
    ]
)
Robots = NDArray[np.void]  # [robots] of ROBOT

ACTOR = np.dtype(
    [
        ("at", "c16"),  # NaN until it is placed, and while a recorded one is absent
        ("velocity", "c16"),
        ("urge", "c16"),  # the velocity that a script or a distraction asks for
        ("target", "c16"),
        ("home", "c16"),  # where it last set out from
        ("low", "c16"),  # with `high`, the corners of the box that its random places lie in
        ("high", "c16"),
        ("planned", "c16"),  # the target that `route` leads to
        ("route", "c16", 8),  # the next corners of its way there
        *((name, "f8") for name in Behaviour._fields[1:]),
        ("rests_until", "f8"),  # s
        ("persists_until", "f8"),  # s: with its errand or distraction
        ("plans_at", "f8"),  # s
        ("corner", "i4"),  # the next in `route`
        ("corners", "i4"),  # how many there are
        ("stop", "i4"),  # its next row of the stops
        ("first_stop", "i4"),
        ("end_stop", "i4"),  # one past its last
        ("size", "i4"),  # on the roadmap
        ("aim", "u1"),
        ("gives_way", "?"),  # to robots, as all do to each other
    ],
    align=True,
)
Actors = NDArray[np.void]  # [movers] of ACTOR
Stops = NDArray[np.float64]  # [n, 3] of seconds, x and y: every mover's waypoints or recorded track, end to end
