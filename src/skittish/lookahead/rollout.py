"""How a plan fares in the sampled worlds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, scramble
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, take_turn
from skittish.lookahead.region import Region, outrun, region_for
from skittish.lookahead.search import Problem
from skittish.lookahead.settings import RolloutSettings
from skittish.lookahead.worlds import Aim, Pursuers, flooding_work, threatens
from skittish.world.moves import NO_MOVE, STAY, follow, move_between, offset
from skittish.world.routes import Path


class Outcome(NamedTuple):
    worths: NDArray[np.float64]  # [worlds], after the likeliest
    worth: float  # their mean; -inf if the plan was dropped
    success: float  # the share of worlds in which it meets its aim
    work: int


def roll_out(
    problem: Problem, plan: Path, aim: Aim, dice: int, to_beat: NDArray[np.float64], settings: RolloutSettings
) -> Outcome:
    """Play a plan in each world, with the same `dice` as every other plan.

    Where it has to be given up, or ends early, it is worth what is left: more with room to run, and more if that is far
    ahead. One that falls well behind the worths `to_beat` is dropped.
    """
    room = np.empty(len(problem.worlds.wary), OPPONENT), region_for(len(problem.cache.exits)), np.empty(1, np.uint64)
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
) -> tuple[float, float, int]:
    cache, finish = problem.cache, -1.0 if aim.tail else aim.finish
    total, bar, successes, work, flooded = 0.0, 0.0, 0, 0, cache.ledger[0]["flooded"]
    for world in range(len(worths)):
        stream[0] = scramble(np.uint64(dice + world))
        for i in range(len(opponents)):
            opponents[i] = problem.worlds.samples[world + 1, i]
        cell, ticks, cost, succeeds = _play(problem, opponents, plan, aim, settings, stream)
        if succeeds:
            worths[world], successes = settings.discount**cost, successes + 1
        else:
            scene = cache.exits, cache.width, problem.terrain.to_go, Pursuers(cache, opponents)
            lasts, _, races = outrun(*scene, cell, 0, settings.room, finish, 0, region)
            peril, work = (1 - lasts / settings.room) * settings.foresight**ticks, work + 20 * lasts
            worths[world] = settings.rescued if races else aim.alive * (1 - peril)
            worths[world] *= settings.discount ** (cost - ticks)
        total, bar, work = total + worths[world], bar + to_beat[world], work + ticks * len(opponents)
        if total < bar - settings.outclassed:
            total = -np.inf
            break
    return total / len(worths), successes / len(worths), work + flooding_work(cache, flooded)


@inlined
def _play(
    problem: Problem, opponents: Opponents, plan: Path, aim: Aim, settings: RolloutSettings, stream: Stream
) -> tuple[int, int, float, bool]:
    """Follow a plan while that is safe, and until it is as good as won.

    Returns the last cell, the ticks played, their cost (to the finish, if it succeeds) and whether it succeeds.
    """
    cache, terrain, cell, cost, finished = problem.cache, problem.terrain, problem.robot, 0.0, -1.0
    for tick in range(len(plan)):
        move = _steer(problem, opponents, cell, plan, tick, aim, settings.sidestep)
        if move == NO_MOVE:
            return cell, tick, cost, False  # before any has moved, so that the peril is judged as things stood
        onward = cell + offset(move, cache.width)
        for i in range(0 if _wins(problem, onward, aim) else len(opponents)):
            if take_turn(cache, opponents[i], (onward,), (move,), None, stream):
                return cell, tick, cost, False
        cell, cost = onward, cost + terrain.costs[np.uintp(onward)]
        if aim.finish == aim.tail == 0 and _is_ahead(cache, opponents, cell):
            return cell, tick + 1, cost + terrain.to_go[cell], True
        finished = cost if finished < 0 and terrain.to_go[np.uintp(cell)] <= aim.finish else finished
    return cell, len(plan), cost if finished < 0 else finished, finished >= 0


@inlined
def _is_ahead(cache: DistanceCache, opponents: Opponents, cell: int) -> bool:
    """Whether the robot is on the goal, or nearer to it than opponents that are no faster."""
    left, ahead = cache.to_goal[np.uintp(cell)], True
    for i in range(len(opponents)):
        opponent = opponents[i]
        ahead &= (cache.to_goal[np.uintp(opponent["cell"])] - opponent["reach"] > left) & (opponent["speed"] < 1.001)
    return bool(ahead or left == 0)


@inlined
def _steer(problem: Problem, opponents: Opponents, cell: int, plan: Path, tick: int, aim: Aim, sidestep: int) -> int:
    """The plan's move; if that is unsafe, a sidestep that loses no time, as the robot would find."""
    cache = problem.cache
    exits, onward = cache.exits[np.uintp(cell)], signed(plan[tick])
    move = move_between(cell, exits, onward, cache.width)
    if move != NO_MOVE and _is_safe(problem, opponents, onward, aim):
        return move
    ahead = min(sidestep, len(plan) - 1 - tick)
    best, nearest = NO_MOVE, ahead + 1
    for move in range(STAY if tick else 0):  # the first move is the one that will really be made
        onward = follow(cell, exits, move, cache.width)
        left = ticks_between(cache, onward, signed(plan[tick + ahead]))
        if onward != cell and left < nearest and _is_safe(problem, opponents, onward, aim):
            best, nearest = move, left
    return best


@inlined
def _is_safe(problem: Problem, opponents: Opponents, cell: int, aim: Aim) -> bool:
    playing = not _wins(problem, cell, aim)
    for i in range(len(opponents)):
        if threatens(problem.cache, opponents[i], problem.worlds.wary[i] and playing, cell):
            return False
    return True


@inlined
def _wins(problem: Problem, cell: int, aim: Aim) -> bool:
    """Whether entering a cell ends the game, before the opponents can move."""
    return bool(aim.tail == 0 and problem.terrain.to_go[np.uintp(cell)] <= aim.finish)
