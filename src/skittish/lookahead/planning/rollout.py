"""How a plan fares in the sampled worlds."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, scramble
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, take_turn
from skittish.lookahead.planning.problem import Aim, Problem, flooding_work, less_reach, threatens, victory
from skittish.lookahead.settings import RolloutSettings
from skittish.lookahead.shield.region import Region, outrun, region_for
from skittish.world.fields import FAR
from skittish.world.moves import move_between
from skittish.world.routes import Path

_REGION_WORK = 20  # for each tick that a search of the safe region looks ahead


class Outcome(NamedTuple):
    worths: NDArray[np.float64]  # in each world but the likeliest
    worth: float  # their mean; -inf if the plan was dropped
    work: int


class Pursuers(NamedTuple):
    """Models of opponents, as hazards for the safe region."""

    cache: DistanceCache
    opponents: Opponents

    def first_contact(self, cell: int) -> int:
        first = float(FAR)
        for i in range(len(self.opponents)):
            opponent = self.opponents[i]
            moves = ticks_between(self.cache, cell, signed(opponent["cell"]))  # one page serves the whole region
            moves = less_reach(self.cache, opponent, cell, moves)
            first = min(first, max((moves - opponent["credit"]) / opponent["speed"], 0.5) if moves else 0.0)
        return math.ceil(first)


def roll_out(
    problem: Problem, plan: Path, aim: Aim, dice: int, to_beat: NDArray[np.float64], settings: RolloutSettings
) -> Outcome:
    """Play a plan in each world, with the same `dice` as every other plan.

    Where it has to be given up, or ends early, it is worth what is left: a win if the robot can race from there, and
    otherwise more with more room to run, and more if that is far ahead. One that falls well behind the worths `to_beat`
    is dropped.
    """
    room = np.empty(len(problem.wary), OPPONENT), region_for(len(problem.to_go)), np.empty(1, np.uint64)
    worths = np.empty_like(to_beat)
    return Outcome(worths, *_roll_out(problem, plan, aim, dice, to_beat, settings, *room, worths))


@kernel
def _roll_out(
    problem: Problem,
    plan: Path,
    aim: Aim,
    dice: int,
    to_beat: NDArray[np.float64],
    settings: RolloutSettings,
    opponents: Opponents,
    region: Region,
    stream: Stream,
    worths: NDArray[np.float64],
) -> tuple[float, int]:
    cache, finish = problem.cache, victory(aim)
    total, bar, work, flooded = 0.0, 0.0, 0, cache.ledger[0]["flooded"]
    for world in range(len(worths)):
        stream[0] = scramble(np.uint64(dice + world))
        for i in range(len(opponents)):
            opponents[i] = problem.worlds[world + 1, i]
        cell, ticks, cost, succeeds = _play(problem, opponents, plan, aim, stream)
        worths[world] = settings.discount ** (cost if succeeds else cost - ticks)
        if not succeeds:
            scene = cache.exits, cache.width, problem.to_go, Pursuers(cache, opponents)
            lasts, _, races = outrun(*scene, cell, 0, settings.room, finish, 0, region)
            peril = (1 - lasts / settings.room) ** settings.daring * settings.foresight**ticks
            worths[world] *= 1 if races else aim.alive * (1 - peril)
            work += _REGION_WORK * lasts
        total, bar, work = total + worths[world], bar + to_beat[world], work + ticks * len(opponents)
        if total < bar - settings.outclassed:
            total = -np.inf
            break
    return total / len(worths), work + flooding_work(cache, flooded)


@inlined
def _play(problem: Problem, opponents: Opponents, plan: Path, aim: Aim, stream: Stream) -> tuple[int, int, float, bool]:
    """Follow a plan while that is safe, and until it is as good as won.

    Returns the last cell, the ticks played, their cost (to the finish, if it succeeds) and whether it succeeds.
    """
    cache, cell, cost, finished = problem.cache, problem.robot, 0.0, -1.0
    for tick in range(len(plan)):
        onward = signed(plan[tick])
        arrives = problem.to_go[np.uintp(onward)] <= aim.finish
        wins = arrives and aim.tail == 0  # before the opponents can move
        for i in range(len(opponents)):
            if threatens(cache, opponents[i], problem.wary[i] and not wins, onward):
                return cell, tick, cost, False  # before any has moved, so that the peril is judged as things stood
        move = move_between(cell, cache.exits[np.uintp(cell)], onward, cache.width)
        for i in range(0 if wins else len(opponents)):
            if take_turn(cache, opponents[i], (onward,), (move,), None, stream):
                return cell, tick, cost, False
        cell, cost = onward, cost + problem.costs[np.uintp(onward)]
        if aim.finish == aim.tail == 0 and _is_ahead(cache, opponents, cell):
            return cell, tick + 1, cost + problem.to_go[cell], True
        finished = cost if finished < 0 and arrives and tick + aim.tail < len(plan) else finished
    return cell, len(plan), cost if finished < 0 else finished, finished >= 0


@inlined
def _is_ahead(cache: DistanceCache, opponents: Opponents, cell: int) -> bool:
    """Whether the robot is on the goal, or nearer to it than opponents that are no faster."""
    left, ahead = cache.to_goal[np.uintp(cell)], True
    for i in range(len(opponents)):
        opponent = opponents[i]
        ahead &= (cache.to_goal[np.uintp(opponent["cell"])] - opponent["reach"] > left) & (opponent["speed"] < 1.001)
    return bool(ahead or left == 0)
