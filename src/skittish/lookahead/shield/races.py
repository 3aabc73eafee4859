"""Races that cannot be lost: ways that no threat on the map can touch, at the quickest pace that each might keep."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish.lookahead.belief.pace import ROUNDING
from skittish.lookahead.belief.tracks import Threats
from skittish.lookahead.settings import ShieldSettings
from skittish.lookahead.shield.region import Arrivals, Region, find_arrivals, first_contact, outrun, region_for, retrace
from skittish.lookahead.window import Frame, Window, on_map
from skittish.world.fields import FAR
from skittish.world.moves import Exits
from skittish.world.routes import Path

_QUICK, _SLOW = (2.0, 1.5, 1.25), (3 / 4, 2 / 3, 1 / 2, 1 / 3, 1 / 4)  # the speeds that are supposed of a newcomer


def find_race(
    window: Window, threats: Threats, reach: float, path: Path, finish: float, lead: int, settings: ShieldSettings
) -> tuple[Path, bool]:
    """A way to within `finish` of the goal, with `lead` ticks in hand at its end; and whether it is certain.

    That is `path` itself if it will do, or else the quickest, or else empty. One that is not certain counts on a
    newcomer being slow, though its first move is safe even if that is wrong.
    """
    horizon = 3 * len(path) // 2 + lead + settings.lead
    for supposed, certain in [(threats, True)] if lead else _suppose(threats, settings.newcomer):
        race = path
        if not is_far_from(window.frame, supposed, reach, path, lead):
            arrivals = find_arrivals(window.chart, window.frame, supposed, horizon, reach)
            if not _stays_ahead(arrivals, path, lead):
                race, region = np.empty(horizon + 2, np.int32), region_for(len(window.exits))
                race = race[: _quickest(window.exits, window.to_go, arrivals, window.robot, finish, lead, region, race)]
        if len(race):
            return race if certain or is_far_from(window.frame, threats, reach, race[:1], 1) else race[:0], certain
    return path[:0], False


def _suppose(threats: Threats, newcomer: int) -> Iterator[tuple[Threats, bool]]:
    """Threats to race against, the hardest first, each with whether it is at least as hard as the given ones.

    While all are newcomers their speed is an open question, and the best race is the one that wins at the highest.
    """
    age = int(threats["age"].max(initial=0))
    if age >= newcomer:
        yield threats, True
        return
    supposed = threats.copy()
    for speed in _QUICK:
        if age * (speed - 1) < 1:  # it would not yet have made two moves in a tick
            supposed["top_speed"] = np.maximum(threats["top_speed"], speed)
            supposed["top_credit"] = threats["top_credit"] + age * speed % 1
            yield supposed, True
    yield threats, True
    for speed in _SLOW if len(threats) == 1 else ():  # to run at several on a guess is to be surrounded
        if threats["moves"].item() <= int(age * speed + ROUNDING) and speed < threats["top_speed"].item() + ROUNDING:
            supposed["top_speed"], supposed["top_credit"] = speed, age * speed % 1 + ROUNDING
            yield supposed, False


@kernel
def is_far_from(frame: Frame, threats: Threats, reach: float, path: Path, lead: int) -> bool:
    """Whether no threat could touch a path even through walls, nor its end until `lead` ticks after the robot."""
    for tick in range(1, len(path) + 1):
        (x, y), safe_until = on_map(frame, signed(path[tick - 1])), tick + (lead - 1) * (tick == len(path))
        for i in range(len(threats)):
            gap = max(abs(x - threats[i]["x"]), abs(y - threats[i]["y"])) - max(np.ceil(reach) - 1, 0)
            if gap <= threats[i]["top_credit"] + threats[i]["top_speed"] * safe_until:
                return False
    return True


@kernel
def _stays_ahead(arrivals: Arrivals, path: Path, lead: int) -> bool:
    for tick in range(1, len(path) + 1):
        if first_contact(arrivals, signed(path[tick - 1])) < tick + (lead if tick == len(path) else 1):
            return False
    return True


@kernel
def _quickest(
    exits: Exits,
    to_go: NDArray[np.float64],
    arrivals: Arrivals,
    robot: int,
    finish: float,
    lead: int,
    region: Region,
    path: Path,
) -> int:
    _, visit, finishes = outrun(exits, arrivals.frame.width, to_go, arrivals, robot, 0, FAR, finish, lead, region)
    return retrace(region, visit, path) if finishes else 0
