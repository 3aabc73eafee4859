"""Takes over from the robot's own intent when hazards could interfere with it."""

import math
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream
from skittish.dynamics.distances import DistanceCache
from skittish.lookahead.belief.tracker import Tracker
from skittish.lookahead.belief.tracks import Threats, Tracks
from skittish.lookahead.planning.planner import Plan, Planner
from skittish.lookahead.planning.problem import MAX_OPPONENTS, SURVIVAL, Aim, Problem, sample_worlds, victory
from skittish.lookahead.settings import Tuning
from skittish.lookahead.shield.moves import Moves, rate_moves
from skittish.lookahead.shield.pincers import find_pack, pincer_risks
from skittish.lookahead.shield.races import find_race, is_far_from
from skittish.lookahead.window import Window
from skittish.world.chart import Chart
from skittish.world.fields import NOWHERE
from skittish.world.moves import STAY, Cell
from skittish.world.routes import Path
from skittish.world.terrain import CostToGo

_LAST_CELLS = 4  # a leg is finished as near to the goal as this many cells from its end: a detour need not rejoin it
_DETOUR = 4  # ticks beyond the quickest way, after which a plan is called a lure


class Intent(NamedTuple):
    """What the robot would do if nothing hunted it. With an empty route, it would stay where it is."""

    route: NDArray[np.int32]
    fields: tuple[CostToGo, CostToGo] | None = None  # in ticks and in cost, if the route leads to a goal
    final: bool = False  # whether reaching that goal ends the game
    boredom: float = 0.0  # from 0 to 1, with how long it has come no nearer
    reach: float = 0.0  # cells from which a hazard touches the robot
    arrived: bool = False


class Evasion(NamedTuple):
    """What to do instead."""

    route: NDArray[np.int32]  # [n, 2], never empty
    mode: str
    chance: float  # of reaching the goal
    work: int = 0
    held_up: bool = False  # whether the tick counts toward boredom


class Evader:
    """Races when that is provably safe, and otherwise plans among the moves that the shield permits.

    Each tick is a call of `look`, then an update of the tracker in its window, and then a call of `respond`.
    """

    def __init__(self, chart: Chart, seed: int, tuning: Tuning) -> None:
        self.window, self._tuning = Window(chart), tuning
        self._stream = new_stream(seed, Purpose.NAVIGATOR)
        self._leg: Path = np.empty(0, np.int32)  # the part of the intent that is thought about
        self._in_hand: tuple[NDArray[np.int32], Aim] | None = None  # the rest of the last plan, on the map

    def look(self, position: Cell, intent: Intent) -> DistanceCache:
        """Move the window to the robot, and aim it as the intent does. Returns its distances, good for this tick."""
        window, settings = self.window, self._tuning.planner
        window.follow(position)
        self._leg = window.path(intent.route[: settings.leg if intent.fields else settings.errand])
        if len(self._leg):
            end = -1 if intent.fields else len(self._leg) - 1
            window.aim((intent.route.item(end, 0), intent.route.item(end, 1)), intent.fields)
        else:
            window.aim(None)
        return window.cache()

    def respond(
        self, cache: DistanceCache, intent: Intent, tracker: Tracker, budget: int, until: float
    ) -> Evasion | None:
        """None if the intent can stand. `until` is the deadline, on `time.perf_counter`."""
        window, leg, threats, (aim, lead) = self.window, self._leg, tracker.threats, self._aim(intent)
        in_hand, self._in_hand = self._in_hand, None
        alone = len(leg) < len(intent.route) and threats["cell"].max(initial=NOWHERE) == NOWHERE
        if alone and is_far_from(window.frame, threats, intent.reach, leg[: aim.tail], lead):
            return None  # there is nobody in the window to plan against yet
        if aim is SURVIVAL:
            leg = np.array([window.robot], np.int32)

        race, certain = find_race(window, threats, intent.reach, leg, aim.finish, lead, self._tuning.shield)
        if race is leg and (aim.tail or aim is SURVIVAL):
            return None
        if race is leg or (len(race) and window.toll(race) <= window.toll(leg) and window.can_begin(race)):
            mode = "travel" if not certain else "evade" if aim.tail else "race"
            return Evasion(intent.route if race is leg else window.route(race), mode, 1.0 if certain else aim.alive)

        threats, thinks = self._sort_out(threats, intent.boredom), budget > 0 and time.perf_counter() < until
        moves = self._shield(cache, threats, intent, victory(aim), thinks)
        plan, work = in_hand and self._carry_on(*in_hand, moves), 0
        if thinks and self._tuning.planner.worlds:
            problem = self._pose(cache, tracker.tracks, threats, intent.reach, moves)
            aim = aim._replace(alive=aim.alive * (1 - intent.boredom**2))
            planner = Planner(problem, aim, self._tuning, until, self._stream)
            if plan:
                planner.consider(plan.path, plan.aim)
            if len(race) and race[0] in moves.cells:
                planner.consider(race, aim)
            planner.deliberate(budget)
            plan, work = planner.best, planner.work
        plan = plan or Plan(np.array([moves.instinct], np.int32), Aim(math.inf, 0, 0.0))
        route, held_up = window.route(plan.path), plan.aim.holding or intent.fields is not None
        self._in_hand = route[1:], plan.aim
        return Evasion(route, self._describe(plan, cache), plan.chance, work, held_up)

    def _aim(self, intent: Intent) -> tuple[Aim, int]:
        """With the ticks that must be in hand at the end of the leg for it to need no plan."""
        leg, settings, lead = self._leg, self._tuning.planner, self._tuning.shield.lead
        if not len(leg):
            return SURVIVAL, lead if intent.arrived else settings.hold
        if intent.fields and len(leg) < len(intent.route):
            finish = self.window.to_go.item(leg[-_LAST_CELLS:][0])
            return Aim(finish, settings.tail, settings.alive), lead
        if intent.final:
            return Aim(0.0, 0, settings.alive), 0
        return Aim(0.0, settings.hold, settings.alive), settings.hold

    def _sort_out(self, threats: Threats, boredom: float) -> Threats:
        """Mark the harmless: to a bored robot, what never moves, and obstacles that it can predict."""
        settings = self._tuning.boredom
        if boredom > settings.bold:
            threats = threats.copy()
            predictable = (threats["obstacle"] == 1) & (threats["trust"] > settings.predictable)
            threats["harmless"] = predictable | (threats["resting"] > settings.still)
        return threats

    def _shield(self, cache: DistanceCache, threats: Threats, intent: Intent, finish: float, thinks: bool) -> Moves:
        window, tuning = self.window, self._tuning
        window.tread()
        threats = threats if tuning.shield.enabled else threats[:0]
        moves = rate_moves(window, threats, intent.reach, window.open_moves(), finish, tuning.shield)
        if not thinks or intent.reach > 1:
            return moves
        if not len(pack := find_pack(threats, window.chart.neighbours, tuning.pincers)):
            return moves
        risks = pincer_risks(cache, window.to_go, finish, pack, window.robot, moves.permitted, tuning.pincers)
        most = risks.min() + tuning.pincers.negligible + max(intent.boredom - tuning.boredom.bold, 0)
        safest = sum(1 << move for move in range(STAY + 1) if risks[move] <= most)
        return rate_moves(window, threats, intent.reach, safest, finish, tuning.shield)

    def _pose(self, cache: DistanceCache, tracks: Tracks, threats: Threats, reach: float, moves: Moves) -> Problem:
        window, nearest = self.window, threats[threats["cell"] != NOWHERE][:MAX_OPPONENTS]
        worlds = sample_worlds(window.frame, tracks, nearest, reach, self._tuning.planner.worlds, self._stream)
        wary = (nearest["harmless"] == 0) & self._tuning.shield.enabled
        return Problem(cache, window.to_go, window.costs, worlds, wary, window.robot, moves.permitted)

    def _carry_on(self, route: NDArray[np.int32], aim: Aim, moves: Moves) -> Plan | None:
        """What is left of the plan in hand, if it is still open, still leads somewhere, and may begin as it does."""
        plan = Plan(self.window.path(route), aim)
        if len(plan.path) < len(route) or len(route) <= aim.tail * (self._tuning.planner.stale if aim.holding else 1):
            return None
        finishes = aim.holding or self.window.to_go[plan.path[-1 - aim.tail]] <= aim.finish
        return plan if finishes and plan.path[0] in moves.cells else None

    def _describe(self, plan: Plan, cache: DistanceCache) -> str:
        if plan.path[0] == self.window.robot:
            return "freeze"
        if plan.aim.holding:
            return "evade"
        ticks = len(plan.path) - plan.aim.tail
        quickest = cache.to_goal[self.window.robot] - cache.to_goal[plan.path[ticks - 1]]
        return "lure" if ticks > quickest + _DETOUR else "evade"
