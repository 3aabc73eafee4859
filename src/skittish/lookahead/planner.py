"""Deliberation: keep the plan in hand until a search finds one that fares better in imagination."""

import random
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Stream
from skittish.drives.danger import Budget
from skittish.dynamics.opponents import OPPONENT
from skittish.lookahead.imagination import Aim, Cast, imagine_worlds, rate_plan
from skittish.lookahead.search import HORIZON, MAX_CAST, Style, find_plan, new_tree
from skittish.lookahead.shield import Shield
from skittish.lookahead.stage import Stage
from skittish.lookahead.watch import Watch
from skittish.world.fields import FAR
from skittish.world.routes import Path

PARTS = ("history", "lookahead", "shield", "boredom", "protean")
SURVIVAL = Aim(finish=-1, tail=0, alive=1.0)

_WORLDS = 24
_HOLD = 40  # ticks that a plan must last, where none is found that succeeds
_GOOD_ENOUGH = 0.95  # a plan that succeeds in this share of worlds is not improved on
_LOYALTY = 0.03  # how much better a new plan must be than the one in hand
_CAUTION, _BOREDOM, _RESTLESSNESS = 4.0, 30.0, 0.5  # see Style
_PATIENCE = 60  # ticks without a way through, after which it grows bold, and merely being alive loses its worth
_VETO = 3  # ticks of that patience lost with each plan that has to be dropped
_RECOVERY = 0.45  # the share of a full budget that one tick restores
_ONE_SEARCH, _ONE_HOLD, _FOR_HOLDS = 0.35, 0.1, 0.25  # shares of a full budget
_CALL = 1_000  # the work that calling a kernel is worth
_SECONDS_PER_WORK = 20e-9  # for sharing out the time before a deadline
# On wheels, nobody keeps to cells and ticks. A plan cannot count on a narrow miss, and need not fear a chaser that
# turns on the spot to cut it off. So nearness is a risk, and opponents are imagined at a share of their speed.
_WHEELED_RISKS, _WHEELED_SPEED = 0.8 * np.exp((2 - np.arange(8)) / 0.65), 0.35


class Plan(NamedTuple):
    path: Path  # from the next cell on
    aim: Aim
    worth: float = 0.0  # about the chance of arriving
    success: float = 0.0  # the share of imagined worlds in which it goes exactly as planned

    @property
    def holding(self) -> bool:
        """Whether all that it aims at is to last."""
        return self.aim.finish == FAR


class Planner:
    """Plans against the belief, within a budget of work.

    A full budget takes several ticks to restore, so that a hard moment gets deep thought and a long stand-off does not.

    Attributes:
        work: What the last plan cost.
    """

    def __init__(
        self,
        stage: Stage,
        watch: Watch,
        shield: Shield,
        budget: Budget,
        without: frozenset[str],
        wheeled: bool,
        stream: Stream,
    ) -> None:
        self._stage, self._watch, self._shield = stage, watch, shield
        self._budget, self._without, self._wheeled, self._stream = budget, without, wheeled, stream
        self._tree, self._found = new_tree(stage.dullness), np.empty(HORIZON, np.int32)
        self._random = random.Random(int(stream[0]))
        self._best: Plan | None = None
        self._freshness, self._stuck, self.work = 1.0, 0, 0

    def rest(self) -> None:
        """Drop the plan in hand, as there is no need for one."""
        self._best, self._stuck, self._freshness = None, 0, min(self._freshness + _RECOVERY, 1)

    def plan(self, robot: int, exits: int, aim: Aim, until: float) -> Plan:
        """The best plan found by `until`, on `time.perf_counter`, of those that begin with one of `exits` or stay."""
        watch, kept = self._watch, self._best
        stuck = 0 if "boredom" in self._without or aim is SURVIVAL else self._stuck
        if stuck > _PATIENCE:
            aim = aim._replace(alive=aim.alive * _PATIENCE / stuck)
        self._robot, self._aim, self._until, self._best, self.work = robot, aim, until, None, 0
        self._stage.note_visit(robot)
        wary = watch.worth_avoiding(bold=stuck > _PATIENCE)
        wary &= "shield" not in self._without
        self._moves = self._shield.rate_moves(watch.threats, wary, robot, exits, aim, watch.doubt)

        full = 0 if "lookahead" in self._without else self._budget(watch.danger)
        self._freshness = min(self._freshness + _RECOVERY, 1)
        if kept is not None and not self._still_serves(kept):
            self._stuck += 0 if kept.holding else _VETO
            kept = None
        if self._affordable(full) > 0:
            self._imagine(wary)
            if kept is not None:
                self._consider(kept.path[1:], kept.aim, _LOYALTY)
            if aim is not SURVIVAL:
                self._seek_success(full, was_holding=kept is not None and kept.holding)
            self._seek_refuge(full)
            self._freshness = max(self._freshness - self.work / full, 0)
        elif kept is not None and not self._moves.penalties[int(kept.path[1])]:
            self._best = kept._replace(path=kept.path[1:])

        self._best = best = self._best or Plan(np.array([self._moves.instinct], np.int32), Aim(FAR, _HOLD, 0.0))
        self._stuck += best.holding
        return best

    def _still_serves(self, plan: Plan) -> bool:
        shortest = 0.75 * _HOLD if plan.holding else 1.5 * plan.aim.tail
        return len(plan.path) - 1 > shortest and int(plan.path[1]) in self._moves.penalties

    def _affordable(self, limit: float) -> int:
        """The work that may still be done without passing `limit` or the deadline."""
        return int(min(limit - self.work, (self._until - time.perf_counter()) / _SECONDS_PER_WORK))

    def _imagine(self, wary: NDArray[np.bool_]) -> None:
        watch, size = self._watch, min(len(self._watch.nearest), MAX_CAST)
        worlds = np.empty((_WORLDS + 1, size), OPPONENT)
        self._cast = Cast(worlds, wary, np.empty(size), np.empty(size, OPPONENT), risks=np.empty(0))
        imagine_worlds(self._stage.atlas, watch.scene, watch.tracks, watch.nearest, self._cast, self._stream)
        if self._wheeled:
            worlds["speed"] *= _WHEELED_SPEED
            self._cast = self._cast._replace(wary=np.zeros_like(wary), risks=_WHEELED_RISKS)
        self._dice = np.array([self._random.getrandbits(64)], np.uint64)

    def _seek_success(self, full: int, was_holding: bool) -> None:
        """Search the likeliest world and others, until a plan is good enough or the work runs out."""
        if was_holding and self._stuck > 3 and self._freshness < 0.9:
            return  # one deep search finds more than several shallow ones
        first = True
        while (left := self._affordable(self._freshness * full)) > 0 and not self._satisfied():
            likeliest = (first and not was_holding) or self._random.random() < 0.5
            caution = _CAUTION if first else _CAUTION * 4 ** self._random.uniform(-1, 1.5)
            world = 0 if likeliest else self._random.randint(1, _WORLDS)
            self._search(world, self._aim, caution, 0.0, min(left, int(_ONE_SEARCH * full) + 1))
            first = False

    def _seek_refuge(self, full: int) -> None:
        """Unless the best plan is about as safe as can be, search for ways merely to last."""
        limit = max(self._freshness * full, self.work + _FOR_HOLDS * full)
        for world in range(8):
            left = self._affordable(limit)
            if left <= 0 or (self._best is not None and self._best.worth > self._aim.alive - 0.03):
                break
            caution, hold = _CAUTION * 4 ** self._random.uniform(0, 2), Aim(FAR, _HOLD, self._aim.alive)
            self._search(world, hold, caution, _RESTLESSNESS, min(left, int(_ONE_HOLD * full) + 1))

    def _satisfied(self) -> bool:
        best = self._best
        return best is not None and best.success > _GOOD_ENOUGH and best.worth > self._aim.alive

    def _search(self, world: int, aim: Aim, caution: float, restlessness: float, budget: int) -> None:
        bored = float("boredom" not in self._without)
        whim = 0 if "protean" in self._without else self._random.getrandbits(32)
        style = Style(caution, bored * _BOREDOM, bored * restlessness, whim)
        start = self._stage.atlas, self._cast, world, self._robot, self._moves.permitted
        length, work = find_plan(*start, aim, style, budget, self._tree, self._found, self._stream)
        self.work += work + _CALL
        if length:
            self._consider(self._found[:length].copy(), aim)

    def _consider(self, path: Path, aim: Aim, bonus: float = 0.0) -> None:
        """Rate a plan on the same worlds and dice as its rivals, and keep it if it is the best so far."""
        judged_by = self._aim if aim.finish == FAR else aim._replace(alive=self._aim.alive)
        start = self._stage.atlas, self._cast, self._robot
        worth, success, work = rate_plan(*start, path, judged_by, self._shield.region, self._dice.copy())
        self.work += work + _CALL
        worth += bonus - self._moves.penalties[int(path[0])]
        if self._best is None or worth > self._best.worth:
            self._best = Plan(path, aim, worth, success)
