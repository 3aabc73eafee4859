"""Deliberation: keep the plan in hand until a search finds one that fares better in imagination."""

import random
import time

import numpy as np
from numpy.typing import NDArray

from skittish._random import Stream
from skittish.drives.danger import Budget
from skittish.dynamics.opponents import OPPONENT
from skittish.lookahead.contest import Contest, Plan, Position
from skittish.lookahead.imagination import Aim, Cast, imagine_worlds
from skittish.lookahead.intuition.hunch import Intuition
from skittish.lookahead.intuition.network import new_network, trained_layers
from skittish.lookahead.search import MAX_CAST, Style, new_tree
from skittish.lookahead.shield import Moves, Shield
from skittish.lookahead.stage import Stage
from skittish.lookahead.watch import Watch
from skittish.world.fields import FAR

PARTS = ("history", "lookahead", "intuition", "shield", "boredom", "protean")
SURVIVAL = Aim(finish=-1, tail=0, alive=1.0)

_WORLDS = 32
_HOLD = 52  # ticks that a plan must last, where none is found that succeeds
_GOOD_ENOUGH = 0.95  # a plan that succeeds in this share of worlds is not improved on
_FAIR, _IDEAL = 0.65, 1.25  # the worths between which the effort to do better falls from full to none
_HEED = 0.4  # the weight of intuition beside imagination
_LOYALTY = 0.03  # how much better a new plan must be than the one in hand
_CAUTION, _BOREDOM, _RESTLESSNESS = 1.3, 60.0, 1.1  # see Style
_LIKELIEST = 0.8  # the share of searches that are made in the likeliest world
# This share of searches slow the opponents down and shun them more. They find a wide berth, which relies on no habit.
_BERTHS, _BERTH_HASTE, _BERTH_CAUTION = 0.3, 0.6, 8.0
_PATIENCE = 45  # ticks without a way through, after which it grows bold, and merely being alive loses its worth
_VETO = 3  # ticks of that patience lost with each plan that has to be dropped
_TEDIOUS = range(20, 140)  # ticks without getting nearer to the goal, over which tedium rises from 0 to 1
# What full tedium adds. A long stand-off is a sign that imagination keeps promising what it cannot deliver.
_MORE_HEED, _STUBBORNNESS, _WANDERLUST, _MORE_BERTHS = 2.2, 0.1, 5.0, 0.4
_RECOVERY = 0.6  # the share of a full budget that one tick restores
_ON_A_LEG = 0.5  # the share that is allowed short of the goal, where a moving stage makes work dearer
_ONE_SEARCH, _ONE_HOLD, _FOR_HOLDS = 0.4, 0.1, 0.1  # shares of a full budget
# On wheels, nobody keeps to cells and ticks. A plan cannot count on a narrow miss, and need not fear a chaser that
# turns on the spot to cut it off. So nearness is a risk, and opponents are imagined at a share of their speed.
_WHEELED_RISKS, _WHEELED_SPEED = 0.8 * np.exp((2 - np.arange(8)) / 0.65), 0.35


class Planner:
    """Plans against the belief, within a budget of work.

    A full budget takes two ticks to restore, so a hard moment gets deep thought and a long stand-off does not.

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
        self._tree, self._random = new_tree(stage.dullness), random.Random(int(stream[0]))
        self._network = new_network(trained_layers())
        self._in_hand: Plan | None = None
        self._freshness, self._stuck, self.work = 1.0, 0, 0
        self.start_over()

    def start_over(self) -> None:
        """Forget how near it has come, as the goal or the stage has changed."""
        self._nearest, self._idle = FAR, 0
        self.rest()

    def rest(self) -> None:
        """Drop the plan in hand, as there is no need for one."""
        self._in_hand, self._stuck, self._freshness = None, 0, min(self._freshness + _RECOVERY, 1)

    def plan(self, robot: int, exits: int, aim: Aim, until: float) -> Plan:
        """The best plan found by `until`, on `time.perf_counter`, of those that begin with one of `exits` or stay."""
        watch = self._watch
        stuck = 0 if "boredom" in self._without or aim is SURVIVAL else self._stuck
        if stuck > _PATIENCE:
            aim = aim._replace(alive=aim.alive * _PATIENCE / stuck)
        self._note_progress(robot, aim)
        wary = watch.worth_avoiding(bold=stuck > _PATIENCE)
        wary &= "shield" not in self._without
        moves = self._shield.rate_moves(watch.threats, wary, robot, exits, aim, watch.doubt)

        full = 0 if "lookahead" in self._without else int(self._budget(watch.danger) * (_ON_A_LEG if aim.tail else 1))
        self._freshness, self.work = min(self._freshness + _RECOVERY, 1), 0
        best = self._carry_on(moves)
        if full > 0 and time.perf_counter() < until:
            cast, dice = self._imagine(wary), self._random.getrandbits(62)
            position = Position(self._stage.atlas, robot, moves, aim, *self._intuition(aim, len(cast.puppets)))
            contest = Contest(position, cast, dice, until, self._tree, self._shield.region)
            best = self._deliberate(contest, best, full)
        elif best is not None and moves.penalties[int(best.path[0])]:
            best = None

        self._in_hand = best = best or Plan(np.array([moves.instinct], np.int32), Aim(FAR, _HOLD, 0.0))
        self._stuck += best.holding
        return best

    def _note_progress(self, robot: int, aim: Aim) -> None:
        self._stage.note_visit(robot)
        left = int(self._stage.atlas.to_goal[robot])
        if left < self._nearest:
            self._nearest, self._idle = left, max(self._idle - 5, 0)
        elif aim is not SURVIVAL and "boredom" not in self._without:
            self._idle += 1

    @property
    def _tedium(self) -> float:
        return min(max(self._idle - _TEDIOUS.start, 0) / len(_TEDIOUS), 1.0)

    def _carry_on(self, moves: Moves) -> Plan | None:
        """What is left of the plan in hand, if that is long enough, open, and begins with a permitted move."""
        if (plan := self._in_hand) is None:
            return None
        left, shortest = plan.path[1:], 0.75 * _HOLD if plan.holding else 1.5 * plan.aim.tail
        if len(left) > shortest and int(left[0]) in moves.penalties and self._stage.is_open(left):
            return plan._replace(path=left)
        self._stuck += 0 if plan.holding else _VETO
        return None

    def _imagine(self, wary: NDArray[np.bool_]) -> Cast:
        watch, size = self._watch, min(len(self._watch.nearest), MAX_CAST)
        worlds = np.empty((_WORLDS + 1, size), OPPONENT)
        cast = Cast(worlds, wary, np.empty(size), np.empty(size, OPPONENT), risks=np.empty(0))
        imagine_worlds(self._stage.atlas, watch.scene, watch.tracks, watch.nearest, self._tedium, cast, self._stream)
        if self._wheeled:
            worlds["speed"] *= _WHEELED_SPEED
            return cast._replace(wary=np.zeros_like(wary), risks=_WHEELED_RISKS)
        return cast

    def _intuition(self, aim: Aim, size: int) -> tuple[Intuition | None, float]:
        """With the heed to pay it. It has learned only how to reach a goal on the stage, in cells and ticks."""
        if aim.finish or aim.tail or self._wheeled or "intuition" in self._without:
            return None, 0.0
        traits = self._watch.tracks.records["traits"][self._watch.nearest[:size]]
        return Intuition(self._stage.ground(), self._network, traits), _HEED + _MORE_HEED * self._tedium

    def _deliberate(self, contest: Contest, kept: Plan | None, full: int) -> Plan | None:
        if kept is not None:
            contest.enter(kept.path, kept.aim, _LOYALTY + _STUBBORNNESS * self._tedium)
        if contest.aim is not SURVIVAL:
            self._seek_success(contest, full, was_holding=kept is not None and kept.holding)
        self._seek_refuge(contest, full)
        self._freshness, self.work = max(self._freshness - contest.work / full, 0), contest.work
        return contest.best

    def _seek_success(self, contest: Contest, full: int, was_holding: bool) -> None:
        """Search the likeliest world and others, until a plan is good enough or the work runs out."""
        if was_holding and self._stuck > 3 and self._freshness < 0.9:
            return  # one deep search finds more than several shallow ones
        first, dice = True, self._random
        while (left := contest.affordable(self._freshness * full * _effort(contest))) > 0:
            world = 0 if (first and not was_holding) or dice.random() < _LIKELIEST else self._awkward_world(contest)
            caution = _CAUTION if first else _CAUTION * 4 ** dice.uniform(-1, 1.5)
            style = self._style(caution, _WANDERLUST * self._tedium)
            if dice.random() < _BERTHS + _MORE_BERTHS * self._tedium:
                style = style._replace(caution=_BERTH_CAUTION * caution, haste=dice.uniform(0, _BERTH_HASTE))
            contest.search(world, contest.aim, style, min(left, int(_ONE_SEARCH * full) + 1), self._stream)
            first = False

    def _seek_refuge(self, contest: Contest, full: int) -> None:
        """Unless the best plan is about as safe as can be, search for ways merely to last."""
        limit = max(self._freshness * full, contest.work + _FOR_HOLDS * full)
        hold = Aim(FAR, _HOLD, contest.aim.alive)
        for world in range(8):
            left = contest.affordable(limit)
            if left <= 0 or (contest.best is not None and contest.best.worth > hold.alive - 0.03):
                break
            style = self._style(_CAUTION * 4 ** self._random.uniform(0, 2), _RESTLESSNESS)
            contest.search(world, hold, style, min(left, int(_ONE_HOLD * full) + 1), self._stream)

    def _awkward_world(self, contest: Contest) -> int:
        """One in which the best plan fails, if there is any."""
        worlds, setbacks = range(1, _WORLDS + 1), 0 if contest.best is None else contest.best.setbacks
        return self._random.choice([world for world in worlds if setbacks >> world & 1] or worlds)

    def _style(self, caution: float, restlessness: float) -> Style:
        bored = float("boredom" not in self._without)
        whim = 0 if "protean" in self._without else self._random.getrandbits(32)
        return Style(caution, bored * _BOREDOM, bored * restlessness, whim, haste=1.0)


def _effort(contest: Contest) -> float:
    """The share of its budget that is worth spending on a plan better than the best so far."""
    if (best := contest.best) is None:
        return 1.0
    if best.success > _GOOD_ENOUGH and best.worth > contest.aim.alive:
        return 0.0
    return min(max(_IDEAL - best.worth, 0.0) / (_IDEAL - _FAIR), 1.0) ** 2
