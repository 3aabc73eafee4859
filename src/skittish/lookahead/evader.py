"""Takes over from the robot's own intent when hazards could interfere with it."""

import math
import random
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream
from skittish.dynamics.distances import DistanceCache
from skittish.dynamics.opponents import OPPONENT
from skittish.dynamics.tactics import Tactic
from skittish.lookahead.pace import ROUNDING
from skittish.lookahead.planner import SURVIVAL, Plan, Planner
from skittish.lookahead.pursuit import MAX_PACK
from skittish.lookahead.search import Problem
from skittish.lookahead.settings import Tuning
from skittish.lookahead.shield import Moves, Shield
from skittish.lookahead.tracker import Threats, Tracker
from skittish.lookahead.window import Window
from skittish.lookahead.worlds import MAX_OPPONENTS, Aim, Worlds, sample_worlds
from skittish.world.chart import Chart
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, Cell
from skittish.world.routes import Path
from skittish.world.terrain import CostToGo

_QUICK, _SLOW = (2.0, 1.5, 1.25), (3 / 4, 2 / 3, 1 / 2, 1 / 3, 1 / 4)  # the speeds that are supposed of a newcomer
_FADING = 0.97  # of the robot's visits, each tick
_CLOSE = 12  # moves within which doubt about an opponent weighs on the shield


class Intent(NamedTuple):
    """What the robot would do if nothing hunted it. With an empty route, it would stay where it is."""

    route: NDArray[np.int32]
    fields: tuple[CostToGo, CostToGo] | None = None  # in ticks and in cost, if the route leads to a goal
    final: bool = False  # whether reaching that goal ends the game
    boredom: float = 0.0  # from 0 to 1, with how long it has come no nearer
    reach: float = 0.0  # cells from which a hazard touches the robot
    arrived: bool = False

    @property
    def bold(self) -> bool:
        """Whether it is bored enough to pass close to what never strikes."""
        return self.boredom > 1 / 3


class Evasion(NamedTuple):
    """What to do instead."""

    route: NDArray[np.int32]  # [n, 2], never empty
    mode: str
    chance: float  # of reaching the goal
    work: int = 0
    held_up: bool = False  # whether the tick counts toward boredom


class Evader:
    """Races when that is provably safe, and otherwise plans among the moves that the shield allows."""

    def __init__(self, chart: Chart, seed: int, tuning: Tuning) -> None:
        self.window, self._tuning = Window(chart), tuning
        self._shield = Shield(self.window, tuning.shield)
        self._stream = new_stream(seed, Purpose.NAVIGATOR)
        self._random = random.Random(int(self._stream[0]))
        self._in_hand: tuple[NDArray[np.int32], Aim] | None = None
        self._aimed: tuple[object, object, object] = None, None, None  # what the window's fields were cropped for

    def look(self, position: Cell, intent: Intent) -> tuple[DistanceCache, Path]:
        """Begin a tick. Returns the window's distances, and the leg of the intent that is to be thought about."""
        window, settings = self.window, self._tuning.planner
        window.follow(position)
        self._shield.reach = intent.reach
        leg = window.path(intent.route[: settings.leg if intent.fields else settings.errand])
        if len(leg):
            x, y = intent.route[-1 if intent.fields else len(leg) - 1].tolist()
            aimed = window.frame, (x, y), intent.fields
            if aimed[:2] != self._aimed[:2] or intent.fields is None or intent.fields is not self._aimed[2]:
                window.aim(*aimed[1:])
            self._aimed = aimed
        else:
            window.aim(None)
            self._aimed = None, None, None
        return window.cache(), leg

    def respond(
        self,
        cache: DistanceCache,
        leg: Path,
        position: Cell,
        intent: Intent,
        tracker: Tracker,
        budget: int,
        until: float,
    ) -> Evasion | None:
        """None if the intent can stand. `until` is the deadline, on `time.perf_counter`."""
        window, in_hand, self._in_hand = self.window, self._in_hand, None
        robot, (aim, lead) = window.index(position), self._aim(intent, leg)
        alone = len(leg) < len(intent.route) and (tracker.records(tracker.threats)["cell"] == NOWHERE).all()
        if alone and self._shield.clears(tracker.threats, leg[: aim.tail], lead):
            return None  # there is nobody in the window to plan against yet
        if aim is SURVIVAL:
            leg = np.array([robot], np.int32)
        race, certain = self._race(tracker, robot, leg, aim, lead)
        mode = "travel" if not certain else "evade" if aim.tail else "race"
        if race is leg:
            return None if aim.tail or aim is SURVIVAL else Evasion(intent.route, mode, 1.0 if certain else aim.alive)
        costs = window.terrain.costs
        if len(race) and (costs[race] - 1).sum() <= (costs[leg] - 1).sum() and self._is_known(position, race):
            return Evasion(window.route(race), mode, 1.0 if certain else aim.alive)

        window.visits *= _FADING
        window.visits[robot] += 1
        aim = aim._replace(alive=aim.alive * (1 - intent.boredom**2))
        problem, moves, penalties = self._pose(cache, position, tracker, aim, intent)
        kept = in_hand and self._carry_on(*in_hand, moves)
        plan, work = kept if kept and not moves.shortfalls[int(kept.path[0])] else None, 0
        if budget and self._tuning.worlds.samples and time.perf_counter() < until:
            planner = Planner(problem, aim, penalties, self._tuning, until, self._random.random, self._stream)
            if kept:
                planner.consider(kept.path, kept.aim, self._tuning.planner.loyalty)
            if len(race) and race[0] in penalties:
                planner.consider(race, aim)
            planner.deliberate(budget)
            plan, work = planner.best, planner.work
        plan = plan or Plan(np.array([moves.instinct], np.int32), Aim(math.inf, 0, 0.0))
        route = window.route(plan.path)
        self._in_hand = route[1:], plan.aim
        return Evasion(
            route,
            self._describe(plan, cache, robot),
            min(max(plan.chance, 0.0), 1.0),
            work,
            plan.holding or intent.fields is not None,
        )

    def _aim(self, intent: Intent, leg: Path) -> tuple[Aim, int]:
        """With the ticks that must be in hand at the end of the leg for it to need no plan."""
        settings, lead = self._tuning.planner, self._tuning.shield.lead
        if not len(leg):
            return SURVIVAL, lead if intent.arrived else settings.hold
        if intent.fields and len(leg) < len(intent.route):
            finish = float(self.window.terrain.to_go[leg[-min(4, len(leg))]])  # a way round need not rejoin the route
            return Aim(finish, settings.tail, settings.alive_on_the_way), lead
        if intent.final:
            return Aim(0.0, 0, settings.alive), 0
        return Aim(0.0, settings.hold, settings.alive_on_the_way), settings.hold

    def _race(self, tracker: Tracker, robot: int, leg: Path, aim: Aim, lead: int) -> tuple[Path, bool]:
        """A way that no threat can touch, and whether that is certain: it may count on a newcomer being slow."""
        shield, threats = self._shield, tracker.threats
        for supposed, certain in [(threats, True)] if lead else self._suppose(tracker):
            race = shield.race(supposed, robot, leg, aim.finish, lead)
            if len(race):
                return race if certain or shield.clears(threats, race[:1], 1) else race[:0], certain
        return race, False

    def _suppose(self, tracker: Tracker) -> Iterator[tuple[Threats, bool]]:
        """Threats to race against, the hardest first, each with whether it is at least as hard as the tracker's own.

        While all are newcomers their speed is an open question, and the best race is the one that wins at the highest.
        """
        threats = tracker.threats
        age = int(tracker.records(threats)["age"].max(initial=0))
        new, supposed = age < self._tuning.shield.newcomer, threats.copy()
        for speed in _QUICK:
            if new and age * (speed - 1) < 1:  # it would not yet have made two moves in a tick
                supposed["speed"] = np.maximum(threats["speed"], speed)
                supposed["credit"] = threats["credit"] + age * speed % 1
                yield supposed, True
        yield threats, True
        for speed in _SLOW if new and len(threats) == 1 else ():  # to run at several on a guess is to be surrounded
            moved = tracker.records(threats)["recent"][0].item().bit_count()
            if moved <= int(age * speed + ROUNDING) and speed < threats["speed"][0] + ROUNDING:
                supposed["speed"], supposed["credit"] = speed, age * speed % 1 + ROUNDING
                yield supposed, False

    def _is_known(self, position: Cell, path: Path) -> bool:
        """Whether a path's first move keeps to ground that is known to be free."""
        return tuple(self.window.route(path[:1])[0].tolist()) in self.window.chart.options(position)

    def _pose(
        self, cache: DistanceCache, position: Cell, tracker: Tracker, aim: Aim, intent: Intent
    ) -> tuple[Problem, Moves, dict[int, float]]:
        """The problem for the planner, the moves that the shield permits, and its penalty for each."""
        window, tuning, threats = self.window, self._tuning, tracker.threats.copy()
        robot, records, finish = window.index(position), tracker.records(threats), -1.0 if aim.tail else aim.finish
        wary = np.full(len(threats), tuning.shield.enabled)
        if intent.bold:
            predictable = (records["obstacle"] == 1) & (records["trust"] > 1 - tuning.worlds.least_doubt)
            wary &= ~predictable & (records["resting"] <= tuning.planner.still)
        threats["speed"][~wary] = threats["credit"][~wary] = 0

        inside = records["cell"] != NOWHERE
        exits = int(window.chart.exits[position[1] * window.chart.width + position[0]]) | 1 << STAY
        members = np.flatnonzero(inside & wary & (records["unseen"] == 0) & (records["longest_stride"] <= 1))[:MAX_PACK]
        if (headed := records["headed"][members]).any() and intent.reach <= 1:
            pack = np.zeros(len(members), OPPONENT)
            pack["tactic"] = np.where(headed, Tactic.PROWL, Tactic.CHASE)
            pack["cell"], pack["heading"] = records["cell"][members], records["heading"][members]
            pack["speed"], pack["credit"] = threats["speed"][members], threats["credit"][members]
            horizon = math.ceil(tuning.shield.pursuit * (1 - intent.boredom / 2))
            exits = self._shield.rate_moves(threats, robot, exits, finish).permitted
            exits = self._shield.avoid_pincers(cache, pack, robot, exits, finish, horizon)
        moves = self._shield.rate_moves(threats, robot, exits, finish)

        nearest, doubts = np.flatnonzero(inside)[:MAX_OPPONENTS], 1 - records["trust"]
        worlds = Worlds(np.zeros((1 + tuning.worlds.samples, len(nearest)), OPPONENT), wary[nearest], doubts[nearest])
        worlds.samples["reach"] = intent.reach
        settings = tuning.worlds._replace(territorial=tuning.worlds.territorial + intent.boredom)
        sample_worlds(window.frame, tracker.tracks, threats["track"][nearest], worlds, settings, self._stream)
        worlds.samples["speed"][:, ~worlds.wary & intent.bold & (records["longest_stride"][nearest] == 0)] = ROUNDING
        weight = tuning.shield.penalty * doubts[records["distance"] <= _CLOSE].max(initial=0.05)
        penalties = {cell: weight * shortfall for cell, shortfall in moves.shortfalls.items()}
        return Problem(cache, window.terrain, worlds, robot, moves.permitted), moves, penalties

    def _carry_on(self, route: NDArray[np.int32], aim: Aim, moves: Moves) -> Plan | None:
        """What is left of the plan in hand, if it is still open, still leads somewhere, and may begin as it does."""
        plan = Plan(self.window.path(route), aim)
        if len(plan.path) < len(route) or len(route) <= (3 * aim.tail // 4 if plan.holding else aim.tail):
            return None
        finishes = plan.holding or self.window.terrain.to_go[plan.path[-1 - aim.tail]] <= aim.finish
        return plan if finishes and plan.path[0] in moves.shortfalls else None

    def _describe(self, plan: Plan, cache: DistanceCache, robot: int) -> str:
        if plan.path[0] == robot:
            return "freeze"
        if plan.holding:
            return "evade"
        ticks = len(plan.path) - plan.aim.tail
        return "lure" if ticks > cache.to_goal[robot] - cache.to_goal[plan.path[ticks - 1]] + 4 else "evade"
