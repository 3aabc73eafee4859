"""One tick's deliberation: each plan is found in one world, and valued in all of them."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skittish._random import Stream
from skittish.lookahead.rollout import roll_out
from skittish.lookahead.search import Problem, find_plan
from skittish.lookahead.settings import SearchSettings, Tuning
from skittish.lookahead.worlds import Aim
from skittish.world.routes import Path

SURVIVAL = Aim(finish=-1.0, tail=0, alive=1.0)

_CALL = 1_000  # the work that calling a kernel is worth
_SECONDS_PER_WORK = 20e-9  # for sharing out the time before a deadline
_MOST_HOLDS = 8


class Plan(NamedTuple):
    path: Path  # from the next cell on
    aim: Aim
    worth: float = 0.0  # what plans are ranked by
    chance: float = 0.0  # of arriving, roughly
    success: float = 0.0  # the share of worlds in which it meets its aim

    @property
    def holding(self) -> bool:
        """Whether all that it aims at is to last."""
        return self.aim.finish == math.inf


class Planner:
    """Looks for the best plan for an aim, until a deadline on `time.perf_counter`.

    Args:
        penalties: By the first cell of a plan, what the shield takes off its worth.

    Attributes:
        best: So far.
        work: Done so far.
    """

    def __init__(
        self,
        problem: Problem,
        aim: Aim,
        penalties: dict[int, float],
        tuning: Tuning,
        until: float,
        random: Callable[[], float],
        stream: Stream,
    ) -> None:
        self._problem, self._aim, self._penalties, self._tuning = problem, aim, penalties, tuning
        self._until, self._random, self._stream = until, random, stream
        self._dice, self._to_beat = int(random() * 2**53), np.full(tuning.worlds.samples, -math.inf)
        self.best: Plan | None = None
        self.work = 0

    def consider(self, path: Path, aim: Aim, bonus: float = 0.0) -> None:
        """Value a plan that was made for `aim`, and keep it if it is the best so far."""
        wanted, holding = self._aim, aim.finish == math.inf
        bonus -= self._penalties[int(path[0])] + self._tuning.planner.stalling * (holding and wanted.finish >= 0)
        judged_by = wanted if holding else aim._replace(alive=wanted.alive)
        outcome = roll_out(self._problem, path, judged_by, self._dice, self._to_beat - bonus, self._tuning.rollout)
        self.work += outcome.work + _CALL
        if self.best is None or outcome.worth + bonus > self.best.worth:
            self.best = Plan(path, aim, outcome.worth + bonus, outcome.worth, outcome.success)
            self._to_beat = outcome.worths + bonus

    def deliberate(self, budget: float) -> None:
        """Search for ways to meet the aim, and then, unless the best is as safe as can be, for ways merely to last."""
        settings, search, random = self._tuning.planner, self._tuning.search, self._random
        style = search
        while self._aim.finish >= 0 and (left := self._affordable(budget * self._effort())) > 0:
            self._search(0, self._aim, style, min(left, settings.one_search * budget))
            style = search._replace(caution=search.caution * settings.variety ** (random() - 1 / 3))

        hold, limit = Aim(math.inf, settings.hold, 0.0), max(budget, self.work + settings.one_hold * budget)
        for world in range(min(_MOST_HOLDS, len(self._to_beat))):
            left = self._affordable(limit)
            if left <= 0 or (self.best is not None and self.best.worth > self._aim.alive - settings.loyalty):
                break
            style = search._replace(caution=search.caution * settings.variety ** random())
            self._search(world, hold, style, min(left, settings.one_hold * budget))

    def _effort(self) -> float:
        """The share of the budget that is worth spending on a plan better than the best so far."""
        best, settings = self.best, self._tuning.planner
        if best is None:
            return 1.0
        if best.success > settings.good_enough and best.worth > self._aim.alive:
            return 0.0
        return min(max(settings.ideal - best.worth, 0) / (settings.ideal - settings.alive), 1.0) ** 2

    def _affordable(self, limit: float) -> float:
        """The work that may still be done without passing `limit` or the deadline."""
        return min(limit - self.work, (self._until - time.perf_counter()) / _SECONDS_PER_WORK)

    def _search(self, world: int, aim: Aim, style: SearchSettings, budget: float) -> None:
        path, work = find_plan(self._problem, world, aim, style, math.ceil(budget), self._stream)
        self.work += work + _CALL
        if len(path):
            self.consider(path, aim)
