"""The worst case: races that cannot be lost, and moves after which the robot is sure to last.

Whatever it says holds against every threat on the map, at the quickest pace that each might keep.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish.dynamics.distances import DistanceCache
from skittish.dynamics.opponents import Opponents
from skittish.lookahead.pursuit import Stack, escapes, stack_for
from skittish.lookahead.region import Arrivals, Region, find_arrivals, first_contact, outrun, region_for, retrace
from skittish.lookahead.settings import ShieldSettings
from skittish.lookahead.tracker import Threats
from skittish.lookahead.window import Frame, Window, on_map
from skittish.world.fields import FAR
from skittish.world.moves import STAY, Exits, offset
from skittish.world.routes import Path

NO_PATH: Path = np.empty(0, np.int32)
_CROWDING = 4  # the most ticks of progress that instinct gives up for room


class Moves(NamedTuple):
    """The moves that leave the robot out of everyone's reach for this tick; failing any, the least bad."""

    permitted: int  # a bit for each
    shortfalls: dict[int, float]  # by the cell that each leads to: the share of the horizon that it gives up
    instinct: int  # the cell to go to with no time to think


class Shield:
    """Answers for a robot in a window, which threats touch from `reach` cells away."""

    def __init__(self, window: Window, settings: ShieldSettings) -> None:
        self._window, self._settings, self.reach = window, settings, 0.0

    def clears(self, threats: Threats, path: Path, lead: int) -> bool:
        """Whether no threat could touch a path even through walls, nor its end until `lead` ticks after the robot."""
        return _is_far_from(self._window.frame, threats, self.reach, path, lead)

    def race(self, threats: Threats, robot: int, path: Path, finish: float, lead: int) -> Path:
        """A way to within `finish` of the goal that no threat can touch, with `lead` ticks in hand at its end.

        That is `path` itself if it will do, or else the quickest, or else NO_PATH.
        """
        if self.clears(threats, path, lead):
            return path
        window, horizon = self._window, 3 * len(path) // 2 + lead + self._settings.lead
        arrivals, race = self._arrivals(threats, horizon), np.empty(horizon + 2, np.int32)
        if _stays_ahead(arrivals, path, lead):
            return path
        region = region_for(len(window.exits))
        return race[: _find_race(window.exits, window.terrain.to_go, arrivals, robot, finish, lead, region, race)]

    def rate_moves(self, threats: Threats, robot: int, exits: int, finish: float) -> Moves:
        """Judge the moves whose bits are set in `exits`. Getting within `finish` of the goal ends the game."""
        window, horizon, ratings = self._window, self._settings.horizon, np.empty((STAY + 1, 3))
        ground = window.exits, window.terrain.to_go, window.visits
        region = region_for(len(window.exits))
        _rate_moves(*ground, self._arrivals(threats, horizon), robot, exits, finish, region, ratings)
        rows = ratings.tolist()
        longest, _, instinct = max(rows)
        permitted, shortfalls = 0, {}
        for move, (lasts, _, cell) in enumerate(rows):
            if lasts >= min(longest, 1):
                permitted, shortfalls[int(cell)] = permitted | 1 << move, (longest - lasts) / horizon
        return Moves(permitted, shortfalls, int(instinct))

    def avoid_pincers(
        self, cache: DistanceCache, pack: Opponents, robot: int, exits: int, finish: float, horizon: int
    ) -> int:
        """Those of the moves in `exits` that last longest, up to `horizon` ticks, against a headed pack."""
        stack = stack_for(self._settings.pursuit)
        return _outlast(cache, self._window.terrain.to_go, finish, pack, robot, exits, horizon, stack)

    def _arrivals(self, threats: Threats, horizon: int) -> Arrivals:
        return find_arrivals(self._window.chart, self._window.frame, threats, horizon, self.reach)


@kernel
def _is_far_from(frame: Frame, threats: Threats, reach: float, path: Path, lead: int) -> bool:
    for tick in range(1, len(path) + 1):
        (x, y), safe_until = on_map(frame, signed(path[tick - 1])), tick + (lead - 1) * (tick == len(path))
        for i in range(len(threats)):
            gap = max(abs(x - threats[i]["x"]), abs(y - threats[i]["y"])) - max(np.ceil(reach) - 1, 0)
            if gap <= threats[i]["credit"] + threats[i]["speed"] * safe_until:
                return False
    return True


@kernel
def _stays_ahead(arrivals: Arrivals, path: Path, lead: int) -> bool:
    for tick in range(1, len(path) + 1):
        if first_contact(arrivals, signed(path[tick - 1])) < tick + (lead if tick == len(path) else 1):
            return False
    return True


@kernel
def _find_race(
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


@kernel
def _rate_moves(
    exits: Exits,
    to_go: NDArray[np.float64],
    visits: NDArray[np.float32],
    arrivals: Arrivals,
    robot: int,
    moves: int,
    finish: float,
    region: Region,
    ratings: NDArray[np.float64],
) -> None:
    """For each move: the ticks that the robot is then sure to last (negative if ruled out), its appeal, its cell."""
    width = arrivals.frame.width
    for move in range(STAY + 1):
        cell, lasts, appeal = robot + offset(move, width), -2, 0.0
        if moves >> move & 1:
            contact = first_contact(arrivals, cell)
            lasts, _, _ = outrun(exits, width, to_go, arrivals, cell, 1, arrivals.horizon, finish, 0, region)
            lasts -= contact == 0
            appeal = _CROWDING * ((to_go[cell] <= finish) - 1 / (contact + 1)) - to_go[cell] - visits[cell]
        ratings[move, 0], ratings[move, 1], ratings[move, 2] = lasts, appeal, cell


@kernel
def _outlast(
    cache: DistanceCache,
    to_go: NDArray[np.float64],
    finish: float,
    pack: Opponents,
    robot: int,
    moves: int,
    horizon: int,
    stack: Stack,
) -> int:
    for ticks in range(horizon, 0, -1):
        lasting = 0
        for move in range(STAY + 1):
            if moves >> move & 1:
                lasting |= escapes(cache, to_go, finish, pack, robot + offset(move, cache.width), ticks, stack) << move
        if lasting:
            return lasting
    return moves
