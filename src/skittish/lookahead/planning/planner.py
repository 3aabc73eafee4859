"""One tick's deliberation: each plan is found in one world, and valued in all of them."""

import itertools
import math
import time
from typing import NamedTuple

import numpy as np

from skittish._random import Stream
from skittish.lookahead.planning.problem import Aim, Problem
from skittish.lookahead.planning.rollout import roll_out
from skittish.lookahead.planning.search import find_plan
from skittish.lookahead.settings import Tuning
from skittish.world.routes import Path

_CALL = 1_000  # the work that calling a kernel is worth
_SECONDS_PER_WORK = 20e-9  # for sharing out the time before a deadline


class Plan(NamedTuple):
    path: Path  # from the next cell on
    aim: Aim
    worth: float = 0.0  # what plans are ranked by
    chance: float = 0.0  # of arriving, roughly


class Planner:
    """Looks for the best plan for an aim, until a deadline on `time.perf_counter`.

    Attributes:
        best: So far.
        work: Done so far.
    """

    def __init__(self, problem: Problem, aim: Aim, tuning: Tuning, until: float, stream: Stream) -> None:
        self._problem, self._aim, self._tuning, self._until, self._stream = problem, aim, tuning, until, stream
        self._dice = stream.item() >> 1
        self._to_beat = np.full(len(problem.worlds) - 1, -math.inf)
        self._stalling = tuning.planner.stalling if aim.attainable else 0.0
        self.best: Plan | None = None
        self.work = 0

    def consider(self, path: Path, aim: Aim) -> None:
        """Value a plan that was made for `aim`, and keep it if it is the best so far."""
        judged_by = self._aim if aim.holding else aim._replace(alive=self._aim.alive)
        handicap = self._stalling * aim.holding
        outcome = roll_out(self._problem, path, judged_by, self._dice, self._to_beat + handicap, self._tuning.rollout)
        self.work += outcome.work + _CALL
        if self.best is None or outcome.worth - handicap > self.best.worth:
            self.best = Plan(path, aim, outcome.worth - handicap, outcome.worth)
            self._to_beat = outcome.worths - handicap

    def deliberate(self, budget: float) -> None:
        """Search each world in turn, the likeliest first: for a way to meet the aim, and if need be merely to last."""
        settings = self._tuning.planner
        hold = Aim(math.inf, settings.hold, 0.0)
        aims = (self._aim, hold) if self._aim.attainable else (hold,)
        for world, aim in itertools.cycle(itertools.product(range(len(self._problem.worlds)), aims)):
            worth = 0.0 if self.best is None else max(self.best.worth, 0.0)
            affordable = (self._until - time.perf_counter()) / _SECONDS_PER_WORK
            left = min(budget * (1 - worth) ** settings.thrift - self.work, settings.one_search * budget, affordable)
            if left <= _CALL:
                return
            if aim is not hold or worth <= self._aim.alive - self._stalling:
                path, work = find_plan(self._problem, world, aim, self._tuning.search, int(left), self._stream)
                self.work += work + _CALL
                if len(path):
                    self.consider(path, aim)
