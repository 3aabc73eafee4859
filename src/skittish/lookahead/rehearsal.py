"""How a plan fares in the imagined worlds."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream, scramble
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.opponents import OPPONENT, Opponents, earn_moves, whole_moves
from skittish.lookahead.imagination import Aim, Cast, flooding_work, risk_at, survives
from skittish.lookahead.region import Region, outrun
from skittish.world.fields import NOWHERE
from skittish.world.moves import NO_MOVE, STAY, follow, move_between, offset
from skittish.world.routes import Path

_SIDESTEP = 3  # ticks within which a robot that has dodged must be back on its plan
_DISCOUNT = 0.999  # a tick
_ROOM = 22  # ticks: a robot that is sure to last this long is in no peril
_FORESIGHT = 0.95  # peril counts this much less for each tick that there is to see it coming
_LEAST_PERIL = 0.1  # but never less than this
_SETBACK = 0.05  # the cost of having to give a plan up at once
_RESCUED = 0.93  # the worth of giving one up for a race
_FADING = 0.85  # of a risk, for each tick that there is to steer away from it
_OUTCLASSED = 1.0  # the worth, summed over worlds, by which a plan may fall behind before it is dropped
_MOST_WORK = 80_000  # after which the glimpsed worlds stand for all. It takes a stage with few distances yet known.
_GLIMPSE, _GLIMPSES = 7, 10  # the tick on which a position is kept for intuition, and in how many worlds


class Rehearsal(NamedTuple):
    """Room for what comes of one plan."""

    worths: NDArray[np.float64]  # [worlds], after the likeliest
    robots: NDArray[np.int32]  # [glimpses]: where it is a little way in; NOWHERE if it has won by then
    opponents: Opponents  # [glimpses, cast]: and where they are
    stream: Stream


def new_rehearsal(cast: Cast) -> Rehearsal:
    robots, opponents = np.empty(_GLIMPSES, np.int32), np.empty((_GLIMPSES, len(cast.puppets)), OPPONENT)
    return Rehearsal(np.empty(len(cast.worlds) - 1), robots, opponents, np.empty(1, np.uint64))


@kernel
def rehearse(
    atlas: Atlas,
    cast: Cast,
    robot: int,
    plan: Path,
    aim: Aim,
    region: Region,
    dice: int,
    to_beat: NDArray[np.float64],
    rehearsal: Rehearsal,
) -> tuple[float, float, int, int]:
    """Play a plan in each world. Returns its mean worth, its share of successes, its setbacks, and the work done.

    Setbacks have a bit for each world in which it has to be given up. There, or where it ends early, it is worth what
    is left: more with room to run, and more if that is far ahead. One that falls well behind the worths `to_beat` is
    played no further, and is worth -inf.
    """
    total, bar, successes, setbacks, work, flooded = 0.0, 0.0, 0.0, 0, 0, atlas.ledger[0]["flooded"]
    for world in range(len(to_beat)):
        rehearsal.stream[0] = scramble(np.uint64(dice + world))  # so that every plan meets the same luck
        cell, ticks, finished, risk = _play(atlas, cast, world, robot, plan, aim, rehearsal)
        unscathed = math.exp(-risk)
        work += ticks * len(cast.puppets)
        if finished >= 0:
            worth, successes = _DISCOUNT**finished, successes + unscathed
        else:
            lasts, race = outrun(atlas, cast.puppets, cell, 0, _ROOM, -1 if aim.tail else aim.finish, 0, region)
            soon = _FORESIGHT**ticks
            peril = (1 - lasts / _ROOM) * (_LEAST_PERIL + (1 - _LEAST_PERIL) * soon)
            worth = (aim.alive - _SETBACK * soon) * (1 - peril) if race == NOWHERE else _RESCUED
            setbacks, work = setbacks | (ticks < len(plan)) << (world + 1), work + 20 * lasts
        rehearsal.worths[world] = unscathed * worth
        total, bar = total + unscathed * worth, bar + to_beat[world]
        if total < bar - _OUTCLASSED:
            total = -np.inf
        played = world + 1
        if total == -np.inf or (played >= _GLIMPSES and work + flooding_work(atlas, flooded) > _MOST_WORK):
            break
    for world in range(played, len(to_beat)):
        rehearsal.worths[world] = total / played
    return total / played, successes / played, setbacks, work + flooding_work(atlas, flooded)


@inlined
def _play(
    atlas: Atlas, cast: Cast, world: int, robot: int, plan: Path, aim: Aim, rehearsal: Rehearsal
) -> tuple[int, int, int, float]:
    """Follow a plan while that is safe, and until it is as good as won.

    Returns the last cell, the ticks played, the tick on which it finishes or -1 if it fails, and the risk run.
    """
    puppets, cell, finished, risk = cast.puppets, robot, -1, 0.0
    for i in range(len(puppets)):
        puppets[i] = cast.worlds[world + 1, i]
    for tick in range(len(plan) + 1):
        won = tick > 0 and aim.finish == aim.tail == 0 and _is_ahead(atlas, puppets, cell)
        if world < _GLIMPSES and tick <= _GLIMPSE:
            rehearsal.robots[world] = NOWHERE if won else cell
            for i in range(len(puppets)):
                rehearsal.opponents[world, i] = puppets[i]
        if won or tick == len(plan):
            return cell, tick, tick + atlas.to_goal[cell] if won else finished, risk
        move = _steer(atlas, cast, cell, plan, tick, aim)
        if move == NO_MOVE:
            break  # before any has moved, so that the peril is judged as things stood
        onward = cell + offset(move, atlas.width)
        over = _wins(atlas, onward, aim)
        for i in range(len(puppets)):
            moves = 0 if over else earn_moves(puppets[i])
            if not survives(atlas, puppets[i], moves, False, onward, move, rehearsal.stream):
                return cell, tick, -1, risk
        for i in range(len(puppets) if len(cast.risks) else 0):
            risk += _FADING**tick * risk_at(cast, ticks_between(atlas, signed(puppets[i]["cell"]), onward))
        cell = onward
        finished = tick + 1 if finished < 0 and atlas.to_goal[cell] <= aim.finish else finished
    return cell, tick, -1, risk


@inlined
def _is_ahead(atlas: Atlas, opponents: Opponents, cell: int) -> bool:
    """Whether the robot is on the goal, or nearer to it than opponents that are no faster."""
    left, ahead = atlas.to_goal[np.uintp(cell)], True
    for i in range(len(opponents)):
        ahead &= (atlas.to_goal[np.uintp(opponents[i]["cell"])] > left) & (opponents[i]["speed"] < 1.001)
    return bool(ahead or left == 0)


@inlined
def _steer(atlas: Atlas, cast: Cast, cell: int, plan: Path, tick: int, aim: Aim) -> int:
    """The plan's move; if that is unsafe, a sidestep that loses no time, as the robot would find."""
    exits, onward = atlas.exits[np.uintp(cell)], signed(plan[tick])
    move = move_between(cell, exits, onward, atlas.width)
    if move != NO_MOVE and _out_of_reach(atlas, cast, onward, aim):
        return move
    ahead = min(_SIDESTEP, len(plan) - 1 - tick)
    best, nearest = NO_MOVE, ahead + 1
    for move in range(STAY if tick else 0):  # the first move is the one that will really be made
        onward = follow(cell, exits, move, atlas.width)
        left = ticks_between(atlas, onward, signed(plan[tick + ahead]))
        if onward != cell and left < nearest and _out_of_reach(atlas, cast, onward, aim):
            best, nearest = move, left
    return best


@inlined
def _out_of_reach(atlas: Atlas, cast: Cast, cell: int, aim: Aim) -> bool:
    over = _wins(atlas, cell, aim)
    for i in range(len(cast.puppets)):
        puppet = cast.puppets[i]
        moves = 0 if over else whole_moves(puppet["credit"] + puppet["speed"])
        if cast.wary[i] and ticks_between(atlas, signed(puppet["cell"]), cell) <= moves:
            return False
    return True


@inlined
def _wins(atlas: Atlas, cell: int, aim: Aim) -> bool:
    """Whether entering a cell ends the game, before the opponents can move."""
    return bool(aim.tail == 0 and atlas.to_goal[np.uintp(cell)] <= aim.finish)
