"""One tick's contest between plans: each is found in one imagined world, and rated in all of them."""

import math
import time
from typing import NamedTuple

import numpy as np

from skittish._random import Stream
from skittish.dynamics.atlas import Atlas
from skittish.lookahead.imagination import Aim, Cast
from skittish.lookahead.intuition.hunch import WORK, Intuition, mean_chance
from skittish.lookahead.region import Region
from skittish.lookahead.rehearsal import new_rehearsal, rehearse
from skittish.lookahead.search import Style, Tree, find_plan
from skittish.lookahead.shield import Moves
from skittish.world.fields import FAR
from skittish.world.routes import Path

_STALLING = 0.19  # off the worth of a plan merely to last, as opponents use the time to close in
_MIDDLING = 0.45  # the chance at which intuition neither adds to a worth nor takes from it
_REPRIEVE = 0.05  # how much better than the best plan it might like one that lags in rehearsal
_CALL = 1_000  # the work that calling a kernel is worth
_SECONDS_PER_WORK = 20e-9  # for sharing out the time before a deadline


class Plan(NamedTuple):
    path: Path  # from the next cell on
    aim: Aim
    worth: float = 0.0  # what plans are ranked by
    chance: float = 0.0  # of arriving, roughly
    success: float = 0.0  # the share of imagined worlds in which it meets its aim
    setbacks: int = 0  # a bit for each world in which it has to be given up

    @property
    def holding(self) -> bool:
        """Whether all that it aims at is to last."""
        return self.aim.finish == FAR


class Position(NamedTuple):
    """Where the robot stands, and what it wants."""

    atlas: Atlas
    robot: int
    moves: Moves
    aim: Aim
    intuition: Intuition | None
    heed: float  # the weight of intuition, where that of imagination is 1


class Contest:
    """Rates every plan on the same worlds and the same `dice`, until a deadline on `time.perf_counter`.

    Attributes:
        best: So far.
        work: Done so far.
    """

    def __init__(self, position: Position, cast: Cast, dice: int, until: float, tree: Tree, region: Region) -> None:
        self.aim, self.cast = position.aim, cast
        self._position, self._dice, self._until, self._tree, self._region = position, dice, until, tree, region
        self._rehearsal, self._to_beat = new_rehearsal(cast), np.full(len(cast.worlds) - 1, -math.inf)
        self.best: Plan | None = None
        self.work = 0

    def affordable(self, limit: float) -> int:
        """The work that may still be done without passing `limit` or the deadline."""
        return int(min(limit - self.work, (self._until - time.perf_counter()) / _SECONDS_PER_WORK))

    def search(self, world: int, aim: Aim, style: Style, budget: int, stream: Stream) -> None:
        """Look for a plan in one world, and enter it."""
        atlas, robot, moves, *_ = self._position
        length, work = find_plan(
            atlas, self.cast, world, robot, moves.permitted, aim, style, budget, self._tree, stream
        )
        self.work += work + _CALL
        if length:
            self.enter(self._tree.found[:length].copy(), aim)

    def enter(self, path: Path, aim: Aim, bonus: float = 0.0) -> None:
        """Rate a plan that was made for `aim`, and keep it if it is the best so far."""
        atlas, robot, moves, wanted, intuition, heed = self._position
        holding, rehearsal = aim.finish == FAR, self._rehearsal
        judged_by = wanted if holding else aim._replace(alive=wanted.alive)
        bonus -= moves.penalties[int(path[0])] + _STALLING * (holding and wanted.finish >= 0)
        imagined, success, setbacks, work = rehearse(
            atlas, self.cast, robot, path, judged_by, self._region, self._dice, self._to_beat - bonus, rehearsal
        )
        self.work += work + _CALL
        if imagined == -math.inf:
            return
        hunch = _MIDDLING
        if intuition is not None:
            hunch = mean_chance(atlas, intuition, rehearsal.robots, rehearsal.opponents)
            self.work += WORK * len(rehearsal.robots) + _CALL
        worth = imagined + bonus + heed * (hunch - _MIDDLING)
        if self.best is None or worth > self.best.worth:
            self.best = Plan(path, aim, worth, (imagined + heed * hunch) / (1 + heed), success, setbacks)
            self._to_beat = rehearsal.worths + (bonus - heed * _REPRIEVE)
