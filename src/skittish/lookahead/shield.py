"""The worst case: races that cannot be lost, and moves after which the robot is sure to last."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish.dynamics.atlas import Atlas
from skittish.dynamics.opponents import Opponents
from skittish.lookahead.imagination import Aim
from skittish.lookahead.region import Region, first_contact, new_region, outrun
from skittish.lookahead.stage import Stage
from skittish.world.fields import FAR, NOWHERE
from skittish.world.moves import STAY, allows, offset
from skittish.world.routes import Path

_HORIZON = 6  # ticks
_PENALTY = 0.4  # for a move after which the robot is sure of nothing, beside a wholly unpredictable opponent
_LEAST_DOUBT = 0.05
_CROWDING = 4  # the most ticks of progress that instinct gives up for room


class Moves(NamedTuple):
    """The moves that leave the robot out of everyone's reach for this tick; failing any, the least bad."""

    permitted: int  # a bit for each
    penalties: dict[int, float]  # by the cell that each leads to: what its worst case takes off a plan's worth
    instinct: int  # the cell to go to with no time to think


class Shield:
    """Answers what is certain, given `threats`: opponents at the quickest pace that they might keep."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.region = new_region(len(stage.dullness))
        self._path = np.empty(len(stage.dullness), np.int32)
        self._ratings = np.empty((STAY + 1, 3))

    def clears(self, threats: Opponents, path: Path, lead: int) -> bool:
        """Whether no threat can touch a path, nor be at its end until `lead` ticks after the robot."""
        return _stays_ahead(self._stage.atlas, threats, path, lead)

    def race(self, threats: Opponents, robot: int, finish: int, lead: int) -> Path:
        """The quickest path that it `clears` to within `finish` of the goal; empty if there is none."""
        length = _find_race(self._stage.atlas, threats, robot, finish, lead, self.region, self._path)
        return self._path[:length].copy()

    def rate_moves(
        self, threats: Opponents, wary: NDArray[np.bool_], robot: int, exits: int, aim: Aim, doubt: float
    ) -> Moves:
        """Judge `exits` and staying. Threats that it is not `wary` of are only kept from being stepped on."""
        stage, finish = self._stage, -1 if aim.tail else aim.finish
        feared = threats if wary.all() else threats[wary]
        _rate_moves(stage.atlas, threats, feared, stage.dullness, robot, exits, finish, self.region, self._ratings)
        ratings = self._ratings.tolist()
        longest, _, instinct = max(ratings)
        weight = _PENALTY * max(doubt, _LEAST_DOUBT) / _HORIZON
        permitted, penalties = 0, {}
        for move, (lasts, _, cell) in enumerate(ratings):
            if lasts >= min(longest, 1):
                permitted, penalties[int(cell)] = permitted | 1 << move, weight * (longest - lasts)
        return Moves(permitted, penalties, int(instinct))


@kernel
def _stays_ahead(atlas: Atlas, threats: Opponents, path: Path, lead: int) -> bool:
    for tick in range(1, len(path) + 1):
        if first_contact(atlas, threats, signed(path[tick - 1])) < tick + (lead if tick == len(path) else 1):
            return False
    return True


@kernel
def _find_race(atlas: Atlas, threats: Opponents, robot: int, finish: int, lead: int, region: Region, path: Path) -> int:
    _, visit = outrun(atlas, threats, robot, 0, FAR + 1, finish, lead, region)
    length = 0 if visit == NOWHERE else signed(region.visits[visit]["tick"])
    for tick in range(length - 1, -1, -1):
        path[tick], visit = region.visits[visit]["cell"], region.visits[visit]["parent"]
    return length


@kernel
def _rate_moves(
    atlas: Atlas,
    threats: Opponents,
    feared: Opponents,
    dullness: NDArray[np.float32],
    robot: int,
    exits: int,
    finish: int,
    region: Region,
    ratings: NDArray[np.float64],
) -> None:
    """For each move: the ticks that the robot is then sure to last (-1 if it cannot be made), its appeal, its cell."""
    for move in range(STAY + 1):
        cell, lasts, appeal = robot + offset(move, atlas.width), -1, 0.0
        if allows(exits, move):
            contact = first_contact(atlas, threats, cell)
            if contact or move == STAY:
                lasts, _ = outrun(atlas, feared, cell, 1, _HORIZON, finish, 0, region)
                arrives = atlas.to_goal[cell] <= finish
                appeal = _CROWDING * (arrives - 1 / (contact + 1)) - atlas.to_goal[cell] - dullness[cell]
        ratings[move, 0], ratings[move, 1], ratings[move, 2] = lasts, appeal, cell
